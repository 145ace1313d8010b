"""MACs of exports with dynamic sizes, beside torch's own count at those sizes."""

import irlens
import pytest
import torch
from torch import nn
from torch.export import Dim
from torch.utils.flop_counter import FlopCounterMode


class Encoder(nn.Module):
    axes = (("batch", 0), ("sequence", 1))
    sizes = ({"batch": 2, "sequence": 7}, {"batch": 3, "sequence": 40})

    def __init__(self):
        super().__init__()
        self.table, self.qkv, self.out = nn.Embedding(100, 16), nn.Linear(16, 48), nn.Linear(16, 4)

    def example(self, batch, sequence):
        return torch.zeros(batch, sequence, dtype=torch.long)

    def forward(self, x):
        batch, sequence = x.shape
        q, k, v = self.qkv(self.table(x)).reshape(batch, sequence, 3, 2, 8).permute(2, 0, 3, 1, 4)
        mixed = (q @ k.transpose(-1, -2)).softmax(-1) @ v
        return self.out(mixed.transpose(1, 2).reshape(batch, sequence, 16))


class Convolutions(nn.Sequential):
    axes = (("batch", 0), ("height", 2), ("width", 3))
    sizes = ({"batch": 2, "height": 17, "width": 12}, {"batch": 3, "height": 32, "width": 45})

    def __init__(self):
        super().__init__(
            nn.Conv2d(3, 8, 3, stride=2, padding=1),
            nn.Conv2d(8, 8, 3, groups=8),
            nn.ConvTranspose2d(8, 4, 2, stride=2),
        )

    def example(self, batch, height, width):
        return torch.zeros(batch, 3, height, width)


def export(module, form, folder):
    """The file, and what it calls each size."""
    inputs = (module.example(**module.sizes[0]),)
    names = {axis: name for name, axis in module.axes}
    if form == "torchscript":
        path = folder / "model.onnx"
        options = {"input_names": ["x"], "dynamic_axes": {"x": names}, "dynamo": False}
        torch.onnx.export(module, inputs, path, **options)
        return path, {name: name for name in names.values()}
    program = torch.export.export(
        module, inputs, dynamic_shapes=[dict.fromkeys(names, Dim.DYNAMIC)]
    )
    shape = list(program.graph.find_nodes(op="placeholder"))[-1].meta["val"].shape
    if form == "dynamo":
        path = folder / "model.onnx"
        torch.onnx.export(program, f=path, verbose=False)
    else:
        path = folder / "model.pt2"
        torch.export.save(program, path)
    return path, {name: str(shape[axis]) for axis, name in names.items()}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", ["torchscript", "dynamo", "pt2"])
@pytest.mark.parametrize("kind", [Encoder, Convolutions])
def test_the_formula_and_bound_sizes_give_torchs_count(kind, form, tmp_path):
    module = kind().eval()
    path, symbols = export(module, form, tmp_path)
    unbound = irlens.load(path).stats(json=True)
    assert unbound["macs_formula_is_whole"]
    assert unbound["bytes_read"] is None
    for sizes in module.sizes:
        with FlopCounterMode(display=False) as counter:
            module(module.example(**sizes))
        macs = counter.get_total_flops() // 2
        dims = {symbols[name]: size for name, size in sizes.items()}
        assert eval(unbound["macs_formula"], {}, dims) == macs
        bound = irlens.load(path, dim=dims).stats(json=True)
        assert (bound["macs"], bound["nodes_with_unknown_macs"]) == (macs, 0)
        assert bound["intensity"] == macs / (bound["bytes_read"] + bound["bytes_written"])
