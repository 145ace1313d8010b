"""Prints, draws and explains the graphs inside ML compilers."""

from ._capture import Capture, capture
from ._load import load
from ._model import Model
from ._native import Error, Graph, Node, Tensor, Value
from ._recorder import Recorder, record
from ._records import Frame, Origin

__all__ = [
    "Capture",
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
    "load",
    "record",
]
