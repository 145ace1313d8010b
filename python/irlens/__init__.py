"""Prints, draws and explains the graphs inside ML compilers."""

from . import testing
from ._capture import Capture, capture
from ._check import CheckResult
from ._compare import Comparison, compare
from ._diff import Diff, diff, diff_passes
from ._load import load
from ._model import Model
from ._native import Error, Graph, Node, Tensor, Value
from ._recorder import Recorder, record
from ._records import Frame, Origin
from ._rejections import collect_rejections

__all__ = [
    "Capture",
    "CheckResult",
    "Comparison",
    "Diff",
    "Error",
    "Frame",
    "Graph",
    "Model",
    "Node",
    "Origin",
    "Recorder",
    "Tensor",
    "Value",
    "capture",
    "collect_rejections",
    "compare",
    "diff",
    "diff_passes",
    "load",
    "record",
    "testing",
]
