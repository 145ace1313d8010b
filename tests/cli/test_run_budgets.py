"""The budgets `macs` and `peak_memory`."""

import json

import models
import numpy as np
import onnx
import pytest
from harness import FIXTURES, run
from models import value, weight
from onnx.helper import make_node


@pytest.fixture
def check(tmp_path):
    """Checks two products, with 1,000 and 100 MACs and a peak of 440 bytes for each row."""

    def run_check(budget, *options, code, rows=2, more=(), path=None):
        nodes = [
            make_node("MatMul", ["x", "up"], ["wide"], "/up/MatMul"),
            make_node("MatMul", ["wide", "down"], ["y"], "/down/MatMul"),
            *more,
        ]
        weights = [weight("up", np.ones((10, 100))), weight("down", np.ones((100, 1)))]
        model = models.model(nodes, [value("x", [rows, 10])], [value("y", [rows, 1])], weights)
        onnx.save(model, tmp_path / "m.onnx")
        (tmp_path / "e.toml").write_text(f"[budget]\n{budget}\n")
        path = path or tmp_path / "m.onnx"
        result = run("check", path, "--expect", tmp_path / "e.toml", *options, code=code)
        return result.stdout if "--json" in options else result.stdout + result.stderr

    return run_check


@pytest.mark.parametrize("count", ["2200", '"2.2 k"', '"0.0022M"', '"2.2 kMACs"', '"2.2e3"'])
def test_counts_take_units(check, count):
    (finding,) = json.loads(check(f"macs = {count}", "--json", code=0))["checks"]
    assert (finding["expected"], finding["actual"]) == ("..2200", 2200)


@pytest.mark.parametrize("count", ['"1.5 GB"', '"3 GFLOPs"', '"1,5 G"', "-1"])
def test_other_units_are_refused(check, count):
    assert "macs needs a number" in check(f"macs = {count}", code=2)


def test_too_much_work_names_modules_and_nodes(check):
    lines = [" ".join(line.split()) for line in check("macs = 2199", code=1).splitlines()]
    assert lines[0] == "MACs rose from at most 2199 to 2200, 1 over"
    assert [line.split("% ")[1] for line in lines[1:-1]] == [
        "module up",
        "module down",
        "#0 MatMul in up",
        "#1 MatMul in down",
    ]


def test_too_much_memory_names_what_is_live(check):
    first, wide, x, _ = check("peak_memory = 879", code=1).splitlines()
    assert first == "peak memory rose from at most 879 to 880 bytes, 1 B over, at #0 MatMul in up"
    assert wide.split()[:2] == ["800", "B"]
    assert wide.endswith("[2,100] of #0 MatMul in up")
    assert x.endswith('"x" float32[2,10], an input')


def test_a_pass_says_whether_it_is_a_lower_bound(check):
    assert "lower bound" in check("peak_memory = 880", code=0)
    planned = FIXTURES / "executorch/classifier.pte"
    assert "lower bound" not in check('peak_memory = "1 MiB"', code=0, path=planned)


@pytest.mark.parametrize("key", ["macs", "peak_memory"])
def test_symbolic_sizes_are_unanswered_until_bound(check, key):
    assert "--dim" in check(f"{key} = 5000", code=2, rows="n")
    check(f"{key} = 5000", "--dim", "n=2", code=0, rows="n")
    check(f"{key} = 5000", "--dim", "n=20", code=1, rows="n")


@pytest.mark.parametrize("key", ["macs", "peak_memory"])
def test_a_known_part_can_fail_but_not_pass(check, key):
    more = [make_node("Mystery", ["y"], ["z"], domain="c"), make_node("Relu", ["z"], ["r"])]
    check(f"{key} = 500", code=1, more=more)
    assert "Mystery" in check(f"{key} = 5000", code=2, more=more)


def test_update_keeps_the_budgets(check, tmp_path):
    budget = 'macs = "1 k"\npeak_memory = "1 KiB"'
    check(budget, "--update", code=1)
    assert budget in (tmp_path / "e.toml").read_text()
