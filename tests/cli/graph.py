"""Questions about a snapshot, for tests of readers."""

import base64

import numpy as np
from harness import snapshot


class Graph:
    """One entry graph of a file, with all that is inside it."""

    def __init__(self, *arguments):
        self.json = snapshot(*arguments)
        self.nodes, self.values = self.json["nodes"], self.json["values"]
        self.graphs = self.json["graphs"]
        self.producers = {
            value: (number, place)
            for number, node in enumerate(self.nodes)
            for place, value in enumerate(node["outputs"])
        }

    def nodes_of(self, graph):
        return [node for node in self.nodes if node["graph"] == graph]

    def only(self, op):
        (node,) = (node for node in self.nodes if node["op"] == op)
        return node

    def inside(self, node, role=None):
        (graph,) = (s["graph"] for s in node["subgraphs"] if role in (None, s["name"]))
        return self.nodes_of(graph)

    def names(self, values):
        return [None if value is None else self.values[value]["name"] for value in values]

    def shape(self, value):
        return self.values[value]["type"]["shape"]

    def frames(self, node):
        return self.json["traces"][node["trace"]]["frames"]

    def array(self, value):
        tensor = self.json["tensors"][value["tensor"]]
        return np.frombuffer(base64.b64decode(tensor["data"]), tensor["type"]["element"])

    def weights(self):
        return {v["name"]: v for v in self.values if v.get("kind") == "weight"}

    def calls(self, graph=0):
        """The nodes that are in the file, in order, with those of branches in their place."""
        found = []
        for node in self.nodes_of(graph):
            if node["op"].endswith("cond"):
                found += [call for s in node["subgraphs"] for call in self.calls(s["graph"])]
            elif not node.get("implied"):
                found.append(node)
        return found

    def dataflow(self):
        """As tests/producers/fx_dataflow.py describes an FX graph."""
        numbers = {id(node): number for number, node in enumerate(self.calls())}

        def sources(value):
            graph = self.graphs[self.values[value]["graph"]]
            ports = [port["value"] for port in graph.get("inputs", [])]
            if value in ports and "parent" in graph:
                return sources(self.nodes[graph["parent"]]["inputs"][1 + ports.index(value)])
            if value in ports:
                return {f"input{ports.index(value)}"}
            if self.values[value].get("kind") == "weight":
                return {"stored"}
            number, place = self.producers[value]
            node = self.nodes[number]
            if id(node) in numbers:
                return {f"{numbers[id(node)]}.{place}"}
            if node["op"].endswith("cond"):
                sides = [self.graphs[side["graph"]] for side in node["subgraphs"]]
                return read_by([side["outputs"][place]["value"] for side in sides])
            return {"stored"} if node["op"] == "state" else read_by(node["inputs"])

        def read_by(values):
            return set().union(*(sources(value) for value in values if value is not None))

        return {
            "calls": [[node["op"], sorted(read_by(node["inputs"]))] for node in self.calls()],
            "outputs": [sorted(sources(port["value"])) for port in self.graphs[0]["outputs"]],
        }


def plain(value):
    """An attribute's value without its tags."""
    if isinstance(value, list):
        return [plain(item) for item in value]
    if not isinstance(value, dict):
        return value
    ((tag, content),) = value.items()
    return {name: plain(item) for name, item in content} if tag == "map" else content


def attributes(item, key="attributes"):
    return {name: plain(value) for name, value in item.get(key, [])}
