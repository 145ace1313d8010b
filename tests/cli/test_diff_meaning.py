"""`irlens diff` on changes that leave the nodes and edges as they were."""

import base64
import json

import models
import onnx
import pytest
from harness import FIXTURES, changes, error, output
from onnx.helper import make_attribute, make_node
from test_diff import chain
from test_tflite import OPERATORS, packed, unpacked

SAME = "the same\n"


def test_an_opset_matters_where_the_meaning_changed(save):
    def at(opset, op):
        return save(chain((op, [], {"axis": 1}), opset=opset))

    assert changes(at(11, "Softmax"), at(13, "Softmax"))[0].startswith("Softmax: meaning of opset ")
    assert output("diff", at(13, "Softmax"), at(21, "Softmax")) == SAME
    assert output("diff", at(11, "Flatten"), at(13, "Flatten")) == SAME


def leaking(name, default, **given):
    body = models.referring(make_node("LeakyRelu", ["a"], ["b"]), "alpha", "slope")
    function = models.function(name, [body], attribute_protos=[make_attribute("slope", default)])
    return chain((name, [], {"domain": "c", **given}), functions=[function])


def test_a_function_is_its_body_and_its_defaults(save):
    first = save(leaking("F", 0.25))
    assert changes(first, save(leaking("F", 0.5))) == ["default slope 0.25 → 0.5 of c::F"]
    assert changes(first, save(leaking("F", 0.25, slope=0.5))) == ["F: slope 0.25 → 0.5 (#0)"]
    assert output("diff", first, save(leaking("G", 0.25, slope=0.25))) == SAME


@pytest.mark.parametrize(
    ("sizes", "code"), [("MM", 0), ("NM", 1), ("N?", 1), (["a + 1", "a + 1"], 0)]
)
def test_which_sizes_are_tied(save, sizes, code):
    def adding(sizes):
        inputs = [
            models.value(n, [None if s == "?" else s]) for n, s in zip("ab", sizes, strict=True)
        ]
        return save(models.model([make_node("Add", "ab", "y")], inputs))

    assert ("input b" in output("diff", adding("NN"), adding(sizes), code=code)) == (code == 1)


@pytest.mark.parametrize(("version", "code"), [(3, 0), (10, 1)])
def test_an_input_with_a_default(save, version, code):
    a, b = (
        chain(("Add", ["w"], {}), inputs=inputs, weights=[models.weight("w", [1, 2])])
        for inputs in ("xw", "x")
    )
    a.ir_version = version
    said = output("diff", save(a), save(b), code=code)
    assert said.endswith(SAME if code == 0 else "input w, which has a default, float32[2] → none\n")


def test_the_order_of_outputs(save):
    nodes = [make_node("Neg", "x", "p"), make_node("Abs", "x", "q")]
    a, b = (save(models.model(nodes, outputs=order)) for order in ("pq", "qp"))
    assert changes(a, b)[0] == "output p place 0 → place 1"


def test_long_values_are_told_where_they_differ(save):
    def op(last):
        options = {"domain": "c", "table": [0] * 500 + [last], "text": "ab" * 500 + str(last)}
        return save(chain(("Op", [], options)))

    (line,) = changes(op(1), op(2))
    assert line == f"Op: table[500] 1 → 2; text …{'ab' * 12}1 → …{'ab' * 12}2 (#0)"


def test_notes_are_no_change(save):
    a, b = chain("Relu"), chain("Relu")
    b.doc_string = b.graph.node[0].doc_string = "words"
    onnx.helper.set_metadata_props(b, {"author": "me"})
    for part in (b.graph, b.graph.node[0], b.graph.input[0]):
        onnx.helper.set_metadata_props(part, {"format": "any", "backend_config": "any"})
    assert output("diff", save(a), save(b)) == SAME


def hlo(*calls, setting=""):
    bodies = {"neg": "negate", "neg2": "negate", "abs": "abs"}
    text = "HloModule m\n"
    for name in sorted(set(calls)):
        text += (
            f"{name} {{\n  p = f32[2,2] parameter(0)\n  ROOT r = f32[2,2] {bodies[name]}(p)\n}}\n"
        )
    text += "ENTRY main {\n  v0 = f32[2,2] parameter(0)\n"
    for place, name in enumerate(calls):
        text += f"  v{place + 1} = f32[2,2] call(v{place}), to_apply={name}{setting}\n"
    return (text + "}\n").encode()


@pytest.mark.parametrize("place", range(6))
def test_which_computation_a_call_reaches(save, place):
    calls = ["neg", "abs"] * 3
    other = [*calls[:place], calls[place - 1], *calls[place + 1 :]]
    assert changes(save(hlo(*calls)), save(hlo(*other))) == [
        f"call: to_apply {calls[place]} → {other[place]} (#{place + 1} v{place + 1})"
    ]


def test_a_copy_of_a_computation_is_the_same(save):
    assert output("diff", save(hlo("neg", "neg", "neg")), save(hlo("neg", "neg2", "neg"))) == SAME


def test_swapped_parameters_of_a_sum(save):
    def reducing(operands):
        return save(
            b"HloModule m\nENTRY main {\n  a = f32[] parameter(0)\n  b = f32[] parameter(1)\n"
            b"  ROOT r = f32[] " + operands + b"\n}\n"
        )

    assert output("diff", reducing(b"add(a, b)"), reducing(b"add(b, a)")) == SAME
    assert changes(reducing(b"subtract(a, b)"), reducing(b"subtract(b, a)")) == [
        "subtract: operand 0 rewired from #0 parameter to #1 parameter; "
        "operand 1 rewired from #1 parameter to #0 parameter (#2 r)"
    ]


def test_backend_config_and_layouts(save):
    def configured(text):
        return save(hlo("neg", setting=f", {text}"))

    a, b = (configured(f'backend_config="{side}"') for side in ("lower", "upper"))
    assert changes(a, b) == ['call: backend_config "lower" → "upper" (#1 v1)']
    a, b = (configured(f'metadata={{op_name="{name}"}}') for name in "fg")
    assert output("diff", a, b) == SAME
    turned = hlo("neg").replace(b"v1 = f32[2,2]", b"v1 = f32[2,2]{0,1}")
    assert changes(save(hlo("neg")), save(turned)) == ["call: format none → {0,1} (#1 v1)"]


def fx(*statements, result="y", inputs="x"):
    lines = [
        line.replace("aten.", "torch.ops.aten.") for line in (*statements, f"return ({result},)")
    ]
    return (
        "\n    ".join(
            [f"def forward(self, {inputs}):", "# No stacktrace found for following nodes", *lines]
        ).encode()
        + b"\n"
    )


def test_strides_with_their_symbols_renamed(save):
    def strided(rows, columns, strides):
        return save(
            fx("y = aten.sin.default(x)", inputs=f'x: "f32[{rows}, {columns}]{strides}cpu"')
        )

    first = strided("s0", "s1", "[s1, 1]")
    assert output("diff", first, strided("s77", "s27", "[s27, 1]")) == SAME
    assert changes(first, strided("s0", "s1", "[1, s0]")) == ["input x: strides [s1, 1] → [1, s0]"]
    assert "no mere renaming" in changes(first, strided("s0", "2*s0", "[2*s0, 1]"))[0]


def test_an_integer_is_no_float(save):
    a, b = (save(fx(f"y = aten.mul.Tensor(x, {two})")) for two in ("2", "2.0"))
    assert changes(a, b) == ["aten.mul.Tensor: other 2 → 2.0 (#0 y)"]


START = ["base = aten.sin.default(x)", "view = aten.view.default(base, [2, 2])"]
WRITE = "written = aten.relu_.default(base)"


@pytest.mark.parametrize(
    ("first", "second", "code"),
    [
        ("y = aten.cos.default(view)", WRITE, 1),
        ("y = aten.cos.default(base)", "written = aten.relu_.default(view)", 1),
        ("y = aten.neg_.default(view)", WRITE, 1),
        ("y = aten.cos.default(x)", WRITE, 0),
        ("y = aten.cos.default(view)", "read = aten.relu.default(base)", 0),
        ("y = aten.rand_like.default(x)", "other = aten.randn_like.default(x)", 1),
        ("y = aten.rand_like.default(x)", "other = aten.cos.default(x)", 0),
        ("y = aten._print.default('a')", "other = aten._print.default('b')", 1),
    ],
)
def test_the_order_of_writes_draws_and_effects(save, first, second, code):
    a, b = save(fx(*START, first, second)), save(fx(*START, second, first))
    assert (": order " in output("diff", a, b, code=code)) == (code == 1)


def test_the_order_around_an_unknown_operator_is_unknown(save):
    pair = ["y = aten.cos.default(view)", "other = torch.ops.mine.scale.default(base)"]
    a, b = save(fx(*START, *pair)), save(fx(*START, *reversed(pair)))
    assert "does not know whether their order matters" in error("diff", a, b)
    assert output("diff", a, a) == SAME


def test_which_module_a_printout_calls(save):
    a, b = (save(fx(f"y = self.{name}(x)")) for name in ("fc1", "fc2"))
    assert "module fc1 → fc2" in changes(a, b)[0]
    assert "does not show the modules behind 1 call" in output("diff", a, a)


def test_buffers_with_equal_values_are_not_one(save):
    def reading(name):
        steps = ['k: "f32[9]" = self.k', 'v: "f32[9]" = self.v', f"y = aten.add.Tensor(x, {name})"]
        text = save(fx(*steps, "k2 = aten.add_.Tensor(k, x)", "v2 = aten.mul_.Tensor(v, x)"))
        stored = json.loads(output("show", "--json", text))
        for tensor in stored["tensors"]:
            del tensor["missing"]
            tensor["data"] = base64.b64encode(bytes(36)).decode()
        return save(json.dumps(stored).encode())

    assert output("diff", reading("k"), reading("k")) == SAME
    assert "aten.add.Tensor: other rewired from k to v (#0 y)" in changes(
        reading("k"), reading("v")
    )


def test_an_operand_that_does_not_commute_with_the_others(save):
    def adding(operands):
        return save(
            b"graph(%x : Float(2), %y : Float(2)):\n  %one : int = prim::Constant[value=1]()\n"
            b"  %z : Float(2) = aten::add(" + operands + b")\n  return (%z)\n"
        )

    assert output("diff", adding(b"%x, %y, %one"), adding(b"%y, %x, %one")) == SAME
    assert changes(adding(b"%x, %y, %one"), adding(b"%x, %one, %y"))


@pytest.mark.parametrize(("graph", "op", "code"), [(1, "WHILE", 0), (0, "READ_VARIABLE", 1)])
def test_only_variables_wait_for_tflites_initializer(save, graph, op, code):
    path = FIXTURES / "tflite/control.tflite"
    model = unpacked(path)
    calls = model.subgraphs[graph].operators
    names = [OPERATORS[model.operatorCodes[call.opcodeIndex].builtinCode] for call in calls]
    calls.insert(names.index(op), calls.pop(names.index("CALL_ONCE")))
    assert (": order " in output("diff", path, save(packed(model)), code=code)) == (code == 1)
