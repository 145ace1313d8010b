"""Open a .pt2 of over 4 GiB from torch.export.save, and extract large weights from it and ONNX.

Each weight that irlens writes is checked against torch's. Needs 6 GB of memory and 8 GB of disk.
"""

import subprocess
import tempfile
import time
import zipfile
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from compare import IRLENS, Bench, Command, duration, print_heading, print_row

WIDTH = 8192
LAYERS = 18
LAYER_BYTES = 4 * WIDTH * WIDTH
EXTRACTED_LAYERS = 2

Weights = list[NDArray[np.float32]]


def save_program(path: Path) -> Weights:
    """Returns the weights of the last layers, which are stored past the 4 GiB offset."""
    torch.manual_seed(0)
    layers = [torch.nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(LAYERS)]
    program = torch.export.export(torch.nn.Sequential(*layers), (torch.ones(1, WIDTH),))
    torch.export.save(program, path)
    with zipfile.ZipFile(path) as archive:
        starts = [
            entry.header_offset for entry in archive.infolist() if entry.file_size == LAYER_BYTES
        ]
    if min(starts[-EXTRACTED_LAYERS:]) < 1 << 32:
        raise SystemExit("the last weights do not lie past 4 GiB")
    return [layer.weight.detach().numpy() for layer in layers[-EXTRACTED_LAYERS:]]


def save_onnx(path: Path, weights: Weights, external: bool) -> None:
    nodes = [
        helper.make_node("MatMul", [f"v{i}", f"w{i}"], [f"v{i + 1}"])
        for i in range(EXTRACTED_LAYERS)
    ]
    first, last = (
        helper.make_tensor_value_info(f"v{i}", onnx.TensorProto.FLOAT, [1, WIDTH])
        for i in (0, EXTRACTED_LAYERS)
    )
    tensors = [numpy_helper.from_array(weight, f"w{i}") for i, weight in enumerate(weights)]
    model = helper.make_model(helper.make_graph(nodes, "g", [first], [last], tensors))
    onnx.save(model, path, save_as_external_data=external)


def measure(bench: Bench, label: str, arguments: Command) -> None:
    start = time.perf_counter()
    subprocess.run([IRLENS, *arguments], check=True, stdout=subprocess.DEVNULL)
    seconds = time.perf_counter() - start
    print_row(label, duration(seconds), f"{bench.peak_megabytes([IRLENS, *arguments]):,.0f} MB")


def require_equal(found: Weights, expected: Weights) -> None:
    if not all(np.array_equal(a, b) for a, b in zip(found, expected, strict=True)):
        raise SystemExit("an extracted weight differs from torch's")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        bench = Bench(folder, limit=600)
        program = folder / "large.pt2"
        weights = save_program(program)
        size = f"{EXTRACTED_LAYERS * LAYER_BYTES >> 20} MiB"
        print_heading("Job", "Time", "Peak memory")
        measure(
            bench,
            f"`stats` of a {program.stat().st_size / 2**30:.1f} GiB `.pt2`",
            ["stats", program],
        )

        last = [str(layer) for layer in range(LAYERS - EXTRACTED_LAYERS, LAYERS)]
        scopes = [word for layer in last for word in ("--scope", layer)]
        arguments: Command = ["extract", program, *scopes, "--weights", "-o", folder]
        measure(bench, f"`extract --weights` of its last {size}", arguments)
        require_equal([np.load(folder / f"p_{layer}_weight.npy") for layer in last], weights)
        program.unlink()

        source, piece = folder / "whole.onnx", folder / "piece.onnx"
        for external in (False, True):
            save_onnx(source, weights, external)
            storage = "external" if external else "embedded"
            label = f"`extract` of ONNX with {size} of {storage} weights"
            measure(bench, label, ["extract", source, "--op", "MatMul", "-o", piece])
            tensors = onnx.load(piece).graph.initializer
            require_equal([numpy_helper.to_array(tensor) for tensor in tensors], weights)


if __name__ == "__main__":
    main()
