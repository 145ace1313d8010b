"""Plants faults in TFLite models."""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import flatbuffers
import numpy as np
from ai_edge_litert import schema_py_generated as schema
from cases import Case

Op = schema.BuiltinOperator
PRODUCTS = (Op.CONV_2D, Op.DEPTHWISE_CONV_2D, Op.FULLY_CONNECTED)


class Site:
    """One operator of a model."""

    def __init__(self, model: Any, index: int) -> None:
        self.model = model
        self.operator = model.subgraphs[0].operators[index]
        self.code = model.operatorCodes[self.operator.opcodeIndex].builtinCode
        self.result = model.subgraphs[0].tensors[self.operator.outputs[0]]

    def operand(self, place: int) -> Any:
        return self.model.subgraphs[0].tensors[self.operator.inputs[place]]

    def change(self, place: int, how: Callable[[np.ndarray], np.ndarray]) -> bool:
        """Gives the operator a changed copy of a constant operand."""
        tensor, types = self.operand(place), {0: np.float32, 2: np.int32, 9: np.int8}
        data = self.model.buffers[tensor.buffer].data
        if data is None or tensor.type not in types:
            return False
        array = np.frombuffer(data.tobytes(), types[tensor.type]).reshape(
            tensor.shape if tensor.shape is not None else ()
        )
        changed = np.asarray(how(array), array.dtype)
        if changed.tobytes() == array.tobytes():
            return False
        own, buffer = schema.TensorT(), schema.BufferT()
        own.__dict__.update(
            vars(tensor), name=tensor.name + b"_copy", buffer=len(self.model.buffers)
        )
        buffer.data = np.frombuffer(changed.tobytes(), np.uint8)
        self.model.buffers.append(buffer)
        self.operator.inputs = list(self.operator.inputs)
        self.operator.inputs[place] = len(self.model.subgraphs[0].tensors)
        self.model.subgraphs[0].tensors.append(own)
        return True


def scale(site: Site) -> bool:
    return site.code in PRODUCTS and site.change(
        1, lambda w: w * 1.1 if w.dtype == np.float32 else w // 2
    )


def layout(site: Site) -> bool:
    return site.code in PRODUCTS and site.change(1, lambda w: w.reshape(w.shape[::-1]).T)


def padding(site: Site) -> bool:
    return site.code == Op.PAD and site.change(
        1, lambda p: np.stack([p[:, 1], p[:, 0]], 1) if (p[:, 0] != p[:, 1]).any() else p * [0, 2]
    )


def epsilon(site: Site) -> bool:
    return site.code == Op.ADD and site.change(
        1, lambda c: c * 1e4 if c.size == 1 and 0 < c.item() < 1e-4 else c
    )


def overflow(site: Site) -> bool:
    return site.code == Op.FULLY_CONNECTED and site.change(1, lambda w: w / np.abs(w).max() * 3e38)


def calibration(site: Site) -> bool:
    if site.code not in PRODUCTS or site.result.quantization.scale is None:
        return False
    operators = site.model.subgraphs[0].operators
    readers = [i for i, each in enumerate(operators) if site.operator.outputs[0] in each.inputs]
    # Operators that only move integers need the same scale on both sides.
    if any(Site(site.model, i).code not in (*PRODUCTS, Op.ADD) for i in readers):
        return False
    site.result.quantization.scale = site.result.quantization.scale / 5
    for reader in (Site(site.model, i) for i in readers):
        if reader.code in PRODUCTS and reader.operator.inputs[2] >= 0:
            reader.change(2, lambda bias: bias * 5)
            reader.operand(2).quantization.scale = reader.operand(2).quantization.scale / 5
    return True


FAULTS: list[tuple[Callable[[Site], bool], list[str]]] = [
    (scale, ["", ".int8"]),
    (layout, ["", ".int8"]),
    (padding, ["", ".int8"]),
    (epsilon, [""]),
    (overflow, [""]),
    (calibration, [".int8", ".int8"]),
]


def cases(plain: Path, scratch: Path, chance: random.Random) -> Iterator[Case]:
    inputs = plain.with_suffix(".npz")
    for version in (".float16", ".int8", ".dynamic"):
        yield Case(f"sound{version}", plain, plain.with_suffix(f"{version}.tflite"), inputs)
    for plant, versions in FAULTS:
        for version in versions:
            sound, faulty = plain.with_suffix(f"{version}.tflite"), scratch / "faulty.tflite"
            model = schema.ModelT.InitFromPackedBuf(bytearray(sound.read_bytes()))
            places = list(range(len(model.subgraphs[0].operators)))
            chance.shuffle(places)
            index = next((i for i in places if plant(Site(model, i))), None)
            if index is None:
                continue
            builder = flatbuffers.Builder()
            builder.Finish(model.Pack(builder), b"TFL3")
            faulty.write_bytes(builder.Output())
            kind = plant.__name__ + version
            if plant is calibration or chance.random() < 0.6:
                yield Case(kind, plain, faulty, inputs, {index})
            else:
                yield Case(kind, plain, sound, inputs, {index}, faulty)
