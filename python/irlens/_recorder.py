"""A numbered snapshot after each pass."""

from __future__ import annotations

import contextlib
import itertools
import logging
import os
import re
from pathlib import Path

from . import _native, _pass_hooks
from ._load import load

log = logging.getLogger("irlens")


class Recorder:
    """What `irlens.record` gives. `paths` lists the snapshots that it has saved."""

    def __init__(self, folder: str | os.PathLike[str], *, weights: bool, redact: bool) -> None:
        # At once, since an error in a pass hook would only be logged.
        _native.validate_show(json=True, weights=weights, redact=redact)
        self.paths: list[Path] = []
        self._folder = Path(folder).absolute()
        self._weights = weights
        self._redact = redact
        self._hooks = contextlib.ExitStack()

    def save(self, program: object, name: str = "pass") -> Path:
        """Saves anything that `load` takes as the next snapshot, such as `0003_name.json`."""
        model = load(program)
        path = self._claim(_native.harmless_file_name(name))
        try:
            model.save(path, weights=self._weights, redact=self._redact)
        except BaseException:
            path.unlink()
            raise
        self.paths.append(path)
        return path

    def __enter__(self) -> Recorder:
        self._hooks.enter_context(_pass_hooks.hooked(self._save_from_hook))
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._hooks.close()
        if kind is None and not self.paths:
            log.warning(
                "no pass was recorded in %s; import the framework before the `with` block",
                self._folder,
            )

    def _claim(self, name: str) -> Path:
        self._folder.mkdir(parents=True, exist_ok=True)
        earlier = (re.match(r"(\d+)_.*\.json$", entry) for entry in os.listdir(self._folder))
        numbers = itertools.count(max((int(match[1]) + 1 for match in earlier if match), default=0))
        while True:
            path = self._folder / f"{next(numbers):04}_{name}.json"
            with contextlib.suppress(FileExistsError):
                path.touch(exist_ok=False)
                return path

    def _save_from_hook(self, program: object, name: str) -> None:
        try:
            self.save(program, name)
        except Exception as error:  # Watching a compiler must not stop it.
            log.warning("the graph after %s was not recorded: %s", name, error)


def record(
    folder: str | os.PathLike[str], *, weights: bool = False, redact: bool = False
) -> Recorder:
    """Saves numbered snapshots in the folder, after any that it has already.

    Call `save` after each pass. Inside a `with` block, the pass managers of FX, ExecuTorch and
    CUTLASS do that themselves, if they were imported before it. With `redact`, the snapshots hold
    no source code and no trained values.
    """
    return Recorder(folder, weights=weights, redact=redact)
