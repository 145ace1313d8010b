"""Plants faults in the instructions and the weights of a .pte."""

import copy
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import irlens
import numpy as np
from cases import Case
from executorch.exir import schema
from executorch.exir._serialize._program import deserialize_pte_binary, serialize_pte_binary

# By kind and operator: the place of an argument, and what it becomes.
ARGUMENTS: dict[str, dict[str, tuple[int, Any]]] = {
    "axis": {"aten::_softmax": (1, schema.Int(-2))},
    "epsilon": {
        "aten::native_layer_norm": (4, schema.Double(0.05)),
        "aten::_native_batch_norm_legit_no_training": (6, schema.Double(0.05)),
    },
    "scale": {"aten::addmm": (4, schema.Double(1.1))},
}
WEIGHTS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "scale": lambda weight: weight * np.float32(1.1),
    "layout": lambda weight: weight.reshape(weight.shape[::-1]).T,
    "overflow": lambda weight: weight / np.abs(weight).max() * np.float32(3e38),
}


def with_argument(path: Path, kind: str, chance: random.Random) -> tuple[bytes, set[int]] | None:
    file = copy.deepcopy(deserialize_pte_binary(path.read_bytes()))
    plan = file.program.execution_plan[0]
    calls = [
        (number, call, ARGUMENTS[kind][plan.operators[call.op_index].name])
        for number, instruction in enumerate(plan.chains[0].instructions)
        if isinstance(call := instruction.instr_args, schema.KernelCall)
        and plan.operators[call.op_index].name in ARGUMENTS[kind]
    ]
    if not calls:
        return None
    number, call, (place, value) = chance.choice(calls)
    call.args[place] = len(plan.values)
    plan.values.append(schema.EValue(value))
    nodes = irlens.load(path).main_graph.nodes
    return bytes(serialize_pte_binary(file)), {
        int(n.address[1:]) for n in nodes if n.metadata.get("instruction") == number
    }


def with_weight(path: Path, kind: str, chance: random.Random) -> tuple[bytes, set[int]] | None:
    content = path.read_bytes()
    found = []
    for node in irlens.load(path).main_graph.nodes:
        inner = [each for graph in node.subgraphs.values() for each in graph.nodes] or [node]
        for each in inner:
            weight = each.inputs[1] if len(each.inputs) > 1 else None
            is_product = "conv" in each.op.lower() or "FullyConnected" in each.op
            if is_product and weight and weight.kind == "weight" and weight.dtype == "float32":
                found.append((node, weight.numpy()))
    found = [(node, array) for node, array in found if content.count(array.tobytes()) == 1]
    if not found:
        return None
    node, array = chance.choice(found)
    return content.replace(array.tobytes(), WEIGHTS[kind](array).tobytes()), {int(node.address[1:])}


def cases(program: Path, scratch: Path, chance: random.Random) -> Iterator[Case]:
    inputs = program.with_suffix(".npz")
    if (int8 := program.with_suffix(".int8.pte")).exists():
        yield Case("sound.int8", program, int8, inputs)
    plans = [(".portable", with_argument, kind) for kind in ARGUMENTS]
    plans += [(".portable", with_weight, "layout")] + [
        (".xnnpack", with_weight, kind) for kind in WEIGHTS
    ]
    for version, plant, kind in plans:
        sound, faulty = program.with_suffix(f"{version}.pte"), scratch / "faulty.pte"
        if planted := plant(sound, kind, chance):
            faulty.write_bytes(planted[0])
            if chance.random() < 0.5:
                yield Case(kind + version, program, faulty, inputs, planted[1])
            else:
                yield Case(kind + version, program, sound, inputs, planted[1], faulty)
