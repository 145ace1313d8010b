"""Plants faults in ONNX models."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import onnx
from cases import Case
from onnx import GraphProto, NodeProto, TensorProto, helper, numpy_helper

# It changes the node, and says whether it could.
Plant = Callable[[GraphProto, NodeProto], bool]
PRODUCTS = ("Conv", "MatMul", "Gemm")


def stored(graph: GraphProto, name: str) -> np.ndarray | None:
    return next((numpy_helper.to_array(t) for t in graph.initializer if t.name == name), None)


def replace_operand(graph: GraphProto, node: NodeProto, place: int, array: np.ndarray) -> bool:
    """Other nodes may read the same tensor, and must keep it."""
    name = node.input[place]
    if sum(list(other.input).count(name) for other in graph.node) > 1:
        node.input[place] = name = f"{name}_copy"
    else:
        graph.initializer.remove(next(t for t in graph.initializer if t.name == name))
    graph.initializer.append(numpy_helper.from_array(array, name))
    return True


def set_attribute(node: NodeProto, name: str, value: object) -> bool:
    kept = [each for each in node.attribute if each.name != name]
    del node.attribute[:]
    node.attribute.extend([*kept, helper.make_attribute(name, value)])
    return True


def scale(graph: GraphProto, node: NodeProto) -> bool:
    weight = stored(graph, node.input[1]) if node.op_type in (*PRODUCTS, "Mul", "Div") else None
    return weight is not None and replace_operand(
        graph, node, 1, (weight * 1.1).astype(weight.dtype)
    )


def axis(graph: GraphProto, node: NodeProto) -> bool:
    return node.op_type == "Softmax" and set_attribute(node, "axis", -2)


def epsilon(graph: GraphProto, node: NodeProto) -> bool:
    return node.op_type.endswith("Normalization") and set_attribute(node, "epsilon", 1e-2)


def layout(graph: GraphProto, node: NodeProto) -> bool:
    weight = stored(graph, node.input[1]) if node.op_type in PRODUCTS else None
    if weight is None or not weight.shape[-1] == weight.shape[-2] > 1:
        return False
    return replace_operand(graph, node, 1, weight.swapaxes(-1, -2).copy())


def padding(graph: GraphProto, node: NodeProto) -> bool:
    pads = next((list(each.ints) for each in node.attribute if each.name == "pads"), [])
    half = len(pads) // 2
    return any(pads) and set_attribute(node, "pads", [0] * half + [2 * pad for pad in pads[half:]])


def overflow(graph: GraphProto, node: NodeProto) -> bool:
    """The result passes through a float16 accumulator that is too small for it."""
    if node.op_type not in PRODUCTS:
        return False
    result, node.output[0] = node.output[0], "sum0"
    graph.initializer.append(numpy_helper.from_array(np.array(2.0**18, np.float32), "gain"))
    steps = [
        helper.make_node("Mul", ["sum0", "gain"], ["sum1"]),
        helper.make_node("Cast", ["sum1"], ["sum2"], to=TensorProto.FLOAT16),
        helper.make_node("Cast", ["sum2"], ["sum3"], to=TensorProto.FLOAT),
        helper.make_node("Div", ["sum3", "gain"], [result]),
    ]
    place = list(graph.node).index(node) + 1
    for step in reversed(steps):
        graph.node.insert(place, step)
    return True


def calibration(graph: GraphProto, node: NodeProto) -> bool:
    """The range is five times too small, or forty times too large."""
    step = stored(graph, node.input[1]) if node.op_type == "QuantizeLinear" else None
    if step is None:
        return False
    factor = 40 if list(graph.node).index(node) % 2 else 0.2
    graph.initializer.append(numpy_helper.from_array(np.array(step * factor, np.float32), "bad"))
    for each in graph.node:
        if each is node or node.output[0] in (*each.input, *each.output):
            each.input[1] = "bad"
    return True


# Each with the versions of a model that it is planted in, and whether it may be in the file.
FAULTS: list[tuple[Plant, list[str], bool]] = [
    (scale, ["", ".float16"], True),
    (axis, ["", ".int8"], True),
    (epsilon, [""], True),
    (layout, ["", ".float16"], True),
    (padding, ["", ".int8"], True),
    (overflow, [""], False),
    (calibration, [".int8", ".int8"], True),
]


def cases(plain: Path, scratch: Path, chance: random.Random) -> Iterator[Case]:
    inputs = plain.with_suffix(".npz")
    for version in (".float16", ".int8", ".dynamic"):
        yield Case(f"sound{version}", plain, plain.with_suffix(f"{version}.onnx"), inputs)
    for plant, versions, may_be_in_file in FAULTS:
        for version in versions:
            sound = plain.with_suffix(f"{version}.onnx")
            model = onnx.load(sound)
            nodes = list(enumerate(model.graph.node))
            chance.shuffle(nodes)
            index = next((i for i, node in nodes if plant(model.graph, node)), None)
            if index is None:
                continue
            faulty = scratch / "faulty.onnx"
            onnx.save(model, faulty)
            kind = plant.__name__ + version
            if may_be_in_file and (plant is calibration or chance.random() < 0.6):
                yield Case(kind, plain, faulty, inputs, {index})
            else:
                yield Case(kind, plain, sound, inputs, {index}, faulty)
