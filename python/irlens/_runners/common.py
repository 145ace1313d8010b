import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .._model import Model
from .._native import Error, Value

Array = NDArray[Any]
Feeds = dict[str, Array]
Save = Callable[[str, Array], None]


@dataclass(frozen=True)
class Subject:
    """A model to run."""

    label: str
    model: Model
    source: Any  # Its path, its bytes, or the framework's object.
    is_reference: bool
    external_data_dir: Path | None = None

    @property
    def inputs(self) -> list[Value]:
        """Those that a caller must give."""
        inputs = self.model.main_graph.inputs
        return [v for v in inputs if v.kind == "input" and "value" not in v.metadata]

    def content(self) -> bytes:
        content = self.source.read_bytes() if isinstance(self.source, Path) else self.source
        if not isinstance(content, bytes) or content.lstrip().startswith(b"{"):
            raise Error("a snapshot or a printed graph cannot be run; give the model itself")
        return content


@contextmanager
def saving(path: Path) -> Iterator[Save]:
    """Writes an .npz one array at a time, so that a run need not keep them all."""
    with zipfile.ZipFile(path, "w") as archive:
        saved = set()

        def save(name: str, array: Array) -> None:
            if name not in saved and array.dtype.kind in "biufc":
                saved.add(name)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)

        yield save
