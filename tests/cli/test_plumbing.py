"""What a picture leaves out by default, and what it says in its place."""

import json

import numpy as np
from harness import FIXTURES, Picture, svg_texts
from unnamed_networks import Network

PROGRAMS = FIXTURES / "executorch"


def operators(picture):
    return [label for label in picture.labels if label[0].isupper()]


def quantized(reads_integers=False):
    net = Network((2, 8))
    scale, zero = net.constant(0.5), net.constant(0, np.int8)
    weight = net("DequantizeLinear", net.constant(np.ones((8, 8)), np.int8), scale, zero)
    integers = net("QuantizeLinear", net("Relu", "x"), scale, zero)
    result = net("MatMul", net("DequantizeLinear", integers, scale, zero), weight)
    if reads_integers:
        result = net("Add", result, net("Cast", integers, to=1))
    return net.model(result)


def test_a_quantize_pair_is_a_mark_on_its_edge(save, tmp_path):
    path = save(quantized())
    picture = Picture(path, tmp_path)
    assert operators(picture) == ["Relu", "MatMul"]
    assert ("Relu", "MatMul") in picture.pairs
    assert "B i8[8,8] dequantized" in picture.text_of("MatMul")
    assert any("q/dq i8" in text for text in svg_texts(path, tmp_path))
    assert len(operators(Picture(path, tmp_path, "--flat"))) == 5


def test_a_pair_stays_if_its_integers_are_used(save, tmp_path):
    picture = Picture(save(quantized(reads_integers=True)), tmp_path)
    assert {("QuantizeLinear", "Cast"), ("DequantizeLinear", "MatMul")} < set(picture.pairs)


def test_plumbing_with_a_number_or_in_focus_keeps_its_box(save, tmp_path):
    path, data = save(quantized()), save(json.dumps({"#2": 7}).encode(), "data.json")
    assert "QuantizeLinear" in Picture(path, tmp_path, "--data", data).labels
    assert "QuantizeLinear" in Picture(path, tmp_path, "--around", "2").labels


def test_shape_arithmetic_folds_away_unless_it_is_an_output(save, tmp_path):
    net = Network(("n", 8))
    size = net("Gather", net("Shape", "x"), net.constant([0], np.int64))
    assert operators(Picture(save(net.model(size)), tmp_path)) == ["Gather"]
    target = net("Concat", size, net.constant([2, 4], np.int64), axis=0)
    assert operators(Picture(save(net.model(net("Reshape", "x", target))), tmp_path)) == ["Reshape"]


def test_a_cast_that_changes_a_tensor_is_no_plumbing(save, tmp_path):
    net = Network((2, 8))
    result = net("Relu", net("Cast", net("Cast", "x", to=1), to=10))
    assert operators(Picture(save(net.model(result)), tmp_path)) == ["Cast", "Relu"]


def test_a_delegate_opens_between_its_operands_and_its_users(tmp_path):
    picture = Picture(PROGRAMS / "xnnpack.pte", tmp_path)
    assert all("XnnpackBackend" in frame for frame in picture.frames)
    assert not any("XnnpackBackend" in label for label in picture.labels)
    # The payloads' inputs and outputs are x0, x1, x3 and x6.
    entering = {("v0", "x0"), ("aten::cumsum.out", "x0"), ("x3", "x1")}
    assert entering | {("x3", "aten::cumsum.out"), ("x6", "v5")} < set(picture.pairs)
    assert "XnnpackBackend" in Picture(PROGRAMS / "xnnpack.pte", tmp_path, "--depth", "0").labels


def test_placement_has_a_legend(tmp_path):
    assert "fallback (CPU)" in svg_texts(PROGRAMS / "ethos_u.pte", tmp_path)
