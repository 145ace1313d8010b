"""Time irlens on large MLIR, beside iree-opt.

Usage: python bench/mlir.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from compare import IRLENS, Command, duration, print_heading, print_row

IREE_OPT = next(Path(sys.prefix).glob("lib/*/site-packages/iree/compiler/_mlir_libs/iree-opt"))
TYPE = "tensor<8x8xf32>"


def function(name: str, size: int, last: str = "tanh") -> str:
    steps = [
        "stablehlo.add %v{0}, %v0 : " + TYPE,
        "stablehlo.dot_general %v{0}, %v0, contracting_dims = [1] x [0] : "
        f"({TYPE}, {TYPE}) -> {TYPE}",
        "stablehlo.transpose %v{0}, dims = [1, 0] : " + f"({TYPE}) -> {TYPE}",
        "stablehlo.tanh %v{0} : " + TYPE,
    ]
    body = "".join(f"  %v{n + 1} = {steps[n % 4].format(n)}\n" for n in range(size - 1))
    end = f"  %end = stablehlo.{last} %v{size - 1} : {TYPE}\n  return %end : {TYPE}\n"
    return f"func.func @{name}(%v0: {TYPE}) -> {TYPE} {{\n{body}{end}}}\n"


def log(dumps: int) -> str:
    """Each pass changes its function, so that none can be skipped. The last makes a sine."""
    names = [("tanh", "abs")[n % 2] for n in range(dumps - 1)] + ["sine"]
    return "".join(
        f"// -----// IR Dump After P{n} (p{n}) //----- //\n{function('main', 1000, last)}\n"
        for n, last in enumerate(names)
    )


def measure(command: Command) -> tuple[float, str]:
    """The median time of five runs, and that with the peak of memory."""
    times = []
    for _ in range(5):
        start = time.perf_counter()
        timed: Command = ["/usr/bin/time", "-qf", "%M", *command]
        run = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False)
        times.append(time.perf_counter() - start)
        if run.returncode > 1 or b"error" in run.stderr:
            sys.exit(run.stderr.decode())
    median = sorted(times)[2]
    return median, f"{duration(median)}; {int(run.stderr.split()[-1]) / 1000:,.0f} MB"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        one, many, passes = (Path(scratch, name) for name in ("one.mlir", "many.mlir", "log"))
        one.write_text(function("main", 100_000))
        passes.write_text(log(1250))
        many.write_text("".join(function(f"f{n}", 1000) for n in range(1250)))
        size = f"{passes.stat().st_size / 1e6:.0f} MB"
        jobs: list[tuple[str, Command, Command]] = [
            ("List 100,000 operators", ["show", "--nodes", one], [one]),
            (
                f"Which pass made this operator, in a log of {size}",
                ["diff", passes, "--op", "stablehlo.sine"],
                [many, "--emit-bytecode"],
            ),
        ]
        print_heading("Job", "irlens", "`iree-opt`", "Ratio")
        for title, own, other in jobs:
            ours, theirs = measure([IRLENS, *own]), measure([IREE_OPT, *other])
            print_row(title, ours[1], theirs[1], f"{theirs[0] / ours[0]:.1f}×")


if __name__ == "__main__":
    main()
