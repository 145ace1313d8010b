"""Logs and folders of MLIR's passes."""

import itertools
import json
import shutil

import pytest
from harness import FIXTURES, output, run, snapshot, stats

MLIR = FIXTURES / "mlir"


def passes(path, *options, code=1):
    return json.loads(output("diff", path, "--json", *options, code=code))["passes"]


def changing(path, *options):
    return [
        (each["name"].split()[1], each["on"], each["summary"])
        for each in passes(path, *options)
        if each["summary"]
    ]


def test_a_log_says_what_each_pass_did_to_which_function():
    assert changing(MLIR / "passes.log") == [
        ("cse", "func.func @main", ["math.tanh merged with an identical one (#1)"]),
        ("canonicalize", "func.func @main", ["func.call replaced by math.exp (#0)"]),
        ("lower-affine", "func.func @main", ["affine.apply replaced by arith.muli (#4)"]),
    ]
    assert "no earlier one to compare with" in output("diff", MLIR / "passes.log", code=1)


def test_a_tree_of_files_gives_the_same():
    assert changing(MLIR / "tree") == changing(MLIR / "passes.log")


def test_prefixes_and_line_ends_change_nothing(save):
    lines = (MLIR / "passes.log").read_text().splitlines()
    log = "".join(f"2026-03-01T10:00:00.0Z {line}\r\n" for line in lines)
    assert changing(save(log.encode())) == changing(MLIR / "passes.log")


def test_lines_may_end_in_different_ways(save):
    path = MLIR / "passes.log"
    ends = itertools.cycle([b"\n", b"\r\n", b"  \n"])
    mixed = b"".join(line + next(ends) for line in path.read_bytes().splitlines())
    assert output("diff", save(mixed), code=1) == output("diff", path, code=1)


def test_with_dumps_before_each_pass_a_change_belongs_to_the_pass_before():
    found = changing(MLIR / "passes_before.log")
    assert found[0][:2] == ("canonicalize", "func.func @scale")
    assert changing(MLIR / "passes.log")[0] in found


def test_tritons_dumps_name_the_pass_and_its_function():
    found = changing(MLIR / "kernel.log.gz")
    assert "zeros" in found[0][1]
    assert all("zeros" in line for line in found[0][2])
    text = {name: "\n".join(summary) for name, _, summary in found}
    assert "arith.addf removed" in text["triton-combine"]
    assert "ttg.convert_layout added" in text["convert-triton-to-tritongpu"]
    assert not any("tt.store added" in line for _, _, summary in found for line in summary)


def test_op_finds_the_pass_that_made_an_operator():
    assert changing(MLIR / "passes.log", "--op", "arith.muli") == [
        ("lower-affine", "func.func @main", ["introduced 1× arith.muli, which leaves 1"])
    ]


@pytest.mark.parametrize("op", ["ttg.convert_layout", "arith.constant", "scf.for", "tt.store"])
def test_op_counts_from_the_text_what_the_reader_finds(op):
    log = MLIR / "kernel.log.gz"
    for number, each in enumerate(
        passes(log, "--op", op, code=int(op[0] != "s" and op != "tt.store"))
    ):
        nodes = snapshot(log, "--graph", number)["nodes"]
        assert each["count"] == sum(node["op"] == op for node in nodes), each


def test_a_failed_pass_is_named_and_its_operator_marked():
    failed = passes(MLIR / "failed.log")[-1]
    assert failed["name"].endswith("verify-compiler-input-legality")
    assert "illegal operations" in failed["failure"]
    nodes = snapshot(MLIR / "failed.log")["nodes"]
    assert [n["op"] for n in nodes if "failure_site" in dict(n.get("metadata", []))] == [
        "stablehlo.tanh"
    ]
    run("check", MLIR / "failed.log", code=1)


def test_a_log_opens_in_its_last_state():
    operators = {row["name"] for row in stats(MLIR / "passes.log")["by_operator"]}
    assert "arith.muli" in operators
    assert "affine.apply" not in operators


def test_phases_go_by_their_numbers(tmp_path):
    for name, source in ("2.input", "torch"), ("10.vm", "linalg"):
        shutil.copy(MLIR / f"classifier_{source}.mlir", tmp_path / f"net.{name}.mlir")
    first, second = passes(tmp_path)
    assert "input" in first["name"]
    assert "linalg.conv_2d_nchw_fchw" in "".join(second["summary"])
