"""`irlens.record` around the real pass managers."""

import operator

import irlens
import pytest
import torch
from executorch import exir
from exporting import export
from test_executorch_programs import lower
from torch import fx
from torch.fx.passes import pass_manager as plain
from torch.fx.passes.infra import pass_manager as infra
from torch.fx.passes.infra.pass_base import PassResult


def replacing(old, new, wrap):
    def step(module):
        for node in module.graph.find_nodes(op="call_function", target=old):
            node.target = new
        return wrap(module)

    step.__name__ = f"{old.__name__}_to_{new.__name__}"
    return step


def names(recorder):
    return [path.stem.partition("_")[2] for path in recorder.paths]


@pytest.mark.parametrize(
    ("manager", "wrap"),
    [
        (infra.PassManager, lambda module: PassResult(module, True)),
        (plain.PassManager, lambda module: module),
        (exir.pass_manager.PassManager, lambda module: PassResult(module, True)),
    ],
)
def test_a_snapshot_follows_each_pass(tmp_path, manager, wrap):
    steps = [replacing(operator.add, operator.mul, wrap), replacing(operator.mul, torch.div, wrap)]
    original = manager.__call__
    with irlens.record(tmp_path) as recorder:
        manager(steps)(fx.symbolic_trace(lambda x: x + 1))
    assert names(recorder) == ["input", "add_to_mul", "mul_to_div"]
    ops = [irlens.load(path).nodes[0].op for path in recorder.paths]
    assert ops == ["_operator.add", "_operator.mul", "torch.div"]
    assert manager.__call__ is original


def test_a_failing_pass_is_reported_as_without_the_recorder(tmp_path):
    def broken(_):
        raise ValueError

    def message():
        with pytest.raises(Exception, match="broken") as raised:
            infra.PassManager([broken])(fx.symbolic_trace(lambda x: x + 1))
        return str(raised.value)

    with irlens.record(tmp_path) as recorder:
        watched = message()
    assert (watched, names(recorder)) == (message(), ["input"])


@pytest.mark.parametrize(("kind", "step"), [("xnnpack", "ToOutVarPass"), ("tosa", "Decompose")])
def test_a_whole_lowering_is_recorded_and_unchanged(tmp_path, caplog, kind, step):
    with irlens.record(tmp_path) as recorder:
        watched = lower(kind).to_executorch().buffer
    assert watched == lower(kind).to_executorch().buffer
    assert any(step in name for name in names(recorder))
    assert [record for record in caplog.records if record.name == "irlens"] == []
    assert all(irlens.load(path).nodes for path in recorder.paths)


def test_weights_stay_weights_between_passes(tmp_path):
    program = export("classifier")
    with irlens.record(tmp_path) as recorder:
        exir.to_edge(program).transform([lambda module: PassResult(module, True)])
    assert len(irlens.load(recorder.paths[-1]).weights) == len(program.state_dict)
