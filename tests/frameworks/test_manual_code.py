"""Runs the manual's Python and compares what it prints. tests/cli/manual.py has the conventions.

Names that an example uses without defining them, such as `program`, are given real objects.
"""

import re

import irlens
import pytest
import torch
from executorch import exir
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from manual import PAGES, TUTORIAL, assert_shown, blocks_of
from manual_files import provide_files


class Layer(torch.nn.Module):
    def forward(self, x):
        for _ in range(4):
            x = x + x.sigmoid()
        return x


class Stack(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = torch.nn.Sequential(Layer())

    def forward(self, x):
        return self.layers(x)


class Counting(torch.nn.Module):
    """XNNPACK leaves integers to the CPU."""

    def forward(self, x, counts):
        return x.sigmoid(), (counts + counts + counts).view(-1)


def lowered():
    program = torch.export.export(Counting(), (torch.ones(2, 2), torch.ones(2, 2, dtype=int)))
    return exir.to_edge_transform_and_lower(program, partitioner=[XnnpackPartitioner()])


class Serializer:
    def serialize(self):
        return b""


BLOCKS = [
    pytest.param(block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(blocks_of(page.read_text()))
    if block.language == "python" and page != TUTORIAL
]


@pytest.mark.parametrize("block", BLOCKS)
def test_it_runs_and_prints_what_is_shown(block, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    provide_files(" ".join(re.findall(r"\w+\.onnx", block.text)), tmp_path)
    provided = set(tmp_path.iterdir())
    program = torch.export.export(Stack(), (torch.ones(2, 2),))
    lowered_nodes = []
    names = {
        "irlens": irlens,
        "exir": exir,
        "program": program,
        "graph_module": program.graph_module,
        "node": list(program.graph.nodes)[1],
        "lower": lowered_nodes.append,
        "partitioner": XnnpackPartitioner(),
        "serializer": Serializer(),
    }
    if block in blocks_of(PAGES[0].read_text()):  # The README's examples run as they stand.
        exec(block.text, {})
    elif "assert_delegation" in block.text:
        with pytest.raises(AssertionError):
            exec(block.text, names)
        exec(block.text, {"program": lowered()})
    else:
        exec(block.text, names)
    printed = capsys.readouterr().out
    if block.printed is not None:
        assert_shown(block.printed, printed, block.text)
    elif "assert_delegation" not in block.text:
        wrote_a_file = set(tmp_path.iterdir()) - provided
        assert printed or lowered_nodes or wrote_a_file
