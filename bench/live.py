"""Time the Python package and torch's own tools on programs that are already in memory."""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import irlens
import torch
from torch.fx.passes.graph_drawer import FxGraphDrawer

SECONDS_TO_REPEAT = 3.0


def median_time(work: Callable[[], object]) -> str:
    times: list[float] = []
    while sum(times) < SECONDS_TO_REPEAT:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return f"{statistics.median(times) * 1000:,.1f} ms"


def compare(path: Path, scratch: str) -> None:
    program = torch.export.load(path)
    nodes = list(program.graph.nodes)
    model = irlens.load(program)

    def capture_without_failure() -> None:
        with irlens.capture(program, scratch) as capture:
            for node in nodes:
                with capture.node(node):
                    pass

    jobs: list[Callable[[], object]] = [
        lambda: irlens.load(program),
        lambda: model.show(attrs=True, source=True),
        lambda: str(program),
        lambda: model.draw(flat=True),
        lambda: FxGraphDrawer(program.graph_module, "g").get_dot_graph().to_string(),
        capture_without_failure,
    ]
    print("|", " | ".join([path.stem, f"{len(nodes):,}", *map(median_time, jobs)]), "|", flush=True)


def main() -> None:
    print(
        "| Model | FX nodes | `load` | `show` | torch's text | `draw` | torch's DOT | `capture` |"
    )
    print("| --- " * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for path in sys.argv[1:]:
            compare(Path(path), scratch)


if __name__ == "__main__":
    main()
