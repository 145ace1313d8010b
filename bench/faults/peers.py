"""What Polygraphy and ExecuTorch's Inspector say of the same runs.

Neither names a culprit. Each gives a list, and a user would suspect its first bad entry. Both
functions give the index of that entry's node, or None if all are good.
"""

from pathlib import Path

import irlens
import numpy as np
from cases import Case
from executorch.devtools import Inspector
from polygraphy.comparator import CompareFunc, IterationResult
from polygraphy.logger import G_LOGGER

# The Inspector has no threshold of its own. These lie between the sound runs and the faults.
LEAST_DECIBELS = {"portable": 60, "xnnpack": 60, "int8": 15}
NO_NODE = -1


def polygraphy(case: Case, dumps: list[Path]) -> int | None:
    """With its default tolerance, on the values that have one name in both dumps."""
    G_LOGGER.module_severity = G_LOGGER.CRITICAL
    agree = CompareFunc.simple()
    with np.load(dumps[0]) as a, np.load(dumps[1]) as b:
        for node in irlens.load(case.b).main_graph.nodes:
            for name in [v.name for v in node.outputs if v and v.name in a and v.name in b]:
                if not all(
                    agree(*(IterationResult({name: each[name]}) for each in (a, b))).values()
                ):
                    return int(node.address[1:])
    return None


def inspector(case: Case, dumps: list[Path]) -> int | None:
    version = case.kind.split(".")[1]
    sound = case.a.with_suffix(f".{version}.etrecord")
    found = Inspector(
        etdump_path=str(dumps[1]), etrecord=str(sound), debug_buffer_path=f"{dumps[1]}.bin"
    )
    table = found.calculate_numeric_gap("SNR")
    events = [e for block in found.event_blocks for e in block.events if e.debug_data]
    nodes = {n.metadata.get("instruction"): n for n in irlens.load(case.b).main_graph.nodes}
    for gaps, output in zip(table["gap"], table["runtime_intermediate_output"], strict=True):
        tensors = output if isinstance(output, list | tuple) else [output]
        # The SNR of two tensors of zeros is NaN.
        is_broken = any(not each.isfinite().all() for each in tensors if hasattr(each, "shape"))
        if any(gap < LEAST_DECIBELS[version] or (np.isnan(gap) and is_broken) for gap in gaps):
            for event in events:
                if any(
                    mine.shape == its.shape and mine.numpy().tobytes() == its.numpy().tobytes()
                    for mine in event.debug_data
                    for its in tensors
                    if hasattr(mine, "shape")
                ):
                    return int(nodes[event._instruction_id].address[1:])
            return NO_NODE
    return None
