"""LiteRT on the CPU."""

import warnings
from collections import Counter
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from .._native import Error
from .common import Feeds, Subject, saving


def run(subject: Subject, feeds: Feeds, path: Path) -> None:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*experimental_preserve_all_tensors")
        interpreter = Interpreter(
            model_content=subject.content(), experimental_preserve_all_tensors=True
        )
    graph = subject.model.main_graph
    if graph != subject.model.graphs[0]:
        raise Error("LiteRT keeps the values of only the first subgraph")
    inputs = list(zip(interpreter.get_input_details(), graph.inputs, strict=True))
    for details, value in inputs:
        if tuple(details["shape"]) != feeds[value.name].shape:
            interpreter.resize_tensor_input(details["index"], feeds[value.name].shape)
    interpreter.allocate_tensors()
    for details, value in inputs:
        interpreter.set_tensor(details["index"], feeds[value.name])
    interpreter.invoke()

    wanted = {value.name for node in graph.nodes for value in node.outputs if value} | set(feeds)
    tensors = {details["index"]: details for details in interpreter.get_tensor_details()}
    names = {index: details["name"] or f"tensor{index}" for index, details in tensors.items()}
    counts = Counter(names.values())
    with saving(path) as save:
        for index, name in names.items():
            if name in wanted and counts[name] == 1 and tensors[index]["shape"].all():
                save(name, interpreter.get_tensor(index))
