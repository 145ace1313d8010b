"""CUTLASS's epilogue visitor trees."""

import importlib
import math
from typing import Any

from .. import _native
from .common import Translation, literal, producer, verbatim

ELEMENTS = {
    "b1": "bool",
    "bf16": "bfloat16",
    "e4m3": "float8e4m3fn",
    "e5m2": "float8e5m2",
    "e2m1": "float4e2m1",
    "e2m3": "float6e2m3",
    "e3m2": "float6e3m2",
    "ue8m0": "float8e8m0",
    **{f"f{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"s{bits}": f"int{bits}" for bits in (2, 4, 8, 16, 32, 64)},
    **{f"u{bits}": f"uint{bits}" for bits in (2, 4, 8, 16, 32, 64)},
    **{f"cf{bits}": f"complex{2 * bits}" for bits in (16, 32, 64)},
}


def function_name(function: Any) -> _native.Verbatim:
    parts = function if isinstance(function, tuple) else (function,)
    return verbatim(", ".join(getattr(f, "name", getattr(f, "__name__", str(f))) for f in parts))


def element_types(node: Any) -> dict[str, Any]:
    """From the node's implementation, or from the node itself before passes have chosen one."""
    holder = node if node.op == "layout" else node.underlying_impl or node
    names = {
        "load": {"element_output": "element"},
        "compute": {"element_compute": "element_compute", "element_output": "element_output"},
        "store": {"element_store": "element", "element_output": "element_output"},
    }.get(node.op, {"element_output": "element_output"})
    found = {key: getattr(holder, name, None) for key, name in names.items()}
    return {key: element for key, element in found.items() if element is not None}


def attributes(node: Any) -> dict[str, Any]:
    spellings = importlib.import_module("cutlass_library").DataTypeTag
    found: dict[str, Any] = {}
    for name in ("fn", "reg_reduce_fn", "gmem_reduce_fn"):
        if getattr(node, name, None) is not None:
            found[name] = function_name(getattr(node, name))
    found |= literal(getattr(node, "kwargs", {}))
    if node.underlying_impl is not None:
        found["impl"] = verbatim(type(node.underlying_impl).__name__)
    for key, element in element_types(node).items():
        found[key] = verbatim(spellings.get(element, str(element)))
    for prefix, tensor in (("", node.tensor), ("store_", getattr(node, "store_tensor", None))):
        if tensor is not None:
            found[f"{prefix}shape"] = literal(tensor.shape)
            found[f"{prefix}stride"] = literal(tensor.stride)
    if getattr(node.tensor, "is_constant", False):
        found["value"] = literal(getattr(node.tensor, "value", None))
    return found


def extent(mode: Any) -> int:
    return math.prod(map(extent, mode)) if isinstance(mode, tuple | list) else int(mode)


def stored_extent(mode: Any, stride: Any) -> int:
    if isinstance(mode, tuple | list):
        return math.prod(map(stored_extent, mode, stride))
    return int(mode) if stride else 1


def stored_shape(tensor: Any) -> list[int]:
    """CUTLASS broadcasts a reduction's result to the problem's shape, with strides of 0."""
    shape = list(map(stored_extent, tensor.shape, tensor.stride))
    is_reduced = [size < extent(mode) for size, mode in zip(shape, tensor.shape, strict=True)]
    while any(is_reduced) and shape[0] == 1:
        del shape[0], is_reduced[0]
    return shape


def is_stored(node: Any) -> bool:
    return bool(getattr(node, "is_output", False)) and not node.disabled


class Reader:
    def __init__(self) -> None:
        self.builder = _native.Builder()
        self.subjects: dict[Any, _native.Ref] = {}

    def type_of(self, node: Any) -> _native.Type | None:
        tensor = node.output_node.tensor if node.op == "dag" else node.tensor
        if tensor is None:
            return None
        element = element_types(node).get("element_output", tensor.element)
        return self.tensor_type(element, [extent(mode) for mode in tensor.shape])

    def tensor_type(self, element: Any, shape: list[int]) -> _native.Type:
        return self.builder.tensor_type(ELEMENTS.get(element.name, element.name), shape)

    def results(self, draft: _native.GraphDraft, dag: Any, node: Any) -> list[_native.Ref]:
        """A store converts and reduces what it writes, and passes on what it was given."""
        if not is_stored(node) or node.store_tensor is None:
            return [draft.result(node.name, self.type_of(node))]
        stored = self.tensor_type(node.store_tensor.element, stored_shape(node.store_tensor))
        results = [draft.result(node.name, stored)]
        if dag.get_users(node.name):
            results.append(draft.result(f"{node.name}.passed", self.type_of(node)))
        return results

    def read(self, draft: _native.GraphDraft, dag: Any, result: str | None = None) -> None:
        nodes = dag.node_metas_topological_order()
        values = {node.name: self.results(draft, dag, node) for node in nodes}
        for node in nodes:
            # An edge's weight is its operand's position, though those into a dag skip numbers.
            inputs: list[tuple[_native.Ref | None, str]] = []
            weights = []
            for source in dag.get_all_inputs(node.name):
                weights.append(dag.get_edge_weight(source, node.name))
                inputs += [(None, "")] * (weights[-1] - len(inputs))
                inputs.append((values[source][-1], ""))
            # Removing a layout can leave two edges with one weight, which positions cannot show.
            clashing = {"edge_weights": weights} if len(set(weights)) < len(weights) else {}
            added = self.subjects[node] = draft.node(
                "accumulator" if node.op == "load" and node.name == "accum" else node.op,
                node.name,
                inputs,
                values[node.name],
                attributes(node) | clashing,
                {"disabled": bool(node.disabled)},
            )
            if node.op == "dag":
                inner = self.builder.graph(node.name, "body", added, "dag")
                self.read(inner, node.subgraph, node.output_node.name)
            if node.name == result or is_stored(node):
                draft.output(values[node.name][0])
        draft.finish({})


def from_dag(dag: Any) -> Translation:
    reader = Reader()
    reader.read(reader.builder.graph("epilogue"), dag)
    package = type(dag).__module__.partition(".")[0]
    model = reader.builder.finish("cutlass-evt", producer(package), {"cc": literal(dag.cc)})
    return Translation(model, reader.subjects)


def from_frontend(frontend: Any) -> Translation:
    return from_dag(frontend.dag_ir)


def from_functor(functor: Any) -> Translation:
    return from_frontend(functor.visitor)
