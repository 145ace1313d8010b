"""`irlens extract`, beside onnx.checker, ONNX Runtime and NumPy."""

import os
import resource
import signal
import subprocess
from pathlib import Path

import models
import numpy as np
import onnx
import onnxruntime
import pytest
from harness import EXAMPLE, FIXTURES, IRLENS, TORCHSCRIPT, error, output, run, stats
from onnx import TensorProto, helper, numpy_helper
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


def test_types_are_inferred_and_constants_come_along(save, tmp_path):
    (path,) = extracted(TORCHSCRIPT, "--op", "Reshape", "-o", tmp_path / "piece.onnx")
    piece = onnx.load(path).graph
    assert {node.op_type for node in piece.node} == {"Reshape", "Constant"}
    assert all(port.type.tensor_type.elem_type for port in (*piece.input, *piece.output))
    nodes = [make_node("Op", ["x"], ["t"], domain="c"), make_node("Relu", ["t"], ["y"])]
    assert "cannot infer" in error("extract", save(models.model(nodes)), "--op", "Relu", "-o", path)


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
    assert "could not be read" in run("extract", source, "-o", tmp_path / "bare.onnx").stderr


@pytest.mark.parametrize(
    ("attribute", "expected"),
    [
        ({"value": models.weight("", [[1, 2]])}, np.float32([[1, 2]])),
        ({"value_ints": [3, 4]}, np.int64([3, 4])),
        ({"value_float": 0.5}, np.float32(0.5)),
    ],
)
def test_a_constant_alone_needs_no_inference(attribute, expected, save, tmp_path):
    nodes = [make_node("Constant", [], ["k"], **attribute), make_node("Cast", ["k"], ["y"], to=1)]
    path = save(models.model(nodes, []))
    (path,) = output(
        "extract", path, "--node", 0, "-o", tmp_path / "piece.onnx", env={"PATH": ""}
    ).splitlines()
    onnx.checker.check_model(path, full_check=True)
    np.testing.assert_array_equal(results(path, {})["k"], expected, strict=True)


@pytest.mark.parametrize("order", [1, -1])
def test_tensors_that_start_at_one_offset(order, save, tmp_path):
    save(np.float32([1, 2, 3, 4]).tobytes(), "data")
    weights = [
        models.external("data", "empty", (0,), length=0),
        models.external("data", "short", (2,)),
        models.external("data", "long", (4,), length=16),
        models.external("data", "tied", (4,), length=16),
    ][::order]
    node = make_node("Concat", ["empty", "short", "long", "tied"], ["y"], axis=0)
    path = save(models.model([node], [], [models.value("y", (10,))], weights))
    path, data = extracted(path, "--node", 0, "-o", tmp_path / "out.onnx")
    onnx.checker.check_model(path, full_check=True)
    assert results(path, {})["y"].tolist() == [1, 2, 1, 2, 3, 4, 1, 2, 3, 4]
    loaded = [numpy_helper.to_array(tensor).size for tensor in onnx.load(path).graph.initializer]
    assert loaded[::order] == [0, 2, 4, 4]
    assert data.stat().st_size <= 64 + 16


def test_external_tensors_wherever_they_are_held(save, tmp_path):
    data = save(np.float32(10.0 ** np.arange(12).repeat(2)).tobytes(), "in/data")
    places = iter(range(0, 96, 8))

    def stored(name):
        return models.external("data", name, offset=next(places), length=8)

    def branch(name):
        nodes = [make_node("Add", ["own", "captured"], [name])]
        return models.graph(nodes, [], [name], [stored("own")], name)

    default = make_node("Constant", [], ["given"])
    default.attribute.add(name="value", ref_attr_name="k", type=onnx.AttributeProto.TENSOR)
    body = [
        default,
        make_node("Constant", [], ["fixed"], value=stored("")),
        make_node("Sum", ["a", "given", "fixed"], ["b"]),
    ]
    function = models.function("F", body, attribute_protos=[helper.make_attribute("k", stored(""))])
    nodes = [
        make_node("Constant", [], ["constant"], value=stored("")),
        make_node("Identity", ["renamed"], ["alias"]),
        make_node("If", ["c"], ["chosen"], then_branch=branch("t"), else_branch=branch("e")),
        make_node("F", ["chosen"], ["called"], domain="c"),
        make_node("Sum", ["called", "constant", "alias", "sparse"], ["y"]),
    ]
    sparse = helper.make_sparse_tensor(stored("sparse"), models.weight("", [0, 1], np.int64), [2])
    whole = models.model(
        nodes,
        [models.value("c", (), TensorProto.BOOL)],
        weights=[stored("captured"), stored("renamed")],
        functions=[function],
        sparse_initializer=[sparse],
    )
    whole.ir_version = 10
    source = save(whole, "in/model.onnx")
    feeds = [{"c": np.array(choice)} for choice in (True, False)]
    expected = [results(source, feed)["y"].tolist() for feed in feeds]
    path, _ = extracted(source, "--node", "2..4", "-o", tmp_path / "piece.onnx")
    data.unlink()
    assert [results(path, feed)["y"].tolist() for feed in feeds] == expected


def test_the_scale_of_an_annotation_comes_along(save, tmp_path):
    whole = models.chain(["a"])
    whole.graph.initializer.extend([models.weight("scale", 0.5), models.weight("unused", 1)])
    note = whole.graph.quantization_annotation.add(tensor_name="y")
    note.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value="scale")
    (path,) = extracted(save(whole), "--node", "a", "-o", tmp_path / "piece.onnx")
    piece = onnx.load(path).graph
    assert [tensor.name for tensor in piece.initializer] == ["scale"]
    assert list(piece.quantization_annotation) == [note]


def test_missing_weights_are_not_taken_from_an_older_piece(save, tmp_path):
    source = save(models.holding(models.external("model.onnx.data")), "in/model.onnx")
    save(bytes(8), "model.onnx.data")
    assert "would take the weights that could not be read" in error(
        "extract", source, "-o", tmp_path / "model.onnx"
    )


def with_zeros(save, count):
    """A model whose one weight lies in a sparse file, which takes no room."""
    weight = models.external("zeros", shape=(count,))
    os.truncate(save(b"", "in/zeros"), 4 * count)
    return save(models.holding(weight), "in/model.onnx")


@pytest.mark.skipif("sanitize" in str(IRLENS), reason="AddressSanitizer needs more memory")
def test_weights_larger_than_the_memory(save, tmp_path):
    def limit():
        resource.setrlimit(resource.RLIMIT_DATA, (160 << 20, 160 << 20))  # 128 MiB are reserved.

    count = 42 << 20
    beside = with_zeros(save, count)
    inside = save(onnx.load(beside))
    for arguments in [
        (beside, "-o", tmp_path / "a.onnx"),
        (inside, "-o", tmp_path / "b.onnx"),
        (inside, "--weights", "-o", tmp_path / "c"),
    ]:
        written = Path(output("extract", *arguments, preexec_fn=limit).splitlines()[-1])
        assert 0 <= written.stat().st_size - 4 * count < 1000
        written.unlink()
    inside.unlink()


@pytest.fixture
def old_pair(tmp_path):
    """The path of a piece, and a check that it and its weights are as they were."""
    folder = tmp_path / "out"
    folder.mkdir()
    old = {"piece.onnx": b"old model", "piece.onnx.data": b"old weights"}
    for name, content in old.items():
        (folder / name).write_bytes(content)
    yield folder / "piece.onnx"
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == old


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_leaves_the_old_pair(stop, save, old_pair):
    source = with_zeros(save, 1 << 30)
    # A shell's background jobs inherit an ignored SIGINT.
    command = ["env", "--default-signal=INT", IRLENS, "extract", source, "-o", old_pair]
    with subprocess.Popen(command) as process:
        written = 0
        while written < 1 << 20 and process.poll() is None:
            written = int(Path(f"/proc/{process.pid}/io").read_text().split()[3])
        process.send_signal(stop)
    assert process.returncode == -stop


@pytest.mark.parametrize(("count", "failed"), [(2000, "piece.onnx.data:"), (2, "piece.onnx:")])
def test_a_full_disk_leaves_the_old_pair(count, failed, save, old_pair):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))

    assert failed in error("extract", with_zeros(save, count), "-o", old_pair, preexec_fn=limit)


@pytest.mark.parametrize("half", ["", ".data"])
def test_one_read_only_half_keeps_both(half, save, old_pair):
    Path(f"{old_pair}{half}").chmod(0o444)
    assert "read-only" in error("extract", with_zeros(save, 2), "-o", old_pair)


def test_a_link_to_a_pair_is_refused(save, old_pair, tmp_path):
    (tmp_path / "piece.onnx").symlink_to(old_pair)
    assert "is a link" in error("extract", with_zeros(save, 2), "-o", tmp_path / "piece.onnx")


def test_a_pair_is_replaced_as_one(save, tmp_path):
    for count in (4, 2):
        pair = extracted(with_zeros(save, count), "-o", tmp_path / "piece.onnx")
        assert list(onnx.load(pair[0]).graph.initializer[0].dims) == [count]
        assert pair[1].stat().st_size == 4 * count
    assert set(tmp_path.iterdir()) == {*pair, tmp_path / "in"}


def test_thousands_of_weight_files_need_few_descriptors(save, tmp_path):
    names = [f"w{number}" for number in range(2000)]
    for number, name in enumerate(names):
        save(np.float32([number, 1]).tobytes(), f"in/{name}")
    source = save(models.holding(*(models.external(name, name) for name in names)), "in/a.onnx")
    piece = tmp_path / "piece.onnx"

    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))

    run("extract", source, "-o", piece, preexec_fn=limit)
    found = [numpy_helper.to_array(tensor)[0] for tensor in onnx.load(piece).graph.initializer]
    assert found == list(range(len(names)))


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


@pytest.mark.parametrize("element", [TensorProto.FLOAT, TensorProto.BFLOAT16])
def test_weights_of_several_megabytes(element, save, tmp_path):
    values = np.random.default_rng(0).normal(size=(701, 1001))
    values = values.astype(helper.tensor_dtype_to_np_dtype(element))
    source = save(models.holding(numpy_helper.from_array(values, "w")))
    (path,) = extracted(source, "--weights", "-o", tmp_path / "weights")
    np.testing.assert_array_equal(np.load(path), values.astype(np.float32), strict=True)
    (path,) = extracted(source, "-o", tmp_path / "piece.onnx")
    assert onnx.load(path) == onnx.load(source)


def test_a_snapshot_can_be_redacted(tmp_path):
    (path,) = extracted(EXAMPLE, "--redact", "-o", tmp_path / "a.json")
    assert path.read_text() == output("show", "--json", "--redact", EXAMPLE)
    assert "only a snapshot" in error("extract", EXAMPLE, "--redact", "-o", tmp_path / "a.onnx")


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
