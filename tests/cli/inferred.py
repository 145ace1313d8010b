"""Holds the types in a snapshot against the arrays of a real run."""

import re

import numpy as np
from harness import snapshot

NAME = re.compile(r"[A-Za-z_]\w*")


def types_of(*arguments):
    """The types of the main graph's values, by name, and the messages of its faults."""
    found = snapshot(*arguments)
    types = {v["name"]: v.get("type") for v in found["values"] if v["graph"] == 0}
    return types, [d["message"] for d in found.get("diagnostics", []) if d.get("kind") != "note"]


def evaluate(size, symbols):
    """A number, or None for an unknown size and for one that depends on data."""
    if not isinstance(size, str):
        return size
    if not set(NAME.findall(size)) <= {*symbols, "min", "max"}:
        return None
    return eval(size, {"__builtins__": {}, "min": min, "max": max}, symbols)


def verdict(kind, actual, symbols):
    """`wrong`, `unknown`, `data` if a size has a symbol of its own, or `exact`."""
    if kind is None:
        return "unknown"
    if isinstance(actual, list) or kind["kind"] != "tensor":
        if kind["kind"] == "tensor":
            return "wrong"
        items = actual if kind["kind"] == "sequence" else [actual] * (actual is not None)
        item = (kind.get("children") or [None])[0]
        return worst(verdict(item, each, symbols) for each in items)
    actual = np.asarray(actual)
    element = "string" if actual.dtype.kind in "OUS" else actual.dtype.name.replace("_", "")
    if kind.get("element", "unknown") not in (
        "unknown",
        element,
        element.removesuffix("fn"),
        element.removesuffix("fnu"),
    ):
        return "wrong"
    if "shape" not in kind:
        return "unknown"
    sizes = [evaluate(size, symbols) for size in kind["shape"]]
    if len(sizes) != actual.ndim or any(
        a not in (None, b) for a, b in zip(sizes, actual.shape, strict=True)
    ):
        return "wrong"
    if None in kind["shape"] or kind.get("element", "unknown") == "unknown":
        return "unknown"
    return "data" if None in sizes else "exact"


def worst(verdicts):
    return min(verdicts, key=["wrong", "unknown", "data", "exact"].index, default="exact")
