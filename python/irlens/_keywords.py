"""The types of the keywords. Each keyword is named after its flag, and src/requests checks it."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from typing import Any, Literal, TypeAlias, TypedDict, TypeVar, cast

from ._native import Node

PathLike: TypeAlias = str | os.PathLike[str]
NodeName: TypeAlias = str | int | Node
Names: TypeAlias = str | Iterable[str]
Function = TypeVar("Function", bound=Callable[..., Any])


class GraphChoice(TypedDict, total=False):
    graph: str | int | None


class LoadOptions(GraphChoice, total=False):
    etrecord: PathLike | None
    profile: PathLike | None
    profile_unit: Literal["ns", "us", "ms", "cycles"] | None
    ptd: PathLike | Iterable[PathLike]
    external_data_dir: PathLike | None
    ignore_external_data: bool
    dim: dict[str, int]
    input_shape: dict[str, Iterable[int | str]]
    shape_inference: bool
    display_as: Literal["trt"] | None


class Selection(GraphChoice, total=False):
    node: NodeName | Iterable[NodeName]
    around: NodeName | Iterable[NodeName]
    radius: int | None
    between: tuple[NodeName, NodeName] | Iterable[tuple[NodeName, NodeName]]
    op: Names
    scope: Names


class SeriesOptions(TypedDict, total=False):
    series: Names
    data: PathLike | None


class SaveOptions(Selection, total=False):
    weights: bool
    redact: bool


class ShowOptions(SaveOptions, SeriesOptions, total=False):
    nodes: bool
    attrs: bool
    source: bool
    style: Literal["lazy", "backend"] | None


class StatsOptions(Selection, SeriesOptions, total=False):
    weights: bool


class ViewOptions(Selection, total=False):
    depth: int | None
    flat: bool
    all_edges: bool
    memory: bool
    weights: bool
    redact: bool
    data: PathLike | None
    colour: str | None


class DrawOptions(ViewOptions, total=False):
    style: Literal["lazy"] | None


class InspectOptions(Selection, total=False):
    list_unbounded_dds: bool


class ExplainOptions(GraphChoice, SeriesOptions, total=False):
    line: str | None


class CheckOptions(GraphChoice, total=False):
    update: bool
    delegates: int | None
    no_fallback: bool
    ignore_quantize: bool
    forbid: Names
    require: Names


class ExtractOptions(Selection, total=False):
    weights: bool
    redact: bool


class WeightOptions(TypedDict, total=False):
    weights: bool
    ignore_weights: bool


class DiffOptions(WeightOptions, total=False):
    dim: dict[str, int]
    input_shape: dict[str, Iterable[int | str]]
    series: Names


class CompareOptions(TypedDict, total=False):
    values: PathLike | Iterable[PathLike]
    debug_buffer: PathLike | Iterable[PathLike]
    rtol: float | None
    atol: float | None
    precision: Literal["float32", "float16", "bfloat16", "int8", "int4"] | None
    dim: dict[str, int]
    input_shape: dict[str, Iterable[int | str]]


class PassOptions(WeightOptions, total=False):
    op: str
    ignore_external_data: bool
    nodes: bool
    graph: str
    markdown: bool


def with_keywords(function: Function) -> Function:
    """Spells out `**options: Unpack[X]` at run time, as type checkers do.

    `help` and notebooks then list the keywords of X, and any other keyword raises TypeError.
    """
    signature = inspect.signature(function)
    *parameters, options = signature.parameters.values()
    typed = globals()[options.annotation.removeprefix("Unpack[").removesuffix("]")]
    parameters += [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=..., annotation=kind)
        for name, kind in typed.__annotations__.items()
    ]
    known = {parameter.name for parameter in parameters}

    @functools.wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        if unknown := keywords.keys() - known:
            raise TypeError(f"{function.__name__}() has no keyword {min(unknown)!r}")
        return function(*arguments, **keywords)

    checked.__dict__["__signature__"] = signature.replace(parameters=parameters)
    return cast(Function, checked)


def name_of(node: object) -> str:
    """What the command line would take for a node of irlens or of a framework."""
    if isinstance(node, Node):
        return node.address
    if isinstance(node, str | int):
        return node if isinstance(node, str) else f"#{node}"
    # An ONNX node need not have a name of its own, but its results do.
    results = [name for name in getattr(node, "output", ()) if name]
    name = results[0] if results else getattr(node, "name", None)
    if not isinstance(name, str):
        raise TypeError(f"a node is given by its name or index, not as {type(node).__name__}")
    return name
