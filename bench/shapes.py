"""Hold the shapes of irlens and three other tools against runs of ONNX Runtime.

The runs and the other tools' results are kept beside each model, in JSON files.
"""

import argparse
import ast
import json
import math
import operator
import statistics
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import Any

from irlens import load
from shape_oracle import Run, Shapes, Truth, observe

from compare import BENCH, IRLENS, Bench, duration, print_heading, print_row

PEERS = ["onnx", "onnxruntime", "onnx-shape-inference"]
SYMBOLIC_PEERS = PEERS[1:]
FAULTS_SHOWN = 5
SEARCH_LIMIT = 1000

# irlens writes Python, and the other tools SymPy, where `/` is exact.
OPERATIONS: dict[object, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: Fraction,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    "min": min,
    "max": max,
    "mod": operator.mod,
    "abs": abs,
    "sign": lambda x: (x > 0) - (x < 0),
    "floor": math.floor,
    "ceiling": math.ceil,
}


@cache
def parse(text: str) -> ast.expr:
    try:
        return ast.parse(text, mode="eval").body
    except SyntaxError:
        return ast.Name(text)


class MissingSymbolError(Exception):
    pass


def compute(node: ast.expr, symbols: Mapping[str, int]) -> Any:
    match node:
        case ast.Name(name):
            if name not in symbols:
                raise MissingSymbolError(name)
            return symbols[name]
        case ast.Constant(value):
            return value if isinstance(value, int) else Fraction(str(value))
        case ast.UnaryOp(op, operand):
            return OPERATIONS[type(op)](compute(operand, symbols))
        case ast.BinOp(left, op, right):
            return OPERATIONS[type(op)](compute(left, symbols), compute(right, symbols))
        case ast.Call(ast.Name(name), arguments):
            return OPERATIONS[name.lower()](*(compute(each, symbols) for each in arguments))
    raise SystemExit(f"cannot evaluate the size {ast.unparse(node)}")


class Sizes:
    """Evaluates sizes for given values of their symbols."""

    def __init__(self, symbols: dict[str, int]) -> None:
        self.symbols = symbols
        self.known: dict[str, float] = dict(symbols)

    def of(self, size: int | str | None) -> float | None:
        """None if the size is unknown or has another symbol."""
        if not isinstance(size, str):
            return size
        if size not in self.known:
            try:
                self.known[size] = compute(parse(size), self.symbols)
            except MissingSymbolError:
                return None
            except ZeroDivisionError:
                return math.nan
        return self.known[size]


def solve(size: str, number: int, symbols: dict[str, int]) -> None:
    """Binds the one symbol of a size that is still free, if just one value gives it this number."""
    try:
        compute(parse(size), symbols)
    except MissingSymbolError as missing:
        name = missing.args[0]
        values = [n for n in range(SEARCH_LIMIT) if Sizes(symbols | {name: n}).of(size) == number]
        if len(values) == 1:
            symbols[name] = values[0]


def symbols_of_run(shapes: Shapes, run: Run) -> dict[str, int]:
    """A symbol that no input has gets its value from the first size that tells it."""
    numbers: dict[str, int] = {}
    for name, seen in run["shapes"].items():
        for size, number in zip(shapes.get(name) or [], seen, strict=False):
            if isinstance(size, str):
                numbers.setdefault(size, number)
    symbols = {s: n for s, n in numbers.items() if isinstance(parse(s), ast.Name)} | run["symbols"]
    for size, number in numbers.items():
        solve(size, number, symbols)
    return symbols


@dataclass
class Score:
    wrong: dict[str, str] = field(default_factory=dict)
    unresolved: dict[str, str] = field(default_factory=dict)
    unsized: dict[str, str] = field(default_factory=dict)

    def add(self, shapes: Shapes, run: Run, dependent: set[str]) -> None:
        from_inputs, from_run = Sizes(run["symbols"]), Sizes(symbols_of_run(shapes, run))

        for name, seen in run["shapes"].items():
            shape = shapes.get(name)
            fault = f"{shape}, but the run has {seen}"
            if shape is not None and (
                len(shape) != len(seen)
                or any(from_run.of(s) not in (None, n) for s, n in zip(shape, seen, strict=True))
            ):
                self.wrong.setdefault(name, fault)
            if name in dependent:
                if shape is None or [from_run.of(size) for size in shape] != seen:
                    self.unsized.setdefault(name, fault)
            elif shape is None or [from_inputs.of(size) for size in shape] != seen:
                self.unresolved.setdefault(name, fault)


@dataclass
class Irlens:
    program: Path
    model: Path
    warnings: list[str] = field(default_factory=list)

    def score(self, truth: Truth, bind: bool) -> Score:
        score = Score()
        types = {} if bind else self.types([])
        for run in truth["runs"]:
            if bind:
                types = self.types([f"--input-shape={x}:{s}" for x, s in run["inputs"].items()])
            shapes = {name: each.get("shape") for name, each in types.items()}
            # Once the inputs are bound, only a number counts as resolved.
            score.add(shapes, {**run, "symbols": {}} if bind else run, set(truth["data_dependent"]))
            for name, seen in run["elements"].items():
                element = types.get(name, {}).get("element", "unknown")
                if element not in ("unknown", seen):
                    score.wrong.setdefault(name, f"{element}, but the run has {seen}")
        return score

    def types(self, options: list[str]) -> dict[str, dict[str, Any]]:
        command = [str(self.program), "show", "--json", str(self.model), *options]
        snapshot = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
        self.warnings += map(json.dumps, snapshot["diagnostics"])
        values = (value for value in snapshot["values"] if value["graph"] == 0)
        return {value.get("name", ""): value.get("type", {}) for value in values}


def cached(model: Path, kind: str, make: Callable[[Path], object]) -> Any:
    path = model.with_suffix(f".{kind}.json")
    if not path.exists() or path.stat().st_mtime < model.stat().st_mtime:
        make(path)
    return json.loads(path.read_text())


def truth_of(model: Path) -> Truth:
    truth: Truth = cached(model, "runs", lambda path: path.write_text(json.dumps(observe(model))))
    return truth


def peer_result(peer: str, model: Path, limit: int) -> dict[str, Any]:
    def run(output: Path) -> None:
        command = [sys.executable, str(BENCH / "shape_peers.py"), peer, str(model), str(output)]
        try:
            subprocess.run(command, timeout=limit, check=True)
        except subprocess.TimeoutExpired:
            output.write_text(json.dumps({"shapes": {}, "error": "", "limit": limit}))

    result: dict[str, Any] = cached(model, peer, run)
    return result


def peer_time(result: dict[str, Any]) -> str:
    if "limit" in result:
        return f"over {result['limit']} s"
    return "fails" if result["error"] else duration(result["seconds"])


def print_faults(program: Path, model: Path) -> None:
    truth, irlens = truth_of(model), Irlens(program, model)
    for bind in (False, True):
        for kind, faults in vars(irlens.score(truth, bind)).items():
            if faults:
                print(f"{model.stem}, {'bound' if bind else 'unbound'}: {len(faults)} {kind}")
            for name, fault in list(faults.items())[:FAULTS_SHOWN]:
                print(f"  {truth['producers'][name]}, {name}: {fault}")
    for warning in irlens.warnings[:FAULTS_SHOWN]:
        print(f"{model.stem}: {warning}")


def print_counts(program: Path, models: list[Path], limit: int) -> None:
    def cell(resolved: int, wrong: int) -> str:
        return f"{resolved:,}" + (f" ({wrong:,} wrong)" if wrong else "")

    def row(name: str, counts: list[tuple[int, int]]) -> None:
        print_row(name, *(cell(*count) for count in counts))

    print_heading(
        "Model", "Values", "irlens", "irlens, bound", *PEERS, "Depend on data", "Warnings"
    )
    table = []
    for model in models:
        truth, irlens = truth_of(model), Irlens(program, model)
        dependent = set(truth["data_dependent"])
        scores = [irlens.score(truth, bind) for bind in (False, True)]
        for peer in PEERS:
            scores.append(Score())
            for run in truth["runs"]:
                scores[-1].add(peer_result(peer, model, limit)["shapes"], run, dependent)
        values = len(truth["runs"][0]["shapes"]) - len(dependent)
        counts = [(values - len(score.unresolved), len(score.wrong)) for score in scores]
        table.append([(values, 0), *counts, (len(dependent), 0), (len(irlens.warnings), 0)])
        row(model.stem, table[-1])
    columns = zip(*table, strict=True)
    row("All", [(sum(n for n, _ in column), sum(n for _, n in column)) for column in columns])


def print_times(program: Path, models: list[Path], bench: Bench) -> None:
    print_heading(
        "Model", "`irlens.load`", "`irlens show`", *PEERS, "Ratio, call", "Ratio, process"
    )
    for model in models:
        ours = [
            statistics.median(timeit.repeat(partial(load, model), number=1, repeat=9)),
            bench.must_time([program, "show", model]),
        ]
        results = {peer: peer_result(peer, model, bench.limit) for peer in PEERS}
        symbolic = (results[peer] for peer in SYMBOLIC_PEERS)
        times = [each["seconds"] for each in symbolic if "seconds" in each and not each["error"]]
        ratios = [f"{min(times) / seconds:.0f}×" if times else "–" for seconds in ours]
        print_row(model.stem, *map(duration, ours), *map(peer_time, results.values()), *ratios)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="what make_shape_models.py wrote")
    parser.add_argument("names", nargs="*", help="the models to use; by default all")
    parser.add_argument("--irlens", type=lambda text: Path(text).resolve(), default=IRLENS)
    parser.add_argument("--limit", type=int, default=300, help="seconds for a tool on a model")
    parser.add_argument("--only", choices=["counts", "times", "faults"], help="what to print")
    arguments = parser.parse_args()
    models = [arguments.folder / f"{name}.onnx" for name in arguments.names]
    models = models or sorted(arguments.folder.glob("*.onnx"))
    if arguments.only == "faults":
        for model in models:
            print_faults(arguments.irlens, model)
    if arguments.only in (None, "counts"):
        print_counts(arguments.irlens, models, arguments.limit)
    if arguments.only in (None, "times"):
        with tempfile.TemporaryDirectory() as scratch:
            print_times(arguments.irlens, models, Bench(Path(scratch), arguments.limit))


if __name__ == "__main__":
    main()
