"""`diff` and `--from` through real lowerings of one network."""

import json

import onnx
import pytest
from harness import FIXTURES, changes, files_under, output, snapshot
from manual_files import convnet
from onnxruntime import quantization

PROGRAM = FIXTURES / "pt2/classifier.pt2"
LOWERED = FIXTURES / "executorch"


def report(*arguments):
    return json.loads(output("diff", "--json", *arguments, code=1))


@pytest.mark.parametrize(
    ("name", "backend"),
    [("xnnpack_int8", "XnnpackBackend"), ("tosa", "TOSABackend"), ("vulkan", "VulkanBackend")],
)
def test_delegated_operators_are_not_removed(name, backend):
    found = report(PROGRAM, LOWERED / f"{name}.pte")
    assert found["removed"] == []
    assert sorted(i for pair in found["pairs"] for i in pair["a"]) == list(range(7))
    assert {pair["delegated_to"] for pair in found["pairs"]} == {backend}
    is_quantized = [pair.get("quantized_to") == "int8" for pair in found["pairs"]]
    assert set(is_quantized) == {"int8" in name}


def without_debug_information(name, folder):
    model = snapshot("--weights", LOWERED / f"{name}.pte")
    for node in model["nodes"]:
        for key in "origins", "trace", "metadata":
            node.pop(key, None)
        node["attributes"] = [each for each in node.get("attributes", []) if each[0] != "location"]
    (path := folder / "bare.json").write_text(json.dumps(model))
    return path


@pytest.mark.parametrize("name", ["xnnpack_int8", "tosa", "vulkan"])
def test_products_in_payloads_get_their_source_lines(name, tmp_path):
    def lines_of_products(model):
        return [
            model["traces"][node["trace"]]["frames"][-1]["line"]
            for node in model["nodes"]
            if any(op in node["op"].lower() for op in ("conv2d", "conv_", "convolution", "linear"))
            or node["op"] in ("XNNFullyConnected", "MATMUL")
        ]

    expected = lines_of_products(snapshot(PROGRAM))
    assert len(expected) == 3
    lowered = without_debug_information(name, tmp_path)
    assert lines_of_products(snapshot(lowered, "--from", PROGRAM)) == expected


def test_a_guess_is_marked_and_lends_no_line(tmp_path):
    lowered = without_debug_information("tosa", tmp_path)
    guesses = [pair for pair in report(PROGRAM, lowered)["pairs"] if pair.get("guess")]
    assert len(guesses) == sum("(a guess)" in line for line in changes(PROGRAM, lowered)) == 1
    (address,) = guesses[0]["b_inside"]
    told = output("explain", lowered, address, "--from", PROGRAM)
    assert "a guess" in told
    nodes = snapshot(lowered, "--from", PROGRAM)["nodes"]
    guessed = [node for node in nodes if '["certainty", "guess"]' in json.dumps(node)]
    assert guessed
    assert not any("trace" in node for node in guessed)


def test_another_model_gets_no_sure_pair():
    found = report(PROGRAM, LOWERED / "xnnpack.pte")
    assert [pair for pair in found["pairs"] if not pair.get("guess")] == []


def test_one_etrecord_goes_with_the_one_program():
    found = report(
        PROGRAM, LOWERED / "classifier.pte", "--etrecord", LOWERED / "classifier.etrecord"
    )
    assert found["removed"] == []


def test_quantization_is_told_in_a_few_lines(save, tmp_path):
    path, quantized = save(convnet()), tmp_path / "quantized.onnx"
    quantization.quantize_dynamic(path, quantized)
    found = report(path, quantized)
    assert [pair["a"] for pair in found["pairs"] if "quantized_to" in pair] == [[0], [2]]
    assert found["removed"] == []
    assert len(found["summary"]) <= 4


def test_a_weight_that_quantization_ruined_is_named(save, tmp_path):
    path, quantized = save(convnet()), tmp_path / "quantized.onnx"
    quantization.quantize_dynamic(path, quantized)
    model = onnx.load(quantized)
    (weight,) = (w for w in model.graph.initializer if w.name == "conv2.weight_quantized")
    weight.raw_data = bytes(len(weight.raw_data))
    assert "too large for rounding: conv2.weight" in changes(path, save(model))[-1]


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "../cases/answers/cnn.pt2"))
def test_batch_norm_is_folded_by_the_quantizer(path):
    told = changes(path, path.with_name("cnn_q.pt2"))
    assert "2× aten.batch_norm.default folded into aten.conv2d.default" in told[-1]
