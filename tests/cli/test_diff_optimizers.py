"""`irlens diff` on what ONNX Runtime does to a model, and on names and defaults that mislead."""

import json

import models
import numpy as np
import onnx
import onnxruntime
import pytest
from edits import edited
from harness import changes, files_under, output
from onnx.helper import get_attribute_value, make_node
from onnxruntime.quantization import quantize_dynamic
from test_diff import chain, report


def optimized(path, folder, level):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(
        onnxruntime.GraphOptimizationLevel, f"ORT_ENABLE_{level}"
    )
    options.optimized_model_filepath = str(folder / f"{level}.onnx")
    options.log_severity_level = 3
    onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    return folder / f"{level}.onnx"


def convolutions(count):
    weights = [
        models.weight(f"conv{i}.weight", np.full((16, 16, 3, 3), i + 1)) for i in range(count)
    ]
    ops = [op for w in weights for op in (("Conv", [w.name], {"pads": [1] * 4}), "Relu")]
    ports = [[models.value(name, (1, 16, 8, 8))] for name in "xy"]
    model = chain(*ops, inputs=ports[0], outputs=ports[1], weights=weights)
    model.ir_version = 10
    return model


@pytest.mark.parametrize("level", ["EXTENDED", "ALL"])
def test_onnx_runtimes_fusions(save, tmp_path, level):
    path = save(convolutions(5))
    found = report(path, optimized(path, tmp_path, level))
    assert [(pair["a"], pair["change"]) for pair in found["pairs"]] == [
        ([i, i + 1], "fused") for i in range(0, 10, 2)
    ]
    assert any(line.startswith("5× Conv + Relu fused into ") for line in found["summary"])


@pytest.mark.parametrize("path", files_under("IRLENS_MODELS", "resnet18_ort_extended.onnx"))
def test_resnet_is_one_line_and_leads_back_to_its_source(path):
    exported = path.with_name("resnet18_dynamo.onnx")
    assert changes(exported, path) == ["9× Conv + Relu fused into FusedConv"]
    told = json.loads(
        output(
            "explain",
            "--json",
            path,
            2,
            "--from",
            exported,
            "--from",
            path.with_name("resnet18.pt2"),
        )
    )
    assert told["source"]["code"] == "out = self.conv1(x)"


def spelled_out(batch):
    """Three blocks of Linear, Gelu, Linear and LayerNorm, in the operators of opset 13."""
    nodes, chance = [], np.random.default_rng(0)
    scalars = {"root2": 2**0.5, "one": 1, "half": 0.5, "two": 2, "eps": 1e-5}
    weights = [models.weight(*item) for item in scalars.items()]

    def op(name, *inputs, **attributes):
        nodes.append(make_node(name, inputs, [f"{name}_{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    def trained(*shape):
        weights.append(models.weight(f"w{len(weights)}.data", chance.normal(size=shape)))
        return weights[-1].name

    def linear(x):
        return op("Add", op("MatMul", x, trained(16, 16)), trained(16))

    x = "x"
    for _ in range(3):
        h = linear(x)
        h = op("Mul", op("Mul", h, op("Add", op("Erf", op("Div", h, "root2")), "one")), "half")
        h = op("Tanh", linear(h))
        h = op("Sub", h, op("ReduceMean", h, axes=[-1]))
        spread = op("Sqrt", op("Add", op("ReduceMean", op("Pow", h, "two"), axes=[-1]), "eps"))
        x = op("Add", op("Mul", op("Div", h, spread), trained(16)), trained(16))
    ports = [[models.value(name, (batch, 4, 16))] for name in ("x", x)]
    model = models.model(nodes, *ports, weights, opset=13)
    model.ir_version = 10
    del model.opset_import[1]
    return model


def nameless(path):
    return edited(onnx.load(path), 0, 0, shuffle=True)[0]


LAYER_NORM = (
    "3× ReduceMean + Sub + Pow + ReduceMean + Add + Sqrt + Div + Mul + Add"
    " fused into LayerNormalization"
)


@pytest.mark.parametrize("keeps_names", [True, False])
def test_fusions_that_fork_inside(save, tmp_path, keeps_names):
    path = save(spelled_out("n"))
    other = optimized(path, tmp_path, "EXTENDED")
    assert sorted(changes(path, other if keeps_names else save(nameless(other)))) == [
        "3× Add + Div + Erf + Add + Mul + Mul fused into BiasGelu",
        LAYER_NORM,
    ]


def test_a_gemm_that_reshapes_fit_in(save, tmp_path):
    path = save(spelled_out(2))
    other = optimized(path, tmp_path, "EXTENDED")
    assert sorted(changes(path, other)) == [
        "12× Reshape added",
        "3× Div + Erf + Add + Mul + Mul fused into Gelu",
        LAYER_NORM,
        "6× MatMul + Add fused into Gemm",
    ]
    views = "12 operators added to change layouts or types: 12× Reshape"
    assert {views, LAYER_NORM} <= set(changes(path, save(nameless(other))))


def test_the_names_of_values_part_fusions_that_touch(save, tmp_path):
    quantize_dynamic(save(spelled_out("n")), path := tmp_path / "quantized.onnx")
    found = report(path, optimized(path, tmp_path, "EXTENDED"))
    assert sorted(found["summary"]) == [
        "3× Div + Erf + Add + Mul + Mul fused into Gelu",
        LAYER_NORM,
        "6× DynamicQuantizeLinear + Mul + MatMulInteger + Cast + Mul + Add"
        " fused into DynamicQuantizeMatMul",
    ]
    assert not any(pair.get("guess") for pair in found["pairs"])


@pytest.mark.parametrize("gone", [2, 20, 36, 37])
def test_names_that_were_counted_anew_are_no_evidence(save, gone):
    def numbered(ops):
        names = ["x", *(f"result_{place}" for place in range(len(ops) - 1)), "y"]
        steps = zip(ops, names, names[1:], strict=False)
        return save(models.model([make_node(op, [old], [new]) for op, old, new in steps]))

    ops = ["Neg", "Exp", "Abs", "Sin"] * 10
    other = ["Cos", *ops[1:gone], *ops[gone + 1 :]]
    assert changes(numbered(ops), numbered(other)) == [
        "Neg replaced by Cos (#0)",
        f"{ops[gone]} removed (#{gone})",
    ]


def test_operands_that_were_folded_are_said_once(save):
    def reshapes(is_folded):
        model = chain(*[("Reshape", [f"s{i}"], {}) for i in range(3)])
        for i in range(3):
            if is_folded:
                model.graph.initializer.append(models.weight(f"s{i}", [i], np.int64))
            else:
                model.graph.node.insert(0, make_node("Shape", ["x"], [f"s{i}"]))
        return save(model)

    assert "3× Reshape: shape is now a constant" in changes(reshapes(False), reshapes(True))
    assert "3× Reshape: shape is no longer a constant" in changes(reshapes(True), reshapes(False))


def defaults_of(opset):
    for op in sorted({schema.name for schema in onnx.defs.get_all_schemas() if not schema.domain}):
        if onnx.defs.has(op, opset):
            for name, about in onnx.defs.get_schema(op, opset).attributes.items():
                if about.default_value.type:
                    yield op, name, get_attribute_value(about.default_value)


@pytest.mark.parametrize("opset", [11, 13, 18, 21, 24])
def test_each_default_of_onnx_is_no_change_and_any_other_value_is(save, opset):
    defaults = list(defaults_of(opset))
    assert len(defaults) > 90

    def with_values(attributes):
        ops = [(op, [], attributes(name, value)) for op, name, value in defaults]
        return save(chain(*ops, opset=opset))

    bare = with_values(lambda name, value: {})
    spelled = with_values(lambda name, value: {name: value})
    assert report(bare, spelled, code=0)["same"]
    assert report(spelled, bare, code=0)["same"]

    def changed(value):
        if isinstance(value, list):
            return [changed(item) for item in value]
        return value + {int: 1, float: 1e-6, bytes: b"s"}[type(value)]

    other = with_values(lambda name, value: {name: changed(value)})
    assert [pair["change"] for pair in report(bare, other)["pairs"]] == ["changed"] * len(defaults)


def test_a_default_is_that_of_the_model_that_leaves_it_out(save):
    old = save(chain("Softmax", opset=11))
    assert report(old, save(chain(("Softmax", [], {"axis": 1}), opset=12)), code=0)["same"]
    (line,) = changes(old, save(chain(("Softmax", [], {"axis": -1}), opset=13)))
    assert line.startswith("Softmax: axis none → -1")
