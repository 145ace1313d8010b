"""The peak of activation memory: small graphs that can be added up on paper, and real plans."""

import itertools
import json

import numpy as np
import onnx
import pytest
from harness import FIXTURES, lines, output, stats
from models import function, graph, make_node, model, value, weight
from onnx import TensorProto

FIGURES = json.loads((FIXTURES / "memory/figures.json").read_text())
PLANS = [
    path for path in sorted(FIXTURES.glob("executorch/*.json")) if "arenas" in path.read_text()
]
X, Y = value("x", [100]), value("y", None)  # 400 bytes


@pytest.fixture
def saved(tmp_path):
    def save(nodes, inputs=(X,), outputs=(Y,), weights=(), **options):
        onnx.save(model(nodes, inputs, outputs, weights, **options), tmp_path / "m.onnx")
        return tmp_path / "m.onnx"

    return save


def live(report):
    return {item.get("name", item["kind"]): item["bytes"] for item in report["memory"]["live"]}


def widening(source, result):
    """400 bytes become 1,200, and then 4."""
    return [
        make_node("Concat", [source] * 3, [f"{result}_wide"], axis=0),
        make_node("ReduceSum", [f"{result}_wide"], [result]),
    ]


@pytest.mark.parametrize("step", [1, -1], ids=["sorted", "unsorted"])
def test_a_skip_connection_stays_live(saved, step):
    nodes = [
        make_node("Relu", ["x"], ["a"]),
        make_node("Sin", ["a"], ["b"], "second"),
        make_node("Add", ["x", "b"], ["y"]),
    ]
    path = saved(nodes[::step], outputs=[value("y", [100])])
    report = stats(path)
    assert (report["peak_bytes"], report["memory"]["node_name"]) == (1200, "second")
    assert live(report) == {"x": 400, "a": 400, "b": 400}
    assert 'Peak memory: at least 1.17 KiB, at #1 Sin "second"' in lines("stats", path)
    assert "A lower bound, if nodes run one at a time in file order" in output("stats", path)


def test_a_view_takes_nothing_and_keeps_its_base(saved):
    nodes = [
        make_node("Relu", ["x"], ["a"]),
        make_node("Flatten", ["a"], ["view"], axis=0),
        *widening("a", "sum"),
        make_node("Add", ["view", "sum"], ["y"]),
    ]
    report = stats(saved(nodes))
    assert live(report) == {"sum_wide": 1200, "a": 400, "sum": 4}


def test_what_is_computed_from_weights_is_no_activation(saved):
    nodes = [make_node("Transpose", ["w"], ["t"]), make_node("MatMul", ["x", "t"], ["y"])]
    assert stats(saved(nodes, weights=[weight("w", np.ones((50, 100)))]))["peak_bytes"] == 600


def test_an_output_lives_to_the_end(saved):
    nodes = [make_node("Relu", ["x"], ["early"]), *widening("x", "y")]
    assert stats(saved(nodes, outputs=[value("early", None), Y]))["peak_bytes"] == 2000


def test_symbolic_sizes_give_no_number_until_they_are_bound(saved):
    nodes = [make_node("Add", ["x", "rows"], ["y"])]
    path = saved(nodes, [X, value("rows", ["n", 100])])
    report = stats(path)
    assert (report["peak_bytes"], report["memory"]["known_bytes"]) == (None, 400)
    assert "--dim" in report["memory"]["lacks"][0]
    assert "Peak memory: 400 B + ?" in output("stats", path)
    assert stats(path, "--dim", "n=3")["peak_bytes"] == 2800


def test_a_branch_adds_the_larger_inner_peak(saved):
    small = graph([make_node("ReduceSum", ["x"], ["s"])], [], [value("s", [1])])
    large = graph(widening("x", "l"), [], [value("l", [1])])
    nodes = [make_node("If", ["c"], ["y"], then_branch=small, else_branch=large)]
    report = stats(saved(nodes, [X, value("c", [], TensorProto.BOOL)]))
    assert live(report) == {"subgraph": 1200, "x": 400, "y": 4, "c": 1}


def test_a_function_needs_what_its_nodes_would(saved):
    nodes = [make_node("F", ["x"], ["y"], domain="c")]
    assert stats(saved(nodes, functions=[function("F", widening("a", "b"))]))["peak_bytes"] == 1604


def test_a_size_that_overflows_gives_no_number(saved):
    inputs = [value(f"x{i}", [2**58]) for i in range(16)]
    nodes = [make_node("Sum", [item.name for item in inputs], ["y"])]
    report = stats(saved(nodes, inputs))
    assert report["peak_bytes"] is None
    assert "64 bits" in report["memory"]["lacks"][0]


@pytest.mark.parametrize(("name", "assigned"), FIGURES["xla"].items())
def test_it_is_a_close_lower_bound_of_xlas_buffer_assignment(name, assigned):
    assert 0.7 * assigned <= stats(FIXTURES / f"memory/{name}.hlo")["peak_bytes"] <= assigned


@pytest.mark.parametrize(("name", "sram"), FIGURES["vela"].items())
def test_it_agrees_with_velas_sram_figure(name, sram):
    assert stats(FIXTURES / f"tflite/{name}_vela.tflite")["peak_bytes"] == sram


@pytest.mark.parametrize("facts", PLANS, ids=lambda path: path.stem)
def test_what_is_live_fits_into_the_arenas_of_a_program(facts):
    for method, sizes in json.loads(facts.read_text())["arenas"].items():
        memory = stats(facts.with_suffix(".pte"), "--graph", method)["memory"]
        assert [arena["bytes"] for arena in memory["arenas"]] == sizes
        for arena in memory["arenas"]:
            assert 0 < arena["live_bytes"] == arena["bytes"] - arena["lost_bytes"]
        placed = sorted(
            (t["arena"], t["offset"], t["bytes"]) for t in memory["live"] if "offset" in t
        )
        for (arena, offset, size), after in itertools.pairwise(placed):
            assert (arena, offset + size) <= after[:2]


def test_unknown_scratch_is_not_zero():
    path = FIXTURES / "executorch/xnnpack.pte"
    report = stats(path)
    assert 0 < report["peak_bytes"] <= sum(arena["bytes"] for arena in report["memory"]["arenas"])
    assert "scratch" in report["memory"]["lacks"][0]
    assert [call["scratch_bytes"] for call in report["memory"]["delegates"]] == [None, None]
    assert "#0 XnnpackBackend unknown" in [line.strip() for line in lines("stats", path)]
