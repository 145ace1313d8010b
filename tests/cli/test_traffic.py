"""Bytes read, bytes written and arithmetic intensity."""

import json
from pathlib import Path

import models
import numpy as np
import pytest
from harness import EXAMPLE, FIXTURES, output, stats
from models import value, weight
from onnx import TensorProto
from onnx.helper import make_node

XLA = json.loads((Path(__file__).parent / "hlo_traffic.json").read_text())
SERIES = ("--series", "bytes_read", "--series", "bytes_written", "--series", "intensity")


def moved(row):
    return row["bytes_read"], row["bytes_written"]


def by_operator(counts):
    return {row["name"]: row for row in counts["by_operator"]}


def integers(name, numbers):
    return weight(name, numbers, np.int64)


def product(rows=2):
    nodes = [make_node("MatMul", ["x", "w"], ["h"]), make_node("Relu", ["h"], ["y"])]
    return models.model(
        nodes, [value("x", (rows, 4))], [value("y", (rows, 8))], [weight("w", np.ones((4, 8)))]
    )


@pytest.mark.parametrize("case", XLA, ids=lambda case: case["name"])
def test_bytes_are_those_of_xlas_cost_analysis(case, tmp_path):
    (tmp_path / "m.hlo").write_text(case["hlo"])
    counts = stats(tmp_path / "m.hlo")
    # XLA counts the whole table of a fused gather, which selects 8 of its 1,000 rows.
    unread = 992 * 64 * 4 if case["name"] == "embedding" else 0
    assert sum(moved(counts)) == case["bytes"] - unread
    assert counts["intensity"] == counts["macs"] / case["bytes"]
    if case["name"] in ("product", "convolution"):
        assert 2 * counts["macs"] == case["flops"]


def test_weights_are_read_and_intensity_is_a_ratio_of_sums(save):
    path = save(product())
    counts = stats(path, *SERIES)
    assert moved(by_operator(counts)["MatMul"]) == (32 + 128, 64)
    assert moved(counts) == (224, 128)
    series = counts["series"]["intensity"]
    assert [row["value"] for row in series["by_node"]] == [64 / 224, 0]
    assert [row["share"] for row in series["by_node"]] == [None, None]
    assert series["total"] == pytest.approx(64 / 352)
    assert "Traffic: 224 B read, 128 B written, 0.1818 MACs/byte\n" in output("stats", path)


def test_symbolic_sizes_are_unknown_until_they_are_bound(save):
    path = save(product("N"))
    counts = stats(path, *SERIES)
    assert (*moved(counts), counts["intensity"]) == (None, None, None)
    assert counts["bytes_lack"][0]["cause"] == "shapes"
    assert counts["series"]["intensity"]["total"] is None
    assert moved(stats(path, "--dim", "N=2")) == (224, 128)


@pytest.mark.parametrize(
    ("node", "read", "written"),
    [
        (make_node("Flatten", ["x"], ["y"]), 0, 0),
        (make_node("Unsqueeze", ["x", "zero"], ["y"]), 0, 0),
        (make_node("Dropout", ["x"], ["y"]), 0, 0),
        (make_node("Shape", ["x"], ["y"]), 0, 0),
        (make_node("Transpose", ["x"], ["y"]), 1600, 1600),
        (make_node("Mul", ["x", "x"], ["y"]), 1600, 1600),
        (make_node("Gather", ["x", "two"], ["y"]), 16 + 8, 16),
        (make_node("Slice", ["x", "zero", "two"], ["y"]), 32 + 16, 32),
        (make_node("EyeLike", ["x"], ["y"]), 0, 1600),
    ],
    ids=lambda item: getattr(item, "op_type", ""),
)
def test_what_an_operator_moves(node, read, written, save):
    result = value("y", None, TensorProto.INT64 if node.op_type == "Shape" else TensorProto.FLOAT)
    weights = [integers("zero", [0]), integers("two", [2])]
    assert moved(stats(save(models.model([node], [value("x", (100, 4))], [result], weights)))) == (
        read,
        written,
    )


def test_an_unknown_operator_leaves_no_intensity(save):
    model = product()
    model.graph.node[1].CopyFrom(make_node("Mystery", ["h"], ["y"], domain="c"))
    counts = stats(save(model), *SERIES)
    assert (*moved(counts), counts["intensity"]) == (None, None, None)
    assert by_operator(counts)["MatMul"]["intensity"] == 64 / 224
    read, intensity = counts["series"]["bytes_read"], counts["series"]["intensity"]
    assert (read["total"], read["is_partial"]) == (160, True)
    assert (intensity["total"], intensity["is_partial"]) == (None, True)


def test_an_opaque_delegate_is_unknown():
    counts = stats(FIXTURES / "executorch/ethos_u.pte")
    assert moved(counts) == (None, None)
    assert "payload" in [gap["cause"] for gap in counts["bytes_lack"]]


@pytest.mark.parametrize(("trips", "expected"), [("five", (40, 40)), ("", (None, None))])
def test_a_loop_counts_for_each_trip(trips, expected, save):
    ports = [value("i", (), TensorProto.INT64), value("go", (), TensorProto.BOOL), "a"]
    body = models.graph([make_node("Relu", ["a"], ["b"])], ports, [ports[1], "b"])
    loop = make_node("Loop", [trips, "", "x"], ["y"], body=body)
    assert moved(stats(save(models.model([loop], weights=[integers("five", 5)])))) == expected


def test_a_function_is_charged_to_its_call(save):
    assert moved(by_operator(stats(save(models.with_function())))["F"]) == (8, 8)


@pytest.mark.parametrize(
    "arguments",
    [
        (EXAMPLE,),
        (EXAMPLE, "--scope", "blocks.1"),
        (FIXTURES / "pt2/classifier.pt2",),
        (FIXTURES / "executorch/xnnpack.pte",),
        (FIXTURES / "hlo/network_after.hlo",),
        (FIXTURES / "tflite/classifier.tflite",),
    ],
)
def test_series_agree_with_the_tables(arguments):
    counts = stats(*arguments, *SERIES)
    modules = {row["name"]: row for row in counts["by_module"]}
    assert counts["intensity"] == counts["macs"] / sum(moved(counts))
    for name, series in counts["series"].items():
        assert series["total"] == pytest.approx(counts[name])
        for row in series["by_module"]:
            assert row["value"] == pytest.approx(modules[row["name"]][name])
