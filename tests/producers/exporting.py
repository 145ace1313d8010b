"""What the scripts that make fixtures share."""

import json
import re
import warnings
from pathlib import Path

import torch
from networks import example

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
warnings.simplefilter("ignore")


def write(name, content):
    path = FIXTURES / name
    path.parent.mkdir(exist_ok=True)
    if not isinstance(content, bytes | str):
        content = json.dumps(content) + "\n"
    path.write_bytes(content.encode() if isinstance(content, str) else content)


def without_local_paths(text):
    return re.sub(r'[^\s"(]*/(site-packages|producers)/', "", text)


def scrub(program):
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            if node.meta.get("stack_trace"):
                node.meta["stack_trace"] = without_local_paths(node.meta["stack_trace"])
    return program


def export(name, model=None):
    original, inputs = example(name)
    sizes = ({0: torch.export.Dim("rows", min=2, max=9)},) if name == "reshaper" else None
    return scrub(torch.export.export(model or original, inputs, dynamic_shapes=sizes))


def quantized(name, quantizer):
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

    prepared = prepare_pt2e(export(name).module(), quantizer)
    prepared(*example(name)[1])
    return export(name, convert_pt2e(prepared))
