"""Score `diff` and `--from` through real compilers, against records that they are not shown."""

import argparse
import json
import subprocess
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from compare import IRLENS, print_heading, print_row

Json = dict[str, Any]
Labels = list[set[str]]

# The matcher was developed on these. The others were only scored.
TUNED = {"resnet", "mobilenet_v3", "llama", "bert", "vit", "squeezenet", "inception"}
NO_OPERATORS = {"parameter", "tuple", "get-tuple-element", "aten._assert_tensor_metadata.default"}


class Snapshot:
    def __init__(self, program: Path, *arguments: str | Path) -> None:
        command = [program, "show", "--json", *arguments]
        self.json: Json = json.loads(
            subprocess.run(command, capture_output=True, check=True).stdout
        )
        self.nodes: list[Json] = self.json["nodes"]
        self.main = next(i for i, g in enumerate(self.json["graphs"]) if "role" not in g)
        self.by_address = {self.address(i): i for i in range(len(self.nodes))}
        self.by_graph: dict[int, list[int]] = {}
        for i, node in enumerate(self.nodes):
            self.by_graph.setdefault(node["graph"], []).append(i)

    def address(self, i: int) -> str:
        node = self.nodes[i]
        graph = self.json["graphs"][node["graph"]]
        if node["graph"] == self.main:
            return f"#{node['index']}"
        if graph.get("parent") is None:
            return f"#{graph['name']}/{node['index']}"
        called = self.nodes[graph["parent"]]["subgraphs"]
        role = next(each["name"] for each in called if each["graph"] == node["graph"])
        return f"{self.address(graph['parent'])}/{role}/{node['index']}"

    def is_operator(self, i: int) -> bool:
        """Those of the main graph and of payloads, which is where pairs are."""
        node = self.nodes[i]
        role = self.json["graphs"][node["graph"]].get("role")
        is_listed = node.get("kind") != "constant" and not node.get("implied")
        is_opened = node.get("kind") == "delegate_call" and node.get("subgraphs")
        # A quantizer gives its conversions the line of whichever operator is next to them.
        if "quantize_per" in node["op"] or node["op"] == "XNNConvert":
            return False
        is_outer = node["graph"] == self.main or role == "payload"
        return is_listed and is_outer and not is_opened and node["op"] not in NO_OPERATORS

    def inner(self, i: int) -> list[int]:
        if self.nodes[i]["op"] not in ("fusion", "call"):
            return []
        return self.by_graph.get(self.nodes[i]["subgraphs"][0]["graph"], [])


def blinded(program: Path, model: Path) -> Path:
    """A snapshot with operators, edges, types and weights, and no names or debug information."""
    path = model.with_name(f"{model.name}.blind.json")
    if path.exists():
        return path
    blind = Snapshot(program, "--weights", model).json
    ports = {p["value"] for g in blind["graphs"] for p in g["inputs"] + g["outputs"]}
    for node in blind["nodes"]:
        for key in ("name", "scope", "origins", "metadata", "trace"):
            node.pop(key, None)
        node["attributes"] = [each for each in node.get("attributes", []) if each[0] != "location"]
    for i, value in enumerate(blind["values"]):
        if blind["format"] == "onnx" and i not in ports:
            value["name"] = f"v{i}"
    path.write_text(json.dumps(blind))
    return path


def numbered_lines(model: Snapshot) -> Labels:
    traces = model.json["traces"]
    return [
        {f["code"] for f in traces[n["trace"]]["frames"] if f["file"] == "truth.py"}
        if "trace" in n and n.get("kind") != "delegate_call"
        else set()
        for n in model.nodes
    ]


def result_names(model: Snapshot) -> Labels:
    values = model.json["values"]
    return [{values[v]["name"] for v in n.get("outputs", []) if v is not None} for n in model.nodes]


def exported_names(model: Snapshot) -> Labels:
    return [
        names | {node.get("name", "")}
        for names, node in zip(result_names(model), model.nodes, strict=True)
    ]


def op_names(model: Snapshot) -> Labels:
    def of(i: int) -> set[str]:
        node = model.nodes[i]
        own = {v for k, v in node.get("metadata", []) if k == "op_name" and "/" in v}
        # XLA gives a view the name of a neighbour.
        if node["op"] in ("bitcast", "broadcast", "copy", "reshape", "transpose"):
            return set()
        return own.union(*map(of, model.inner(i)))

    return [of(i) for i in range(len(model.nodes))]


@dataclass(frozen=True)
class Route:
    earlier: str
    later: str
    label_earlier: Callable[[Snapshot], Labels]
    label_later: Callable[[Snapshot], Labels]


ROUTES = {
    "XNNPACK": Route(".pt2", ".xnnpack.pte", exported_names, numbered_lines),
    "XNNPACK int8": Route(".pt2", ".int8.pte", exported_names, numbered_lines),
    "PT2E quantizer": Route(".pt2", ".int8.pt2", exported_names, numbered_lines),
    "TOSA": Route(".pt2", ".tosa.pte", exported_names, numbered_lines),
    "ONNX Runtime": Route(".onnx", ".ort.onnx", result_names, result_names),
    "ONNX Runtime int8": Route(".qdq.onnx", ".ort_int8.onnx", result_names, result_names),
    "XLA": Route(".hlo", ".xla.hlo", op_names, op_names),
}


class Case:
    def __init__(self, program: Path, stem: Path, route: Route) -> None:
        self.program = program
        later = stem.with_suffix(route.later)
        record = later.with_suffix(".etrecord")
        has_record = later.suffix == ".pte" and record.exists()
        self.a = Snapshot(program, stem.with_suffix(route.earlier))
        self.b = Snapshot(program, later, *(["--etrecord", str(record)] * has_record))
        first, second = route.label_earlier(self.a), route.label_later(self.b)
        shared = set().union(*first) & set().union(*second)
        self.labels = [[each & shared for each in side] for side in (first, second)]
        self.paths = blinded(program, stem.with_suffix(route.earlier)), blinded(program, later)
        self.counts: Counter[str] = Counter()
        self.faults: list[str] = []

    def describe(self, side: int, nodes: list[int]) -> str:
        model = (self.a, self.b)[side]
        return " ".join(
            f"{model.address(i)}:{model.nodes[i]['op']}{sorted(self.labels[side][i])[:2]}"
            for i in nodes
        )

    def members(self, pair: Json) -> Iterator[list[int]]:
        for key, model in (("a", self.a), ("b", self.b)):
            addresses = [f"#{index}" for index in pair[key]] + pair.get(f"{key}_inside", [])
            yield [i for i in map(model.by_address.__getitem__, addresses) if model.is_operator(i)]

    def score_pairs(self) -> None:
        command: list[str | Path] = [self.program, "diff", "--json", *self.paths]
        report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
        paired = [{self.a.by_address[f"#{index}"] for index in report.get("folded", [])}, set()]
        for pair in report["pairs"]:
            if pair.get("guess"):
                continue
            sides = list(self.members(pair))
            labels = [[self.labels[side][i] for i in sides[side]] for side in (0, 1)]
            for side in (0, 1):
                paired[side].update(sides[side])
            if not any(labels[1]):
                continue
            unions = [set().union(*side) for side in labels]
            is_right = all(not own or own & unions[1 - s] for s in (0, 1) for own in labels[s])
            self.counts.update(pairs=1, right=is_right, members=len(sides[0]) + len(sides[1]))
            if not is_right:
                self.faults.append(
                    f"wrong: {self.describe(0, sides[0])} => {self.describe(1, sides[1])}"
                )
        for side, model in enumerate((self.a, self.b)):
            for i in filter(model.is_operator, range(len(model.nodes))):
                if self.labels[side][i]:
                    self.counts.update(operators=1, paired=i in paired[side])
                    if i not in paired[side]:
                        self.faults.append(f"no pair in {'AB'[side]}: {self.describe(side, [i])}")

    def score_tracing(self) -> None:
        traced = Snapshot(self.program, self.paths[1], "--from", self.paths[0])
        for i, node in enumerate(traced.nodes):
            if not self.b.is_operator(i) or not self.labels[1][i]:
                continue
            step = dict(dict(node["metadata"])["traced"][0]["map"])
            self.counts.update(nodes=1)
            if step.get("certainty") != "sure":
                self.faults.append(f"not traced: {self.describe(1, [i])} {step.get('op', '')}")
                continue
            source = self.a.by_address[step["node"]]
            is_right = bool(self.labels[0][source] & self.labels[1][i])
            self.counts.update(traced=1, right_line=is_right)
            if not is_right:
                self.faults.append(
                    f"wrong line: {self.describe(1, [i])} <= {self.describe(0, [source])}"
                )


def share(counts: Counter[str], part: str, whole: str) -> str:
    return f"{counts[part] / counts[whole]:.1%} of {counts[whole]:,}" if counts[whole] else "–"


def print_counts(title: str, counts: Counter[str]) -> None:
    print_row(
        title,
        str(counts["models"]),
        share(counts, "right", "pairs"),
        f"{counts['members'] / max(counts['pairs'], 1):.1f}",
        share(counts, "paired", "operators"),
        share(counts, "right_line", "traced"),
        share(counts, "traced", "nodes"),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what the two make_*lowerings.py wrote")
    parser.add_argument("--irlens", type=lambda text: Path(text).resolve(), default=IRLENS)
    parser.add_argument("--only", choices=["tuned", "held out"], help="which models")
    parser.add_argument("--route", choices=ROUTES, action="append", help="which compilers")
    parser.add_argument("--faults", action="store_true", help="list what is wrong or unpaired")
    arguments = parser.parse_args()
    for part in [arguments.only] if arguments.only else ["tuned", "held out"]:
        print_heading(
            part.capitalize(), "Models", "Right pairs", "Size", "Paired", "Right lines", "Traced"
        )
        total: Counter[str] = Counter()
        for title in arguments.route or ROUTES:
            route = ROUTES[title]
            counts: Counter[str] = Counter()
            for path in sorted(arguments.folder.glob(f"*{route.later}")):
                stem = path.with_name(path.name.removesuffix(route.later))
                if (stem.name in TUNED) != (part == "tuned"):
                    continue
                case = Case(arguments.irlens, stem, route)
                case.score_pairs()
                if route.label_later is numbered_lines:
                    case.score_tracing()
                counts.update(case.counts, models=1)
                for fault in case.faults if arguments.faults else []:
                    print(f"{path.name}: {fault}")
            print_counts(title, counts)
            total.update(counts)
        print_counts("All", total)


if __name__ == "__main__":
    main()
