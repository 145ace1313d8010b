"""What the adapters share."""

import dataclasses
import enum
import re
import sys
from collections.abc import Callable, Mapping
from typing import Any

from .. import _native

DEEPEST_VALUE = 16
LONGEST_TEXT = 4000


@dataclasses.dataclass(frozen=True)
class Translation:
    model: _native.Model
    subjects: Mapping[Any, _native.Ref] = dataclasses.field(default_factory=dict)
    """What stands for each of the framework's own nodes."""


def class_named(source: object, package: str, name: str) -> type | None:
    for base in type(source).__mro__:
        if base.__name__ == name and base.__module__.startswith(package):
            return base
    return None


def producer(package: str) -> str:
    return f"{package} {getattr(sys.modules.get(package), '__version__', '')}".rstrip()


def encodable(text: str) -> str:
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()


def words(text: str) -> _native.Verbatim:
    """Addresses are dropped, so that two runs give the same snapshot."""
    text = re.sub(r" at 0x[0-9a-f]+", "", text[:LONGEST_TEXT]) + "..." * (len(text) > LONGEST_TEXT)
    return _native.Verbatim(encodable(text))


def literal(value: Any, special: Callable[[Any], Any] = lambda _: None, depth: int = 0) -> Any:
    """Any Python value as an attribute. `special` may translate some, and gives None for others."""
    if value is None or type(value) in (bool, float):
        return value
    if type(value) is str:
        return encodable(value)
    if type(value) is int:
        return value if -(2**63) <= value < 2**63 else words(hex(value))
    if (translated := special(value)) is not None:
        return translated
    if isinstance(value, enum.Enum):
        return words(str(value.name))
    if class_named(value, "numpy", "generic"):
        return literal(value.item()) if value.dtype.kind in "biu" else words(str(value))
    if class_named(value, "numpy", "ndarray"):
        return words(f"{value.dtype}{list(value.shape)}")
    if isinstance(value, bytes | bytearray):
        return words(f"<{len(value)} bytes>")
    parts = _parts(value)
    if parts is None:
        return _description(value)
    if depth >= DEEPEST_VALUE:
        return words("...")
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
        return words(repr(value))
    except Exception:  # Objects in the middle of a pass are often half made.
        return words(f"<{type(value).__name__}>")
