"""--dim and --input-shape in formats other than ONNX, and in diff. LiteRT judges TFLite's sizes."""

import flatbuffers
import models
import numpy as np
import pytest
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.interpreter import Interpreter, OpResolverType
from harness import FIXTURES, error, files_under, output, run, snapshot, stats, warnings
from onnx.helper import make_node

VISION = FIXTURES / "binding/vision.tflite"
TEXT = FIXTURES / "binding/text.tflite"
RESHAPER = [FIXTURES / "pt2/reshaper.pt2", FIXTURES / "fx/reshaper_program.txt"]


def shapes(*arguments):
    return {
        v["name"]: v["type"].get("shape") for v in snapshot(*arguments)["values"] if "type" in v
    }


def shape_options(inputs):
    return [f"--input-shape={name}:{list(shape)}" for name, shape in inputs.items()]


def litert_shapes(path, inputs):
    interpreter = Interpreter(
        str(path),
        experimental_preserve_all_tensors=True,
        experimental_op_resolver_type=OpResolverType.BUILTIN_WITHOUT_DEFAULT_DELEGATES,
    )
    for tensor in interpreter.get_input_details():
        interpreter.resize_tensor_input(tensor["index"], inputs[tensor["name"]])
    interpreter.allocate_tensors()
    for tensor in interpreter.get_input_details():
        interpreter.set_tensor(tensor["index"], np.ones(tensor["shape"], tensor["dtype"]))
    interpreter.invoke()
    return {t["name"]: t["shape"].tolist() for t in interpreter.get_tensor_details() if t["name"]}


def open_sizes(found, real):
    """Requires that no number is wrong, and gives the sizes that are no numbers."""
    others = set()
    assert found.keys() & real.keys()
    for name in found.keys() & real.keys():
        for size, true in zip(found[name], real[name], strict=True):
            assert size == true or not isinstance(size, int), (name, found[name], real[name])
            others |= set() if size == true else {str(size).split("_")[0]}
    return others


@pytest.mark.parametrize(
    ("path", "name", "shape", "from_data"),
    [
        (VISION, "image", [1, 8, 10, 3], set()),
        (VISION, "image", [3, 13, 7, 3], set()),
        (TEXT, "tokens", [1, 4], {"where", "unique"}),
        (TEXT, "tokens", [3, 9], {"where", "unique"}),
    ],
)
def test_tflite_sizes_are_those_of_litert(path, name, shape, from_data):
    real = litert_shapes(path, {name: shape})
    options = shape_options({name: shape})
    bound = shapes(path, *options)
    assert open_sizes(bound, real) == from_data
    assert warnings("show", path) == warnings("show", path, *options) == []

    numbers = {f"{name}_dim{axis}": size for axis, size in enumerate(shape) if axis < 3}
    assert shapes(path, *(f"--dim={key}={size}" for key, size in numbers.items())) == bound
    formulas = [
        (size, real[value][axis])
        for value, sizes in shapes(path).items()
        for axis, size in enumerate(sizes)
        if isinstance(size, str) and name in size
    ]
    assert len(formulas) > 40
    for formula, true in formulas:
        assert eval(formula, dict(numbers)) == true, formula


@pytest.mark.parametrize(
    "path",
    [*sorted(FIXTURES.glob("tflite/*.tflite")), *files_under("IRLENS_CORPUS", "tflite/*.tflite")],
)
def test_a_larger_batch_never_contradicts_litert(path):
    try:
        details = Interpreter(str(path)).get_input_details()
    except (RuntimeError, ValueError):
        pytest.skip("LiteRT cannot load it")
    for factor in (1, 3):
        inputs = {
            t["name"]: [int(n) * (factor if axis == 0 else 1) for axis, n in enumerate(t["shape"])]
            for t in details
        }
        try:
            real = litert_shapes(path, inputs)
        except (RuntimeError, ValueError):
            continue
        if "" in inputs:
            continue
        options = ["--graph=0", *shape_options(inputs)]
        found = snapshot(path, *options)["values"]
        main = {
            v["name"]: v["type"]["shape"] for v in found if v["graph"] == 0 and "shape" in v["type"]
        }
        open_sizes(main, real)
        assert warnings("show", path, *options) == warnings("show", path, "--graph=0")


def edited(path, edit):
    model = schema.ModelT.InitFromPackedBuf(path.read_bytes())
    edit(model)
    builder = flatbuffers.Builder()
    builder.Finish(model.Pack(builder), b"TFL3")
    return bytes(builder.Output())


def test_a_stated_1_is_not_trusted_behind_a_dynamic_input(save):
    def unmark(model):
        (graph,) = model.subgraphs
        for index, tensor in enumerate(graph.tensors):
            tensor.shapeSignature = tensor.shapeSignature if index in graph.inputs else None

    def hide_convolutions(model):
        unmark(model)
        for code in model.operatorCodes:
            if code.builtinCode == schema.BuiltinOperator.CONV_2D:
                code.builtinCode = code.deprecatedBuiltinCode = schema.BuiltinOperator.CUSTOM
                code.customCode = "Mine"

    inputs = {"image": [3, 13, 7, 3]}
    real = litert_shapes(VISION, inputs)
    for edit, unknown in [(unmark, set()), (hide_convolutions, {"None"})]:
        path = save(edited(VISION, edit))
        assert open_sizes(shapes(path, *shape_options(inputs)), real) == unknown
        assert warnings("show", path) == []


def test_tflite_names_the_node_that_a_size_does_not_fit():
    found = warnings("show", FIXTURES / "binding/vision.tflite", "--input-shape=image:[1,8,8,5]")
    assert any("CONV_2D" in line and "channels of [1,8,8,5]" in line for line in found)


def test_an_input_is_found_by_its_name_in_the_signature():
    path = FIXTURES / "tflite/control.tflite"
    text = output("show", path, "--graph=double", "--input-shape=rows:[5,2]")
    assert "[5,2]" in text


def test_bound_sizes_give_macs():
    one, three = (stats(TEXT, f"--input-shape=tokens:[{n},4]")["macs"] for n in (1, 3))
    assert three == 3 * one == 3 * (4 * 8 * 24 + 2 * 2 * 4 * 4 * 4)


@pytest.mark.parametrize("path", RESHAPER)
def test_a_program_is_bound_by_symbol_or_by_shape(path):
    bound = shapes(path, "--dim=s77=3")
    assert (bound["x"], bound["reshape"], bound["cat"]) == ([3, 4], [6, 2], [7, 2])
    assert shapes(path, "--input-shape=x:[3,4]") == bound
    assert shapes(path, "--input-shape=x:[n,4]", "--dim=n=3") == bound
    assert shapes(path, "--input-shape=x:[s77,4]") == shapes(path)


@pytest.mark.parametrize("path", RESHAPER)
@pytest.mark.parametrize(
    ("options", "message"),
    [
        (
            "--dim=s77=10",
            "s77 would be 10, but the program's range constraints allow it only from 2",
        ),
        ("--input-shape=x:[1,4]", "from 2 up to 9"),
        ("--input-shape=x:[3,5]", "axis 1 is fixed"),
        ("--input-shape=x:[3]", "needs 2 sizes"),
        ("--input-shape=x:[n,4]", "write a whole number or s77"),
        ("--input-shape=x:[3,4] --dim=s77=4", "the other sizes make it 4"),
        ("--dim=s7=3", "s77"),
        ("--input-shape=input:[3,4]", "has no input"),
    ],
)
def test_sizes_that_a_program_does_not_allow_are_refused(path, options, message):
    assert message in error("show", path, *options.split())


def printed(save, first, second):
    text = f"""class GraphModule(torch.nn.Module):
    def forward(self, x: "f32[{first}]"):
        y: "f32[{second}]" = torch.ops.mine.op.default(x);  x = None
        return (y,)
"""
    return save(text.encode(), "graph.txt")


def test_a_derived_size_is_solved_for_its_symbol(save):
    path = printed(save, "2*s0 + 1, s0*s1", "s0, s1, s1*u0")
    assert shapes(path, "--input-shape=x:[7,12]")["y"] == [3, 4, "4*u0"]
    assert shapes(path, "--dim=s1=4", "--dim=u0=2")["y"] == ["s0", 4, 8]
    assert "2*s0 + 1, which cannot be 8" in error("show", path, "--input-shape=x:[8,12]")
    assert "cannot solve" in error("show", printed(save, "s0*s1", "s0"), "--input-shape=x:[6]")


@pytest.mark.parametrize(
    ("expression", "size"),
    [
        ("TruncToInt(0.7*ToFloat(s0))", int(0.7 * 90)),  # 62, where exact arithmetic gives 63.
        ("RoundToInt(IntTrueDiv(s0, 4))", round(90 / 4)),
        ("TruncToInt(0.333333333333333*ToFloat(s0))", None),
        ("Mystery(s0)", None),
    ],
)
def test_floats_round_as_in_a_run_or_are_left_alone(save, expression, size):
    assert shapes(printed(save, "s0", expression), "--dim=s0=90")["y"] == [size or expression]


HLO = b"""HloModule m
ENTRY main {
  x = f32[<=8,4] parameter(0)
  ROOT y = f32[<=8,4] negate(x)
}
"""


def test_upper_bounds_cannot_be_bound(save):
    for path in (FIXTURES / "executorch/reshaper.pte", save(HLO, "m.hlo")):
        (name,) = (v["name"] for v in snapshot(path)["values"] if v.get("kind") == "input")
        for option in ("--dim=batch=2", f"--input-shape={name}:[2,4]"):
            assert "bind them in the model that it was made from" in error("show", path, option)


def test_diff_binds_a_name_that_only_one_model_has(save):
    def relu(size):
        ports = [models.value("x", [size, 3])], [models.value("y", [size, 3])]
        return save(models.model([make_node("Relu", ["x"], ["y"])], *ports))

    dynamic, fixed = relu("batch"), relu(1)
    run("diff", dynamic, fixed, code=1)
    run("diff", dynamic, fixed, "--dim=batch=1")
    run("diff", fixed, dynamic, "--dim=batch=1")
    run("diff", fixed, dynamic, "--dim=batch=2", code=1)
    message = error("diff", dynamic, fixed, "--dim=bacth=1")
    assert "neither model has" in message
    assert "batch" in message
    assert "neither model has" in error("diff", dynamic, fixed, "--input-shape=z:[1,3]")


def test_diff_compares_a_bound_program_with_a_fixed_one(save):
    text = RESHAPER[1].read_text().replace("{s77: VR[2, 9]}", "{}")
    fixed = text.replace("[2*s77 + 1", "[7").replace("[2*s77", "[6").replace("[s77", "[3")
    run("diff", RESHAPER[1], save(fixed.encode(), "fixed.txt"), "--dim=s77=3", "--ignore-weights")
