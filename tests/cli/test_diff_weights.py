"""`irlens diff` on the values of weights, beside NumPy, and its verdict where it lacks them."""

import json
import subprocess
import sys

import models
import numpy as np
import onnx
import onnx.reference
import onnxruntime
import pytest
from ai_edge_litert import schema_py_generated as schema
from harness import FIXTURES, IRLENS, changes, error, output, run
from onnx import helper, numpy_helper
from onnx.helper import make_node
from onnxruntime.capi._pybind_state import quantize_matmul_4bits
from onnxruntime.quantization import QuantType, quantize_dynamic
from test_diff import chain, report
from test_logs import PEAK
from test_tflite import packed, unpacked

CHANCE = np.random.default_rng(0)


def errors(a, b):
    a, b = np.asarray(a, np.float64), np.asarray(b, np.float64)
    return pytest.approx([np.abs(a - b).max(), np.linalg.norm(a - b) / np.linalg.norm(a)], rel=1e-4)


def listed(a, b):
    found = report(a, b, "--weights")["weights"]
    return {weight["a"]: [weight["largest"], weight["relative"]] for weight in found}


@pytest.mark.parametrize(
    "dtype", ["float16", "float32", "float64", "int8", "uint16", "int32", "int64", "complex64"]
)
@pytest.mark.parametrize("place", [0, 70_000, 99_999])
def test_one_element_anywhere_is_found(save, dtype, place):
    values = (np.arange(100_000) % 50).astype(dtype)
    other = values.copy()
    other[place] += 3
    a, b = (save(models.holding(models.weight("w", w, dtype))) for w in (values, other))
    (weight,) = report(a, b)["weights"]
    assert (weight["largest"], weight["differing"], weight["elements"]) == (3, 1, 100_000)
    assert weight["relative"] == pytest.approx(3 / np.linalg.norm(np.abs(values).astype(float)))


def test_numbers_that_a_subtraction_hides(save):
    def verdict(first, second, dtype):
        a, b = (models.holding(models.weight("w", [x] * 99, dtype)) for x in (first, second))
        return run("diff", save(a), save(b), code=1).stdout

    assert "by up to 1:" in verdict(2**62, 2**62 + 1, np.int64)
    assert "only in the signs of zeros" in verdict(0.0, -0.0, np.float32)
    assert "by no finite amount" in verdict(1.0, np.nan, np.float32)


def test_how_values_are_stored_is_no_change(save):
    values = np.where(np.arange(200) % 7, 0, np.arange(200)).astype(np.float32)
    raw = save(models.holding(models.weight("w", values)))
    save(values.tobytes(), "w.bin")
    sparse = models.holding()
    sparse.graph.node[0].input.append("w")
    (places,) = values.nonzero()
    sparse.graph.sparse_initializer.append(
        helper.make_sparse_tensor(
            models.weight("w", values[places]), models.weight("i", places, np.int64), [200]
        )
    )
    typed = models.holding(helper.make_tensor("w", models.FLOAT, [200], values))
    for other in (typed, models.holding(models.external("w.bin", shape=[200])), sparse):
        assert output("diff", raw, save(other)) == "the same\n"
    before = save(sparse)
    sparse.graph.sparse_initializer[0].indices.CopyFrom(models.weight("i", places + 1, np.int64))
    assert report(before, save(sparse))["weights"][0]["differing"] == 2 * len(places)


def test_bytes_that_do_not_fit_the_shape_differ_and_none_are_unknown(save):
    whole = models.holding(models.weight("w", np.ones(100)))
    first = save(whole)
    whole.graph.initializer[0].raw_data = whole.graph.initializer[0].raw_data[:200]
    assert not report(first, save(whole))["same"]
    whole.graph.initializer[0].raw_data = b""
    assert "holds no data" in error("diff", first, save(whole))


def test_strings(save):
    a, b = (
        save(models.holding(numpy_helper.from_array(np.array(["a"] * 50 + [last], object), "w")))
        for last in "bc"
    )
    assert report(a, b)["weights"][0]["differing"] == 1


def test_a_scalar_in_an_external_file(save):
    def times(factor):
        save(np.float32(factor).tobytes(), f"{factor}.bin")
        return save(chain(("Mul", ["w"], {}), weights=[models.external(f"{factor}.bin", shape=[])]))

    for options in ([], ["--ignore-weights"]):
        assert changes(times(2), times(3), *options) == ["Mul: B float32[] 2 → float32[] 3 (#0)"]


def test_tensors_in_attributes_and_functions(save):
    def with_table(last):
        table = models.weight("t", [*range(99), last])
        body = [make_node("Constant", [], ["t"], value=table), make_node("Add", ["a", "t"], ["b"])]
        called = chain(("F", [], {"domain": "c"}), functions=[models.function("F", body)])
        return save(chain(("Op", [], {"domain": "c", "tables": [table]}))), save(called)

    for a, b in zip(with_table(1), with_table(3), strict=True):
        assert [weight["largest"] for weight in report(a, b)["weights"]] == [2]


def test_spellings_of_one_constant(save):
    def adding(**spelling):
        model = chain(("Add", ["k"], {}))
        model.graph.node.insert(0, make_node("Constant", [], ["k"], **spelling))
        return save(model)

    listed = adding(value_floats=[1.0, 2.0])
    stored = save(chain(("Add", ["k"], {}), weights=[models.weight("k", [1, 2])]))
    for other in (adding(value=models.weight("t", [1, 2])), stored):
        assert output("diff", listed, other) == "the same\n"
    assert changes(listed, adding(value=models.weight("t", [1, 3]))) == [
        "Add: B float32[2] [1, 2] → float32[2] [1, 3] (#1)"
    ]


def test_a_tensor_larger_than_the_memory_that_it_may_take(save):
    size = 1 << 28

    def huge(name, last):
        with save(b"", name).open("wb") as file:
            file.seek(size - 4)
            file.write(np.float32(last).tobytes())
        return save(models.holding(models.external(name, shape=[size // 4])))

    command = [sys.executable, "-c", PEAK, IRLENS, "diff", huge("a.bin", 1), huge("b.bin", 1)]
    assert int(subprocess.check_output(command)) * 1024 < size // 2


def test_missing_weights_are_unknown_unless_waived(save, tmp_path):
    gone = save(models.holding(models.external("gone.bin", shape=[100])), "1_start.onnx")
    save(gone.read_bytes(), "2_idle.onnx")
    assert 'weight file "gone.bin" is missing' in error("diff", gone, gone)
    found = report(gone, gone, code=2)
    assert (found["same"], len(found["unknown"])) == (None, 1)
    assert "gone.bin" in output("diff", tmp_path, code=2)
    for waiver in ("--ignore-weights", "--ignore-external-data"):
        assert output("diff", gone, gone, waiver).startswith("the same, but the values of 1 tensor")
        assert "not compared" in output("diff", tmp_path, waiver)
    other = onnx.load(gone, load_external_data=False)
    other.graph.node[0].op_type = "Other"
    done = run("diff", gone, save(other), code=1)
    assert done.stdout.endswith("\n\nOp replaced by Other (#0)\n")
    assert "more may differ" in done.stderr
    assert "contradict" in error("diff", gone, gone, "--weights", "--ignore-weights")


def test_files_that_hold_no_values_by_nature(save):
    model = save(models.holding(models.weight("w", np.ones(100))))
    plain, whole = (save(output("show", "--json", model, *o).encode()) for o in ([], ["--weights"]))
    assert "without --weights" in output("diff", model, plain)
    assert output("diff", model, whole) == "the same\n"
    printout = save(
        b'def forward(self):\n    w: "f32[9, 9]" = self.w\n    y = -w;  w = None\n    return y\n',
        "graph.txt",
    )
    assert "the text leaves its values out" in output("diff", printout, printout)


def test_weights_that_change_places_show_by_name_where_values_are_ignored(save):
    weights = [models.weight(f"{name}.weight", np.ones((3, 3))) for name in "pq"]
    a, b = (
        save(chain(*[("MatMul", [f"{name}.weight"], {}) for name in order], weights=weights))
        for order in ("pq", "qp")
    )
    assert not report(a, b, "--ignore-weights")["same"]


def test_branches_that_only_their_values_tell_apart(save):
    matrices = CHANCE.normal(size=(2, 9, 9))

    def summed(first, second):
        nodes = [make_node("MatMul", ["x", f"w{i}"], [f"v{i}"]) for i in range(2)]
        weights = [models.weight("w0", matrices[first]), models.weight("w1", matrices[second])]
        return models.model([*nodes, make_node("Add", ["v0", "v1"], ["y"])], weights=weights)

    assert output("diff", save(summed(0, 1)), save(summed(1, 0))) == "the same\n"
    assert not report(save(summed(0, 1)), save(summed(1, 1)))["same"]


def product(*nodes, weights):
    model = chain(("MatMul", ["w"], {}), weights=weights)
    for node in nodes:
        model.graph.node.insert(0, node)
    return model


def test_a_float16_form_is_listed_with_its_error(save):
    values = CHANCE.normal(size=(8, 6)).astype(np.float32)
    full = save(product(weights=[models.weight("w", values)]))
    cast = make_node("Cast", ["h"], ["w"], to=models.FLOAT)
    for half in (
        product(weights=[models.weight("w", values, np.float16)]),
        product(cast, weights=[models.weight("h", values, np.float16)]),
    ):
        assert listed(full, save(half)) == {"w": errors(values, values.astype(np.float16))}
    heading, row = changes(full, save(half), "--weights")[-2:]
    assert heading == "largest error  relative error  weight"
    assert row.endswith("w → h  float32[8,6] → float16[8,6]")


@pytest.mark.parametrize(
    ("shape", "options"),
    [((), {}), ((8,), {"axis": 0}), ((6,), {}), ((2, 6), {"axis": 0, "block_size": 4})],
)
def test_a_dequantized_form_is_listed_with_its_error(save, shape, options):
    values = CHANCE.normal(size=(8, 6)).astype(np.float32)
    parts = {
        "q": CHANCE.integers(-9, 9, (8, 6), np.int8),
        "s": np.asarray(CHANCE.uniform(0.1, 0.2, shape), np.float32),
        "z": np.asarray(CHANCE.integers(-3, 3, shape), np.int8),
    }
    node = make_node("DequantizeLinear", list(parts), ["w"], **options)
    (real,) = onnx.reference.ReferenceEvaluator(node).run(None, parts)
    quantized = product(node, weights=[numpy_helper.from_array(a, n) for n, a in parts.items()])
    full = product(weights=[models.weight("w", values)])
    assert listed(save(full), save(quantized)) == {"w": errors(values, real)}


@pytest.mark.parametrize("per_channel", [False, True])
def test_what_onnx_runtime_quantized_and_transposed(save, tmp_path, per_channel):
    values = CHANCE.normal(size=(16, 16)).astype(np.float32)
    ports = [[models.value(name, (2, 16))] for name in "xy"]
    gemm = make_node("Gemm", ["x", "fc.weight"], ["y"], transB=1)
    model = models.model([gemm], *ports, [models.weight("fc.weight", values)], opset=17)
    path, other = save(model), tmp_path / "quantized.onnx"
    quantize_dynamic(path, other, per_channel=per_channel, weight_type=QuantType.QInt8)
    weights = onnx.load(other).graph.initializer
    stored = {weight.name.split("_")[-1]: numpy_helper.to_array(weight) for weight in weights}
    real = stored["quantized"] * stored["scale"]
    assert listed(path, other) == {"fc.weight": errors(values, real.T)}


@pytest.mark.parametrize("is_symmetric", [False, True])
def test_a_matrix_in_blocks_of_four_bits(save, is_symmetric):
    values = CHANCE.normal(size=(96, 8)).astype(np.float32)
    ports = [models.value("x", (96, 96))], [models.value("y", (96, 8))]
    node = make_node("MatMul", ["x", "w"], ["y"], "product")
    model = models.model([node], *ports, [models.weight("w", values)], opset=21)
    model.ir_version = 10
    del model.opset_import[1]
    path = save(model)
    blocks, scales, zeros = (
        np.zeros((8, 3, 16), "u1"),
        np.zeros((8, 3), "f"),
        np.zeros((8, 2), "u1"),
    )
    quantize_matmul_4bits(blocks, values, scales, zeros, 32, 8, 96, is_symmetric)
    parts = {"w_Q4": blocks, "s": scales} | ({} if is_symmetric else {"z": zeros})
    sizes = {"K": 96, "N": 8, "bits": 4, "block_size": 32}
    node = make_node("MatMulNBits", ["x", *parts], ["y"], domain="com.microsoft", **sizes)
    weights = [numpy_helper.from_array(array, name) for name, array in parts.items()]
    model.graph.CopyFrom(models.graph([node], *ports, weights))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))
    other = save(model)
    (real,) = onnxruntime.InferenceSession(other).run(None, {"x": np.eye(96, dtype="f")})
    assert listed(path, other) == {"w": errors(values, real)}


def test_a_tflite_weight_against_its_float_form(save):
    path = FIXTURES / "tflite/classifier.tflite"
    model = unpacked(path)
    tensor = next(t for t in model.subgraphs[0].tensors if t.shape.tolist() == [4, 3, 3, 3])
    stored = model.buffers[tensor.buffer].data.view(np.int8).reshape(4, -1)
    real = stored * tensor.quantization.scale[:, None]
    values = (real + CHANCE.normal(0, 0.001, real.shape)).astype(np.float32)
    tensor.type, tensor.quantization = schema.TensorType.FLOAT32, None
    model.buffers[tensor.buffer].data = values.reshape(-1).view(np.uint8)
    assert listed(save(packed(model)), path) == {tensor.name.decode(): errors(values, real)}


def test_each_scale_and_zero_point_of_a_tflite_model(save):
    path = FIXTURES / "tflite/classifier.tflite"
    tried = 0
    for place, tensor in enumerate(unpacked(path).subgraphs[0].tensors):
        if tensor.quantization is None or tensor.quantization.scale is None:
            continue
        for field, name in (("scale", "scale"), ("zeroPoint", "zero_point")):
            model = unpacked(path)
            quantization = model.subgraphs[0].tensors[place].quantization
            numbers = getattr(quantization, field).copy()
            numbers[-1] += 1
            setattr(quantization, field, numbers)
            said = json.dumps(report(path, save(packed(model)), "--ignore-weights")["summary"])
            assert f"quantization.{name}" in said, tensor.name
            tried += 1
    assert tried > 10


@pytest.mark.parametrize(
    ("reason", "code"),
    [
        ("external data is ignored", 0),
        ("the snapshot was written without --weights", 0),
        ("the text leaves its values out", 0),
        ("TensorRT's layer information holds no weights", 0),
        ("it is in the archive that this JSON is from", 0),
        ("the program does not hold it", 0),
        ("it is a fake or meta tensor", 0),
        ("it is stored as a pickle, which irlens never opens", 0),
        ("it is stored big-endian", 0),
        ("irlens cannot read its values from this text", 0),
        ("the archive does not hold it", 2),
    ],
)
def test_the_reasons_that_released_snapshots_hold_keep_their_verdicts(save, reason, code):
    model = save(models.holding(models.weight("w", np.ones(100))))
    stored = json.loads(output("show", "--json", model))
    (tensor,) = stored["tensors"]
    tensor["missing"] = reason
    done = run("diff", model, save(json.dumps(stored).encode()), code=code)
    assert reason in done.stdout + done.stderr
