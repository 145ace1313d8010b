"""What changed between two models, or from pass to pass."""

from __future__ import annotations

from json import loads
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._display import Text
from ._keywords import DiffOptions, PassOptions, PathLike, with_keywords
from ._load import load
from ._model import Model, flush_before_writing

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Diff:
    """What `irlens.diff` gives. It prints as the command's summary."""

    def __init__(self, native: _native.Diff) -> None:
        self._native = native

    @property
    def same(self) -> bool | None:
        """None if no difference shows, but something is `unknown`."""
        return False if self._native.has_changes() else self._native.is_same() or None

    @property
    def unknown(self) -> list[str]:
        """What could not be compared, such as the weights in a missing file."""
        return self._native.unknown()

    @property
    def json(self) -> dict[str, Any]:
        """What `diff --json` prints."""
        return dict(loads(self._native.json()))

    def text(self, *, nodes: bool = False) -> str:
        """The report. With `nodes`, it lists the nodes behind each change."""
        return Text(self._native.text(nodes=nodes))

    def markdown(self, *, nodes: bool = False) -> str:
        """The same with its verdict, for a pull request or a job summary."""
        return self._native.markdown(nodes=nodes)

    def draw(self, output: PathLike, *, redact: bool = False) -> None:
        """Writes both models as one graph, to a .html, .svg, .png or .dot file."""
        flush_before_writing(output)
        self._native.draw(output=output, redact=redact)

    def __bool__(self) -> bool:
        raise TypeError("a diff is neither true nor false; ask for its `same`")

    def __str__(self) -> str:
        return self.text()

    __repr__ = __str__

    def _repr_html_(self) -> str:
        return Model(self._native.merged())._repr_html_()


@with_keywords
def diff(a: object, b: object, **options: Unpack[DiffOptions]) -> Diff:
    """Compares any two things that `load` takes. `weights` lists each weight that differs."""
    return Diff(_native.diff(load(a)._input, load(b)._input, **options))


@overload
def diff_passes(
    folder: PathLike, *, json: Literal[False] = ..., **options: Unpack[PassOptions]
) -> str: ...
@overload
def diff_passes(
    folder: PathLike, *, json: Literal[True], **options: Unpack[PassOptions]
) -> dict[str, Any]: ...
@with_keywords
def diff_passes(
    folder: PathLike, *, json: bool = False, **options: Unpack[PassOptions]
) -> str | dict[str, Any]:
    """What each recorded pass did, or with `op` which ones introduced or removed that operator."""
    text = _native.diff_passes(folder, json=json, **options)
    return dict(loads(text)) if json else Text(text)
