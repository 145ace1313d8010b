"""Small ONNX models, made with the onnx package."""

import numpy as np
from onnx import AttributeProto, TensorProto, helper, numpy_helper
from onnx.helper import make_node

FLOAT = TensorProto.FLOAT
NAMES = ["a:0", 'q"x', "C:\\lib\\", "{a|b}<c>&amp;", "node", "名\n2", "\x1b[31m\u202e", "\\N"]


def value(name, shape=(2,), element=FLOAT):
    return helper.make_tensor_value_info(name, element, shape)


def weight(name, array, dtype=np.float32):
    return numpy_helper.from_array(np.asarray(array, dtype), name)


def graph(nodes, inputs=("x",), outputs=("y",), weights=(), name="g", **options):
    def typed(values):
        return [value(item) if isinstance(item, str) else item for item in values]

    return helper.make_graph(nodes, name, typed(inputs), typed(outputs), weights, **options)


def model(*arguments, functions=(), opset=23, **options):
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("c", 1)]
    return helper.make_model(
        graph(*arguments, **options), opset_imports=opsets, functions=functions
    )


def holding(*weights):
    node = make_node("Op", ["x", *(tensor.name for tensor in weights)], ["y"], domain="c")
    return model([node], weights=weights)


def chain(names, op="Relu"):
    values = ["x", *(f"v{i}" for i in range(len(names) - 1)), "y"]
    return model(
        [make_node(op, [values[i]], [values[i + 1]], name) for i, name in enumerate(names)]
    )


def external(location, name="w", shape=(2,), **keys):
    tensor = TensorProto(name=name, data_type=FLOAT, dims=shape, data_location=TensorProto.EXTERNAL)
    for key, text in {"location": location, **keys}.items():
        tensor.external_data.add(key=key, value=str(text))
    return tensor


def referring(node, name, to):
    node.attribute.append(AttributeProto(name=name, ref_attr_name=to, type=AttributeProto.FLOAT))
    return node


def function(name, nodes, **options):
    return helper.make_function(
        "c", name, ["a"], ["b"], nodes, [helper.make_opsetid("", 23)], **options
    )


def optional():
    nodes = [
        make_node("Dropout", ["x"], ["d", ""], "drop"),
        make_node("Clip", ["d", "", "hi"], ["y"], "clip"),
    ]
    return model(nodes, ["x", value("hi", ())])


def capture():
    def branch(op, name):
        return graph([make_node(op, ["r", "w"], [name], name)], [], [name], name=name)

    choice = make_node(
        "If", ["c"], ["y"], "if", then_branch=branch("Add", "t"), else_branch=branch("Mul", "e")
    )
    inputs = ["x", value("c", (), TensorProto.BOOL)]
    return model(
        [make_node("Relu", ["x"], ["r"], "relu"), choice], inputs, weights=[weight("w", [1, 2])]
    )


def sparse(indices=(1, 2)):
    tensor = helper.make_sparse_tensor(weight("w", [1, 2]), weight("", indices, np.int64), [2, 2])
    return model([make_node("MatMul", ["x", "w"], ["y"])], sparse_initializer=[tensor])


def low_bit():
    return holding(
        TensorProto(name="i4", data_type=TensorProto.INT4, dims=[3], int32_data=[0x78, 0x0F]),
        TensorProto(name="f4", data_type=TensorProto.FLOAT4E2M1, dims=[3], int32_data=[0xF1, 0x02]),
        TensorProto(
            name="e8", data_type=TensorProto.FLOAT8E8M0, dims=[4], int32_data=[127, 128, 126, 130]
        ),
        TensorProto(
            name="bf", data_type=TensorProto.BFLOAT16, dims=[2], int32_data=[0x3F80, 0xC000]
        ),
    )


def future_type():
    return holding(TensorProto(name="w", data_type=99, dims=[2], raw_data=b"ab"))


def dims():
    inputs = [value("x", ["N", None, 0]), value("s", ()), value("u", None), value("q", ["3", "?"])]
    return model([make_node("Op", ["x", "s", "u", "q"], ["y"], domain="c")], inputs)


def untyped():
    return model([make_node("Relu", ["x"], ["y"])], [helper.make_empty_tensor_value_info("x")])


def containers():
    tensor = helper.make_tensor_type_proto(FLOAT, [2])
    types = {
        "x": helper.make_sequence_type_proto(tensor),
        "m": helper.make_map_type_proto(TensorProto.INT64, tensor),
        "o": helper.make_optional_type_proto(helper.make_sequence_type_proto(tensor)),
        "s": helper.make_sparse_tensor_type_proto(FLOAT, [3, 3]),
    }
    inputs = [helper.make_value_info(name, kind) for name, kind in types.items()]
    return model([make_node("Op", list(types), ["y"], domain="c")], inputs)


def with_function():
    body = function(
        "F", [referring(make_node("LeakyRelu", ["a"], ["b"]), "alpha", "k")], attributes=["k"]
    )
    return model([make_node("F", ["x"], ["y"], domain="c", k=0.25)], functions=[body])


def recursive_function():
    calls = [make_node("F", ["a"], ["m"], domain="c"), make_node("F", ["m"], ["b"], domain="c")]
    return model([make_node("F", ["x"], ["y"], domain="c")], functions=[function("F", calls)])


def bytes_attribute():
    return model([make_node("Op", ["x"], ["y"], domain="c", blob=b"\xff\xfe\x00a")])


def every_attribute():
    inner = graph([make_node("Neg", ["x"], ["n"])], [], ["n"])
    tensor = weight("", [1.5])
    thin = sparse().graph.sparse_initializer[0]
    kind = helper.make_tensor_type_proto(FLOAT, [2])
    items = {"f": 0.1, "i": 2**62 + 1, "s": "text", "t": tensor, "g": inner, "sp": thin, "tp": kind}
    lists = {f"{key}s": [item, item] for key, item in items.items()}
    # Read as a double and then rounded, its shortest digits give the next float.
    awkward = float(np.uint32(0x15AE43FD).view(np.float32))
    odd = [float("inf"), float("-inf"), float("nan"), -0.0, awkward]
    return model([make_node("Op", ["x"], ["y"], domain="c", odd=odd, **items, **lists)])


def multi_edge():
    split = make_node("Split", ["x"], ["a", "b"], "s", num_outputs=2)
    return model([split, make_node("Concat", ["b", "a", "a"], ["y"], "cat", axis=0)])


def cycle():
    return model([make_node("Add", ["x", "y"], ["a"]), make_node("Relu", ["a"], ["y"])])


def self_loop():
    return model([make_node("Add", ["x", "y"], ["y"])])


def dangling():
    return model([make_node("Add", ["x", "ghost"], ["a"])], outputs=["a", "never"])


def deep_chain(length=8000):
    nodes = [
        make_node(
            "Add", [f"t{i - 1}" if i else "x", "mask" if i % 40 == 0 else f"t{i - 1}"], [f"t{i}"]
        )
        for i in range(length)
    ]
    return model(nodes, ["x", "mask"], [f"t{length - 1}"])


HARD = {
    make.__name__: make
    for make in (
        optional,
        capture,
        sparse,
        low_bit,
        future_type,
        dims,
        untyped,
        containers,
        with_function,
        recursive_function,
        bytes_attribute,
        every_attribute,
        multi_edge,
        cycle,
        self_loop,
        dangling,
    )
} | {
    "names": lambda: chain(NAMES),
    "duplicate_names": lambda: chain(["n", "n", ""]),
    "missing_weights": lambda: holding(external("gone.bin")),
    "no_nodes": lambda: model([], outputs=["x"]),
    "nothing": lambda: model([], [], []),
    "long_label": lambda: chain(["n" * 20_000], op="o" * 20_000),
}
