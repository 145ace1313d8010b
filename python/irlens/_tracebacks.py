"""Finds the node that a compiler was working on when it raised an exception."""

from __future__ import annotations

import dis
import itertools
from collections.abc import Iterator
from types import FrameType, TracebackType

from . import _adapters


def causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def node_in_traceback(error: BaseException) -> object:
    """The FX node of a `for` loop around the failure, or of a parameter `node` or `n`.

    Helper functions get that node's operands too, so among the nodes of the innermost graph, the
    outermost one is taken.
    """
    found = []
    seen: set[FrameType] = set()
    for cause in causes(error):
        trace = cause.__traceback__
        # A frame that has caught an exception may have gone on to other nodes since.
        if cause is not error and trace is not None:
            seen.add(trace.tb_frame)
        while trace is not None:
            frame = trace.tb_frame
            parameters = frame.f_code.co_varnames[: frame.f_code.co_argcount]
            names = [name for name in parameters if name in ("node", "n")]
            names += [] if frame in seen else _loop_variables(trace)
            found += [frame.f_locals.get(name) for name in names]
            seen.add(frame)
            trace = trace.tb_next
    nodes = [node for node in found if _adapters.graph_of(node) is not None]
    graphs = [_adapters.graph_of(node) for node in nodes]
    return nodes[graphs.index(graphs[-1])] if nodes else None


def _loop_variables(trace: TracebackType) -> Iterator[str]:
    """Of the loops that were running. A finished one still holds its last node."""
    code = trace.tb_frame.f_code
    instructions = list(dis.get_instructions(code))
    for place, loop in enumerate(instructions):
        if loop.opname != "FOR_ITER" or loop.offset == trace.tb_lasti:
            continue
        # By lines, since Python moves a loop's exception handlers out of its instructions.
        lines = [n for at, _, n in code.co_lines() if loop.offset < at < loop.argval and n]
        is_inside = loop.offset < trace.tb_lasti < loop.argval
        if not is_inside and not min(lines, default=0) < trace.tb_lineno <= max(lines, default=0):
            continue
        for target in itertools.takewhile(_binds, instructions[place + 1 :]):
            if target.opname == "STORE_FAST_STORE_FAST":
                yield from target.argval
            elif target.opname.startswith("STORE_"):
                yield target.argval[0] if isinstance(target.argval, tuple) else target.argval


def _binds(instruction: dis.Instruction) -> bool:
    return instruction.opname.startswith(("STORE_", "UNPACK_", "EXTENDED_ARG"))
