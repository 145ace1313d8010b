"""Where the numbers of two runs part."""

from __future__ import annotations

import importlib
import os
import tempfile
import warnings
from collections.abc import Mapping
from json import loads
from pathlib import Path
from typing import TYPE_CHECKING, Any

from . import _adapters, _native
from ._adapters.common import class_named
from ._display import Text
from ._keywords import CompareOptions, PathLike, with_keywords
from ._load import load
from ._model import Model, flush_before_writing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Comparison:
    """What `irlens.compare` gives. It prints as the command's report."""

    def __init__(self, native: _native.Comparison, dumps: object = None) -> None:
        self._native = native
        self._dumps = dumps  # The temporary folder lasts as long as this object.

    @property
    def json(self) -> dict[str, Any]:
        """What `compare --json` prints."""
        return dict(loads(self._native.json()))

    @property
    def agree(self) -> bool | None:
        """None if no error shows, but an output could not be compared."""
        verdict: bool | None = self.json["agree"]
        return verdict

    @property
    def culprits(self) -> list[_native.Node]:
        """Nodes of the second model, the likeliest first."""
        return self._native.culprits()

    @property
    def model(self) -> Model:
        """The second model, with the errors as series."""
        return Model(self._native.with_errors())

    def text(self, *, nodes: bool = False) -> str:
        """The report. With `nodes`, it lists every value that was compared."""
        return Text(self._native.text(nodes=nodes))

    def draw(self, output: PathLike) -> None:
        """Writes the second model, coloured by its error, to a .html, .svg, .png or .dot file."""
        flush_before_writing(output)
        self._native.write(output=output)

    def reproduce(self, folder: PathLike) -> list[Path]:
        """Writes the first culprit as a model, with its inputs and expected outputs."""
        files, messages = self._native.write(reproduce=folder)
        for message in messages:
            warnings.warn(message, stacklevel=2)
        return files

    def __bool__(self) -> bool:
        raise TypeError("a comparison is neither true nor false; ask for its `agree`")

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__


def runnable(source: Any, inputs: Any) -> Any:
    """A path, a file's bytes, or a program of PyTorch."""
    if isinstance(source, str | os.PathLike):
        return Path(source)
    if isinstance(source, Model):
        raise TypeError("a loaded Model cannot be run; give its file or its program")
    if class_named(source, "executorch", "ExecutorchProgramManager"):
        return bytes(source.buffer)
    if class_named(source, "executorch", "EdgeProgramManager"):
        return source.exported_program()
    if class_named(source, "torch", "Module") and not class_named(source, "torch", "GraphModule"):
        torch = importlib.import_module("torch")
        if inputs is None or isinstance(inputs, str | os.PathLike):
            raise TypeError("a torch.nn.Module needs inputs to be exported with")

        def tensor(given: Any) -> Any:
            return torch.as_tensor(given) if class_named(given, "numpy", "ndarray") else given

        if isinstance(inputs, Mapping):
            return torch.export.export(
                source, (), {name: tensor(each) for name, each in inputs.items()}
            )
        return torch.export.export(
            source, tuple(map(tensor, inputs if isinstance(inputs, tuple | list) else [inputs]))
        )
    return _adapters.serialize(source) or source


@with_keywords
def compare(
    a: object, b: object, inputs: object = None, *, seed: int = 0, **options: Unpack[CompareOptions]
) -> Comparison:
    """Runs both models, and finds the node of `b` at which its numbers leave those of `a`.

    `inputs` is an array, a tuple or a dict of them, or a file of them. Without it, they are random.
    With `values`, which names the dumps of two earlier runs, nothing is run.
    """
    if "values" in options:
        if inputs is not None:
            raise TypeError(
                "give inputs to run the models, or values= from earlier runs, and not both"
            )
        return Comparison(_native.compare(load(a)._input, load(b)._input, False, **options))
    from ._runners import Subject, run_both

    sources = [runnable(source, inputs) for source in (a, b)]
    models = [load(source) for source in sources]
    subjects = [
        Subject(source.name if isinstance(source, Path) else label, model, source, label == "A")
        for label, model, source in zip("AB", models, sources, strict=True)
    ]
    folder = tempfile.TemporaryDirectory(prefix="irlens-")
    shapes = {
        name: [int(size) for size in shape]
        for name, shape in options.get("input_shape", {}).items()
    }
    options["values"] = run_both(
        subjects, inputs, Path(folder.name), seed, options.get("dim"), shapes
    )
    return Comparison(_native.compare(models[0]._input, models[1]._input, True, **options), folder)
