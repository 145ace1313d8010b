"""Assertions about delegation, for test suites."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from types import EllipsisType
from typing import Any, TypeAlias

from ._check import run_check
from ._load import load

__all__ = ["BaseGraphVerifier", "NonDelegatedNode", "assert_delegation"]

Count: TypeAlias = int | tuple[int, int] | range | str | EllipsisType | None
Counts: TypeAlias = Mapping[Any, Count] | Iterable[Any]


def assert_delegation(
    program: object,
    *,
    delegates: Count = None,
    fallback: Counts = (),
    delegated: Counts | None = None,
    backends: Counts | None = None,
    ignore_quantize: bool = False,
) -> None:
    """Raises one AssertionError with every mismatch. Any fallback that is not listed is one.

    `program` is anything that `irlens.load` takes. Operators are names in any usual spelling, globs
    or PyTorch's own objects. A count is a number, `(least, most)`, or `...` for at least once; a
    list of operators means at least once each. Raises `irlens.Error` if the program cannot tell.
    """
    __tracebackhide__ = True
    lines = [f"ignore_quantize = {json.dumps(bool(ignore_quantize))}"]
    if delegates is not None:
        lines.append(f"delegates = {_count(delegates)}")
    for table, counts in (("fallback", fallback), ("delegated", delegated), ("backends", backends)):
        if counts is not None:
            lines += [f"[{table}]", *_entries(counts)]
    if not (result := run_check(load(program)._input, "\n".join(lines))):
        raise AssertionError(f"the delegation is not as expected\n{result}".rstrip())


def _entries(counts: Counts) -> list[str]:
    if not isinstance(counts, Mapping):
        counts = dict.fromkeys([counts] if isinstance(counts, str) else counts, ...)
    return [f"{_toml(_name(key))} = {_count(count)}" for key, count in counts.items()]


def _name(operator: object) -> str:
    """An edge operator's `__name__` includes its namespace, but an ATen operator's does not."""
    is_aten = type(operator).__module__.startswith("torch")
    return str(operator if is_aten else getattr(operator, "__name__", operator))


def _count(count: Count) -> str:
    if isinstance(count, range):
        if count.step != 1:
            raise ValueError("a range of counts has no step")
        count = (count.start, count.stop - 1)
    return _toml("1.." if count is None or count is ... else count)


def _toml(value: object) -> str:
    """TOML writes numbers, strings and lists as JSON does."""
    return json.dumps(value, ensure_ascii=False)


@dataclass
class NonDelegatedNode:
    """An operator that stays on the CPU: so many times, or without a number at least once."""

    node_name: str
    num_occurrences: int | None = None


class BaseGraphVerifier:
    """A replacement for the class of this name in ExecuTorch's NXP tests."""

    def __init__(
        self,
        exp_num_delegate_call_nodes: int,
        exp_non_delegated_nodes: Iterable[NonDelegatedNode | str] | None = None,
    ) -> None:
        self.exp_num_delegate_call_nodes = exp_num_delegate_call_nodes
        self.exp_non_delegated_nodes = [
            NonDelegatedNode(node) if isinstance(node, str) else node
            for node in exp_non_delegated_nodes or ()
        ]

    def verify_graph(self, graph: object) -> None:
        """Checks the delegate calls and every fallback but quantize and dequantize."""
        __tracebackhide__ = True
        assert_delegation(
            graph,
            delegates=self.exp_num_delegate_call_nodes,
            fallback={
                node.node_name: node.num_occurrences for node in self.exp_non_delegated_nodes
            },
            ignore_quantize=True,
        )

    def check_num_delegated_nodes(self, num_dlg_nodes: int) -> None:
        __tracebackhide__ = True
        expected = self.exp_num_delegate_call_nodes
        if num_dlg_nodes != expected:
            change = "increased" if num_dlg_nodes > expected else "decreased"
            raise AssertionError(
                f"Number of delegated nodes {change} from {expected} to {num_dlg_nodes}."
            )
