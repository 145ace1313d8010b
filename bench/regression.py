"""Compare two builds of irlens on the jobs of the other benchmarks, in one run.

The two take turns, so that a change in the machine's speed affects both. Times are medians, and
the ratio is the median of each round's. Exits with 1 if any job got more than 10% slower.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import logs
import onnx
import scale
from synthetic import SHAPES, model_of

from compare import IRLENS, Command, duration, print_heading, print_row

ALLOWED_RATIO = 1.1
ROUNDS = 5
ROUNDS_IF_SLOWER = 21
SECONDS_FOR_EACH_JOB = 0.25
SYNTHETIC_NODES = 100_000
LOG_BYTES = 30_000_000

Job = tuple[str, Command]


def model_jobs(model: Path, scratch: Path) -> Iterator[Job]:
    quiet = ["--ignore-external-data"]
    jobs: dict[str, Command] = {
        "inspect model": ["inspect", "model", model, "--show", "layers", "attrs"],
        "show --nodes": ["show", "--nodes", model],
        "stats": ["stats", model],
        "draw --flat": ["draw", model, "--flat", "--all-edges", "-o", scratch / "out.svg"],
        "the page": ["draw", model, "-o", scratch / "out.html"],
        "diff": ["diff", model, model],
    }
    for name, arguments in jobs.items():
        yield f"{model.stem}: {name}", [*arguments, *quiet]


def generated_jobs(scratch: Path) -> Iterator[Job]:
    path = scratch / "generated"
    for shape in SHAPES:
        onnx.save(model_of(shape, SYNTHETIC_NODES), path)
        yield f"{shape}: show --nodes", ["show", "--nodes", path]
        yield f"{shape}: draw", ["draw", path, "-o", scratch / "out.svg"]
        yield f"{shape}: diff", ["diff", path, path]
        yield f"{shape}: check", ["check", path]
    for element in ("float32", "int4"):
        scale.write_weights(path, element)
        yield f"{element}: stats --weights", ["stats", "--weights", path]
    yield "weights: diff", ["diff", path, path]
    for name, graph in logs.FORMATS.items():
        for encoding in ("utf-8", "utf-16"):
            logs.write_log(path, graph(logs.NODES), LOG_BYTES, [logs.PREFIX.format(0)], encoding)
            yield f"{name} log in {encoding}: stats", ["stats", path]
        path.write_text("\n".join(graph(SYNTHETIC_NODES // 5)))
        yield f"{name} graph: stats", ["stats", path]


def seconds(command: Command) -> float:
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(programs: list[Path], arguments: Command) -> tuple[float, float, float]:
    """Both times and their ratio. A job that looks slower gets more rounds, to rule out noise."""
    before: list[float] = []
    after: list[float] = []
    while True:
        for times, program in zip((before, after), programs, strict=True):
            times.append(seconds([program, *arguments]))
        ratio = median(new / old for old, new in zip(before, after, strict=True))
        rounds = ROUNDS if ratio <= ALLOWED_RATIO else ROUNDS_IF_SLOWER
        if len(before) >= rounds and sum(before) >= SECONDS_FOR_EACH_JOB:
            return median(before), median(after), ratio


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path, help="the earlier build of the command")
    parser.add_argument("models", nargs="*", type=Path)
    parser.add_argument("--after", type=Path, default=IRLENS)
    options = parser.parse_args()
    print_heading("Job", "Before", "After", "Ratio")
    ratios = []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for jobs in (*(model_jobs(m, scratch) for m in options.models), generated_jobs(scratch)):
            for name, arguments in jobs:
                before, after, ratio = measure([options.before, options.after], arguments)
                ratios.append(ratio)
                print_row(name, duration(before), duration(after), f"{ratio:.2f}")
    return int(max(ratios) > ALLOWED_RATIO)


if __name__ == "__main__":
    raise SystemExit(main())
