"""Time `irlens compare` on large dumps, beside reading them with cat.

Usage: python bench/dumps.py FOLDER [GIGABYTES]
"""

import subprocess
import sys
import time
import zipfile
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx.helper import make_graph, make_model, make_node, make_tensor_value_info


def write(folder: Path, shape: tuple[int, ...], count: int, dtype: str, order: Any) -> None:
    """A chain of negations. In the second run, one in the middle is off."""
    names = [f"v{i}" for i in range(count)]
    nodes = [make_node("Neg", [a], [b]) for a, b in pairwise(names)]
    ports = [
        [make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)]
        for name in (names[0], names[-1])
    ]
    onnx.save(make_model(make_graph(nodes, "chain", ports[0], ports[1])), folder / "chain.onnx")
    right = np.random.default_rng(0).standard_normal(shape, np.float32)
    for side in "ab":
        arrays = [right, right * np.float32(1.2 if side == "b" else 1)]
        if side == "b":
            arrays = [np.asarray(array, dtype, order=order) for array in arrays]
        with zipfile.ZipFile(folder / f"{side}.npz", "w") as archive:
            for place, name in enumerate(names):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, arrays[place >= count // 2])


def measure(command: list[Any]) -> tuple[float, int]:
    """The best of three times, and the peak of memory in MB."""
    runs = []
    for _ in range(3):
        start = time.perf_counter()
        done = subprocess.run(
            ["/usr/bin/time", "-f", "%M", *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        assert done.returncode < 2, done.stderr
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1]) // 1000))
    return min(runs)


def main() -> None:
    folder, total = Path(sys.argv[1]), float(sys.argv[2]) if len(sys.argv) > 2 else 10
    folder.mkdir(parents=True, exist_ok=True)
    model, dumps = folder / "chain.onnx", [folder / "a.npz", folder / "b.npz"]
    print("| Tensors | Size | `cat` | irlens | Its memory |\n|---|---|---|---|---|")
    for label, shape, dtype, order in [
        ("4 MB each", (64, 128, 128), "float32", "C"),
        ("268 MB each", (64, 1024, 1024), "float32", "C"),
        ("4 MB each, one run in float16", (64, 128, 128), "float16", "C"),
        ("3 MB each, one run with its channels last", (64, 112 * 112), "float32", "F"),
        ("16 MB matrices, one run transposed", (2048, 2048), "float32", "F"),
    ]:
        pair = np.prod(shape) * (4 + np.dtype(dtype).itemsize)
        write(folder, shape, max(4, round(total * 1e9 / pair)), dtype, order)
        size = sum(path.stat().st_size for path in dumps) / 1e9
        reading, _ = measure(["cat", *dumps])
        seconds, peak = measure(
            ["irlens", "compare", model, model, "--values", dumps[0], "--values", dumps[1]]
        )
        print(
            f"| {label} | {size:.1f} GB | {reading:.2f} s | {seconds:.2f} s | {peak} MB |",
            flush=True,
        )
    for path in (model, *dumps):
        path.unlink()


if __name__ == "__main__":
    main()
