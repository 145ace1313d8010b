"""Time irlens and other tools as whole processes, and print Markdown tables."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import layout_score
import netron
import onnx
import peer_graph

BENCH = Path(__file__).resolve().parent
IRLENS = BENCH.parent / "build/release/irlens"
ENGINES = ["dot", "dagre", "elk", "netron"]
MAX_RUNS = 15
SECONDS_TO_REPEAT = 3.0
TIMEOUT_EXIT_CODE = 124

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Bench:
    scratch: Path
    limit: int

    def seconds(self, command: Command) -> float | str:
        """The median time without the warm-up run, or a text that says why the command failed."""
        times: list[float] = []
        while len(times) < MAX_RUNS and sum(times) < SECONDS_TO_REPEAT:
            # Only the first run goes through `timeout`, whose start-up distorts short times.
            limit = [] if times else ["timeout", str(self.limit)]
            with (self.scratch / "stdout").open("wb") as output:
                start = time.perf_counter()
                code = subprocess.call([*limit, *command], stdout=output, stderr=subprocess.DEVNULL)
                times.append(time.perf_counter() - start)
            if code:
                return f"over {self.limit} s" if code == TIMEOUT_EXIT_CODE else "fails"
        return statistics.median(times[1:] or times)

    def peak_megabytes(self, command: Command) -> float:
        report = self.scratch / "memory"
        timed: Command = ["/usr/bin/time", "--format=%M", f"--output={report}", *command]
        subprocess.run(timed, capture_output=True, check=True)
        return int(report.read_text()) * 1024 / 1e6

    def must_time(self, command: Command) -> float:
        seconds = self.seconds(command)
        if isinstance(seconds, str):
            raise SystemExit(f"{' '.join(map(str, command))}: {seconds}")
        return seconds


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


def compare_inspection(bench: Bench, models: list[Path]) -> None:
    print_heading("Model", "irlens", "Polygraphy", "Ratio", "Same output")
    for model in models:
        arguments: Command = [
            "inspect",
            "model",
            model,
            "--show",
            "layers",
            "attrs",
            "--ignore-external-data",
        ]
        times, cells, outputs = [], [], set()
        for program in (str(IRLENS), "polygraphy"):
            times.append(bench.must_time([program, *arguments]))
            outputs.add((bench.scratch / "stdout").read_bytes())
            cells.append(
                f"{duration(times[-1])}; {bench.peak_megabytes([program, *arguments]):,.0f} MB"
            )
        print_row(
            model.stem, *cells, f"{times[1] / times[0]:,.0f}×", "yes" if len(outputs) == 1 else "NO"
        )


def compare_export_loading(bench: Bench, models: list[Path]) -> None:
    print_heading("Model", "irlens", "torch", "Ratio", "Ratio without torch's import")
    importing = bench.must_time(["python", "-c", "import torch, torch.export"])
    script = "import sys, torch; print(torch.export.load(sys.argv[1]))"
    for model in models:
        commands: list[Command] = [
            [IRLENS, "show", "--nodes", model],
            ["python", "-c", script, model],
        ]
        ours, theirs = map(bench.must_time, commands)
        cells = [
            f"{duration(seconds)}; {bench.peak_megabytes(command):,.0f} MB"
            for seconds, command in zip((ours, theirs), commands, strict=True)
        ]
        ratios = (f"{seconds / ours:,.0f}×" for seconds in (theirs, theirs - importing))
        print_row(model.stem, *cells, *ratios)


def score(path: Path) -> layout_score.Score:
    return layout_score.score(layout_score.read_drawing(json.loads(path.read_bytes())))


def compare_drawing(bench: Bench, models: list[Path], engines: list[str]) -> None:
    print_heading("Model", "Boxes", "irlens", *engines, "Ratio to fastest")
    graph_file, dot_file, geometry = (
        bench.scratch / name for name in ("in.json", "in.dot", "out.json")
    )
    for model in models:
        draw: Command = [
            IRLENS,
            "draw",
            model,
            "--flat",
            "--all-edges",
            "--ignore-external-data",
            "-o",
        ]
        ours = bench.must_time([*draw, bench.scratch / "out.svg"])
        subprocess.run([*draw, geometry], capture_output=True, check=True)
        result = score(geometry)
        if result.node_overlaps or result.edges_through_nodes or result.upward_edges:
            raise SystemExit(f"{model}: {result}")

        graph = peer_graph.operator_graph(onnx.load(model, load_external_data=False).graph)
        graph_file.write_text(json.dumps(graph))
        dot_file.write_text(peer_graph.to_dot(graph))
        cells, times = [], []
        for engine in engines:
            command: Command = ["node", BENCH / "peer_layout.mjs", engine, graph_file, geometry]
            if engine == "dot":
                command = ["dot", "-Tjson0", dot_file, "-o", geometry]
            seconds = bench.seconds(command)
            if isinstance(seconds, str):
                cells.append(seconds)
            else:
                times.append(seconds)
                cells.append(f"{duration(seconds)}; {score(geometry).crossings:,}")
        ratio = f"{min(times) / ours:,.0f}×" if times else "-"
        print_row(
            model.stem,
            f"{result.nodes:,}",
            f"{duration(ours)}; {result.crossings:,}",
            *cells,
            ratio,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["inspect", "draw", "export"])
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--engines", nargs="*", choices=ENGINES, default=ENGINES)
    parser.add_argument(
        "--limit", type=int, default=120, help="seconds for one run of another tool"
    )
    options = parser.parse_args()
    os.environ["NETRON_SOURCE"] = str(Path(netron.__file__).parent)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), options.limit)
        if options.job == "inspect":
            compare_inspection(bench, options.models)
        elif options.job == "export":
            compare_export_loading(bench, options.models)
        else:
            compare_drawing(bench, options.models, options.engines)


if __name__ == "__main__":
    main()
