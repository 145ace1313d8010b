"""Time the commands on synthetic graphs of two sizes, and weight statistics against `cat`."""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import onnx
from synthetic import SHAPES, model_of

from compare import IRLENS, Bench, Command, duration, print_heading, print_row

SIZES = (100_000, 1_000_000)
WEIGHTS = 256
WEIGHT_BYTES = 4 << 20


def compare_sizes(bench: Bench, shapes: list[str]) -> None:
    print_heading("Shape", "Command", *(f"{size:,} nodes" for size in SIZES), "Growth")
    for shape in shapes:
        paths = [bench.scratch / f"{size}.onnx" for size in SIZES]
        for size, path in zip(SIZES, paths, strict=True):
            onnx.save(model_of(shape, size), path)
        for name in ("show", "stats", "draw", "diff", "check"):
            figures = []
            for path in paths:
                rest: dict[str, Command] = {
                    "show": ["--nodes"],
                    "draw": ["-o", bench.scratch / "out.svg"],
                    "diff": [path],
                }
                command: Command = [IRLENS, name, path, *rest.get(name, [])]
                figures.append((bench.must_time(command), bench.peak_megabytes(command)))
            cells = (f"{duration(seconds)}; {memory:,.0f} MB" for seconds, memory in figures)
            growth = (f"{large / small:.1f}×" for small, large in zip(*figures, strict=True))
            print_row(shape, f"`{name}`", *cells, "; ".join(growth))


def write_weights(path: Path, element: str) -> None:
    count = 2 * WEIGHT_BYTES if element == "int4" else WEIGHT_BYTES // np.dtype(element).itemsize
    numbers = np.random.default_rng(0).normal(0, 20, count)
    if element == "int4":
        numbers = np.clip(numbers / 8, -8, 7)
    stored = numbers.astype(element)
    model = onnx.helper.make_model(onnx.GraphProto(name="weights"))
    for number in range(WEIGHTS):
        tensor = onnx.numpy_helper.from_array(np.roll(stored, number), f"w{number}")
        model.graph.initializer.append(tensor)
    onnx.save(model, path)


def compare_statistics(bench: Bench) -> None:
    print_heading("1 GiB of", "`stats --weights`", "`cat`", "Ratio")
    path = bench.scratch / "weights.onnx"
    for element in ("float64", "float32", "float16", "int8", "int4"):
        write_weights(path, element)
        ours = bench.must_time([IRLENS, "stats", "--weights", path])
        reading = bench.must_time(["sh", "-c", 'cat "$0" >/dev/null', path])
        print_row(element, duration(ours), duration(reading), f"{ours / reading:.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"weights, or any of {', '.join(SHAPES)}")
    parts = parser.parse_args().parts or [*SHAPES, "weights"]
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), 300)
        if shapes := [part for part in parts if part != "weights"]:
            compare_sizes(bench, shapes)
        if "weights" in parts:
            compare_statistics(bench)


if __name__ == "__main__":
    main()
