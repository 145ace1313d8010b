import irlens
import pytest
import torch
import torch._lazy.ts_backend
from make_torch import on_lazy_device

lazy = torch._C._lazy


@pytest.fixture(scope="module", autouse=True)
def _backend():
    torch._lazy.ts_backend.init()


def test_the_ir_and_the_backends_text_are_torchs():
    module, inputs = on_lazy_device("classifier")
    result = module(*inputs)
    model = irlens.load(result)
    assert model.show(style="lazy") == lazy._get_tensors_text([result])
    assert model.draw(style="lazy") == lazy._get_tensors_dot([result])
    assert model.show(style="backend") == lazy._get_tensors_backend([result])


def test_several_roots_share_their_nodes_and_nothing_runs():
    shared = torch.ones(2, 3).to("lazy").tanh()
    roots = (shared.relu(), shared.sigmoid())
    before = lazy._get_tensors_text(list(roots))
    model = irlens.load(roots)
    assert model.stats(json=True)["ops"]["aten::tanh"] == 1
    assert [value.producer.op for value in model.outputs] == ["aten::relu", "aten::sigmoid"]
    assert lazy._get_tensors_text(list(roots)) == before


def test_a_bundle_has_the_backends_text(tmp_path):
    result = torch.ones(2).to("lazy").exp()
    with pytest.raises(ZeroDivisionError), irlens.capture(result, tmp_path):
        raise ZeroDivisionError
    expected = lazy._get_tensors_backend([result])
    assert (tmp_path / "backend.txt").read_text() == expected
    assert irlens.load(tmp_path).show(style="backend") == expected


def test_the_backends_text_opens_as_torchscript():
    module, inputs = on_lazy_device("classifier")
    text = lazy._get_tensors_backend([module(*inputs)])
    model = irlens.load(text.encode())
    assert (model.format, list(model.warnings)) == ("torchscript", [])
    assert len(model.nodes) == text.count(" = ")
    assert [node.op for node in model.nodes if "conv" in node.op] == ["aten::convolution"] * 2
