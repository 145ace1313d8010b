"""Bound sizes, beside those that PyTorch gives when it runs the program."""

import irlens
import pytest
import torch
from torch import fx, nn
from torch.export import Dim
from torch.nn import functional


class Sizes(nn.Module):
    def __init__(self):
        super().__init__()
        self.conv = nn.Conv2d(3, 4, 3, 2, 1)

    def forward(self, x, even, longer):
        batch, _, height, width = x.shape
        return (
            self.conv(x).flatten(1),
            functional.max_pool2d(x, 3, 2, ceil_mode=True),
            functional.interpolate(x, scale_factor=1.5),
            functional.interpolate(x, scale_factor=0.7),
            functional.pad(even, (0, -even.shape[0] % 4)),
            x.new_zeros(height**2, torch.sym_max(height, width), torch.sym_min(height, 12)),
            x.new_zeros(height % 5 + 1, 2**batch),
            torch.arange(0, height, 2.5),
            even[::3],
            longer[1:],
            torch.nonzero(even),
        )


@pytest.fixture(scope="module")
def program():
    sizes = {
        "x": {0: Dim("batch", max=8), 2: Dim.DYNAMIC, 3: Dim.DYNAMIC},
        "even": {0: 2 * Dim("half", min=2, max=64)},
        "longer": {0: Dim("rest", min=3) + 1},
    }
    example = torch.ones(2, 3, 16, 20), torch.ones(10), torch.ones(7)
    return torch.export.export(Sizes(), example, dynamic_shapes=sizes)


@pytest.fixture(scope="module", params=["live", "saved", "printed"])
def source(request, program, tmp_path_factory):
    if request.param != "saved":
        return program if request.param == "live" else str(program).encode()
    path = tmp_path_factory.mktemp("bound") / "sizes.pt2"
    torch.export.save(program, path)
    return path


@pytest.mark.parametrize(
    "shapes",
    [
        {"x": [1, 3, 90, 11], "even": [6], "longer": [4]},
        {"x": [5, 3, 11, 30], "even": [128], "longer": [9]},
    ],
)
def test_every_size_is_that_of_a_run(program, source, shapes):
    interpreter = fx.Interpreter(program.graph_module, garbage_collect_values=False)
    interpreter.run(*program.state_dict.values(), *map(torch.ones, shapes.values()))
    real = {n.name: tuple(v.shape) for n, v in interpreter.env.items() if torch.is_tensor(v)}
    model = irlens.load(source, input_shape=shapes)
    values = [*model.inputs, *(value for node in model.nodes for value in node.outputs)]
    found = {value.name: value.shape for value in values if value.name in real}
    assert found.pop("nonzero") == ("u0", 1)
    assert len(found) >= 14
    assert found == {name: real[name] for name in found}


@pytest.mark.parametrize(
    ("shapes", "message"),
    [
        ({"x": [9, 3, 16, 20]}, "range constraints"),
        ({"even": [130]}, "range constraints"),
        ({"longer": [3]}, "range constraints"),
    ],
)
def test_what_pytorch_refuses_is_refused(program, source, shapes, message):
    inputs = {"x": [2, 3, 16, 20], "even": [10], "longer": [7]} | shapes
    with pytest.raises((AssertionError, RuntimeError)):
        program.module()(*map(torch.ones, inputs.values()))
    with pytest.raises(irlens.Error, match=message):
        irlens.load(source, input_shape=shapes)


def test_a_size_that_no_symbol_gives_is_refused(source):
    with pytest.raises(irlens.Error, match="cannot be 7"):
        irlens.load(source, input_shape={"even": [7]})
