"""What all printed formats share: prefixes, colours, stray lines and several writers."""

import itertools
import json
import re
import subprocess
import sys

import pytest
from harness import FIXTURES, IRLENS, run

LAYER = (
    "Name: {0}, LayerType: {1}, Inputs: [ {{ Name: {2}, Dimensions: [2], Format/Datatype: Half }}],"
    " Outputs: [ {{ Name: {3}, Dimensions: [2], Format/Datatype: Half }}], StreamId: 0\n"
)


def engine(*types):
    layers = (LAYER.format(f"l{n}", kind, f"t{n}", f"t{n + 1}") for n, kind in enumerate(types))
    return f"Layers:\n{''.join(layers)}\nBindings:\nt0\nt{len(types)}\n\n"


TEXTS = {
    name: (FIXTURES / name).read_text()
    for name in (
        "fx/choice_program.txt",
        "fx/classifier_graph.txt",
        "fx/classifier_module.txt",
        "hlo/control_before.hlo",
        "lazy/roots.txt",
        "torchscript/loop.txt",
    )
} | {"tensorrt": engine("Reformat", "kgen", "CaskPooling")}
each_text = pytest.mark.parametrize("text", TEXTS.values(), ids=TEXTS)
WITH_MLIR = TEXTS | {
    name: (FIXTURES / name).read_text()
    for name in ("mlir/network.mlir", "mlir/classifier_torch.mlir")
}
each_text_and_mlir = pytest.mark.parametrize("text", WITH_MLIR.values(), ids=WITH_MLIR)


def read(text):
    """The snapshot, without what depends on the file."""
    data = text if isinstance(text, bytes) else text.encode()
    result = run("show", "-", "--json", input=data)
    return json.loads(result.stdout.replace(f'"file_size":{len(data)}', '"file_size":0'))


def messages(text):
    return run("show", "-", input=text.encode()).stderr


def prefixed(text, prefix, rank=0):
    return [
        prefix.format(n=n + 1, s=f"{n % 60:02}", rank=rank) + line + "\n"
        for n, line in enumerate(text.splitlines())
    ]


PREFIXES = [
    "2026-03-01T10:00:{s}.{n:07}Z ",
    "test (3.12)\tRun it\t2026-03-01T10:00:{s}.0000000Z ",
    "2026-03-01T10:00:{s}.1Z 01O ",
    "2026-03-01T10:00:{s}.{n}Z stdout F ",
    "[2026-03-01T10:00:{s}.000Z] ",
    "2026-03-01 10:00:{s}.{n}: I xla/service/dump.cc:12] ",
    "2026-03-01 10:00:{s},123 - trainer - INFO - ",
    "[2026-03-01 10:00:{s},123] [0/0] torch._dynamo.output_graph: [DEBUG] ",
    "INFO:root:",
    "INFO 03-01 10:00:{s} [core.py:12] ",
    "[{n:5}.000123] ",
    "{n}:",
    "train.log:{n}:",
    "{n:6}\t",
    "#12 {n}.5 ",
    "\x1b_bk;t={n}\x07\x1b]0;title\x1b\\\x1b(B\x1b[?25l\x1b[38:5:1m\x1b[K",
]
WRITERS = [
    "[rank{rank}]:",
    "[rank{rank}]:V1226 07:00:{s}.000000 42 torch/graph.py:13] [0/0] [__graph_code] ",
    "I0000 00:00:17.{n} 424{rank} dump.cc:13] ",
    "[default{rank}]:",
    "[1,{rank}]<stdout>:",
    " {rank}: ",
    "worker-{rank}  | 2026-03-01T10:00:{s}.0Z ",
    "worker-{rank}: ",
    "[pod/train-{rank}/main] ",
    "\x1b[36m(Worker pid=7{rank})\x1b[0m ",
    "Mar 01 10:00:{s} host python[7{rank}]: ",
    "2026-03-01T10:00:{s}.0Z job says [Rank {rank}] ",
]


@each_text_and_mlir
def test_prefixes_change_nothing(text):
    clean = read(text)
    assert not clean.get("diagnostics")
    for prefix in PREFIXES + WRITERS:
        assert read("".join(prefixed(text, prefix))) == clean, prefix


@each_text_and_mlir
def test_interleaved_writers_give_a_graph_each(text):
    twice = read(text + "\n" + text)
    for prefix in WRITERS:
        first, second = (prefixed(text, prefix, rank) for rank in (0, 1))
        turns = itertools.zip_longest(first, ["", "", *second], fillvalue="")
        found = read("".join(itertools.chain(*turns)))
        assert not found.get("diagnostics"), prefix
        for table in "nodes", "values":
            assert found[table] == twice[table], prefix


@each_text
def test_the_summary_says_which_rank_wrote_a_graph(text):
    log = "".join(itertools.chain(*(prefixed(text, WRITERS[0], rank) for rank in (3, 5))))
    summary = run("show", "-", input=log.encode()).stdout
    assert summary.index("[rank3]") < summary.index("[rank5]")


@each_text_and_mlir
def test_a_message_may_have_its_prefix_only_on_the_first_line(text):
    assert read("[rank0]:I1226 07:00:00.000 42 run.py:13] got " + text) == read(text)


NOTICES = [
    "/src/train.py:12: UserWarning: it is slow (really\n  y = torch.relu(x)\n",
    "FutureWarning: something is deprecated\n",
    "WARNING:root:lr = get(3)\n",
    "W1226 07:00:00.000 42 torch/other.py:13] x = f(y)\n",
    "[W1226 07:00:00.000 socket.cpp:13] Warning: closed }\n",
    "[03/01/2026-10:00:00] [W] [TRT] Layers use FP16\n",
    " 10%|#  | 1/10 [00:01<00:09, 1.00it/s]\r 20%|## | 2/10 [00:02<00:08, 1.00it/s]\r",
    "host:12:34 [0] NCCL INFO Connected all rings\n",
]


@each_text
def test_warnings_between_any_two_lines_are_passed_over(text):
    clean = read(text)
    for notice in NOTICES:
        assert read(notice.join(text.splitlines(keepends=True))) == clean, notice


def node_lines(lines):
    return [n for n, line in enumerate(lines) if re.search(r"^[^#]* = .*\(|LayerType", line)]


@each_text
@pytest.mark.parametrize(
    "stray", ["step 3 done", "lr = 0.1", "loss = compute(x)", "[200 lines omitted]", "..."]
)
def test_any_other_line_makes_the_model_incomplete(text, stray):
    lines = text.splitlines(keepends=True)
    at = node_lines(lines)[-2]
    log = "".join([*lines[:at], stray + "\n", *lines[at:]])
    found = read(log)
    assert found["nodes"] == read(text)["nodes"]
    (diagnostic,) = found["diagnostics"]
    assert diagnostic["kind"] == "incomplete"
    assert diagnostic["message"].startswith(f"line {at + 1} ")


@each_text
def test_no_node_is_half_read_in_silence(text):
    lines = text.splitlines(keepends=True)
    clean = read(text)
    for at in node_lines(lines)[-3:-1]:
        line = lines[at].rstrip("\n")
        for damaged in (
            line[: line.index("Outputs" if "LayerType" in line else "(", line.find(" = ") + 1) + 1]
            + "\n",
            line,  # It runs into the next.
            " 10%|#  | 1/10 [00:01<00:09, 1.00it/s]" + line + "\n",
        ):
            found = read("".join([*lines[:at], damaged, *lines[at + 1 :]]))
            kinds = [diagnostic.get("kind") for diagnostic in found.get("diagnostics", [])]
            assert found == clean or "incomplete" in kinds, damaged


@pytest.mark.parametrize("name", [name for name in TEXTS if not name.startswith("fx/classifier")])
def test_a_graph_whose_start_is_lost_is_reported(name):
    lines = TEXTS[name].splitlines(keepends=True)
    found = read("".join(lines[node_lines(lines)[-3] :]) + "\n" + TEXTS[name])
    assert found["diagnostics"][0]["kind"] == "incomplete"


def test_a_flood_of_stray_lines_gives_few_warnings():
    assert len(messages(TEXTS["lazy/roots.txt"].replace("}", "noise\n" * 1000)).splitlines()) == 7


def test_every_engine_of_a_log_is_a_graph():
    log = "[03/01/2026-10:00:00] [I] ".join(["", engine("kgen"), engine("kgen", "PluginV2")])
    found = read(log)
    assert [graph["name"] for graph in found["graphs"]] == ["engine0", "engine1"]
    assert [node["op"] for node in found["nodes"]] == ["kgen", "kgen", "PluginV2"]
    assert not found.get("diagnostics")


def test_graphs_of_a_second_format_are_not_left_out_in_silence():
    (diagnostic,) = read(TEXTS["fx/classifier_graph.txt"] + engine("kgen"))["diagnostics"]
    assert diagnostic["kind"] == "incomplete"
    assert "holds TensorRT layers too" in diagnostic["message"]


@each_text
def test_a_graph_may_lie_across_the_pieces_in_which_a_log_is_read(text):
    clean = read(text)
    for encoding, before in itertools.product(["utf-8", "utf-16"], [20, len(text) // 2]):
        assert read(("." * ((1 << 18) - before) + "\n" + text).encode(encoding)) == clean


# A child's peak starts from its parent's, so a small process has to start the command. The
# sanitizer would keep freed memory.
PEAK = """
import os, resource, subprocess, sys
os.environ["ASAN_OPTIONS"] = "quarantine_size_mb=0"
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


@pytest.mark.parametrize("name", ["fx/choice_program.txt", "hlo/control_before.hlo"])
def test_memory_does_not_grow_with_the_rest_of_a_log(name, tmp_path):
    def peak(megabytes):
        path = tmp_path / "train.log"
        path.write_text(TEXTS[name] + f"step 1: loss = 0.5 {'.' * 1980}\n" * 500 * megabytes)
        command = [sys.executable, "-c", PEAK, IRLENS, "show", path]
        return int(subprocess.check_output(command)) / 1024

    assert peak(80) < peak(1) + 40
