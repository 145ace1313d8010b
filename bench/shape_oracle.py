"""What is true of a model's shapes, found without any shape inference."""

from pathlib import Path
from typing import TypedDict

import numpy as np
import onnx
import onnxruntime

Shape = list[int | str | None]
Shapes = dict[str, Shape | None]

# The operands whose elements decide the shape of an operator's results.
SIZE_OPERANDS = {
    "Compress": [1],
    "ConstantOfShape": [0],
    "Expand": [1],
    "Loop": [0, 1],
    "NonMaxSuppression": [0, 1, 2, 3, 4],
    "NonZero": [0],
    "OneHot": [1],
    "Pad": [1],
    "Range": [0, 1, 2],
    "Reshape": [1],
    "Resize": [2, 3],
    "Slice": [1, 2, 3, 4],
    "Split": [1],
    "SplitToSequence": [1],
    "Tile": [1],
    "TopK": [1],
    "Unique": [0],
    "If": [0],
}


class Run(TypedDict):
    inputs: dict[str, list[int]]
    symbols: dict[str, int]
    shapes: dict[str, list[int]]
    elements: dict[str, str]


class Truth(TypedDict):
    runs: list[Run]
    producers: dict[str, str]
    data_dependent: list[str]


def shape_of(value: onnx.ValueInfoProto) -> Shape | None:
    tensor = value.type.tensor_type
    if not tensor.HasField("shape"):
        return None
    return [
        d.dim_value if d.HasField("dim_value") else d.dim_param or None for d in tensor.shape.dim
    ]


class DataDependence:
    """The values whose elements, and those whose shapes, the elements of an input can reach."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self.elements = {v.name for v in graph.input} - {t.name for t in graph.initializer}
        self.shapes: set[str] = set()
        self.follow(graph)

    def follow(self, graph: onnx.GraphProto) -> None:
        for node in graph.node:
            operands = list(node.input)
            if node.op_type in ("Shape", "Size"):
                self.mark(list(node.output), operands[0] in self.shapes, False)
                continue
            for body in (a.g for a in node.attribute if a.HasField("g")):
                self.mark([value.name for value in body.input], *self.reach(node, operands))
                self.follow(body)
                operands += [value.name for value in body.output]
            self.mark(list(node.output), *self.reach(node, operands))

    def reach(self, node: onnx.NodeProto, operands: list[str]) -> tuple[bool, bool]:
        sizes = [node.input[i] for i in SIZE_OPERANDS.get(node.op_type, []) if i < len(node.input)]
        shape = not (self.shapes.isdisjoint(operands) and self.elements.isdisjoint(sizes))
        return shape or not self.elements.isdisjoint(operands), shape

    def mark(self, names: list[str], elements: bool, shape: bool) -> None:
        if elements:
            self.elements.update(filter(None, names))
        if shape:
            self.shapes.update(filter(None, names))


def observe(path: Path) -> Truth:
    """Runs the model on both sets of inputs, with each computed value as an output."""
    model = onnx.load(path)
    graph = model.graph
    producers = {
        name: f"node {index} {node.op_type}"
        for index, node in enumerate(graph.node)
        for name in node.output
        if name and node.op_type != "Constant"
    }
    outputs = {value.name for value in graph.output}
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in producers if name not in outputs)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    runs: list[Run] = []
    for run in range(2):
        arrays = np.load(path.with_suffix(f".{run}.npz"))
        feed = {value.name: arrays[value.name] for value in session.get_inputs()}
        results = zip(producers, session.run(list(producers), feed), strict=True)
        tensors = {name: result for name, result in results if isinstance(result, np.ndarray)}
        symbols = {
            dim: size
            for value in session.get_inputs()
            for dim, size in zip(value.shape, feed[value.name].shape, strict=True)
            if isinstance(dim, str)
        }
        runs.append(
            {
                "inputs": {name: list(array.shape) for name, array in feed.items()},
                "symbols": symbols,
                "shapes": {name: list(array.shape) for name, array in tensors.items()},
                "elements": {name: array.dtype.name for name, array in tensors.items()},
            }
        )
    dependent = sorted(DataDependence(graph).shapes & runs[0]["shapes"].keys())
    return {"runs": runs, "producers": producers, "data_dependent": dependent}
