"""Write a million operators in modules. Usage: python bench/make_million.py OUTPUT.onnx"""

import itertools
import sys

import onnx
from onnx import helper

OPS = ["MatMul", "Relu", "Add", "Mul", "Softmax"]


def main() -> None:
    graph = onnx.GraphProto(name="million")
    last = "x"
    for stage, block, part in itertools.product(
        range(100), range(100), ("attn", "mlp", "norm", "gate")
    ):
        skipped = last
        for place in range(25):
            op, result = OPS[place % len(OPS)], f"v{len(graph.node)}"
            inputs = [last] if op in ("Relu", "Softmax") else [last, skipped]
            name = f"/stages.{stage}/blocks.{block}/{part}/{op}_{place}"
            graph.node.add(op_type=op, name=name, input=inputs, output=[result])
            last = result
    for ports, name in ((graph.input, "x"), (graph.output, last)):
        ports.append(helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [8, 8]))
    onnx.save(helper.make_model(graph), sys.argv[1])


if __name__ == "__main__":
    main()
