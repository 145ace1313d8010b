"""An ExportedProgram or a GraphModule, one node at a time."""

from pathlib import Path
from typing import Any

import torch

from .._native import Error
from .common import Feeds, Subject, saving
from .inputs import to_array


def stored_inputs(program: Any) -> dict[str, Any]:
    """Buffers are copied, since a run may change them."""
    stored = {}
    for spec in program.graph_signature.input_specs:
        if spec.target is not None:
            held = program.state_dict.get(spec.target, program.constants.get(spec.target))
            stored[spec.arg.name] = held.clone() if spec.kind.name == "BUFFER" else held
        elif hasattr(spec.arg, "value"):
            stored[spec.arg.name] = spec.arg.value
    return stored


def run(subject: Subject, feeds: Feeds, path: Path) -> None:
    source, graph = subject.source, subject.model.main_graph
    is_program = isinstance(source, torch.export.ExportedProgram)
    if not is_program and not isinstance(source, torch.fx.GraphModule):
        raise Error("a snapshot or a printed graph cannot be run; give the program itself")
    module = source.graph_module if is_program else source
    given = stored_inputs(source) if is_program else {}
    device = next((t.device for t in source.parameters()), "cpu")
    for value in subject.inputs:
        dtype = getattr(torch, value.dtype) if value.dtype else None
        given[value.name] = torch.tensor(feeds[value.name], dtype=dtype, device=device)
    wanted = {value.name for node in graph.nodes for value in node.outputs if value} | set(feeds)

    with saving(path) as save, torch.no_grad():

        class Tap(torch.fx.Interpreter):  # type: ignore[misc]
            def run_node(self, node: Any) -> Any:
                result = given[node.name] if node.op == "placeholder" else super().run_node(node)
                if node.name in wanted and isinstance(result, torch.Tensor):
                    save(node.name, to_array(result))
                return result

        buffers = {} if is_program else {name: b.clone() for name, b in module.named_buffers()}
        Tap(module).run(enable_io_processing=False)
        for name, before in buffers.items():
            module.get_buffer(name).copy_(before)
