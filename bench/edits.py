"""Makes random edits to an ONNX graph and records them, as ground truth for scoring `diff`."""

import random
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import onnx

KINDS = ("insert", "delete", "replace", "fuse", "rewire")
UNARY = ("Relu", "Identity", "Neg", "Sigmoid", "Cast", "Tanh")
MAX_ATTEMPTS = 1000  # To find a node to which an edit applies.
REWIRE_DISTANCE = 40  # A rewired operand comes from one of this many preceding nodes.


@dataclass(eq=False)
class Node:
    proto: onnx.NodeProto
    origins: list[int] = field(default_factory=list)
    """Its indices in the original: none if it was inserted, and two if it was fused."""


class Editor:
    def __init__(self, model: onnx.ModelProto, rng: random.Random, spacing: bool) -> None:
        self.model = onnx.ModelProto()
        self.model.CopyFrom(model)
        self.rng = rng
        self.spacing = spacing
        self.nodes = [Node(proto, [index]) for index, proto in enumerate(self.model.graph.node)]
        self.outputs = {value.name for value in model.graph.output}
        self.touched: set[Node] = set()
        self.index()

    def index(self) -> None:
        self.producers = {name: node for node in self.nodes for name in node.proto.output}
        self.users: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes:
            for name in node.proto.input:
                self.users[name].append(node)

    def edit(self, kind: str) -> None:
        for _ in range(MAX_ATTEMPTS):
            node = self.rng.choice(self.nodes)
            proto = node.proto
            if len(proto.output) != 1 or proto.output[0] in self.outputs or not proto.input:
                continue
            source, users = self.producers.get(proto.input[0]), self.users[proto.output[0]]
            near = {node, *users, *filter(None, map(self.producers.get, proto.input))}
            if source is None or source.proto.op_type == "Constant" or not users:
                continue
            if self.touched & (near if self.spacing else {node, source}):
                continue
            if getattr(self, kind)(node, source):
                self.touched |= near if self.spacing else {node}
                self.index()
                return

    def redirect(self, old: str, new: str) -> None:
        for user in self.users[old]:
            user.proto.input[:] = [new if name == old else name for name in user.proto.input]

    def insert(self, node: Node, _: Node) -> bool:
        old = node.proto.output[0]
        self.redirect(old, f"{old}+")
        neighbours = {node.proto.op_type, *(user.proto.op_type for user in self.users[old])}
        op = self.rng.choice([op for op in UNARY if op not in neighbours])
        added = Node(onnx.helper.make_node(op, [old], [f"{old}+"]))
        self.nodes.insert(self.nodes.index(node) + 1, added)
        self.touched.add(added)
        return True

    def delete(self, node: Node, source: Node) -> bool:
        if source.proto.op_type == node.proto.op_type:  # No diff could tell which was deleted.
            return False
        self.redirect(node.proto.output[0], node.proto.input[0])
        self.nodes.remove(node)
        return True

    def replace(self, node: Node, _: Node) -> bool:
        choices = UNARY if len(node.proto.input) == 1 else ("Sub", "Max", "Sum")
        node.proto.op_type = self.rng.choice([op for op in choices if op != node.proto.op_type])
        return True

    def fuse(self, node: Node, source: Node) -> bool:
        results = source.proto.output
        if len(results) != 1 or results[0] in self.outputs or len(self.users[results[0]]) != 1:
            return False
        node.proto.input[:] = [*source.proto.input, *node.proto.input[1:]]
        node.proto.op_type = f"Fused{source.proto.op_type}{node.proto.op_type}"
        node.origins = source.origins + node.origins
        self.nodes.remove(source)
        return True

    def rewire(self, node: Node, source: Node) -> bool:
        position = self.nodes.index(node)
        other = self.rng.choice(self.nodes[max(0, position - REWIRE_DISTANCE) : position])
        if other is source or other.proto.op_type == "Constant":
            return False
        node.proto.input[0] = other.proto.output[0]
        return True

    def shuffle(self) -> None:
        """Puts the nodes in a random topological order, by Kahn's algorithm."""
        waiting = {
            node: sum(name in self.producers for name in node.proto.input) for node in self.nodes
        }
        ready, self.nodes = [node for node in self.nodes if not waiting[node]], []
        while ready:
            position = self.rng.randrange(len(ready))
            ready[position], ready[-1] = ready[-1], ready[position]
            self.nodes.append(ready.pop())
            for user in (user for name in self.nodes[-1].proto.output for user in self.users[name]):
                waiting[user] -= 1
                if not waiting[user]:
                    ready.append(user)

    def finish(self) -> onnx.ModelProto:
        """The edited model, with random names for nodes and inner values, and no node metadata."""
        names = {
            old: f"{self.rng.getrandbits(64):x}"
            for old in self.producers
            if old and old not in self.outputs
        }
        result = onnx.ModelProto()
        result.CopyFrom(self.model)
        del result.graph.node[:]
        for node in self.nodes:
            old = node.proto
            inputs, outputs = (
                [names.get(name, name) for name in part] for part in (old.input, old.output)
            )
            name = f"{self.rng.getrandbits(64):x}"
            result.graph.node.add(
                op_type=old.op_type,
                domain=old.domain,
                name=name,
                input=inputs,
                output=outputs,
                attribute=old.attribute,
            )
        for value in result.graph.value_info:
            value.name = names.get(value.name, value.name)
        return result


def edited(
    model: onnx.ModelProto, seed: int, count: int, shuffle: bool, spacing: bool = True
) -> tuple[onnx.ModelProto, list[list[int]]]:
    """The edited model, and for each of its nodes the indices in the original.

    With `spacing`, no two edits are next to each other.
    """
    editor = Editor(model, random.Random(seed), spacing)
    for number in range(count):
        editor.edit(KINDS[number % len(KINDS)])
    if shuffle:
        editor.shuffle()
    return editor.finish(), [node.origins for node in editor.nodes]


def score(report: dict[str, Any], origins: list[list[int]]) -> tuple[int, bool]:
    """The number of wrongly matched nodes, and whether exactly the inserted nodes are `added`."""
    found: list[list[int]] = [[] for _ in origins]
    for pair in report["pairs"]:
        for index in pair["b"]:
            found[index] = pair["a"]
    wrong = sum(ours != sorted(true) for ours, true in zip(found, origins, strict=True))
    return wrong, report["added"] == [index for index, true in enumerate(origins) if not true]
