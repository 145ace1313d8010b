"""`irlens.compare` on PyTorch's programs, live and saved, and on ExecuTorch's."""

import copy
import pickle

import irlens
import pytest
import torch
from executorch import exir
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from harness import FIXTURES
from networks import example


@pytest.mark.parametrize(
    "name", ["classifier", "lists", "counter", "choice", "reshaper", "weights"]
)
def test_a_saved_program_computes_what_the_live_one_does(name, monkeypatch):
    model, inputs = example(name)
    program = torch.export.export(model, inputs)
    for function in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, function)
    monkeypatch.delattr(torch, "load")
    result = irlens.compare(program, FIXTURES / f"pt2/{name}.pt2", inputs)
    assert result.json["summary"] == "The runs agree exactly."


def test_control_flow_that_a_file_cannot_run():
    with pytest.raises(irlens.Error, match="give the live program"):
        irlens.compare(FIXTURES / "pt2/rows.pt2", FIXTURES / "pt2/rows.pt2")


def test_a_run_leaves_buffers_as_they_were():
    model, inputs = example("counter")
    before = model.total.clone()
    for each in (model, torch.export.export(model, inputs).module()):
        assert irlens.compare(each, each, inputs).agree is True
    assert torch.equal(model.total, before)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16])
def test_a_module_in_half_precision_is_sound(dtype):
    model, (x,) = example("classifier")
    half = torch.export.export(copy.deepcopy(model).to(dtype), (x.to(dtype),))
    assert irlens.compare(model, half, x).json["summary"].endswith(f" {str(dtype)[6:]}.")


@pytest.mark.parametrize(
    "partitioners", [[], [XnnpackPartitioner(per_op_mode=True)]], ids=["portable", "xnnpack"]
)
def test_a_fault_in_a_lowered_program_has_its_module(partitioners):
    model, inputs = example("classifier")

    def lowered(module):
        program = torch.export.export(module, inputs)
        return exir.to_edge_transform_and_lower(program, partitioner=partitioners).to_executorch()

    assert irlens.compare(model, lowered(model), inputs).agree is True
    faulty = copy.deepcopy(model)
    faulty.block.conv.weight.data = faulty.block.conv.weight.data.transpose(2, 3).contiguous()
    (culprit,) = irlens.compare(model, lowered(faulty), inputs).json["culprits"]
    assert culprit["module"] == "block.conv"


def test_a_program_in_channels_last():
    model, inputs = example("classifier")
    assert (
        irlens.compare(model.stem, FIXTURES / "executorch/channels_last.pte", inputs).agree is True
    )
