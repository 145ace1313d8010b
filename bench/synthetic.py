"""Write a large graph of one shape. Usage: python bench/synthetic.py SHAPE NODES OUTPUT.onnx"""

import random
import sys
from collections.abc import Callable, Iterator

import onnx
from onnx import helper

# Each node's name and the earlier nodes that it reads, where -1 is the input.
Nodes = Iterator[tuple[str, list[int]]]


def deep(count: int) -> Nodes:
    """One chain."""
    for n in range(count):
        yield "", [n - 1]


def wide(count: int) -> Nodes:
    """A hundred rows, in which each node reads two neighbours above it."""
    width = count // 100
    for n in range(count):
        yield "", [-1] if n < width else [n - width, n - width + (n % width < width - 1)]


def skips(count: int) -> Nodes:
    """Each node also reads one of the thousand before it."""
    choose = random.Random(0).randrange
    for n in range(count):
        yield "", [n - 1, choose(max(n - 1000, -1), n)]


def fan(count: int) -> Nodes:
    """The first node feeds all others, and the last reads them all."""
    yield "", [-1]
    for _ in range(count - 2):
        yield "", [0]
    yield "", list(range(1, count - 1))


def modules(count: int) -> Nodes:
    """A chain of residual blocks of 25 nodes, with nested module names."""
    for n in range(count):
        part = ("attn", "mlp", "norm", "gate")[n // 25 % 4]
        name = f"/stages.{n // 10_000}/blocks.{n // 100 % 100}/{part}/op_{n % 25}"
        yield name, [n - 1] if n % 5 in (1, 4) else [n - 1, n - n % 25 - 1]


SHAPES: dict[str, Callable[[int], Nodes]] = {
    shape.__name__: shape for shape in (deep, wide, skips, fan, modules)
}
OPS = {1: ("Relu", "Tanh", "Softmax"), 2: ("Add", "Mul", "MatMul")}


def model_of(shape: str, count: int) -> onnx.ModelProto:
    model = helper.make_model(onnx.GraphProto(name=shape))
    unread = {-1}
    for n, (name, sources) in enumerate(SHAPES[shape](count)):
        op = OPS.get(len(sources), ("Sum",) * 3)[n % 25 % 3]
        inputs = [f"v{source + 1}" for source in sources]
        model.graph.node.add(op_type=op, name=name, input=inputs, output=[f"v{n + 1}"])
        unread.difference_update(sources)
        unread.add(n)
    for values, numbers in ((model.graph.input, [-1]), (model.graph.output, sorted(unread))):
        for n in numbers:
            values.append(
                helper.make_tensor_value_info(f"v{n + 1}", onnx.TensorProto.FLOAT, [8, 8])
            )
    return model


if __name__ == "__main__":
    onnx.save(model_of(sys.argv[1], int(sys.argv[2])), sys.argv[3])
