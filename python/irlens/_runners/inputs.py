"""The inputs of a run: given or random, and in the form that each model takes."""

import io
import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .. import _native
from .._native import Error, Value
from .common import Array, Feeds, Subject

# A name is empty where the inputs are given by position.
Inputs = list[tuple[str, Array]]

OPEN_SIZE = 8


def to_array(tensor: Any) -> Array:
    if not hasattr(tensor, "detach"):
        return np.asarray(tensor)
    tensor = tensor.detach().cpu()
    is_unknown_to_numpy = "bfloat" in str(tensor.dtype) or "float8" in str(tensor.dtype)
    return np.asarray((tensor.float() if is_unknown_to_numpy else tensor).resolve_conj().numpy())


def given_inputs(inputs: object) -> Inputs:
    if isinstance(inputs, str | os.PathLike):
        files = _native.read_arrays(os.fspath(inputs))
        return [(name, np.load(io.BytesIO(file), allow_pickle=False)) for name, file in files]
    if isinstance(inputs, Mapping):
        return [(name, to_array(tensor)) for name, tensor in inputs.items()]
    if isinstance(inputs, tuple | list):
        return [("", array) for item in inputs for _, array in given_inputs(item)]
    return [("", to_array(inputs))]


def quantization_of(value: Value) -> tuple[float, float] | None:
    fields = value.metadata.get("quantization") or {}
    scale = fields.get("scale")
    return (scale, fields.get("zero_point", 0)) if isinstance(scale, float) else None


def numpy_type(value: Value) -> np.dtype[Any]:
    name = value.dtype or "float32"
    return np.dtype("float32" if name.startswith(("bfloat", "float8")) else name)


def table_rows(value: Value, depth: int = 4) -> int | None:
    """The size of the smallest table in which the value is looked up."""
    found = []
    for node in value.users:
        table = node.inputs[0]
        op = node.op.lower()
        if ("gather" in op or "embedding" in op) and table is not None and table != value:
            found.append(table.shape[0] if table.shape else None)
        elif depth > 0 and node.outputs and node.outputs[0] is not None and table == value:
            found.append(table_rows(node.outputs[0], depth - 1))
    return min((rows for rows in found if isinstance(rows, int)), default=None)


def random_shape(forms: list[Value], dims: Mapping[str, int]) -> list[int]:
    """A size that is open in one model is taken from the other."""
    first = forms[0].shape
    if first is None:
        raise Error(f"the input {forms[0].name!r} has no shape; give inputs, or its shape")
    ranges = forms[0].graph.metadata.get("symbols") or {}
    shape = []
    for axis, size in enumerate(first):
        sizes = [dims.get(str(size))] + [
            v.shape[axis] for v in forms if v.shape and len(v.shape) == len(first)
        ]
        least, most = (ranges.get(size) or [0, None])[:2]
        usual = max(1 if axis == 0 else OPEN_SIZE, least or 0)
        usual = min(usual, most) if isinstance(most, int) else usual
        shape.append(next((s for s in sizes if isinstance(s, int)), usual))
    return shape


def random_array(forms: list[Value], shape: Sequence[int], random: np.random.Generator) -> Array:
    for value in forms:
        if quantization := quantization_of(value):
            limits = np.iinfo(numpy_type(value))
            integers = random.integers(limits.min, limits.max, shape, endpoint=True)
            return np.asarray((integers - quantization[1]) * quantization[0], np.float32)
    dtype = numpy_type(forms[0])
    if dtype.kind == "b" or "mask" in forms[0].name.lower():
        return np.ones(shape, dtype)
    if dtype.kind in "fc":
        return np.asarray(random.standard_normal(shape), dtype)
    rows = table_rows(forms[0]) or (np.iinfo(dtype).max if dtype.itemsize == 1 else 2)
    return np.asarray(random.integers(0, rows, shape), dtype)


def in_order_of(subjects: Sequence[Subject]) -> list[Value]:
    """The second model's inputs, in the order of their partners in the first."""
    first, second = (subject.inputs for subject in subjects)
    if len(first) != len(second):
        raise Error(
            f"the models take {len(first)} and {len(second)} inputs, so they cannot run "
            f"on the same ones"
        )
    partners = dict(_native.paired_inputs(subjects[0].model._input, subjects[1].model._input))
    by_name = {value.name: value for value in second}
    paired = [by_name.get(partners.get(value.name, "")) for value in first]
    return [value for value in paired if value] if all(paired) else second


def random_inputs(
    subjects: Sequence[Subject],
    seed: int,
    dims: Mapping[str, int],
    shapes: Mapping[str, Sequence[int]],
) -> Inputs:
    random = np.random.default_rng(seed)
    made = []
    for a, b in zip(subjects[0].inputs, in_order_of(subjects), strict=True):
        shape = shapes.get(a.name) or shapes.get(b.name) or random_shape([a, b], dims)
        made.append(("", random_array([a, b], shape, random)))
    return made


def fits(shape: Sequence[int], value: Value) -> bool:
    own = value.shape
    return own is None or (
        len(own) == len(shape)
        and all(a == b or not isinstance(b, int) for a, b in zip(shape, own, strict=True))
    )


def as_input(array: Array, value: Value, subject: Subject) -> Array:
    """Moves the channels, quantizes and converts, as far as the model needs it."""
    layouts = [
        array,
        *([np.moveaxis(array, 1, -1), np.moveaxis(array, -1, 1)] if array.ndim > 2 else []),
    ]
    fitting = [layout for layout in layouts if fits(layout.shape, value)]
    # A .pte states the upper bound of a dynamic size, and its runtime checks that.
    if not fitting and subject.model.format != "pte":
        raise Error(
            f"{subject.label} takes {value.name!r} as {value.type}, and not with the "
            f"shape {list(array.shape)}"
        )
    array, dtype = (fitting or layouts)[0], numpy_type(value)
    if (quantization := quantization_of(value)) and array.dtype.kind == "f":
        limits = np.iinfo(dtype)
        array = np.clip(np.rint(array / quantization[0]) + quantization[1], limits.min, limits.max)
    elif dtype.kind in "biu" and not np.array_equal(array, array.astype(dtype)):
        raise Error(
            f"{subject.label} takes {value.name!r} as {value.type}, which cannot hold the "
            f"numbers given"
        )
    return np.array(array, dtype, order="C")


def feeds_for(subjects: Sequence[Subject], inputs: Inputs) -> list[Feeds]:
    pairs = list(zip(subjects[0].inputs, in_order_of(subjects), strict=True))
    named = dict(inputs)
    # numpy.savez calls them so if it is given no names.
    is_positional = all(name in ("", f"arr_{i}") for i, (name, _) in enumerate(inputs))
    if len(inputs) == len(pairs) == 1:
        is_positional = True
    if is_positional and len(inputs) != len(pairs):
        raise Error(f"the models take {len(pairs)} inputs, and {len(inputs)} are given")
    feeds: list[Feeds] = [{}, {}]
    for place, pair in enumerate(pairs):
        names = [v.name for v in pair] + [
            str(v.metadata.get("role")).removeprefix("signature ") for v in pair
        ]
        found = (
            [inputs[place][1]]
            if is_positional
            else [named[name] for name in names if name in named]
        )
        if not found:
            raise Error(
                f"the inputs lack {pair[0].name!r}; they have {', '.join(map(repr, named))}"
            )
        array = found[0]
        # Integers for a quantized input stand for the same real numbers in the other model.
        scaled = [q for v in pair if (q := quantization_of(v)) and numpy_type(v) == array.dtype]
        if scaled:
            array = (array.astype(np.float32) - scaled[0][1]) * scaled[0][0]
        for subject, value, own in zip(subjects, pair, feeds, strict=True):
            own[value.name] = as_input(array, value, subject)
    return feeds
