"""`irlens extract`, beside onnx.checker, ONNX Runtime and NumPy."""

from pathlib import Path

import models
import numpy as np
import onnx
import onnxruntime
import pytest
from harness import EXAMPLE, FIXTURES, TORCHSCRIPT, error, output, run, stats
from onnx import numpy_helper
from onnx.helper import make_node

PROGRAMS = FIXTURES / "executorch"


def extracted(*arguments):
    return [Path(line) for line in output("extract", *arguments).splitlines()]


def results(model, feeds):
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    given = session.run(None, {port.name: feeds[port.name] for port in session.get_inputs()})
    return dict(zip((port.name for port in session.get_outputs()), given, strict=True))


def assert_computes_as_the_whole(path, whole, feeds):
    onnx.checker.check_model(path, full_check=True)
    piece = onnx.load(path).graph
    whole.graph.output.extend(
        onnx.ValueInfoProto(name=name) for node in whole.graph.node for name in node.output
    )
    values = feeds | results(whole.SerializeToString(), feeds)
    found = results(path, values)
    assert found.keys() == {port.name for port in piece.output} != set()
    for name, value in found.items():
        np.testing.assert_allclose(value, values[name], rtol=1e-4, atol=1e-5)
    return piece


def image():
    return np.random.default_rng(0).random((1, 3, 32, 32), np.float32)


@pytest.mark.parametrize(
    "selection", ["", "--node 10..30", "--around 20 --radius 2", "--op MatMul", "--between 8 25"]
)
def test_a_piece_computes_what_it_did_in_the_whole(selection, tmp_path):
    (path,) = extracted(EXAMPLE, *selection.split(), "-o", tmp_path / "piece.onnx")
    whole = onnx.load(EXAMPLE)
    piece = assert_computes_as_the_whole(path, onnx.load(EXAMPLE), {"image": image()})
    assert len(piece.node) == stats(EXAMPLE, *selection.split())["nodes"]
    assert all(node in whole.graph.node for node in piece.node)
    assert onnx.load(path).metadata_props == whole.metadata_props


def test_types_are_inferred_and_constants_come_along(tmp_path):
    (path,) = extracted(TORCHSCRIPT, "--op", "Reshape", "-o", tmp_path / "piece.onnx")
    piece = onnx.load(path).graph
    assert {node.op_type for node in piece.node} == {"Reshape", "Constant"}
    assert all(port.type.tensor_type.elem_type for port in (*piece.input, *piece.output))
    assert "does not state" in error(
        "extract", TORCHSCRIPT, "--op", "Reshape", "-o", path, env={"PATH": ""}
    )


def test_ranks_are_inferred_past_a_reshape_to_computed_sizes(save, tmp_path):
    nodes = [
        make_node("Shape", ["x"], ["sizes"]),
        make_node("Reshape", ["x", "sizes"], ["same"]),
        make_node("Neg", ["same"], ["negated"]),
        make_node("Relu", ["negated"], ["y"]),
    ]
    ports = [[models.value(name, ("rows", 3))] for name in "xy"]
    path = save(models.model(nodes, *ports, opset=11))
    (path,) = extracted(path, "--op", "Neg", "-o", tmp_path / "piece.onnx")
    onnx.checker.check_model(path)
    piece = onnx.load(path).graph
    assert [len(p.type.tensor_type.shape.dim) for p in (*piece.input, *piece.output)] == [2, 2]


def test_captured_values_and_functions(save, tmp_path):
    whole = models.capture()
    whole.functions.append(models.function("Twice", [make_node("Add", ["a", "a"], ["b"])]))
    whole.graph.node.append(make_node("Twice", ["y"], ["z"], domain="c"))
    whole.graph.output[0].name, whole.ir_version = "z", 10
    whole = onnx.shape_inference.infer_shapes(whole)
    (path,) = extracted(save(whole), "--node", "1..2", "-o", tmp_path / "piece.onnx")
    piece = assert_computes_as_the_whole(
        path, whole, {"x": np.float32([1, -2]), "c": np.array(True)}
    )
    assert ({port.name for port in piece.input}, [w.name for w in piece.initializer]) == (
        {"r", "c"},
        ["w"],
    )


def test_external_weights_get_a_file_of_their_own(tmp_path):
    source = tmp_path / "in/model.onnx"
    source.parent.mkdir()
    onnx.save(onnx.load(EXAMPLE), source, save_as_external_data=True, location="piece.onnx.data")
    assert "is read with the model" in error(
        "extract", source, "-o", source.with_name("piece.onnx")
    )
    path, data = extracted(source, "--node", "0..20", "-o", tmp_path / "piece.onnx")
    assert data.stat().st_size < source.with_name("piece.onnx.data").stat().st_size / 2
    source.with_name("piece.onnx.data").unlink()
    assert_computes_as_the_whole(path, onnx.load(EXAMPLE), {"image": image()})
    assert "not at hand" in run("extract", source, "-o", tmp_path / "bare.onnx").stderr


def test_payloads_are_the_backends_own_files(tmp_path):
    (path,) = extracted(PROGRAMS / "tosa.pte", "-o", tmp_path)
    assert path.name == "0_TOSABackend.tosa"
    assert path.read_bytes() == (FIXTURES / "tosa/classifier.tosa").read_bytes()
    (path,) = extracted(PROGRAMS / "secret.pte", "--node", 2, "-o", tmp_path / "new")
    assert path.read_bytes().startswith(b"secret ")


@pytest.mark.parametrize("model", [onnx.load(EXAMPLE), models.low_bit()])
def test_weights_as_npy(model, save, tmp_path):
    paths = extracted(save(model), "--weights", "-o", tmp_path / "weights")
    for path, tensor in zip(paths, model.graph.initializer, strict=True):
        expected = numpy_helper.to_array(tensor).astype(np.float64)
        np.testing.assert_array_equal(np.load(path).astype(np.float64), expected, strict=True)


def test_a_selection_takes_its_own_weights_or_a_snapshot(tmp_path):
    program = FIXTURES / "pt2/classifier.pt2"
    paths = extracted(program, "--scope", "block", "--weights", "-o", tmp_path)
    assert [np.load(path).shape for path in paths] == [(4, 4, 3, 3), (4,)]
    (path,) = extracted(program, "--scope", "block", "-o", tmp_path / "a.json")
    assert path.read_text() == output("show", "--json", program, "--scope", "block")


def test_names_never_leave_the_folder_or_meet(save, tmp_path):
    names = ["../up", "/abs", "a/b", "a_b", "A_B", "..", "x" * 400]
    path = save(models.holding(*(models.weight(name, [i]) for i, name in enumerate(names))))
    paths = extracted(path, "--weights", "-o", tmp_path / "out")
    assert [np.load(file)[0] for file in paths] == list(range(len(names)))
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {path, *paths}
    assert {file.parent for file in paths} == {tmp_path / "out"}
    paths[0].unlink()
    paths[0].symlink_to(tmp_path / "elsewhere")
    assert "is a link" in error("extract", path, "--weights", "-o", tmp_path / "out")


@pytest.mark.parametrize(
    ("source", "name", "message"),
    [
        (PROGRAMS / "tosa.pte", "a.onnx", "only an ONNX file"),
        (EXAMPLE, "folder", "--weights"),
        (EXAMPLE, "a.npy", "cannot tell"),
    ],
)
def test_what_cannot_be_written_is_said(source, name, message, tmp_path):
    assert message in error("extract", source, "-o", tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_the_input_is_never_the_output(save):
    path = save(models.chain(["a", "b"]))
    assert "the model itself" in error("extract", path, "--node", "a", "-o", path)
