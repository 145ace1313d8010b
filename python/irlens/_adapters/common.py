"""What the adapters share."""

import dataclasses
import enum
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

from .. import _native

MAX_DEPTH = 16
MAX_TEXT_LENGTH = 4000


@dataclasses.dataclass(frozen=True)
class Translation:
    model: _native.Model
    subjects: Mapping[Any, _native.Ref] = dataclasses.field(default_factory=dict)
    """The node or value that each of the framework's own nodes has become."""


def class_named(source: object, package: str, name: str) -> type | None:
    for base in type(source).__mro__:
        if base.__name__ == name and base.__module__.startswith(package):
            return base
    return None


def producer(package: str) -> str:
    return f"{package} {getattr(sys.modules.get(package), '__version__', '')}".rstrip()


def encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def verbatim(text: str) -> _native.Verbatim:
    """Text that prints without quotes. Memory addresses are dropped, so that two runs agree."""
    text = re.sub(r" at 0x[0-9a-f]+", "", text[:MAX_TEXT_LENGTH]) + "..." * (
        len(text) > MAX_TEXT_LENGTH
    )
    return _native.Verbatim(encodable(text))


def literal(value: Any, special: Callable[[Any], Any] = lambda _: None, depth: int = 0) -> Any:
    """Any Python value as an attribute. `special` may translate some, and gives None for others."""
    if value is None or type(value) in (bool, float):
        return value
    if type(value) is str:
        return encodable(value)
    if type(value) is int:
        return value if -(2**63) <= value < 2**63 else verbatim(hex(value))
    if (translated := special(value)) is not None:
        return translated
    if isinstance(value, enum.Enum):
        return verbatim(str(value.name))
    if class_named(value, "numpy", "generic"):
        return literal(value.item()) if value.dtype.kind in "biu" else verbatim(str(value))
    if class_named(value, "numpy", "ndarray"):
        return verbatim(f"{value.dtype}{list(value.shape)}")
    if isinstance(value, bytes | bytearray):
        return verbatim(f"<{len(value)} bytes>")
    parts = _parts(value)
    if parts is None:
        return _description(value)
    if depth >= MAX_DEPTH:
        return verbatim("...")
    if isinstance(parts, list):
        return [literal(item, special, depth + 1) for item in parts]
    return {encodable(str(key)): literal(item, special, depth + 1) for key, item in parts.items()}


def _parts(value: Any) -> Mapping[Any, Any] | list[Any] | None:
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple) and hasattr(value, "_asdict"):
        return dict(value._asdict())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value, key=str)
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return {f.name: getattr(value, f.name, None) for f in dataclasses.fields(value)}
    return None


def _description(value: object) -> _native.Verbatim:
    try:
        return verbatim(repr(value))
    except Exception:  # Objects in the middle of a pass are often incomplete.
        return verbatim(f"<{type(value).__name__}>")
