"""Run another tool's shape inference, and write its shapes and its time as JSON.

Usage: python bench/shape_peers.py PEER MODEL OUTPUT.json
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path

import onnx
import onnx_ir
from onnx_shape_inference import infer_symbolic_shapes
from onnxruntime.tools.symbolic_shape_infer import SymbolicShapeInference
from shape_oracle import Shapes, shape_of


@dataclass
class Stopwatch:
    """Times the inference alone. It goes on after an error, so that partial results count."""

    seconds: float = 0
    error: str = ""

    def run(self, infer: Callable[[], object]) -> None:
        start = time.process_time()
        try:
            infer()
        except Exception as error:
            self.error = repr(error)
        self.seconds = time.process_time() - start


def with_onnx(model: onnx.ModelProto, stopwatch: Stopwatch) -> onnx.ModelProto:
    models = [model]
    stopwatch.run(lambda: models.append(onnx.shape_inference.infer_shapes(model, data_prop=True)))
    return models[-1]


def with_onnxruntime(model: onnx.ModelProto, stopwatch: Stopwatch) -> onnx.ModelProto:
    inference = SymbolicShapeInference(2**31 - 1, True, False, 0)

    # These are the steps of its `infer_shapes`, which returns nothing unless it gets every shape.
    def infer() -> None:
        inference._preprocess(model)
        is_complete = False
        while inference.run_:
            is_complete = inference._infer_impl()
        inference._update_output_from_vi()
        if not is_complete:
            raise RuntimeError("Incomplete symbolic shape inference")

    stopwatch.run(infer)
    result: onnx.ModelProto = inference.out_mp_
    return result


def with_onnx_shape_inference(model: onnx.ModelProto, stopwatch: Stopwatch) -> onnx.ModelProto:
    converted = onnx_ir.from_proto(model)
    stopwatch.run(lambda: infer_symbolic_shapes(converted))
    result: onnx.ModelProto = onnx_ir.to_proto(converted)
    return result


def main() -> None:
    peer, path, output = sys.argv[1:]
    infer = {
        "onnx": with_onnx,
        "onnxruntime": with_onnxruntime,
        "onnx-shape-inference": with_onnx_shape_inference,
    }[peer]
    stopwatch = Stopwatch()
    graph = infer(onnx.load(path), stopwatch).graph
    shapes: Shapes = {value.name: shape_of(value) for value in (*graph.output, *graph.value_info)}
    Path(output).write_text(json.dumps({"shapes": shapes, **asdict(stopwatch)}))


if __name__ == "__main__":
    main()
