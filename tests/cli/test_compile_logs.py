"""torch.compile's three kinds of log, beside the metrics that Dynamo kept of the same run."""

import gzip
import json
import re

import pytest
from harness import FIXTURES, changes, error, lines, output, run, snapshot, stats

FOLDER = FIXTURES / "compilations"
TRACE, STDERR = FOLDER / "trace.log.gz", FOLDER / "stderr.log.gz"
DEBUG = FOLDER / "torch_compile_debug"
METRICS = json.loads((FOLDER / "metrics.json").read_text())


def text_of(path):
    return gzip.decompress(path.read_bytes()).decode()


def budget(folder, **limits):
    path = folder / "expect.toml"
    entries = "".join(f"{key} = {limit}\n" for key, limit in limits.items())
    path.write_text(f"irlens_expect = 1\n[budget]\n{entries}")
    return path


@pytest.mark.parametrize("log", [TRACE, STDERR], ids=["trace", "stderr"])
def test_compilations_are_those_that_dynamo_counted(log):
    found = stats(log)
    assert [(each["id"], each["function"], each["line"]) for each in found["compilations"]] == [
        (each["compile_id"], each["co_name"], int(each["co_firstlineno"])) for each in METRICS
    ]
    for own, truth in zip(found["compilations"], METRICS, strict=True):
        if truth["recompile_reason"] == "None":
            assert own["reason"] is None
        else:
            assert truth["recompile_reason"].startswith(own["reason"].splitlines()[0])
    assert found["compilations"][4]["reason"].splitlines() == [
        "1/1: mode == 'soft'",
        "1/0: tensor 'h' size mismatch at index 0. expected 4, actual 6",
    ]
    assert found["recompilations"] == 3
    assert [(each["line"], each["times"]) for each in found["graph_breaks"]] == [(8, 2)]


def test_times_are_dynamos():
    for own, truth in zip(stats(TRACE)["compilations"], METRICS, strict=True):
        assert own["seconds"] == pytest.approx(int(truth["duration_us"]) / 1e6, rel=0.05)


def test_a_debug_folder_marks_what_it_does_not_know():
    found = stats(DEBUG)
    assert [each["function"] for each in found["compilations"]] == [m["co_name"] for m in METRICS]
    assert all(each["function_is_guessed"] for each in found["compilations"])
    assert found["recompilations"] is None


@pytest.mark.parametrize("log", [TRACE, STDERR], ids=["trace", "stderr"])
@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.encode("utf-8-sig"),
        lambda text: gzip.compress(text[:5000].encode()) + gzip.compress(text[5000:].encode()),
    ],
    ids=["plain", "utf-16", "bom", "two members"],
)
def test_a_log_as_users_save_it(tmp_path, log, saved):
    (path := tmp_path / "saved.txt").write_bytes(saved(text_of(log)))
    assert stats(path)["compilations"] == stats(log)["compilations"]


def test_a_gzip_file_that_is_cut_off_is_an_error(tmp_path):
    (path := tmp_path / "cut.gz").write_bytes(TRACE.read_bytes()[:9000])
    assert "gzip" in run(path, code=2).stderr


def test_a_folder_of_ranks_counts_the_recompilations_of_one(tmp_path):
    for rank in 0, 1:
        (tmp_path / f"dedicated_log_torch_trace_rank_{rank}_x.log").write_text(text_of(TRACE))
    found = stats(tmp_path)
    assert [each["process"] for each in found["compilations"]] == ["rank0"] * 5 + ["rank1"] * 5
    assert found["recompilations"] == 3


def test_an_input_that_dynamo_inserts_shifts_no_other():
    graphs = ("--graph", "0/0/graph_code", "--graph", "0/1/graph_code")
    assert [line for line in changes(STDERR, *graphs) if line.startswith("input")] == [
        "input s77 none → int64[]",
        "input l_x_ float32[4,16] → float32[s77,16]",
    ]


def test_pythons_operators_are_followed_into_aten():
    told = output("diff", TRACE, "--graph", "0/0", code=1)
    assert "_operator.matmul replaced by aten.mm.default (#0 mm, gate.py:7)" in told
    assert "_nn.gelu decomposed into aten.mul.Tensor + aten.mul.Tensor + aten.erf" in told


def test_kernels_hold_the_nodes_that_inductor_lists():
    (mapping,) = DEBUG.glob("*/*/model__0_*/*node_mappings.json")
    expected = json.loads(mapping.read_text())["cppCodeToPost"]
    model = snapshot(TRACE, "--graph", "0/0/inductor_post_grad_graph")
    found = {}
    for node in model["nodes"]:
        found.setdefault(model["scopes"][node["scope"]]["name"], set()).add(node["name"])
    assert found == {kernel: set(nodes) for kernel, nodes in expected.items()}


def test_a_damaged_stage_is_named_and_the_others_open(tmp_path):
    text = text_of(TRACE).replace("torch.ops.aten.erf.default(", "torch.ops.aten.erf.default((", 1)
    (path := tmp_path / "trace.log").write_text(text)
    passes = json.loads(output("diff", path, "--json", code=1))["passes"]
    assert [each["name"] for each in passes if each.get("damaged")] == ["0/0/aot_inference_graph"]
    assert len(passes) == 40


def test_a_trace_that_is_cut_off_passes_no_budget(tmp_path):
    text = text_of(TRACE)
    (path := tmp_path / "log").write_text(text[: text.index("\n", text.index('"frame_id": 1')) + 1])
    assert "cut off in compilation 1/0" in run(path).stderr
    assert stats(path)["recompilations"] is None


@pytest.mark.parametrize("log", [TRACE, STDERR], ids=["trace", "stderr"])
def test_runs_that_were_appended_are_kept_apart(tmp_path, log):
    again = re.sub(r"(?m)^(\w\d{4} [\d:.]+) \d+ ", r"\1 7 ", text_of(log))
    (path := tmp_path / "log").write_text(text_of(log) + again)
    assert [each.get("process") for each in stats(path)["compilations"]] == [None] * 5 + [
        "run2"
    ] * 5


def test_a_backward_graph_is_no_stage_of_the_forward_one(tmp_path):
    def record(name, op):
        return (
            f'V0101 00:00:00.0 1 a.py:1] {{"{name}": {{}}, "frame_id": 0, "frame_compile_id": 0}}\n'
            f"\tclass M(torch.nn.Module):\n\t    def forward(self, x):\n"
            f"\t        y = torch.ops.aten.{op}.default(x)\n\t        return (y,)\n"
        )

    names = "dynamo_output", "aot_forward", "aot_backward", *["inductor_post_grad"] * 2
    ops = "sin", "sin", "cos", "sin", "cos"
    text = "".join(record(f"{name}_graph", op) for name, op in zip(names, ops, strict=True))
    (path := tmp_path / "log").write_text(text)
    assert lines("diff", path)[0] == "0 of 3 passes changed the graph"


def test_budgets(tmp_path):
    run("check", TRACE, "--expect", budget(tmp_path, recompilations=3, graph_breaks=1))
    told = output("check", TRACE, "--expect", budget(tmp_path, recompilations=2), code=1)
    assert "size mismatch at index 0" in told
    told = output("check", STDERR, "--expect", budget(tmp_path, graph_breaks=0), code=1)
    assert "gate.py:8 (Data-dependent branching)" in told


def test_a_log_that_does_not_list_graph_breaks_passes_no_budget_for_them(tmp_path):
    (path := tmp_path / "log").write_text(re.sub(r".*\[__graph_breaks\].*\n", "", text_of(STDERR)))
    assert "Graph breaks not known from this log" in lines(path)
    run("check", path, "--expect", budget(tmp_path, graph_breaks=5), code=2)


def test_a_snapshot_keeps_the_compilations_and_a_redacted_one_no_guard(tmp_path):
    (path := tmp_path / "log.json").write_text(output("show", "--json", TRACE))
    assert stats(path)["compilations"] == stats(TRACE)["compilations"]
    assert "'soft'" in path.read_text()
    path.write_text(output("show", "--json", "--redact", TRACE))
    assert "'soft'" not in path.read_text()
    assert stats(path)["recompilations"] == 3


def test_a_log_without_graphs_has_no_diff(save):
    line = b"V1229 18:51:56.790000 1 a.py:5] [0/0] [__graph_breaks] Graph break in user code\n"
    assert "holds no graph" in error("diff", save(line))
