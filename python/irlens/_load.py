from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from . import _adapters, _native
from ._keywords import LoadOptions, with_keywords
from ._model import Model

if TYPE_CHECKING:
    from typing_extensions import Unpack


@with_keywords
def load(source: object, **options: Unpack[LoadOptions]) -> Model:
    """Opens a path, a failure bundle, bytes or a framework's live object.

    The keywords are the command's flags. Raises `irlens.Error` if the model cannot be read.
    """
    if isinstance(source, Model):
        return (
            Model(_native.load(source._input, **options), source._subjects) if options else source
        )
    if isinstance(source, str | os.PathLike):
        return Model(_native.load(os.fsdecode(source), **options))
    if isinstance(source, bytes | bytearray | memoryview):
        return Model(_native.load(bytes(source), **options))
    if (serialized := _adapters.serialize(source)) is not None:
        return Model(_native.load(serialized, **options))
    profile = options.get("profile")
    translated = _adapters.translate(source, Path(profile) if profile else None)
    return Model(_native.load(translated.model, **options), translated.subjects)
