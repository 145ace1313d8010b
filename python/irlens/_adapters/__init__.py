"""Translates live objects for the C++ builder.

An object is recognised by the names of its classes, so that no framework has to be imported.
"""

import importlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import _native
from .common import Translation, class_named

__all__ = ["ModuleOfProgram", "empty_model", "graph_of", "serialize", "translate"]


@dataclass(frozen=True)
class ModuleOfProgram:
    """A GraphModule between two passes, with the ExportedProgram that knows its weights."""

    module: Any
    program: Any


# A package, or the start of its name; a class in it; and the function here that takes one.
ADAPTERS = [
    ("torch", "ExportedProgram", "fx.from_program"),
    ("torch", "GraphModule", "fx.from_module"),
    ("torch.fx", "Graph", "fx.from_graph"),
    ("irlens", "ModuleOfProgram", "fx.from_module_of_program"),
    ("executorch", "EdgeProgramManager", "fx.from_manager"),
    ("executorch", "ExecutorchProgramManager", "fx.from_manager"),
    ("executorch", "LoweredBackendModule", "fx.from_lowered_module"),
    ("torch", "Tensor", "lazy.from_tensors"),
    ("cutlass", "DAGIR", "epilogue.from_dag"),
    ("cutlass", "EVTFrontendBase", "epilogue.from_frontend"),
    ("cutlass", "EpilogueFunctorVisitor", "epilogue.from_functor"),
    ("tensorrt", "INetworkDefinition", "trt_network.from_network"),
]


def serialize(source: Any) -> bytes | None:
    """The file that an object would be saved as, if that file loses nothing. Otherwise None."""
    if class_named(source, "onnx", "ModelProto"):
        try:
            return bytes(source.SerializeToString())
        except Exception as error:
            raise _native.Error(
                f"onnx cannot serialize this model ({error}); if it is over 2 GB, save it with "
                "external data and load the file"
            ) from error
    if class_named(source, "", "TosaSerializer"):
        return bytes(source.serialize())
    if class_named(source, "jax", "Lowered"):
        return str(source.as_text(debug_info=True)).encode()
    if class_named(source, "jax", "Exported"):
        return bytes(source.mlir_module_serialized)
    # Each project that builds MLIR has its bindings under a name of its own.
    if hasattr(getattr(source, "operation", None), "get_asm"):
        return str(source.operation.get_asm(enable_debug_info=True)).encode()
    return None


def translate(source: Any, profile: Path | None = None) -> Translation:
    if class_named(source, "tensorrt", "ICudaEngine"):
        from .trt_engine import from_engine

        return from_engine(source, profile)
    if profile is not None:
        raise _native.Error("a profile goes with a TensorRT engine, and this is none")
    is_list = isinstance(source, list | tuple) and source
    for package, name, adapter in ADAPTERS:
        if class_named(source[0] if is_list and name == "Tensor" else source, package, name):
            module, function = adapter.split(".")
            found = getattr(importlib.import_module(f"{__name__}.{module}"), function)
            translation: Translation = found(source)
            return translation
    if class_named(source, "torch", "Module"):
        raise TypeError(
            "a torch.nn.Module has no graph yet; load torch.export.export(module, inputs)"
        )
    raise TypeError(
        f"irlens cannot load {type(source).__name__!r}; it takes a path, bytes, or a graph of "
        "torch.fx, torch.export, ExecuTorch, ONNX, MLIR, JAX, TOSA, lazy tensors, CUTLASS or "
        "TensorRT"
    )


def graph_of(node: Any) -> object:
    """The graph that an FX node is in, and None for anything else."""
    return node.graph if class_named(node, "torch.fx", "Node") else None


def empty_model(reason: str) -> _native.Model:
    builder = _native.Builder()
    builder.graph("").finish({})
    builder.warn(f"irlens could not read {reason}")
    return builder.finish("unknown", "", {})
