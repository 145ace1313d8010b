"""PyTorch's tensors, sizes, operators and metadata, in the builder's terms."""

import functools
from collections.abc import Iterator, Mapping
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from .. import _native
from .common import class_named, literal, verbatim

SCALARS = (
    (torch.SymBool, "bool", "SymBool"),
    (torch.SymInt, "int64", "SymInt"),
    (torch.SymFloat, "float64", "SymFloat"),
    (bool, "bool", ""),
    (int, "int64", ""),
    (float, "float64", ""),
)
OTHER_NAMES = {
    "float8e8m0fnu": "float8e8m0",
    "qint8": "int8",
    "quint8": "uint8",
    "qint32": "int32",
}
ENUMS = (torch.device, torch.layout, torch.memory_format)


def element_name(dtype: Any) -> str:
    name = str(dtype).removeprefix("torch.").replace("_", "")
    return OTHER_NAMES.get(name, name)


def size_of(size: Any) -> int | str:
    # `int` of a symbolic size would add a guard to the user's program.
    text = str(size)
    return int(text) if text.isdigit() else text


def layout_of(value: Any) -> dict[str, Any]:
    """An input's strides and device, as metadata. Asking whether it is contiguous adds guards."""
    if not isinstance(value, torch.Tensor) or value.layout != torch.strided or value.is_nested:
        return {}
    strides = ", ".join(map(str, value.stride()))
    return {"strides": verbatim(f"[{strides}]"), "device": verbatim(str(value.device))}


def is_scalar(value: object) -> bool:
    return any(isinstance(value, kind) for kind, _, _ in SCALARS)


def is_tensor(value: object) -> bool:
    return isinstance(value, torch.Tensor) or bool(class_named(value, "torch", "TensorMetadata"))


def example_of(node: Any) -> Any:
    """What the node yields, as export, Dynamo or shape propagation noted it."""
    for key in ("val", "example_value", "tensor_meta"):
        if node.meta.get(key) is not None:
            return node.meta[key]
    return None


def qualified_name(target: Any) -> str:
    if isinstance(target, str):
        return target
    if isinstance(target, torch._ops.HigherOrderOperator):
        return f"higher_order.{target.__name__}"
    if isinstance(target, torch._ops.OpOverload | torch._ops.OpOverloadPacket):
        return str(target)
    name = getattr(target, "__name__", type(target).__name__)
    if hasattr(target, "_schema"):  # One of ExecuTorch's dialects.
        return str(name)
    return f"{getattr(target, '__module__', None) or 'torch'}.{name}"


def history(sources: Any) -> Iterator[Any]:
    """Every record under `from_node`, newest first. They nest as deep as there were passes."""
    seen = set()
    pending = list(reversed(sources)) if isinstance(sources, list | tuple) else []
    while pending:
        source = pending.pop()
        if id(source) not in seen and hasattr(source, "from_node"):
            seen.add(id(source))
            yield source
            pending.extend(reversed(source.from_node))


def _elements(tensor: Any) -> Any:
    # A pass often runs under a mode that would fake these calls, or trace them into its graph.
    with _disable_current_modes():
        tensor = tensor.detach()
        if tensor.is_quantized:
            tensor = tensor.int_repr()
        flat = tensor.to_dense().cpu().resolve_conj().resolve_neg().contiguous().reshape(-1)
        return flat.as_strided(flat.shape, (1,)).view(torch.uint8).numpy()


class TorchValues:
    def __init__(self, builder: _native.Builder) -> None:
        self.builder = builder
        self.tensors: dict[int, tuple[Any, _native.TensorRef]] = {}

    def type_of(self, value: Any) -> _native.Type | None:
        if value is None:
            return None
        if is_tensor(value):
            is_ragged = getattr(value, "is_nested", False) and value.layout == torch.strided
            shape = None if is_ragged else [size_of(size) for size in value.shape]
            return self.builder.tensor_type(element_name(value.dtype), shape)
        for kind, element, spelling in SCALARS:
            if isinstance(value, kind):
                return self.builder.tensor_type(element, [], spelling)
        if isinstance(value, list | tuple):
            if value and all(isinstance(item, int | torch.SymInt) for item in value):
                return self.builder.tensor_type("int64", [len(value)])
            unknown = self.builder.opaque_type("None")
            return self.builder.sequence_type([self.type_of(item) or unknown for item in value])
        return self.builder.opaque_type(getattr(value, "class_fqn", type(value).__name__))

    def tensor(self, value: Any) -> _native.TensorRef:
        """`value` is a tensor or a description of one. Tied weights share theirs, to count once."""
        if id(value) not in self.tensors:
            self.tensors[id(value)] = (value, self._new_tensor(value))
        return self.tensors[id(value)][1]

    def _new_tensor(self, value: Any) -> _native.TensorRef:
        described = self.type_of(value) or self.builder.opaque_type("None")
        if not isinstance(value, torch.Tensor):
            return self.builder.tensor(described, _native.MissingCause.NOT_IN_PROGRAM)
        if value.is_meta or class_named(value, "torch", "FakeTensor"):
            return self.builder.tensor(described, _native.MissingCause.FAKE_TENSOR)
        return self.builder.tensor(described, functools.partial(_elements, value))

    def literal(self, value: Any) -> Any:
        return literal(value, self._special)

    def metadata(self, meta: Mapping[str, Any]) -> dict[str, Any]:
        entries = dict(meta)
        if steps := list(history(entries.get("from_node"))):
            entries["from_node"] = [_history_line(step) for step in steps]
        converted: dict[str, Any] = self.literal(entries)
        return converted

    def _special(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):  # Never its elements, which may be weights.
            return self.type_of(value)
        if isinstance(value, torch.dtype):
            return verbatim(element_name(value))
        if isinstance(value, ENUMS):
            return verbatim(str(value).removeprefix("torch."))
        if class_named(value, "executorch", "TensorSpec"):  # Its repr lacks the memory plan.
            return self.literal({k: v for k, v in vars(value).items() if k != "storage"})
        if isinstance(value, torch.nn.Module):
            return verbatim(f"<{type(value).__name__}>")
        if isinstance(value, type) or (callable(value) and hasattr(value, "__name__")):
            return verbatim(qualified_name(value))
        return None


def _history_line(source: Any) -> str:
    actions = " and ".join(f"{action.name.lower()}d" for action in source.action)
    by = f", {actions or 'made'} by {source.pass_name}" if source.pass_name else ""
    return f"{source.name} ({source.target}){by}"
