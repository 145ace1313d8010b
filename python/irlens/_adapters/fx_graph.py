"""The walk over a torch.fx graph."""

import contextlib
import functools
import operator
import re
from collections.abc import Mapping
from typing import Any

import torch

from .. import _native
from .common import Translation, class_named, producer
from .fx_signature import Signature
from .torch_values import (
    TorchValues,
    example_of,
    history,
    is_scalar,
    is_tensor,
    layout_of,
    qualified_name,
)

Operand = tuple[_native.Ref | None, str]


class Reader:
    """Reads any number of graphs into one model."""

    def __init__(self) -> None:
        self.builder = _native.Builder()
        self.values = TorchValues(self.builder)
        self.subjects: dict[Any, _native.Ref] = {}

    def read(self, draft: _native.GraphDraft, graph: Any, module: Any, program: Any = None) -> None:
        GraphReader(self, draft, graph, module, Signature(program)).read()

    def read_program(self, draft: _native.GraphDraft, program: Any) -> None:
        self.read(draft, program.graph, program.graph_module, program)

    def finish(self, format: str) -> Translation:
        return Translation(self.builder.finish(format, producer("torch"), {}), self.subjects)


class Call:
    """The arguments of one node, sorted into operands, attributes and subgraphs."""

    def __init__(self) -> None:
        self.operands: list[Operand] = []
        self.attributes: dict[str, Any] = {}
        self.positional: list[str] = []
        self.graphs: list[tuple[Any, Any]] = []
        self.lowered: tuple[Any, Any] | None = None


class GraphReader:
    def __init__(
        self, reader: Reader, draft: _native.GraphDraft, graph: Any, module: Any, sign: Signature
    ) -> None:
        self.reader = reader
        self.builder = reader.builder
        self.values = reader.values
        self.draft = draft
        self.nodes = list(graph.nodes)
        self.module = module
        self.signature = sign
        self.results: dict[Any, list[_native.Ref | None]] = {}
        self.sources: set[Any] = set()
        self.unpacked: set[Any] = set()
        self.held_modules: dict[Any, Any] = {}
        self.module_weights: dict[str, _native.Ref] = {}

    def read(self) -> None:
        # In the middle of a pass a node may precede its operands, so declare all results first.
        for node in self.nodes:
            self.define(node)
        metadata: dict[str, Any] = {}
        output = None
        for node in self.nodes:
            if node.op == "output":
                output = node
                self.add_outputs(node)
                metadata = self.metadata(node)
            elif node not in self.held_modules and node not in self.sources:
                self.add_node(node)
        if symbols := self.signature.symbols():
            metadata["symbols"] = symbols
        if arenas := getattr(self.module, "meta", {}).get("non_const_buffer_sizes"):
            metadata["arenas"] = list(arenas[1:])
        finished = self.draft.finish(metadata)
        if output is not None:
            self.reader.subjects[output] = finished

    def metadata(self, node: Any, **call: Any) -> dict[str, Any]:
        described = {"kind": node.op, "target": qualified_name(node.target), **call}
        return self.values.metadata(node.meta) | {"fx_call": described}

    def attribute(self, path: str) -> Any:
        with contextlib.suppress(AttributeError):
            return functools.reduce(getattr, path.split("."), self.module)
        return None

    def define(self, node: Any) -> None:
        example = example_of(node)
        held = self.attribute(node.target) if node.op == "get_attr" else None
        if node.op == "placeholder":
            self.define_source(node, *self.signature.stored(node.name, example))
        elif node.op == "get_attr" and is_tensor(example if held is None else held):
            self.define_source(node, f"attribute {node.target}", example if held is None else held)
        elif is_nested(held) and any(user.op != "output" for user in node.users):
            self.held_modules[node] = held
        elif node.op != "output":
            self.define_results(node, held if example is None else example)

    def define_source(self, node: Any, role: str, value: Any) -> None:
        metadata = self.metadata(node)
        if role:
            weight = self.values.tensor(value)
            source = self.draft.weight(node.name, weight, metadata | {"role": role})
        else:
            metadata = layout_of(value) | metadata
            source = self.draft.input(node.name, self.values.type_of(value), metadata)
        self.results[node] = [source]
        self.reader.subjects[node] = source
        self.sources.add(node)

    def define_results(self, node: Any, example: Any) -> None:
        is_several = isinstance(example, list | tuple) and not is_tensor(example)
        if is_several and all(u.target is operator.getitem or u.op == "output" for u in node.users):
            self.unpacked.add(node)
            self.results[node] = [
                None if item is None else self.result(f"{node.name}[{place}]", item)
                for place, item in enumerate(example)
            ]
        elif example is None and not node.users and returns_nothing(node):
            self.results[node] = []
        else:
            self.results[node] = [self.result(node.name, example)]

    def result(self, name: str, example: Any) -> _native.Ref:
        role = self.signature.output_roles.get(name)
        return self.draft.result(name, self.values.type_of(example), {"role": role} if role else {})

    def use(self, node: Any) -> list[_native.Ref | None]:
        if node not in self.results:
            self.results[node] = [self.draft.undefined(node.name)]
        return self.results[node]

    def add_outputs(self, node: Any) -> None:
        leaves: list[Any] = []
        torch.fx.node.map_aggregate(node.args, leaves.append)
        for place, leaf in enumerate(leaves):
            if isinstance(leaf, torch.fx.Node):
                for value in filter(None, self.use(leaf)):
                    self.draft.output(value)
            else:
                self.draft.output(self.draft.literal(f"output_{place}", self.values.literal(leaf)))

    def add_argument(self, call: Call, name: str, argument: Any) -> None:
        read: list[Any] = []
        torch.fx.map_arg(argument, read.append)
        items = list(argument) if isinstance(argument, list | tuple) else [argument]
        # A value or a list of tensors is just operands. Anything else becomes an attribute too.
        is_plain = isinstance(argument, torch.fx.Node) or (
            bool(read) and all(item is None or is_tensor_node(item) for item in items)
        )
        for item in items if is_plain else read:
            held = self.held_modules.get(item)
            if held is None:
                used = [None] if item is None else self.use(item)
                call.operands += [(value, name) for value in used]
            elif isinstance(held, torch.fx.GraphModule):
                call.graphs.append((item, held))
            else:
                call.lowered = (item, held)
        if not is_plain or any(item in self.held_modules for item in read):
            call.attributes[name] = self.values.literal(argument)

    def sort_arguments(self, node: Any) -> Call:
        call = Call()
        declared = getattr(getattr(node.target, "_schema", None), "arguments", ())
        for place, argument in enumerate(node.args):
            name = declared[place].name if place < len(declared) else f"arg{place}"
            call.positional.append(name)
            self.add_argument(call, name, argument)
            # `x[[0, 1]]` picks two rows, and `x[0, 1]` one element.
            is_indexing = node.target in (operator.getitem, operator.setitem)
            if is_indexing and place == 1 and isinstance(argument, list):
                call.attributes["index_is_list"] = True
        for name, argument in node.kwargs.items():
            self.add_argument(call, name, argument)
        return call

    def add_called_module(self, call: Call, node: Any) -> str:
        module = self.attribute(node.target)
        if isinstance(module, torch.fx.GraphModule):
            call.graphs.append((None, module))
        elif isinstance(module, torch.nn.Module):
            if settings := module.extra_repr():
                call.attributes["extra_repr"] = settings
            for kind, tensors in (
                ("parameter", module.named_parameters()),
                ("buffer", module.named_buffers()),
            ):
                for name, tensor in tensors:
                    path = f"{node.target}.{name}"
                    if path not in self.module_weights:
                        self.module_weights[path] = self.draft.weight(
                            path, self.values.tensor(tensor), {"role": f"{kind} {path}"}
                        )
                    call.operands.append((self.module_weights[path], f"self.{name}"))
                    call.positional.append(f"self.{name}")
        return "call_module" if module is None else type(module).__name__

    def picked_result(self, node: Any) -> _native.Ref | None:
        """For a `getitem` that only names one of several results."""
        if node.target is not operator.getitem or len(node.args) != 2 or node in self.unpacked:
            return None
        whole, place = node.args
        if not isinstance(whole, torch.fx.Node):
            return None
        # A kernel that fills a list returns nothing, and its users read the list.
        whole = next((user for user in whole.users if user.kwargs.get("out") is whole), whole)
        if whole not in self.unpacked:
            return None
        results = self.results[whole]
        is_known = type(place) is int and -len(results) <= place < len(results)
        return results[place] if is_known else None

    def add_node(self, node: Any) -> None:
        call = self.sort_arguments(node)
        op = node.op if node.op == "get_attr" else short_name(node.target)
        kind = "operation"
        if node.op == "call_module":
            op = self.add_called_module(call, node)
        elif (picked := self.picked_result(node)) is not None:
            op, kind, call.operands = "getitem", "alias", [(picked, "arg0")]
        elif call.lowered is not None:
            op, kind = call.lowered[1].backend_id, "delegate_call"
            call.attributes |= delegate_attributes(call.lowered[1])
        elif op == "higher_order.executorch_call_delegate":  # In a graph without its module.
            kind = "delegate_call"
        added = self.draft.node(
            op,
            node.name,
            call.operands,
            self.results[node],
            call.attributes,
            self.metadata(node, positional=call.positional),
            kind=kind,
            is_implied=kind == "alias" or is_bookkeeping(op, node),
        )
        self.reader.subjects[node] = added
        self.locate(added, node.meta)
        self.add_nested(added, node, call)

    def locate(self, added: _native.Ref, meta: Mapping[str, Any]) -> None:
        stack = meta.get("nn_module_stack")
        modules = [
            (module_path(str(entry[0])), qualified_name(entry[1]))
            for entry in (stack.values() if isinstance(stack, Mapping) else ())
            if isinstance(entry, tuple | list) and len(entry) == 2
        ]
        firsts = (source for source in history(meta.get("from_node")) if not source.from_node)
        origins = dict.fromkeys(("fx", source.name, source.target) for source in firsts)
        self.builder.locate(added, str(meta.get("stack_trace") or ""), modules, list(origins))
        if tag := meta.get("delegation_tag"):
            self.builder.place(added, "", str(tag))

    def add_nested(self, added: _native.Ref, node: Any, call: Call) -> None:
        is_cond = qualified_name(node.target) == "higher_order.cond" and len(call.graphs) == 2
        for place, (holder, module) in enumerate(call.graphs):
            name = node.target if holder is None else holder.target
            label = ("true_branch", "false_branch")[place] if is_cond else name
            draft = self.builder.graph(name, "branch" if is_cond else "body", added, label)
            self.reader.read(draft, module.graph, module)
            if holder is not None:
                self.reader.subjects[holder] = added
        if call.lowered is not None:
            holder, lowered = call.lowered
            self.builder.place(added, lowered.backend_id, holder.target)
            draft = self.builder.graph(holder.target, "payload", added, "absorbed")
            self.reader.read_program(draft, lowered.original_module)
            self.reader.subjects[holder] = added


def is_nested(held: object) -> bool:
    return isinstance(held, torch.fx.GraphModule) or bool(
        class_named(held, "executorch", "LoweredBackendModule")
    )


def is_bookkeeping(op: str, node: Any) -> bool:
    """Whether ExecuTorch's emitter writes no instruction for the node."""
    if node.target is operator.getitem and node.args and isinstance(node.args[0], torch.fx.Node):
        whole = node.args[0]
        is_operator = isinstance(whole.target, torch._ops.OperatorBase) or hasattr(
            whole.target, "_schema"
        )
        return is_operator and not is_tensor(example_of(whole))
    spec = node.meta.get("spec")
    if op == "memory.view" and getattr(spec, "is_static_shape_tensor", False):
        return spec.mem_id is not None or bool(spec.const)
    return op in ("memory.alloc", "memory.free", "get_attr")


def is_tensor_node(item: object) -> bool:
    return isinstance(item, torch.fx.Node) and not is_scalar(example_of(item))


def returns_nothing(node: Any) -> bool:
    schema = getattr(node.target, "_schema", None)
    return "val" in node.meta if schema is None else not schema.returns


def module_path(path: str) -> str:
    """Dynamo writes the expression that reaches a module, such as `L['self'].layers[0]`."""
    dotted = re.sub(r"(?:^[LG]|\._modules)?\['?(\w+)'?\]", r".\1", path)
    return re.sub(r"^\.(self\b\.?)?", "", dotted) if path.startswith(("L[", "G[")) else path


def short_name(target: Any) -> str:
    """`functional.relu`: one namespace, as in the names of ATen's operators."""
    name = qualified_name(target)
    return name if hasattr(target, "_schema") else ".".join(name.split(".")[-2:])


def delegate_attributes(lowered: Any) -> dict[str, Any]:
    settings = {spec.key: bytes(spec.value) for spec in lowered.compile_specs}
    return {"payload_bytes": len(lowered.processed_bytes), **settings}
