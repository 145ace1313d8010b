"""TensorRT's ICudaEngine. Its inspector gives layers as JSON, which the C++ reader takes."""

import json
from pathlib import Path
from typing import Any

from .. import _native
from .common import Translation
from .trt_common import bindings_of, producer_of, sizes_of


def describe_tensor(engine: Any, name: str) -> dict[str, Any]:
    """An input or output as TensorRT 11's inspector writes it. Earlier ones give a name."""
    mode = engine.get_tensor_mode(name).name
    profiles: list[dict[str, Any]] = [{} for _ in range(engine.num_optimization_profiles)]
    if mode == "INPUT":
        for number, profile in enumerate(profiles):
            shapes = map(sizes_of, engine.get_tensor_profile_shape(name, number))
            profile.update(zip(("MinShape", "OptShape", "MaxShape"), shapes, strict=False))
    return {
        "Name": name,
        "IOMode": mode.capitalize(),
        "DataType": engine.get_tensor_dtype(name).name,
        "Dimensions": sizes_of(engine.get_tensor_shape(name)),
        "ProfileInfo": profiles,
    }


def from_engine(engine: Any, profile: Path | None) -> Translation:
    """No execution context is made, since that allocates the engine's memory on the device."""
    trt = bindings_of(engine, "ICudaEngine")
    if not hasattr(trt, "EngineInspector"):
        raise _native.Error(
            f"{trt.__name__} has no engine inspector; load the plan with the tensorrt package"
        )
    inspector = engine.create_engine_inspector()
    as_json = trt.LayerInformationFormat.JSON
    layers = [inspector.get_layer_information(n, as_json) for n in range(engine.num_layers)]
    names = [engine.get_tensor_name(place) for place in range(engine.num_io_tensors)]
    tensors = json.dumps([describe_tensor(engine, name) for name in names])
    document = f'{{"Layers": [{",".join(layers)}], "I/O Tensors": {tensors}}}'
    builder = _native.Builder(_native.load(document.encode(), profile=profile).model)
    memory = getattr(engine, "device_memory_size_v2", None)
    facts = {
        "name": engine.name,
        "refittable": bool(engine.refittable),
        "device_memory": engine.device_memory_size if memory is None else memory,
    }
    return Translation(builder.finish("tensorrt-engine", producer_of(trt), {"engine": facts}))
