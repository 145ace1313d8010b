"""Makes the ETDumps of tests/fixtures/runs, by running programs of tests/fixtures/executorch.

Beside each goes what ExecuTorch's Inspector reads in it, and what PyTorch computes.
"""

import numpy as np
import torch
from executorch.devtools import Inspector
from executorch.runtime import Runtime
from exporting import FIXTURES, write
from networks import example

RUNS = FIXTURES / "runs"


def record(name, inputs, runs, buffer_size=0):
    path = FIXTURES / f"executorch/{name}.pte"
    program = Runtime.get().load_program(path, enable_etdump=True, debug_buffer_size=buffer_size)
    method = program.load_method("forward")
    for _ in range(runs):
        method.execute(inputs)
    stem = RUNS / (f"{name}_values" if buffer_size else name)
    program.write_etdump_result_to_file(f"{stem}.etdump", f"{stem}.bin" if buffer_size else "")
    return f"{stem}.etdump"


def inspected(etdump):
    """The milliseconds of each instruction, in each run."""
    events = [event for block in Inspector(etdump).event_blocks for event in block.events]
    calls = [event for event in events if event.name in ("OPERATOR_CALL", "DELEGATE_CALL")]
    return {event._instruction_id: event.perf_data.raw for event in calls}


def values_of(program, inputs):
    values = {}

    class Tap(torch.fx.Interpreter):
        def run_node(self, node):
            result = super().run_node(node)
            if node.op in ("placeholder", "call_function") and isinstance(result, torch.Tensor):
                values[node.name] = result.detach().numpy()
            return result

    Tap(program.module()).run(*inputs)
    return values


RUNS.mkdir(exist_ok=True)
model, inputs = example("classifier")
for name, network in {"classifier": "classifier", "xnnpack": "interrupted"}.items():
    write(f"runs/{name}.json", inspected(record(name, example(network)[1], 4)))
for name in ("classifier", "xnnpack_int8"):
    record(name, inputs, 1, 4096)
np.savez(RUNS / "classifier_values.npz", **values_of(torch.export.export(model, inputs), inputs))
