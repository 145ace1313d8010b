"""Inferred shapes against ONNX Runtime's, on graphs with symbolic inputs, at several sizes."""

import random

import numpy as np
import onnx
import onnxruntime
import pytest
from inferred import evaluate, types_of, verdict
from onnx import helper, parser

HEADER = '<ir_version: 9, opset_import: ["": 19, "com.microsoft": 1]> g '
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
OPTIONS.log_severity_level = 4
OPTIONS.intra_op_num_threads = 1


def verdicts(save, text, runs, feeds=None):
    """For each run, the verdicts on all values: first with symbols, then with them bound."""
    model = parser.parse_model(HEADER + text)
    path = save(model)
    names = [name for node in model.graph.node for name in node.output if name]
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=name) for name in names)
    session = onnxruntime.InferenceSession(model.SerializeToString(), OPTIONS)
    for symbols in runs:
        inputs = {}
        for port in model.graph.input:
            kind = port.type.tensor_type
            shape = [evaluate(dim.dim_param or dim.dim_value, symbols) for dim in kind.shape.dim]
            fill = evaluate((feeds or {}).get(port.name, 1), symbols)
            inputs[port.name] = np.full(
                shape, fill, helper.tensor_dtype_to_np_dtype(kind.elem_type)
            )
        arrays = dict(zip(names, session.run(None, inputs), strict=True))
        for binding in ([], [f"--dim={name}={size}" for name, size in symbols.items()]):
            types, faults = types_of(path, *binding)
            assert faults == []
            yield {name: verdict(types[name], array, symbols) for name, array in arrays.items()}


def constant(*numbers):
    return f"Constant <value_ints = {list(numbers)}> ()"


def random_slice(rng, n):
    ends = [-(2**63), -9, -3, -1, 0, 1, 2, 5, 30, 2**62]
    return f"""
        s{n} = {constant(rng.choice(ends))} e{n} = {constant(rng.choice(ends))}
        t{n} = {constant(rng.choice([-3, -1, 1, 1, 2]))}
        u{n} = {rng.choice(["Add", "Sub", "Min", "Div"])}(length, t{n})
        y{n} = Slice(x, {rng.choice([f"s{n}, e{n}", f"u{n}, e{n}", f"s{n}, u{n}"])}, last, t{n})"""


def random_window(rng, n):
    kernel, stride = rng.randint(2, 4), rng.randint(1, 3)
    pads = [rng.randrange(kernel), rng.randrange(kernel)]
    padding = rng.choice([f"pads = {pads}"] * 3 + ['auto_pad = "SAME_UPPER"', 'auto_pad = "VALID"'])
    window = f"kernel_shape = [{kernel}], strides = [{stride}], {padding}"
    op = rng.choice(["Conv", "ConvTranspose", "MaxPool", "AveragePool"])
    if op.endswith("Pool"):
        return f"y{n} = {op} <{window}, ceil_mode = {rng.randrange(2)}> (x)"
    weights = f"k{n} = {constant(1, 1, kernel)} w{n} = ConstantOfShape(k{n})"
    return f"{weights} y{n} = {op} <{window}> (x, w{n})"


def random_float_arithmetic(rng, n):
    """As exporters compute padding and resized sizes."""
    number = rng.choice([0.5, 0.25, 1.5, 2.0, 3.0, 7.0, 0.1, 1 / 3])
    return f"""
        c{n} = Constant <value_floats = [{number}]> ()
        a{n} = {rng.choice(["Mul", "Div", "Add"])}(real, c{n})
        b{n} = {rng.choice(["Floor", "Ceil", "Identity"])}(a{n})
        d{n} = {rng.choice(["Mul", "Add"])}(b{n}, c{n})
        i{n} = Cast <to = 7> (d{n}) y{n} = ConstantOfShape(i{n})
        s{n} = Constant <value_floats = [1.0, 1.0, {number}]> () z{n} = Resize(x, , s{n})"""


@pytest.mark.parametrize("make", [random_slice, random_window, random_float_arithmetic])
def test_random_operators(save, make):
    rng = random.Random(1)
    nodes = " ".join(make(rng, n) for n in range(200))
    text = f"""(float[1, 1, n] x) => (y0) {{
        last = {constant(-1)} length = Shape <start = 2> (x) real = Cast <to = 1> (length)
        {nodes} }}"""
    sizes = [10, 11, 21, 30] if make is not random_slice else [1, 2, 4, 11]
    for found in verdicts(save, text, [{"n": size} for size in sizes]):
        results = [result for name, result in found.items() if name.startswith("y")]
        assert [name for name, result in found.items() if result == "wrong"] == []
        assert results.count("exact") > 100


FUSED = {
    "Attention": """(float[b, s, 8] x, float[8, 24] w, float[24] c, float[2, b, 2, p, 4] past)
        => (y) {
        y, present = com.microsoft.Attention <num_heads = 2> (x, w, c, , past) }""",
    "MultiHeadAttention": """(float[b, s, 8] q, float[b, 2, p, 4] past) => (y) {
        y, k, v = com.microsoft.MultiHeadAttention <num_heads = 2> (q, q, q, , , , past, past)
        cross = com.microsoft.MultiHeadAttention <num_heads = 2> (q, past, past) }""",
    "Normalization": """(int32[b, s] ids, float[b, p, 8] x, float[64, 8] table, float[8] g) => (y) {
        e, index = com.microsoft.EmbedLayerNormalization(ids, , table, table, , g, g, ids)
        y, , , sum = com.microsoft.SkipLayerNormalization(x, x, g, g)
        z, deviation = SimplifiedLayerNormalization(x, g)
        gelu = com.microsoft.BiasGelu(x, g) }""",
    "Products": """(float[b, s, 32] x, uint8[6, 1, 16] w, float[6] scales, float[s, b, p] z)
        => (y) {
        y = com.microsoft.MatMulNBits <K = 32, N = 6, bits = 4, block_size = 32> (x, w, scales)
        t = com.microsoft.FusedMatMul <transB = 1> (x, x)
        u = com.microsoft.FusedMatMul <transBatchA = 1, transBatchB = 1, transA = 1> (z, z) }""",
    "Quantized": """(uint8[b, s, p, 4] x, uint8[4] c, float k, uint8 z) => (y) {
        y = com.microsoft.QLinearAdd(c, k, z, x, k, z, k, z)
        j = com.microsoft.QLinearConcat <axis = 1> (k, z, x, k, z, y, k, z)
        g = com.microsoft.QLinearGlobalAveragePool <channels_last = 1> (j, k, z, k, z)
        m = com.microsoft.NhwcMaxPool <kernel_shape = [2, 2], strides = [2, 2]> (j) }""",
}
RUNS = [{"b": 1, "s": 3, "p": 5}, {"b": 2, "s": 7, "p": 4}]


@pytest.mark.parametrize("name", FUSED)
def test_fused_and_quantized_operators(save, name):
    for found in verdicts(save, FUSED[name], RUNS):
        assert set(found.values()) == {"exact"}, found


def test_control_flow(save):
    text = f"""(float[b, s, p] x) => (y) {{
        one = {constant(1)} batch = Shape <end = 1> (x) is_single = Equal(batch, one)
        y = If(is_single) <
            then_branch = t () => (float[?, ?, ?] r) {{ r = Concat <axis = 1> (x, x) }},
            else_branch = e () => (float[?, ?, ?] r) {{ r = Identity(x) }}>
        trips = Squeeze(batch) yes = Cast <to = 9> (trips)
        same, grown, rows = Loop(trips, yes, x, x) <
            body = l (int64 i, bool go, float[?, ?, ?] u, float[?, ?, ?] v)
                => (bool on, u2, v2, row) {{
                on = Identity(go) u2 = Relu(u) v2 = Concat <axis = 2> (v, u) row = Gather(u, i) }}>
        state, scanned = Scan(x, y) <num_scan_inputs = 1, scan_input_axes = [2],
            scan_output_axes = [1],
            body = c (float[?, ?, ?] a, float[?, ?] column) => (a2, out) {{
                a2 = Neg(a) out = Neg(column) }}> }}"""
    for found in verdicts(save, text, RUNS):
        assert found.pop("grown") == "data"
        assert set(found.values()) == {"exact"}, found
