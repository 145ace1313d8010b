"""A .pt2 file, run from irlens' own reading of it, because `torch.export.load` unpickles."""

import contextlib
import importlib
import math
import operator
from pathlib import Path
from typing import Any

import torch

from .._native import Error, Graph, Node, Value
from .common import Feeds, Save, Subject, saving
from .inputs import to_array

# All that a program may call besides PyTorch's operators: arithmetic on sizes.
ARITHMETIC = "add sub mul truediv floordiv mod pow neg pos eq ne lt le gt ge and_ or_ lshift rshift"
FUNCTIONS = (
    {f"_operator.{name}": getattr(operator, name) for name in ARITHMETIC.split()}
    | {f"math.{name}": getattr(math, name) for name in ("floor", "ceil", "trunc")}
    | {
        f"torch.sym_{name}": getattr(torch, f"sym_{name}")
        for name in ("not", "int", "float", "max", "min", "ite", "sqrt")
    }
)
TOUCH_FILES = {"from_file", "save"}
OPERATOR_LIBRARIES = ["torch.ao.quantization.fx._decomposed", "torchao", "torchvision"]


def operator_named(name: str) -> Any:
    namespace, op, overload = [*name.split("."), "", ""][:3]
    for library in ["torch", *OPERATOR_LIBRARIES]:
        with contextlib.suppress(ImportError, AttributeError):
            importlib.import_module(library)
            found = getattr(getattr(getattr(torch.ops, namespace), op), overload)
            if isinstance(found, torch._ops.OpOverload) and op not in TOUCH_FILES:
                return found
    raise Error(f"irlens cannot call {name} from a file; give the live program to irlens.compare")


class Frame:
    """One run of a graph."""

    def __init__(self, graph: Graph, inputs: list[Any], save: Save | None = None) -> None:
        self.graph, self.save = graph, save
        self.values: dict[str, Any] = {}
        for value, given in zip(graph.inputs, inputs, strict=True):
            self.define(value, given)

    def define(self, value: Value | None, result: Any) -> None:
        if value is not None:
            self.values[value.name] = result
            if self.save and isinstance(result, torch.Tensor):
                self.save(value.name, to_array(result))

    def get(self, value: Value | None) -> Any:
        if value is not None and value.name not in self.values:
            dtype = getattr(torch, value.dtype or "")
            self.values[value.name] = torch.from_numpy(value.numpy()).to(dtype)
        return value and self.values[value.name]

    def literal(self, given: Any, kind: str) -> Any:
        if isinstance(given, list):
            return [self.literal(item, kind) for item in given]
        if not isinstance(given, str) or "str" in kind:
            return given
        if "Device" in kind:
            return torch.device("cpu")
        is_enum = any(word in kind for word in ("ScalarType", "Layout", "MemoryFormat"))
        return getattr(torch, given) if is_enum else self.values[given]

    def call_operator(self, node: Node) -> Any:
        op, attributes = operator_named(node.op), node.attributes
        keywords = {}
        for argument in op._schema.arguments:
            name, kind = argument.name, str(argument.real_type)
            operands = [
                self.get(v)
                for role, v in zip(node.input_names, node.inputs, strict=True)
                if role == name
            ]
            if name in attributes:
                keywords[name] = self.literal(attributes[name], kind)
            elif operands:
                keywords[name] = operands if "List" in kind else operands[0]
        return op(**keywords)

    def call(self, node: Node) -> Any:
        if node.op not in FUNCTIONS and not node.subgraphs:
            return self.call_operator(node)
        operands = [self.get(value) for value in node.inputs]
        bodies = list(node.subgraphs.values())
        if node.op in FUNCTIONS:
            given = dict(zip(node.input_names, operands, strict=True)) | node.attributes
            return FUNCTIONS[node.op](*(given[name] for name in sorted(given)))
        if node.op == "higher_order.cond":
            return Frame(bodies[0 if operands[0] else 1], operands[1:]).run()
        if node.op == "higher_order.wrap_with_set_grad_enabled":
            return Frame(bodies[0], operands).run()
        if node.op == "higher_order.wrap_with_autocast":
            _, dtype, is_enabled = list(node.attributes.values())[:3]
            with torch.autocast("cpu", dtype and getattr(torch, dtype), is_enabled):
                return Frame(bodies[0], operands).run()
        return operator_named(node.op)

    def run(self) -> list[Any]:
        for node in self.graph.nodes:
            if node.kind == "constant":
                continue
            result = self.call(node)
            results = result if isinstance(result, tuple | list) else [result]
            for value, each in zip(node.outputs, results, strict=False):
                self.define(value, each)
        return [self.get(value) for value in self.graph.outputs]


def run(subject: Subject, feeds: Feeds, path: Path) -> None:
    graph = subject.model.main_graph
    inputs = [
        torch.tensor(feeds[v.name], dtype=getattr(torch, v.dtype or "float32"))
        if v.name in feeds
        else v.metadata.get("value")
        for v in graph.inputs
    ]
    with saving(path) as save, torch.no_grad():
        Frame(graph, inputs, save).run()
