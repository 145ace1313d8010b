"""`irlens-convert`, which the command runs for work that needs a framework. Not for users."""

import argparse
import os
import re
import sys
from pathlib import Path

from . import _frameworks, _native
from ._load import load


def convert(request: argparse.Namespace) -> bytes:
    """ONNX with inferred shapes, or else a snapshot."""
    result = _frameworks.convert(
        request.file,
        shape_inference=request.shape_inference,
        as_network=request.display_as is not None,
        external_data_dir=request.external_data_dir,
    )
    if isinstance(result, bytes):
        return result
    return _native.show(_native.load(result), json=True, weights=request.weights).encode()


def run(request: argparse.Namespace) -> bytes:
    """For `compare --run`. The command has checked the sizes."""
    from ._runners import Subject, run_both

    folder = request.external_data_dir
    subjects = [
        Subject(
            str(file),
            load(file, graph=request.graph, external_data_dir=folder),
            file,
            is_first,
            folder,
        )
        for file, is_first in [(request.file, True), (request.second, False)]
    ]
    dims = {name.strip(): int(size) for name, size in (each.rsplit("=", 1) for each in request.dim)}
    shapes = {
        name.strip(): [int(size) for size in re.findall(r"\d+", sizes)]
        for name, sizes in (each.rsplit(":", 1) for each in request.input_shape)
    }
    run_both(subjects, request.inputs, request.run_into, request.seed, dims, shapes)
    return b""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape-inference", action="store_true")
    parser.add_argument("--display-as", choices=["trt"])
    parser.add_argument("--weights", action="store_true")
    parser.add_argument("--external-data-dir", type=Path)
    parser.add_argument("--run-into", type=Path)
    parser.add_argument("--inputs", type=Path)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--graph")
    parser.add_argument("--dim", action="append", default=[])
    parser.add_argument("--input-shape", action="append", default=[])
    parser.add_argument("file", type=Path)
    parser.add_argument("second", type=Path, nargs="?")
    request = parser.parse_args()

    # Frameworks print from native code, and that must not get into the result.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as result:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            result.write(run(request) if request.run_into else convert(request))
        except (_native.Error, OSError) as error:
            sys.stdout.flush()
            sys.exit(f"\n{error}")
