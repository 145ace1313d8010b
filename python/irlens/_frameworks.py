"""Conversions that take onnx or TensorRT, which are imported only when they are needed."""

import functools
import importlib
import importlib.util
from collections.abc import Callable
from pathlib import Path
from typing import Any

from . import _adapters, _native
from ._native import Error


def convert(
    source: Path | bytes,
    *,
    shape_inference: bool,
    as_network: bool,
    external_data_dir: Path | None,
    profile: Path | None = None,
) -> bytes | _native.Model:
    """Does a `Conversion` of src/requests/caller.h. It gives ONNX for shape inference alone."""
    content = source.read_bytes() if isinstance(source, Path) else source
    if shape_inference:
        content = infer_shapes(content)
    if as_network:
        beside = source.parent if isinstance(source, Path) else None
        return parse_network(content, external_data_dir or beside, profile)
    return content if shape_inference else open_plan(content, profile)


def infer_shapes(model: bytes) -> bytes:
    if importlib.util.find_spec("onnx") is None:
        raise Error("that takes the onnx package; run `pip install onnx`")
    inference = importlib.import_module("onnx.shape_inference")
    try:
        return bytes(inference.infer_shapes(model).SerializeToString())
    except Exception as error:
        raise Error(f"onnx cannot infer its shapes: {' '.join(str(error).split())}") from error


def parse_network(model: bytes, data_folder: Path | None, profile: Path | None) -> _native.Model:
    def parse(trt: Any, log: Any) -> _native.Model:
        builder = trt.Builder(log)
        network = builder.create_network(0)
        parser = trt.OnnxParser(network, log)
        # The parser looks for external weights beside the path that it is given.
        if not parser.parse(model, str((data_folder or Path()) / "model.onnx")):
            raise Error(parser.get_error(0).desc() if parser.num_errors else "")
        return _adapters.translate(network, profile).model

    return _with_tensorrt("parse", parse)


def open_plan(plan: bytes, profile: Path | None) -> _native.Model:
    def deserialize(trt: Any, log: Any) -> _native.Model:
        # The runtime refuses plans with host code unless it is told otherwise.
        runtime = trt.Runtime(log)
        engine = runtime.deserialize_cuda_engine(memoryview(plan)[_native.plan_start(plan) :])
        if engine is None:
            raise Error("")
        return _adapters.translate(engine, profile).model

    return _with_tensorrt("load", deserialize)


@functools.cache
def _error_log(trt: Any) -> Any:
    """TensorRT keeps the first logger that it is given for as long as the process lives."""

    class ErrorLog(trt.ILogger):  # type: ignore[misc]
        def __init__(self) -> None:
            trt.ILogger.__init__(self)
            self.errors: list[str] = []

        def log(self, severity: Any, message: str) -> None:
            if int(severity) <= int(trt.ILogger.Severity.ERROR):
                self.errors.append(message)

    return ErrorLog()


def _with_tensorrt(verb: str, work: Callable[[Any, Any], _native.Model]) -> _native.Model:
    refusals = []
    for name in filter(importlib.util.find_spec, ("tensorrt", "tensorrt_rtx")):
        log = None
        try:
            trt = importlib.import_module(name)
            log = _error_log(trt)
            log.errors.clear()
            return work(trt, log)
        except (Error, ImportError, OSError, RuntimeError, TypeError) as error:
            own = str(error) if isinstance(error, Error) else ""
            reason = own or (log.errors[0] if log and log.errors else str(error))
            refusals.append(f"{name} cannot {verb} it: {' '.join(reason.split())}")
    raise Error(
        "; ".join(refusals)
        or "that takes TensorRT; run `pip install tensorrt`, or `pip install tensorrt-rtx`"
    )
