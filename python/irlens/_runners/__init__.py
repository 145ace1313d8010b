"""Runs two models on the same inputs, and saves their values for `compare`.

Nothing else in irlens executes a model. Each runtime is imported only when it is needed.
"""

import importlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from .._native import Error
from .common import Subject
from .inputs import feeds_for, given_inputs, random_inputs

__all__ = ["Subject", "run_both"]

# By a model's format: the module here that runs it, and the package that that takes.
RUNNERS = {
    "onnx": ("onnx_runtime", "onnxruntime"),
    "pte": ("executorch", "executorch"),
    "tflite": ("litert", "ai-edge-litert"),
    "pt2": ("torch_file", "torch"),
    "exported-program": ("torch_live", "torch"),
    "fx": ("torch_live", "torch"),
}


def run_both(
    subjects: Sequence[Subject],
    inputs: object,
    folder: Path,
    seed: int = 0,
    dims: Mapping[str, int] | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
) -> list[Path]:
    """Writes the dumps `a` and `b` into the folder."""
    for subject in subjects:
        if subject.model.format not in RUNNERS:
            raise Error(
                f"{subject.label} is {subject.model.format}, which irlens cannot run; it runs "
                "PyTorch programs, ONNX, .pte and TFLite. Save the values of a run, and give those"
            )
    if inputs is None:
        arrays = random_inputs(subjects, seed, dims or {}, shapes or {})
    else:
        arrays = given_inputs(inputs)
    paths = [folder / "a", folder / "b"]
    feeds = feeds_for(subjects, arrays)
    for subject, own, path in zip(subjects, feeds, paths, strict=True):
        module, package = RUNNERS[subject.model.format]
        try:
            importlib.import_module(f"{__name__}.{module}").run(subject, own, path)
        except ImportError as error:
            raise Error(
                f"running {subject.label} takes {package}; run `pip install {package}` ({error})"
            ) from error
        except Exception as error:
            raise Error(f"cannot run {subject.label}: {' '.join(str(error).split())}") from error
    return paths
