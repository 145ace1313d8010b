"""`irlens-convert`, which the command runs for work that needs a framework. Not for users."""

import argparse
import os
import sys
from pathlib import Path

from . import _frameworks, _native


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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shape-inference", action="store_true")
    parser.add_argument("--display-as", choices=["trt"])
    parser.add_argument("--weights", action="store_true")
    parser.add_argument("--external-data-dir", type=Path)
    parser.add_argument("file", type=Path)
    request = parser.parse_args()

    # Frameworks print from native code, and that must not get into the result.
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as result:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        try:
            result.write(convert(request))
        except (_native.Error, OSError) as error:
            sys.stdout.flush()
            sys.exit(f"\n{error}")
