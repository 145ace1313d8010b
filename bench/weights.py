"""Time `irlens diff` on large weights against `cmp`, and measure its memory."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import helper

from compare import IRLENS, Bench, Command, duration, print_heading, print_row

LAYER_BYTES = 4 << 20
HUGE_BYTES = 9 << 29


def model_of(weights: list[onnx.TensorProto]) -> onnx.ModelProto:
    names = ["x", *(f"v{index}" for index in range(len(weights)))]
    nodes = [
        helper.make_node("Mul", [old, weight.name], [new])
        for weight, old, new in zip(weights, names, names[1:], strict=False)
    ]
    first, last = (
        helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)
        for name in (names[0], names[-1])
    )
    return helper.make_model(helper.make_graph(nodes, "g", [first], [last], weights))


def write_layers(folder: Path, size: int) -> Path:
    """Many weights, inside the model's own file."""
    values = np.random.default_rng(0).normal(size=LAYER_BYTES // 4).astype(np.float32)
    count = max(size // LAYER_BYTES, 1)
    weights = [onnx.numpy_helper.from_array(values + i, f"w{i}") for i in range(count)]
    onnx.save(model_of(weights), folder / "model.onnx")
    return folder / "model.onnx"


def write_huge(folder: Path, size: int) -> Path:
    """One external weight, in a sparse file so that it takes no disk space."""
    weight = onnx.TensorProto(name="w", data_type=onnx.TensorProto.FLOAT, dims=[size // 4])
    weight.data_location = onnx.TensorProto.EXTERNAL
    weight.external_data.add(key="location", value="w.bin")
    (folder / "model.onnx").write_bytes(model_of([weight]).SerializeToString())
    with (folder / "w.bin").open("wb") as file:
        file.truncate(size // 4 * 4)
    return folder / "w.bin"


def change_near_end(path: Path) -> None:
    with path.open("r+b") as file:
        file.seek(-LAYER_BYTES // 2, 2)
        byte = file.read(1)[0]
        file.seek(-1, 1)
        file.write(bytes([byte ^ 0x40]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scale", type=float, default=1, help="multiplies the sizes, for a quick run"
    )
    scale = parser.parse_args().scale
    print_heading("Weights", "Files", "irlens", "`cmp`", "Ratio")
    for label, write, size in (
        ("4 MiB tensors", write_layers, int(1e9 * scale)),
        ("one tensor", write_huge, int(HUGE_BYTES * scale)),
    ):
        with tempfile.TemporaryDirectory() as scratch:
            bench, first, second = Bench(Path(scratch), 300), Path(scratch, "a"), Path(scratch, "b")
            first.mkdir()
            name = write(first, size).name
            subprocess.run(["cp", "-r", "--sparse=always", first, second], check=True)
            for code, files in enumerate(("equal", "one element differs")):
                if code:
                    change_near_end(second / name)
                # A difference is exit code 1, so both commands go through a shell.
                shell: Command = ["sh", "-c", f'"$@"; [ $? = {code} ]', "sh"]
                diff: Command = [
                    *shell,
                    IRLENS,
                    "diff",
                    first / "model.onnx",
                    second / "model.onnx",
                ]
                seconds = bench.must_time(diff)
                cmp_seconds = bench.must_time([*shell, "cmp", first / name, second / name])
                print_row(
                    f"{size / 1e9:.2g} GB in {label}",
                    files,
                    f"{duration(seconds)}; {bench.peak_megabytes(diff):.0f} MB",
                    duration(cmp_seconds),
                    f"{seconds / cmp_seconds:.1f}×",
                )


if __name__ == "__main__":
    main()
