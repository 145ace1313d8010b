"""ExecuTorch's runtime, which logs each instruction's results in an ETDump."""

import contextlib
import importlib
import math
from pathlib import Path

import torch
from executorch.runtime import Runtime

from .._native import Error, Value
from .common import Feeds, Subject

# They register their kernels when they are imported, and a wheel may lack them.
KERNEL_LIBRARIES = [
    "executorch.kernels.quantized",
    "executorch.extension.llm.custom_ops.custom_ops",
]
ALIGNMENT = 64


def most_bytes(value: Value | None) -> int:
    if value is None or value.shape is None:
        return ALIGNMENT
    width = getattr(getattr(torch, value.dtype or "", None), "itemsize", 8)
    return width * math.prod(size for size in value.shape if isinstance(size, int)) + ALIGNMENT


def as_tensor(feeds: Feeds, value: Value) -> torch.Tensor:
    tensor = torch.from_numpy(feeds[value.name]).to(getattr(torch, value.dtype or "float32"))
    if str(value.metadata.get("format")).endswith("0,2,3,1"):
        return tensor.contiguous(memory_format=torch.channels_last)
    return tensor


def run(subject: Subject, feeds: Feeds, path: Path) -> None:
    graph = subject.model.main_graph
    if any(node.op.startswith(("quantized_decomposed", "llama")) for node in graph.nodes):
        for library in KERNEL_LIBRARIES:
            with contextlib.suppress(ImportError, OSError):
                importlib.import_module(library)
    logged = [*graph.outputs]
    for node in graph.nodes:
        logged += [
            v for v in node.outputs + (node.inputs if node.kind == "delegate_call" else []) if v
        ]
    # The values inside loops are logged too, once for each turn.
    has_loops = any(node.subgraphs and node.kind != "delegate_call" for node in graph.nodes)
    size = sum(map(most_bytes, logged)) * (64 if has_loops else 2) + (1 << 20)
    program = Runtime.get().load_program(
        subject.content(), enable_etdump=True, debug_buffer_size=size
    )
    method = program.load_method(graph.name)
    if method is None:
        raise Error(f"it has no method {graph.name!r}")
    method.execute(
        [
            v.metadata["value"] if "value" in v.metadata else as_tensor(feeds, v)
            for v in graph.inputs
        ]
    )
    program.write_etdump_result_to_file(str(path), str(path.with_suffix(".bin")))
