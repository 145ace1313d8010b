"""XLA's dump folders and lazy-tensor steps, as their producers wrote them."""

import gzip
import json
import re
import shutil

import pytest
from harness import FIXTURES, changes, error, lines, output

DUMP = FIXTURES / "compilations/xla"
STEPS = FIXTURES / "compilations/lazy_steps.txt"


def passes(folder, *options):
    return json.loads(output("diff", folder, "--json", *options, code=1))["passes"]


def changing(folder, *options):
    return {each["name"]: each["summary"] for each in passes(folder, *options) if each["summary"]}


@pytest.fixture
def copy(tmp_path):
    return shutil.copytree(DUMP, tmp_path / "dump")


def test_each_module_is_a_sequence_of_its_own():
    found = passes(DUMP)
    assert len(found) == len([path for path in DUMP.iterdir() if "live-range" not in path.name])
    assert {each["group"] for each in found} == {"module_0000.jit_gate", "module_0002.jit_flip"}
    assert not any(each.get("follows_a_gap") for each in found)
    for name in "jit_flip", "module_0002":
        assert changing(DUMP, "--graph", name)["0013 fusion-wrapper"] == [
            "1 operator fused: negate"
        ]
    assert "no module or compilation" in error("diff", DUMP, "--graph", "jit_other")


def test_fusion_and_cse_remove_nothing():
    found = changing(DUMP, "--graph", "jit_gate")
    assert found["0017 fusion"] == ["4 operators fused: add, broadcast, multiply, tanh"]
    assert [line.split(" (")[0] for line in found["0010 cse"]] == [
        "dot merged with an identical one",
        "tanh merged with an identical one",
    ]
    assert '#7 add "add.1": now #3 fusion' in output("diff", DUMP, "--nodes", code=1)


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("tanh(", "sine(", "tanh → sine"),
        ("constant(0.25)", "constant(0.5)", "0.25 → float32[] 0.5"),
    ],
)
def test_the_body_of_a_fusion_is_checked(copy, old, new, told):
    path = next(copy.glob("module_0000.*.0017.*"))
    path.write_text(path.read_text().replace(old, new))
    assert told in changing(copy, "--graph", "jit_gate")["0017 fusion"][1]


def test_stages_are_named_as_the_report_names_them(copy):
    graphs = "--graph", "jit_gate:0009", "--graph", "jit_gate:0010"
    assert changes(DUMP, *graphs) == changing(DUMP)["0010 cse"]
    assert "put its module first" in error(DUMP, "--graph", "0010")
    assert "one stage at a time" in error("diff", DUMP, copy)


def test_a_pass_is_not_blamed_for_those_that_are_missing(copy):
    next(copy.glob("module_0000.*.0009.*")).unlink()
    assert "0010 cse, or a pass before it that has no dump" in output("diff", copy, code=1)


def test_a_damaged_stage_is_named_and_the_others_open(copy):
    path = next(copy.glob("module_0000.*.0010.*"))
    path.write_text(path.read_text().partition("ROOT")[0])
    found = passes(copy, "--graph", "jit_gate")
    (place,) = (i for i, each in enumerate(found) if each.get("damaged"))
    assert found[place]["name"] == "0010 cse"
    assert found[place + 1]["against"] == found[place - 1]["name"]
    assert found[place + 1]["summary"] == changing(DUMP)["0010 cse"]


def test_compressed_files_give_the_same(copy):
    for path in list(copy.iterdir()):
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert passes(copy) == passes(DUMP)


def test_a_log_of_modules_is_compared_in_order(tmp_path):
    texts = [next(DUMP.glob(f"module_0000.*.{n:04}.*")).read_text() for n in (9, 10, 11)]
    (path := tmp_path / "log").write_text("a message\n".join(texts))
    assert list(changing(path).values()) == [changing(DUMP)["0010 cse"]]
    assert changes(path, "--graph", "0", "--graph", "2") == changing(DUMP)["0010 cse"]


def test_history_names_the_pass_that_made_a_node():
    told = json.loads(output("explain", "--json", DUMP, "multiply", "--graph", "0006 algsimp"))
    assert [(each["stage"], each["change"].split(":")[0]) for each in told["history"]] == [
        ("before_optimizations", "is there from the start"),
        ("0006 algsimp", 'made it from #6 divide "div.1"'),
        ("0017 fusion", "4 operators fused"),
    ]


def test_steps_share_a_graph_where_the_runtimes_hashes_do():
    hashes = re.findall(r"Hashes: \((.*)\)", STEPS.read_text())
    expected = [
        "compiled" if hashes.index(own) == i else f"as graph{hashes.index(own)}"
        for i, own in enumerate(hashes)
    ]
    assert [line.split(":14 ")[1] for line in lines(STEPS) if ":14 " in line] == expected


def test_steps_that_differ_only_in_the_sharing_of_inputs(tmp_path):
    first = STEPS.read_text().partition("## END_GRAPH\n")
    step = first[0].replace("Long[]", "Float[8,4]") + first[1]
    (path := tmp_path / "steps").write_text(step + step.replace("mul(%1, %0)", "mul(%1, %1)"))
    assert "2 steps with 2 different graphs" in output("diff", path, code=1)
