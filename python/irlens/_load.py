import os
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from . import _adapters, _frameworks, _native
from ._model import Model
from ._native import Error

PathLike: TypeAlias = str | os.PathLike[str]


def load(
    source: object,
    *,
    graph: str | int | None = None,
    etrecord: PathLike | None = None,
    profile: PathLike | None = None,
    ptd: PathLike | Iterable[PathLike] = (),
    external_data_dir: PathLike | None = None,
    ignore_external_data: bool = False,
    shape_inference: bool = False,
    display_as: Literal["trt"] | None = None,
) -> Model:
    """Opens a path, a failure bundle, bytes or a framework's live object.

    The keywords are the command's flags. Raises `irlens.Error` if the model cannot be read.
    """
    if isinstance(source, Model):
        return source if graph is None else source.graph(graph)
    if display_as not in (None, "trt"):
        raise Error("display_as takes only 'trt'")
    data_files = [Path(file) for file in ([ptd] if isinstance(ptd, str | os.PathLike) else ptd)]
    options = _native.LoadOptions()
    options.graph = "" if graph is None else str(graph)
    options.ptd_files = data_files
    options.ignore_external_data = ignore_external_data
    for name, path in (
        ("etrecord", etrecord),
        ("profile", profile),
        ("external_data_dir", external_data_dir),
    ):
        if path is not None:
            setattr(options, name, Path(path))
    timings = None if profile is None else Path(profile)
    files = [*data_files, *(Path(file) for file in (etrecord, profile) if file is not None)]

    if isinstance(source, str | os.PathLike):
        source = Path(source)
        files += [source, source / "snapshot.json", source / "bundle.json"]
    elif isinstance(source, bytes | bytearray | memoryview):
        source = bytes(source)
    elif (serialized := _adapters.serialize(source)) is not None:
        source = serialized
    elif data_files or etrecord or shape_inference or display_as:
        raise Error("ptd, etrecord, shape_inference and display_as do not go with this object")
    else:
        translated = _adapters.translate(source, timings)
        return load(Model(translated.model, translated.subjects), graph=graph)

    if shape_inference or display_as:
        native = _convert_onnx(
            source, options, external_data_dir, shape_inference, bool(display_as)
        )
    else:
        native = _load_stored(source, options, timings)
    name = source.name.encode(errors="replace").decode() if isinstance(source, Path) else ""
    return Model(native, files=[file.absolute() for file in files], name=name)


def _contents(source: Path | bytes) -> bytes:
    return source.read_bytes() if isinstance(source, Path) else source


def _load_bare(source: Path | bytes, options: _native.LoadOptions) -> _native.Model:
    if isinstance(source, Path):
        return _native.load(source, options)
    return _native.load_bytes(source, options)


def _load_stored(
    source: Path | bytes, options: _native.LoadOptions, profile: Path | None
) -> _native.Model:
    try:
        return _load_bare(source, options)
    except _native.PlanError as plan:
        try:
            return _frameworks.open_plan(_contents(source), profile).with_graph(options.graph)
        except Error as error:
            raise Error(f"{plan}. To open it directly: {error}") from None


def _convert_onnx(
    source: Path | bytes,
    options: _native.LoadOptions,
    data_folder: PathLike | None,
    infers_shapes: bool,
    as_network: bool,
) -> _native.Model:
    if _load_bare(source, options).format != "onnx":
        raise Error("shape_inference and display_as are for ONNX models, and this is none")
    model = _contents(source)
    if infers_shapes:
        model = _frameworks.infer_shapes(model)
    if as_network:
        beside = source.parent if isinstance(source, Path) else None
        folder = beside if data_folder is None else Path(data_folder)
        return _frameworks.parse_network(model, folder).with_graph(options.graph)
    if isinstance(source, Path):
        return _native.load_in_place_of(source, model, options)
    return _native.load_bytes(model, options)
