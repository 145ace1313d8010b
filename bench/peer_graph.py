"""The operator graph of an ONNX model, as input for the other layout engines.

There is one box per operator, graph input and graph output, and one edge per
connected pair. Initializers, Constant nodes and Identity aliases of them are left out.
"""

from __future__ import annotations

import json
from typing import TypedDict

import onnx

# All in points.
CHARACTER_WIDTH = 7
PADDING = 16
BOX_HEIGHT = 24
NODE_GAP = 20
RANK_GAP = 30


class Box(TypedDict):
    label: str
    width: int
    height: int


class Graph(TypedDict):
    node_gap: int
    rank_gap: int
    nodes: list[Box]
    edges: list[tuple[int, int]]


def operator_graph(source: onnx.GraphProto) -> Graph:
    graph = Graph(node_gap=NODE_GAP, rank_gap=RANK_GAP, nodes=[], edges=[])
    constants = {tensor.name for tensor in source.initializer}
    producers: dict[str, int] = {}

    def add(label: str, inputs: list[str], outputs: list[str]) -> None:
        index = len(graph["nodes"])
        width = CHARACTER_WIDTH * len(label) + PADDING
        graph["nodes"].append(Box(label=label, width=width, height=BOX_HEIGHT))
        tails = dict.fromkeys(producers[name] for name in inputs if name in producers)
        graph["edges"] += [(tail, index) for tail in tails]
        producers.update((name, index) for name in outputs if name)

    for value in source.input:
        if value.name not in constants:
            add(value.name, [], [value.name])
    for node in source.node:
        is_alias = node.op_type == "Identity" and node.input[0] in constants
        if node.op_type == "Constant" or is_alias:
            constants.update(node.output)
        else:
            add(node.op_type, list(node.input), list(node.output))
    for value in source.output:
        add(value.name, [value.name], [])
    return graph


def to_dot(graph: Graph) -> str:
    lines = [
        "digraph {",
        f"nodesep={graph['node_gap'] / 72:.4f}; ranksep={graph['rank_gap'] / 72:.4f};",
        "node [shape=box, fixedsize=true, fontsize=10];",
    ]
    for index, box in enumerate(graph["nodes"]):
        size = f"width={box['width'] / 72:.4f}, height={box['height'] / 72:.4f}"
        lines.append(f"n{index} [label={json.dumps(box['label'])}, {size}];")
    lines += [f"n{tail} -> n{head};" for tail, head in graph["edges"]]
    return "\n".join([*lines, "}", ""])
