"""Runs the Python that the manual shows, with real objects for the names that it leaves open."""

import re

import irlens
import pytest
import torch
from executorch import exir
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from harness import ROOT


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
    pytest.param(code, id=f"{page.name}-{number}")
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize("code", BLOCKS)
def test_it_runs_and_shows_or_writes_something(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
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
    if "assert_delegation" in code:
        exec(code, {"program": lowered()})
        with pytest.raises(AssertionError):
            exec(code, names)
    else:
        exec(code, names)
        assert capsys.readouterr().out or lowered_nodes or list(tmp_path.iterdir())
