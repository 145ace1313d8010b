"""The keywords that choose nodes. Each is named after its flag."""

from collections.abc import Iterable
from typing import TypeAlias, TypedDict

from . import _native
from ._native import Error, Node

NodeName: TypeAlias = str | int | Node


class Selection(TypedDict, total=False):
    graph: str | int
    node: NodeName | Iterable[NodeName]
    around: NodeName | Iterable[NodeName]
    radius: int
    between: tuple[NodeName, NodeName]
    op: str | Iterable[str]
    scope: str | Iterable[str]


def name_of(node: object) -> str:
    """What the command line would take for a node, be it irlens's or a framework's."""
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


def names_of(nodes: object) -> list[str]:
    if isinstance(nodes, Iterable) and not isinstance(nodes, str):
        return [name_of(node) for node in nodes]
    return [name_of(nodes)]


def make_query(selection: Selection) -> _native.Query:
    if unknown := selection.keys() - Selection.__annotations__.keys():
        raise TypeError(f"there is no keyword {min(unknown)!r}")
    query = _native.Query()
    query.nodes = names_of(selection.get("node", ()))
    query.around = names_of(selection.get("around", ()))
    query.ops = names_of(selection.get("op", ()))
    query.scopes = names_of(selection.get("scope", ()))
    if "between" in selection:
        first, last = names_of(selection["between"])
        query.between = [(first, last)]
    if "radius" in selection:
        if not query.around or selection["radius"] < 0:
            raise Error("radius is a whole number from 0 up, and goes with around=")
        query.radius = selection["radius"]
    # An empty list would otherwise select the whole model.
    picks = {"node", "around"} & selection.keys() and "between" not in selection
    if (
        (picks and not query.nodes and not query.around)
        or ("op" in selection and not query.ops)
        or ("scope" in selection and not query.scopes)
    ):
        raise Error("the selection is an empty list, so it has no node")
    return query
