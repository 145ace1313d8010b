"""torch.fx graphs, and the programs of torch.export and ExecuTorch that hold them."""

from typing import Any

from . import ModuleOfProgram
from .common import Translation, class_named
from .fx_graph import Reader


def from_graph(graph: Any) -> Translation:
    reader = Reader()
    reader.read(reader.builder.graph("forward"), graph, graph.owning_module)
    return reader.finish("fx")


def from_module(module: Any) -> Translation:
    reader = Reader()
    reader.read(reader.builder.graph("forward"), module.graph, module)
    return reader.finish("fx")


def from_program(program: Any) -> Translation:
    return from_module_of_program(ModuleOfProgram(program.graph_module, program))


def from_module_of_program(pair: ModuleOfProgram) -> Translation:
    reader = Reader()
    reader.read(reader.builder.graph("forward"), pair.module.graph, pair.module, pair.program)
    return reader.finish("exported-program")


def from_lowered_module(lowered: Any) -> Translation:
    return from_program(lowered.original_module)


def from_manager(manager: Any) -> Translation:
    reader = Reader()
    for method in sorted(manager.methods, key=lambda name: (name != "forward", name)):
        reader.read_program(reader.builder.graph(method), manager.exported_program(method))
    is_edge = class_named(manager, "executorch", "EdgeProgramManager")
    return reader.finish("executorch-edge" if is_edge else "executorch-program")
