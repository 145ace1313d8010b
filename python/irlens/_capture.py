"""Failure bundles."""

from __future__ import annotations

import contextlib
import logging
import os
import traceback
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import TracebackType
from typing import TypeAlias

from . import _adapters, _native
from ._adapters.common import encodable
from ._load import load
from ._model import Model
from ._tracebacks import causes, node_in_traceback

Content: TypeAlias = bytes | bytearray | memoryview | str

MAX_SUMMARY_LENGTH = 300

log = logging.getLogger("irlens")


class Capture:
    """What `irlens.capture` gives. After a failure, `bundle` is the folder that was written."""

    def __init__(
        self, program: object, folder: str | os.PathLike[str], *, weights: bool, redact: bool
    ) -> None:
        # At once, since an error while writing would only be logged.
        _native.validate_show(json=True, weights=weights, redact=redact)
        self.bundle: Path | None = None
        self._program = program
        self._folder = Path(folder).absolute()
        self._weights = weights
        self._redact = redact
        self._attachments: dict[str, Content | Callable[[], Content]] = {}
        self._is_entered = False
        self._blamed: tuple[BaseException, object] | None = None

    def node(self, node: object) -> contextlib.AbstractContextManager[None]:
        """Blames this node for an exception from inside the block."""
        return _NodeScope(self, node)

    def attach(self, name: str, content: Content | Callable[[], Content]) -> None:
        """Adds a file to the bundle, in place of one of that name. A callable runs on failure."""
        self._attachments[name] = content

    def __enter__(self) -> Capture:
        self._is_entered = True
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._is_entered = False
        if isinstance(error, Exception):
            self._report(error)
        self._blamed = None

    def _blame(self, error: Exception, node: object) -> None:
        if self._node_behind(error) is None:
            self._blamed = (error, node)
        if not self._is_entered:
            self._report(error)

    def _node_behind(self, error: BaseException) -> object:
        if self._blamed is None or not any(e is self._blamed[0] for e in causes(error)):
            return None
        return self._blamed[1]

    def _report(self, error: Exception) -> None:
        try:
            self._write(error)
        except BaseException as second:  # Nothing may take the place of the user's exception.
            with contextlib.suppress(BaseException):
                log.error("no failure bundle was written: %s", _summary(second))

    def _write(self, error: Exception) -> None:
        node = self._node_behind(error)
        model, site, notes = self._locate(node_in_traceback(error) if node is None else node)
        explanation = "irlens cannot tell at which node"
        if site is not None:
            with contextlib.suppress(Exception):
                explanation = _native.explain(model._input, site).rstrip()
        log.error("%s\n%s", _summary(error), explanation)
        self.bundle, problems = model._native.write_bundle(
            self._folder,
            site=site,
            error=_summary(error),
            traceback=encodable("".join(traceback.format_exception(error))),
            attachments=[
                (encodable(str(name)), partial(_bytes, content))
                for name, content in self._attachments.items()
            ],
            weights=self._weights,
            redact=self._redact,
        )
        lacking = "".join(f"\n  without {problem}" for problem in (*notes, *problems))
        log.error("wrote a failure bundle; read it with: irlens explain %s%s", self.bundle, lacking)

    def _locate(self, node: object) -> tuple[Model, _native.Ref | None, list[str]]:
        """Passes copy graphs, so if the program lacks the node, the node's own graph is used."""
        first: Model | None = None
        notes = []
        own_graph = _adapters.graph_of(node)
        for source in (self._program, *([] if own_graph is None else [own_graph])):
            model = None
            try:
                model = load(source)
                return model, None if node is None else model._find(node), []
            except Exception as error:
                notes.append(f"the {'graph' if model is None else 'node'}: {_summary(error)}")
                first = first or model
        return first or Model(_native.load(_adapters.empty_model(notes[0]))), None, notes[:1]


class _NodeScope:
    __slots__ = ("capture", "node")

    def __init__(self, capture: Capture, node: object) -> None:
        self.capture = capture
        self.node = node

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, Exception):
            self.capture._blame(error, self.node)


def capture(
    program: object, folder: str | os.PathLike[str], *, weights: bool = False, redact: bool = False
) -> Capture:
    """On an exception inside the block, logs an explanation and writes a bundle to the folder.

    `program` is anything that `load` takes, and is not read before then. The exception goes on
    unchanged. If the folder holds anything already, the bundle goes beside it, as `failure-2`.
    With `redact`, it holds no source code, no trained values and no attachments.
    """
    return Capture(program, folder, weights=weights, redact=redact)


def _summary(error: BaseException) -> str:
    """A line for each exception of the chain, since pass managers wrap the one that matters."""
    lines = []
    for cause in causes(error):
        line = "".join(traceback.format_exception_only(cause)).strip().partition("\n")[0]
        lines.append(line if len(line) <= MAX_SUMMARY_LENGTH else f"{line[:MAX_SUMMARY_LENGTH]}...")
        if cause.__cause__ is None:
            break
    return encodable("\ncaused by ".join(lines))


def _bytes(content: Content | Callable[[], Content]) -> bytes:
    made = content() if callable(content) else content
    return made.encode() if isinstance(made, str) else memoryview(made).tobytes()
