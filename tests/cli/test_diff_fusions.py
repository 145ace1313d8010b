"""A fused operator against the nodes that it replaced, with ONNX Runtime as the judge."""

import subprocess

import models
import numpy as np
import onnx
import onnxruntime
import pytest
from ai_edge_litert import schema_py_generated as schema
from harness import FIXTURES, IRLENS, changes
from onnx.helper import make_attribute, make_node
from test_diff_optimizers import optimized, spelled_out
from test_tflite import made, packed, unpacked

CHANCE = np.random.default_rng(0)
IMAGE, MATRIX = (1, 16, 6, 6), (16, 16)
CONSTANTS = {
    "kernel": CHANCE.normal(size=(16, 16, 3, 3)),
    "matrix": CHANCE.normal(size=MATRIX),
    "bias": CHANCE.normal(size=16),
    "spread": CHANCE.uniform(1, 2, 16),
    "low": -1,
    "high": 2,
}
CONV = ("Conv", [..., "kernel", "bias"], {"pads": [1] * 4})
GEMM = ("Gemm", [..., "matrix", "bias"], {"transB": 1, "alpha": 0.5})


def network(shape, *steps):
    """Each step is an operator, its operands with `...` for the last result, and its attributes."""
    nodes = [make_node("Sin", ["x"], ["sine"]), make_node("Cos", ["sine"], ["step0"])]
    for place, (op, operands, attributes) in enumerate([*steps, ("Neg", [...], {})]):
        names = [f"step{place}" if name is ... else name for name in operands]
        nodes.append(make_node(op, names, [f"step{place + 1}"], **attributes))
    weights = [models.weight(*item) for item in CONSTANTS.items()]
    weights.append(models.weight("margins", [0, 0, 1, 2, 0, 0, 1, 0], np.int64))
    used = [w for w in weights if any(w.name in node.input for node in nodes)]
    result = models.value(nodes[-1].output[0], None)
    model = models.model(nodes, [models.value("x", shape)], [result], used, opset=17)
    model.ir_version = 10
    return model


def then(op, *more, **attributes):
    return op, [..., *more], attributes


NETWORKS = {
    "relu": (IMAGE, CONV, then("Relu")),
    "clip": (IMAGE, CONV, then("Clip", "low", "high")),
    "leaky": (IMAGE, CONV, then("LeakyRelu", alpha=0.3)),
    "hard": (IMAGE, CONV, then("HardSigmoid")),
    "padded": (IMAGE, then("Pad", "margins"), CONV, then("Tanh")),
    "normalized": (IMAGE, CONV, then("BatchNormalization", *["bias"] * 3, "spread"), then("Relu")),
    "residual": (IMAGE, CONV, then("Add", "sine"), then("Relu")),
    "gemm": (MATRIX, GEMM, then("LeakyRelu")),
    "linear": (MATRIX, then("MatMul", "matrix"), then("Add", "bias"), then("Sigmoid")),
    "scaled": (MATRIX, then("Transpose", perm=[1, 0]), then("MatMul", "sine"), then("Div", "high")),
}


def computed(path):
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    shape = [size if isinstance(size, int) else 2 for size in session.get_inputs()[0].shape]
    return session.run(None, {"x": np.random.default_rng(1).normal(size=shape).astype("f")})[0]


def alarms(a, b):
    said = subprocess.run([IRLENS, "diff", a, b], capture_output=True, text=True, check=False)
    assert said.returncode in (0, 1), said.stderr
    return [
        line
        for line in said.stdout.splitlines()
        if ", but with " in line or "the values of" in line
    ]


def edited(path, op, **attributes):
    model = onnx.load(path)
    node = next(node for node in model.graph.node if node.op_type.startswith(op))
    kept = [entry for entry in node.attribute if entry.name not in attributes]
    del node.attribute[:]
    node.attribute.extend([*kept, *(make_attribute(*item) for item in attributes.items())])
    return model


@pytest.mark.parametrize("level", ["EXTENDED", "ALL"])
@pytest.mark.parametrize("name", NETWORKS)
def test_right_fusions_raise_no_alarm(save, tmp_path, name, level):
    path = save(network(*NETWORKS[name]))
    other = optimized(path, tmp_path, level)
    assert alarms(path, other) == alarms(other, path) == []


@pytest.mark.parametrize(
    ("name", "attributes", "said"),
    [
        ("relu", {"activation": "Sigmoid"}, "activation relu → sigmoid"),
        ("relu", {"dilations": [2, 2], "pads": [2] * 4}, "dilations none → [2, 2]"),
        ("clip", {"activation_params": [-1.0, 6.0]}, "activation clamp(-1, 2) → clamp(-1, 6)"),
        ("leaky", {"activation_params": [0.5]}, "activation leaky_relu(0.3) → leaky_relu(0.5)"),
        ("hard", {"activation_params": [0.2, 0.25]}, "hard_sigmoid(0.2, 0.25)"),
        ("padded", {"pads": [2, 1, 2, 3]}, "pads [2, 3, 2, 1] → [2, 1, 2, 3]"),
        ("normalized", {"activation": "Tanh"}, "activation relu → tanh"),
        ("gemm", {"transB": 0}, "transB 1 → 0"),
        ("gemm", {"activation_alpha": 0.5}, "activation leaky_relu(0.01) → leaky_relu(0.5)"),
        ("linear", {"beta": 2.0}, "beta 1 → 2"),
        ("scaled", {"alpha": 2.0}, "alpha 0.5 → 2"),
        ("scaled", {"transA": 0}, "transA 1 → 0"),
    ],
)
def test_wrong_fusions_are_named(save, tmp_path, name, attributes, said):
    path = save(network(*NETWORKS[name]))
    wrong = save(edited(optimized(path, tmp_path, "EXTENDED"), "Fused", **attributes))
    assert not np.allclose(computed(path), computed(wrong), atol=1e-3)
    (line,) = alarms(path, wrong)
    assert said in line


def test_a_fusion_with_another_weight_or_operand(save, tmp_path):
    path = save(network(*NETWORKS["relu"]))
    model = onnx.load(optimized(path, tmp_path, "EXTENDED"))
    fused = next(node for node in model.graph.node if node.op_type == "FusedConv")
    fused.input[2] = "other"
    model.graph.initializer.append(models.weight("other", CONSTANTS["bias"] + 1))
    assert alarms(path, save(model)) == ["the values of 1 weight differ, by up to 1: other"]
    fused.input[0] = "x"
    assert "but with operand 0 rewired" in alarms(path, save(model))[0]


@pytest.mark.parametrize(
    ("attributes", "said"),
    [({"epsilon": 0.1}, "epsilon 1e-05 → 0.1"), ({"axis": 1}, "axis [-1] → 1")],
)
def test_a_normalization_that_was_spelled_out(save, tmp_path, attributes, said):
    path = save(onnx.shape_inference.infer_shapes(spelled_out("n")))
    wrong = edited(optimized(path, tmp_path, "EXTENDED"), "LayerNormalization", **attributes)
    (line,) = alarms(path, save(wrong))
    assert said in line


def test_an_approximate_gelu_for_an_exact_one(save, tmp_path):
    path = save(spelled_out("n"))
    model = onnx.load(optimized(path, tmp_path, "EXTENDED"))
    next(node for node in model.graph.node if node.op_type == "BiasGelu").op_type = "FastGelu"
    (line,) = alarms(path, save(model))
    assert "activation exact gelu → gelu by tanh" in line


@pytest.mark.parametrize(("op", "said"), [("RELU", None), ("TANH", "activation tanh → relu")])
def test_tflites_fused_activation(save, op, said):
    path = FIXTURES / "tflite/classifier.tflite"
    model = unpacked(path)
    graph = model.subgraphs[0]
    place, call = next(
        (place, call)
        for place, call in enumerate(graph.operators)
        if getattr(call.builtinOptions, "fusedActivationFunction", None)
        == schema.ActivationFunctionType.RELU
    )
    code = getattr(schema.BuiltinOperator, op)
    model.operatorCodes.append(made("OperatorCode", builtinCode=code, deprecatedBuiltinCode=code))
    graph.tensors.append(made("Tensor", shape=graph.tensors[call.outputs[0]].shape, name="plain"))
    between = [len(graph.tensors) - 1]
    step = made("Operator", opcodeIndex=len(model.operatorCodes) - 1, inputs=between)
    step.outputs, call.outputs = call.outputs, between
    call.builtinOptions.fusedActivationFunction = schema.ActivationFunctionType.NONE
    graph.operators.insert(place + 1, step)
    (line,) = changes(save(packed(model)), path)
    assert f"CONV_2D + {op} fused into CONV_2D" in line
    assert (said in line) if said else "but" not in line


@pytest.mark.parametrize("name", ["relu", "gemm", "linear"])
def test_a_fusion_that_lost_its_bias(save, tmp_path, name):
    path = save(network(*NETWORKS[name]))
    model = onnx.load(optimized(path, tmp_path, "EXTENDED"))
    del next(node for node in model.graph.node if node.op_type.startswith("Fused")).input[2]
    assert not np.allclose(computed(path), computed(save(model)), atol=1e-3)
    assert any("but with bias" in line for line in alarms(path, save(model)))


@pytest.mark.parametrize(("factor", "said"), [("high", "alpha 2 → 3"), (None, "alpha 1 → 3")])
def test_quick_gelus_alpha(save, tmp_path, factor, said):
    scaling = [then("Mul", factor)] if factor else []
    path = save(network(MATRIX, *scaling, then("Sigmoid"), then("Mul", "step0")))
    right = optimized(path, tmp_path, "EXTENDED")
    assert alarms(path, right) == []
    wrong = save(edited(right, "QuickGelu", alpha=3.0))
    assert not np.allclose(computed(path), computed(wrong), atol=1e-3)
    (line,) = alarms(path, wrong)
    assert said in line


@pytest.mark.parametrize("operands", [[..., "bias"], ["bias", ...]], ids=["first", "second"])
@pytest.mark.parametrize(("alpha", "beta"), [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0)])
def test_the_side_of_a_subtraction(save, operands, alpha, beta):
    path = save(network(MATRIX, then("MatMul", "matrix"), ("Sub", operands, {})))
    fused = save(network(MATRIX, then("Gemm", "matrix", "bias", alpha=alpha, beta=beta)))
    assert any("MatMul + Sub fused into Gemm" in line for line in changes(path, fused))
    is_right = np.allclose(computed(path), computed(fused), atol=1e-3)
    assert (alarms(path, fused) == []) == is_right


@pytest.mark.parametrize("operands", [[..., "high"], ["high", ...]], ids=["first", "second"])
def test_the_side_of_a_division(save, operands):
    path = save(network(MATRIX, then("MatMul", "matrix"), ("Div", operands, {})))
    fused = save(network(MATRIX, then("Gemm", "matrix", alpha=0.5)))
    assert any("MatMul + Div fused into Gemm" in line for line in changes(path, fused))
    is_right = np.allclose(computed(path), computed(fused), atol=1e-3)
    assert (alarms(path, fused) == []) == is_right
