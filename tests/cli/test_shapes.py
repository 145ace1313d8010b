"""Shape inference as a user meets it: symbols, binding, conflicts and gaps."""

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import (
    EXAMPLE,
    FIXTURES,
    TORCHSCRIPT,
    error,
    lines,
    output,
    run,
    snapshot,
    stats,
    warnings,
)
from onnx import parser


@pytest.fixture
def model(save):
    def write(text, opset=18, functions=""):
        imports = f'["": {opset}, "custom": 1]'
        header = f"<ir_version: 9, opset_import: {imports}>"
        return save(parser.parse_model(f"{header} g {text} {functions}"))

    return write


def shapes(*arguments):
    return {v["name"]: v.get("type", {}).get("shape") for v in snapshot(*arguments)["values"]}


CACHE = """(float[batch, past, 8] cache, float[batch, sequence, 8] x, float[8, 4] w)
    => (float[unk__1, unk__2, unk__3] y) {
  all = Concat <axis = 1> (cache, x)
  y = MatMul(all, w)
}"""

FROZEN = (
    """(float[batch, 3, 4] x) => (y) <int64[2] shape = {1, 12}> { [flat] y = Reshape(x, shape) }"""
)


def test_sizes_are_expressions_and_invented_names_give_way(model):
    path = model(CACHE)
    values = {v["name"]: v for v in snapshot(path)["values"]}
    assert values["y"]["type"]["shape"] == ["batch", "past + sequence", 4]
    assert values["y"]["type_inferred"]
    assert "type_inferred" not in values["x"]
    assert "Outputs y float32[batch,past + sequence,4]" in lines(path)
    assert "past + sequence" in output("explain", path, "all")
    assert "unk__2" in output("inspect", "model", path)
    assert "past + sequence" not in output("inspect", "model", path, "--show", "layers")


def test_macs_are_a_formula_until_the_symbols_are_bound(model):
    path = model(CACHE)
    assert "MACs 32*batch*past + 32*batch*sequence" in lines(path)
    assert stats(path)["macs_formula_is_whole"]
    assert stats(path, "--dim", "batch=2")["macs_formula"] == "64*past + 64*sequence"
    bound = stats(path, "--dim", "past=0", "--input-shape", "x:[2, 5, 8]")
    assert (bound["macs"], bound["nodes_with_unknown_macs"]) == (2 * 5 * 8 * 4, 0)
    assert "macs_formula" not in bound


def test_a_snapshot_can_be_bound_and_is_the_same_as_its_model(model, save):
    path = model(CACHE)
    stored = save(output("show", "--json", path).encode(), "a.json")
    assert output("diff", path, stored) == "the same\n"
    assert shapes(stored, "--dim", "past=3")["y"] == ["batch", "sequence + 3", 4]


@pytest.mark.parametrize(
    ("option", "message"),
    [
        (("--dim", "bacth=2"), 'did you mean "batch"?'),
        (("--dim", "zzz=2"), '"batch", "past", "sequence"'),
        (("--dim", "batch"), "as in batch=2"),
        (("--dim", "batch=-1"), "whole number"),
        (("--dim", "batch=1", "--dim", "batch=2"), "twice"),
        (("--input-shape", "cash:[1,2,8]"), '"cache"'),
        (("--input-shape", "x:[1,2]"), "needs 3 sizes, not 2"),
        (("--input-shape", "x:[1,-2,8]"), "is no size"),
        (("--input-shape", "x:1x2x8"), "x:[1,3,224,224]"),
        (("--input-shape", "x:[1,2,8]", "--dim", "batch=4"), "also given as 4"),
    ],
)
def test_a_mistaken_binding_is_an_error(model, option, message):
    assert message in error("stats", model(CACHE), *option)


def test_a_frozen_reshape_is_found(model):
    path = model(FROZEN)
    assert warnings(path) == ['#0 Reshape "flat": it works only if batch is 1']
    run("check", path)
    run("check", path, "--dim", "batch=1")
    failure = output("check", path, "--dim", "batch=2", code=1)
    assert '#0 Reshape "flat": cannot reshape [2,3,4] to [1,12]' in failure
    assert shapes(path, "--dim", "batch=2")["y"] is None


def test_a_restriction_does_not_hide_a_fault_of_the_same_node(model):
    path = model(FROZEN.replace("=> (y)", "=> (float[1, 13] y)"))
    assert "the file states float32[1,13]" in output("check", path, code=1)


def test_a_restriction_does_not_hide_a_later_fault(model):
    text = """(float[batch, 3] x) => (float[1, 4] z) <float[1, 3] a, float[1, 3] b> {
      a = Relu(x) b = Neg(a) z = Abs(b)
    }"""
    restriction, fault = warnings(model(text))
    assert restriction.startswith("#0 Relu")
    assert fault.startswith("#2 Abs: the file states float32[1,4]")
    run("check", model(text), code=1)


def test_a_range_uses_what_later_nodes_show_about_its_limit(model):
    text = """(float[1, 1, n] x, float[1, 1, 5] w) => (y) <int64 zero = {0}, int64 one = {1},
        int64 two = {2}, int64 five = {5}> {
      shape = Shape(x)
      size = Gather(shape, two)
      rest = Sub(size, five)
      half = Div(rest, two)
      count = Add(half, one)
      c = Conv <strides = [2]> (x, w)
      y = Range(zero, count, one)
    }"""
    found = shapes(model(text))
    assert found["y"] == found["c"][2:]


def test_an_unused_result_of_an_unknown_operator_leaves_the_peak_open(model):
    path = model("(float[4] x) => (float[4] y) { y, unused = custom.Two(x) }")
    assert stats(path)["peak_bytes"] is None


def test_a_conflict_has_its_source_line():
    (graph_input,) = onnx.load(EXAMPLE).graph.input
    sizes = [dim.dim_value for dim in graph_input.type.tensor_type.shape.dim]
    sizes[1] += 1
    (message,) = warnings(EXAMPLE, "--input-shape", f"{graph_input.name}:{sizes}")
    assert ".py:" in message
    assert "the channels of the input and of the weights differ: 4 and 3" in message


def test_a_stated_type_that_is_wrong_is_reported_once_and_not_shown(model):
    path = model("(float[2, 3] x) => (float[2, 4] y) <float[2, 4] a> { a = Relu(x) y = Neg(a) }")
    assert warnings(path) == [
        '#0 Relu: the file states float32[2,4] for "a", but its operands give float32[2,3]'
    ]
    assert shapes(path)["y"] == [2, 3]
    run("check", path, code=1)


def test_the_operator_that_stops_inference_is_named(model):
    path = model("(float[2, 3] x, float[3, 3] w) => (y) { a = custom.Fancy(x) y = MatMul(a, w) }")
    assert shapes(path)["y"] is None
    assert warnings(path) == []
    assert stats(path)["inference_stopped"]["op"] == "custom::Fancy"
    assert "stopped at #0 Fancy: irlens has no shape rule" in output(path)


def test_inference_goes_on_from_a_stated_type(model):
    path = model("(float[n, 3] x) => (y) <float[n, 5] a> { a = custom.Fancy(x) y = Transpose(a) }")
    assert shapes(path)["y"] == [5, "n"]


def test_a_size_that_depends_on_data_gets_a_symbol_that_can_be_bound(model):
    path = model("(float[n, 3] x) => (y) { at = NonZero(x) y = Concat <axis = 1> (at, at) }")
    assert shapes(path)["y"] == [2, "2*nonzero_0"]
    assert shapes(path, "--dim", "nonzero_0=4")["y"] == [2, 8]


def test_sizes_without_names_are_not_taken_for_equal(model):
    path = model("(float[?, 3] a, float[?, 3] b) => (y) { y = Concat <axis = 0> (a, b) }")
    assert shapes(path)["a"] == [None, 3]
    assert shapes(path)["y"] == ["a_dim0 + b_dim0", 3]


def test_each_call_of_a_function_has_its_own_sizes(model):
    function = """<domain: "custom", opset_import: ["": 18]>
        Twice <axis> (v) => (r) { r = Concat <axis: int = @axis> (v, v) }"""
    text = (
        "(float[n, 3] x) => (y) { a = custom.Twice <axis = 0> (x) y = custom.Twice <axis = 1> (a) }"
    )
    found = shapes(model(text, functions=function))
    assert (found["a"], found["y"], found["r"]) == (["2*n", 3], ["2*n", 6], ["2*n", None])


def test_nested_calls_cannot_multiply_the_work(model):
    functions = "".join(
        f'<domain: "custom", opset_import: ["": 18, "custom": 1]> F{n} (v) => (r) '
        + (f"{{ a = custom.F{n - 1}(v) r = custom.F{n - 1}(a) }}" if n else "{ r = Relu(v) }")
        for n in range(60)
    )
    assert (
        shapes(model("(float[2] x) => (y) { y = custom.F59(x) }", functions=functions))["y"] is None
    )


def test_a_piece_gets_inferred_types_without_the_onnx_package(tmp_path):
    piece = tmp_path / "piece.onnx"
    run("extract", TORCHSCRIPT, "--node", "20..60", "-o", piece, env={"PATH": ""})
    onnx.checker.check_model(piece, full_check=True)


def test_a_small_external_tensor_is_read_or_named(model, tmp_path):
    proto = onnx.load(model(FROZEN.replace("batch", "1")))
    proto.graph.initializer[0].CopyFrom(onnx.numpy_helper.from_array(np.array([1, 12]), "shape"))
    path = tmp_path / "external.onnx"
    onnx.save(proto, path, save_as_external_data=True, size_threshold=0)
    assert shapes(path)["y"] == [1, 12]
    assert shapes(path, "--ignore-external-data")["y"] == [None, None]
    assert 'the values of "shape" are missing' in output(path, "--ignore-external-data")


def test_the_symbols_of_an_exported_program_are_bound():
    path = FIXTURES / "pt2/reshaper.pt2"
    for option in (("--dim", "s77=4"), ("--input-shape", "x:[4,4]")):
        assert "Outputs masked_fill float32[9,2]" in lines(path, *option)
    assert "axis 1 is fixed" in error(path, "--input-shape", "x:[4,5]")
    assert "made from" in error(FIXTURES / "executorch/reshaper.pte", "--dim", "n=4")


@pytest.mark.parametrize(
    ("signature", "body", "good", "bad"),
    [
        ("float[3,n,4] x, float[1,8,4] w, float[1,8,2] r, float[1,1,2] h",
         "y = LSTM <hidden_size = 2> (x, w, r, , , h)", 1, 2),
        ("float[3,1,n] x, float[1,8,4] w, float[1,8,2] r",
         "y = LSTM <hidden_size = 2> (x, w, r)", 4, 3),
        ("float[n,3] x, float[3,4] w, float[2,4] b", "y = Gemm(x, w, b)", 2, 3),
        ("float[n,3] x", "i = Constant <value_int = 5> () y = Gather(x, i)", 6, 5),
        ("float[n] x, float[300,2] t",
         "s = Size(x) z = Constant <value_int = 0> () o = Constant <value_int = 1> ()"
         " r = Range(z, s, o) y = Gather(t, r)", 300, 301),
        ("float[2,n] x, float[3] s", "y = LayerNormalization(x, s)", 3, 5),
        ("float[2,n] x, float[3] s", "y = BatchNormalization(x, s, s, s, s)", 3, 5),
        ("float[1,1,n,4] x", "y = SpaceToDepth <blocksize = 2> (x)", 4, 5),
        ("float[1,1,4] x, float[2,1,1] w, float[n] b", "y = Conv(x, w, b)", 2, 4),
        ("float[4] x, int64[2,1] i, float[n] u", "y = ScatterND(x, i, u)", 2, 3),
    ],
)  # fmt: skip
def test_check_agrees_with_the_runtime_on_frozen_operands(model, signature, body, good, bad):
    path = model(f"({signature}) => (y) {{ {body} }}")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(path, options)

    def execute(n):
        feed = {
            x.name: np.ones(
                [n if size == "n" else size for size in x.shape],
                np.int64 if "int64" in x.type else np.float32,
            )
            for x in session.get_inputs()
        }
        session.run(None, feed)

    execute(good)
    run("check", path, f"--dim=n={good}")
    with pytest.raises(Exception, match="ONNXRuntimeError"):
        execute(bad)
    run("check", path, f"--dim=n={bad}", code=1)


def test_a_branch_that_the_sizes_rule_out_costs_nothing(model):
    path = model("""(float[n, 1] x) => (y) <int64 limit = {100}> {
      size = Size(x)
      large = Greater(size, limit)
      y = If(large) <
        then_branch = t () => (a) { a = Relu(x) },
        else_branch = e () => (b) { r = Transpose(x) m = MatMul(x, r) b = MatMul(m, x) }>
    }""")
    large, small = (stats(path, f"--dim=n={n}") for n in (1000, 10))
    assert (large["macs"], small["macs"]) == (0, 200)
    assert large["peak_bytes"] < 3 * 4000


def test_a_loop_whose_limit_is_a_size_is_counted(model):
    path = model("""(float[n, 3] x, float[3, 3] w) => (y) <bool go = {1}> {
      trips = Size(x)
      y = Loop(trips, go, x) <body = b (int64 i, bool c, v) => (d, u) {
        d = Identity(c) u = MatMul(v, w) }>
    }""")
    assert stats(path, "--dim=n=2")["macs"] == 6 * 18
