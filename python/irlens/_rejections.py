"""Records why ExecuTorch's partitioners reject a node, which they only write to a log."""

import contextlib
import importlib
import sys
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any

from ._patching import Call, patched

KEY = "not_delegated"
# Methods that take a node and a reason.
REPORTERS = [
    ("executorch.exir.backend.utils", "WhyNoPartition", "__call__"),
    ("executorch.exir.backend.utils", "WhyNoPartitionReporter", "report_reject"),
    (
        "executorch.backends.vulkan.partitioner.vulkan_partitioner",
        "VulkanSupportedOperators",
        "log_skip",
    ),
]

_reasons: ContextVar[dict[Any, str] | None] = ContextVar("reasons", default=None)


def _report(call: Call, reporter: Any, node: Any, reason: str) -> Any:
    # Checks also run before and after partitioning, on temporary nodes.
    if (reasons := _reasons.get()) is not None:
        reasons.setdefault(node, " ".join(str(reason).split()).rstrip("."))
    return call(reporter, node, reason)


def _default_reason(partitioner: Any, node: Any) -> str:
    name = type(partitioner).__name__
    if (configs := getattr(partitioner, "target_partitioner_configs", None)) is not None:
        module = sys.modules["executorch.exir.backend.canonical_partitioners.config_partitioner"]
        if module.format_target_name(node.target.__name__) not in configs:
            return f"{name} has no configuration for this operator"
    return f"{name} gave no reason"


def _partition(call: Call, partitioner: Any, exported_program: Any) -> Any:
    reasons: dict[Any, str] = {}
    token = _reasons.set(reasons)
    try:
        result = call(partitioner, exported_program)
    finally:
        _reasons.reset(token)
    for module in result.tagged_exported_program.graph_module.modules():
        for node in getattr(getattr(module, "graph", None), "nodes", ()):
            name = getattr(node.target, "__name__", "")
            if node.meta.get("delegation_tag") in result.partition_tags:
                node.meta.pop(KEY, None)
            elif node.op == "call_function" and name not in ("getitem", "executorch_call_delegate"):
                reason = reasons.get(node) or _default_reason(partitioner, node)
                # Copies of a node share this dictionary.
                node.meta[KEY] = node.meta.get(KEY, {}) | {type(partitioner).__name__: reason}
    return result


@contextlib.contextmanager
def collect_rejections() -> Iterator[None]:
    """Around a lowering: gives each node that stays on the CPU its partitioners' reasons.

    They go into `node.meta["not_delegated"]`, where `stats`, `check` and `explain` find them.
    """
    partitioner = importlib.import_module("executorch.exir.backend.partitioner").Partitioner
    importlib.import_module("executorch.exir.backend.utils")
    with contextlib.ExitStack() as patches:
        patches.enter_context(patched(partitioner, "__call__", _partition))
        for module, name, method in REPORTERS:
            if (owner := getattr(sys.modules.get(module), name, None)) is not None:
                patches.enter_context(patched(owner, method, _report))
        yield
