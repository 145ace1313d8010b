"""ONNX Runtime on the CPU.

The reference runs as it is written. The other model runs as it ships: ONNX Runtime optimizes it
first, and only then are its values tapped, since tapping a value keeps it from being fused away.
"""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime

from .._load import load
from .._native import Graph, Node, Value
from .common import Feeds, Subject, saving

Level = onnxruntime.GraphOptimizationLevel
# It computes in float32 where it has no float16 kernel, and renames those values.
WIDENED = "InsertedPrecisionFreeCast_"


def field(number: int, content: bytes) -> bytes:
    size, head = len(content), bytes([number << 3 | 2])
    while size >= 0x80:
        head += bytes([size & 0x7F | 0x80])
        size >>= 7
    return head + bytes([size]) + content


def with_outputs(content: bytes, names: list[str]) -> bytes:
    """Protobuf merges a message that is appended, so this takes no onnx package."""
    graph, output, name = 7, 12, 1
    return content + field(
        graph, b"".join(field(output, field(name, each.encode())) for each in names)
    )


def session(content: bytes, weights: Path, optimized: Path | None = None) -> Any:
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", str(weights)
    )
    # The highest level also keeps channels in blocks, which have no counterpart to compare with.
    options.graph_optimization_level = (
        Level.ORT_ENABLE_EXTENDED if optimized else Level.ORT_DISABLE_ALL
    )
    if optimized:
        options.optimized_model_filepath = str(optimized)
        options.add_session_config_entry(
            "session.optimized_model_external_initializers_file_name", "weights"
        )
    return onnxruntime.InferenceSession(content, options, providers=["CPUExecutionProvider"])


def results(graph: Graph) -> list[Value]:
    def is_array(value: Value) -> bool:
        return "<" not in value.type and (value.dtype is None or value.dtype in np.sctypeDict)

    return [
        v
        for node in graph.nodes
        if node.kind != "constant"
        for v in node.outputs
        if v and is_array(v)
    ]


def quantized_result(node: Node) -> Value | None:
    """What the node's result becomes, past an activation that is folded into the quantizing."""
    result = node.outputs[0]
    if node.op == "QuantizeLinear":
        return result
    users = result.users if result else []
    if users and users[0].op in ("QuantizeLinear", "Relu", "Clip"):
        return quantized_result(users[0])
    return None


class Originals:
    """Finds what a value of the optimized graph is in the file."""

    def __init__(self, graph: Graph) -> None:
        self.values = {value.name: value for value in results(graph)}
        self.nodes = {node.name: node for node in graph.nodes if node.name}
        self.inputs = {value.name: value for value in graph.inputs}

    def of(self, value: Value) -> Value | None:
        found = self.values.get(value.name.removeprefix(WIDENED))
        node = value.producer
        # On x86 it turns int8 into uint8, under new names.
        if found or node is None or value.dtype != "uint8":
            return found
        for user in value.users:
            reader = self.nodes.get(user.name)
            if reader and user.op in ("QLinearConv", "QLinearMatMul", "QGemm"):
                real = reader.inputs[0 if user.inputs[0] == value else 1]
                if real and real.producer and real.producer.op == "DequantizeLinear":
                    return real.producer.inputs[0]
        own = self.nodes.get(node.name)
        if own is None and node.op == "QuantizeLinear" and (real := node.inputs[0]):
            real = self.values.get(real.name) or self.inputs.get(real.name)
            own = real.users[0] if real and len(real.users) == 1 else None
            return own.outputs[0] if own and own.op == node.op else None
        return quantized_result(own) if own and node.op != "Transpose" else None


def run(subject: Subject, feeds: Feeds, path: Path) -> None:
    content, graph = subject.content(), subject.model.main_graph
    beside = subject.source.absolute().parent if isinstance(subject.source, Path) else Path.cwd()
    weights = subject.external_data_dir or beside
    originals = Originals(graph)
    with tempfile.TemporaryDirectory(dir=path.parent) as folder, saving(path) as save:
        if not subject.is_reference:
            optimized = Path(folder, "optimized.onnx")
            session(content, weights, optimized)
            content, weights, graph = (
                optimized.read_bytes(),
                Path(folder),
                load(optimized).main_graph,
            )
        outputs = {value.name: value for value in graph.outputs}
        taps = {
            v.name: found
            for v in results(graph)
            if v.name not in outputs and (found := originals.of(v))
        }
        targets = outputs | taps
        arrays = session(with_outputs(content, list(taps)), weights).run(list(targets), feeds)
        for name, array in feeds.items():
            save(name, array)
        for value, array in zip(targets.values(), arrays, strict=True):
            if isinstance(array, np.ndarray):
                is_shifted = value.dtype == "int8" and array.dtype == np.uint8
                save(value.name, (array ^ 0x80).view(np.int8) if is_shifted else array)
