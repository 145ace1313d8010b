"""What is live in a .pte, beside the lifetimes that ExecuTorch's planner worked with."""

import pytest
import torch
from executorch.exir import to_edge
from harness import stats
from torch import nn
from torch.utils import _pytree as pytree


class Cached(nn.Module):
    def __init__(self):
        super().__init__()
        self.project = nn.Linear(32, 32).requires_grad_(False)
        self.register_buffer("keys", torch.zeros(64, 32))

    def forward(self, x):
        self.keys.add_(self.project(x))
        return (x @ self.keys.T).softmax(-1).flatten()


NETWORKS = {
    "convolutions": (
        lambda: nn.Sequential(nn.Conv2d(3, 8, 3), nn.ReLU(), nn.MaxPool2d(2), nn.Conv2d(8, 4, 3)),
        (1, 3, 34, 34),
    ),
    "transformer": (lambda: nn.TransformerEncoderLayer(32, 4, 64, batch_first=True), (1, 16, 32)),
    "cache": (Cached, (64, 32)),
}


def most_live_bytes(graph):
    specs = {
        id(spec): spec
        for node in graph.nodes
        for spec in pytree.tree_leaves(node.meta.get("spec"))
        if type(spec).__name__ == "TensorSpec" and spec.mem_offset is not None
    }.values()
    return max(
        sum(spec.nbytes() for spec in specs if spec.lifetime[0] <= step <= spec.lifetime[1])
        for step in range(len(graph.nodes))
    )


@pytest.mark.parametrize("name", NETWORKS)
def test_the_peak_is_the_planners(name, tmp_path):
    make, shape = NETWORKS[name]
    manager = to_edge(torch.export.export(make().eval(), (torch.ones(shape),))).to_executorch()
    (tmp_path / "m.pte").write_bytes(manager.buffer)
    assert stats(tmp_path / "m.pte")["peak_bytes"] == most_live_bytes(
        manager.exported_program().graph
    )
