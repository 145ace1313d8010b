"""torch.fx and torch.export, beside torch's own view of a graph and beside the saved file."""

import inspect
import io
import operator

import irlens
import networks
import numpy as np
import pytest
import torch
from exporting import export
from fx_dataflow import dataflow
from graph import Graph
from networks import example
from torch import fx
from torch._subclasses.fake_tensor import FakeTensorMode
from torch.fx.passes.shape_prop import ShapeProp

NAMES = ["classifier", "lists", "counter", "choice", "rows", "reshaper", "weights"]


def saved(program):
    archive = io.BytesIO()
    torch.export.save(program, archive)
    return irlens.load(archive.getvalue())


def by_name(items):
    return {item.name: item for item in items}


@pytest.mark.parametrize("name", ["classifier", "lists", "counter", "choice", "reshaper"])
def test_edges_are_those_of_the_graph(name, tmp_path):
    program = export(name)
    irlens.load(program).save(tmp_path / "live.json")
    found, expected = Graph(tmp_path / "live.json").dataflow(), dataflow(program, lambda _: True)
    assert [sources for _, sources in found["calls"]] == [s for _, s in expected["calls"]]
    assert found["outputs"] == expected["outputs"]


@pytest.mark.parametrize("name", NAMES)
def test_a_live_program_counts_as_its_file_does(name):
    program = export(name)
    live, stored = irlens.load(program).stats(json=True), saved(program).stats(json=True)
    for key in ("nodes", "ops", "macs", "parameters", "by_module"):
        assert live[key] == stored[key], key


@pytest.mark.parametrize("name", NAMES)
def test_a_live_node_is_explained_as_in_its_file(name):
    program = export(name)
    live, stored = irlens.load(program), saved(program)
    for node in stored.nodes:
        ours, theirs = live.explain(node.address, json=True), stored.explain(node, json=True)
        for key in ("node", "kind", "target", "module", "source", "stack"):
            assert ours[key] == theirs[key], (node.name, key)


@pytest.mark.parametrize("name", NAMES)
def test_every_node_is_explained_with_all_its_metadata(name):
    program = export(name)
    model = irlens.load(program)
    for module in program.graph_module.modules():
        for node in module.graph.nodes:
            if node.op == "get_attr":
                continue
            told = model.explain(node, json=True)
            assert told["kind"] == node.op
            assert told["metadata"].keys() >= node.meta.keys() - {"stack_trace"}
            if node.op == "call_function":
                assert told["name"] == node.name
                assert len(told["args"]) == len(node.args)
                assert [keyword["name"] for keyword in told["kwargs"]] == list(node.kwargs)


def test_weights_are_the_programs():
    program = export("weights")
    tensors = program.state_dict | program.constants
    weights = irlens.load(program).weights
    assert len(weights) == len(tensors)
    for weight in weights:
        tensor = tensors[weight.metadata["role"].split()[1]]
        np.testing.assert_array_equal(weight.numpy(), tensor.detach().double().numpy())


def test_symbolic_sizes_are_read_without_adding_guards():
    program = export("reshaper")
    (rows,) = map(str, program.range_constraints)
    environment = next(iter(program.graph.nodes)).meta["val"].fake_mode.shape_env
    guards = len(environment.guards)
    model = irlens.load(program)
    assert model.outputs[0].shape == (f"2*{rows} + 1", 2)
    assert model.main_graph.metadata["symbols"] == {rows: [2, 9]}
    assert len(environment.guards) == guards


def test_source_lines_lead_both_ways():
    model = irlens.load(export("classifier"))
    code, first = inspect.getsourcelines(networks.Block.forward)
    source = model.node("add").source
    assert (source.line, source.code) == (first + 1, code[1].strip())
    (line,) = model.explain(line=f"networks.py:{first + 1}", json=True)["lines"]
    assert [node["name"] for node in line["nodes"]] == ["conv2d_1", "relu", "add"]


def test_a_traced_module_has_its_modules_weights_and_methods():
    module, inputs = example("classifier")
    traced = fx.symbolic_trace(module)
    assert irlens.load(traced).outputs[0].shape is None
    ShapeProp(traced).propagate(*inputs)
    for source in (traced, traced.graph):
        model = irlens.load(source)
        assert [node.op for node in model.nodes] == [
            *("Conv2d", "Conv2d", "ReLU", "_operator.add", "MaxPool2d", "flatten", "Linear")
        ]
        assert model.outputs[0].type == "float32[1,5]"
        assert by_name(model.weights).keys() == module.state_dict().keys()
        assert model.explain("flatten", json=True)["kind"] == "call_method"


def test_a_graph_from_dynamo():
    models = []

    def backend(module, _):
        models.append(irlens.load(module))
        return module

    module, inputs = example("classifier")
    torch.compile(module, backend=backend)(*inputs)
    (model,) = models
    assert model.outputs[0].type == "float32[1,5]"
    assert model.nodes[1].module == "block.conv"
    assert model.nodes[1].source.file.endswith("networks.py")


def test_a_graph_in_the_middle_of_a_pass():
    graph, other = fx.Graph(), fx.Graph()
    x = graph.placeholder("x")
    first = graph.call_function(operator.neg, (x,))
    second = graph.call_function(operator.add, (first, other.placeholder("stranger")))
    first.args = (second,)
    model = irlens.load(graph)
    assert model.outputs == []
    assert [value.kind for value in model.node("add").inputs] == ["result", "undefined"]
    assert any("cycle" in warning for warning in model.warnings)


def test_any_metadata_is_taken():
    class HalfMade:
        def __repr__(self):
            raise AttributeError

    endless = []
    endless.append(endless)
    graph = fx.Graph()
    node = graph.call_function(operator.neg, (graph.placeholder("x"),))
    node.meta |= {
        "half": HalfMade(),
        "endless": endless,
        "huge": 2**70,
        "secret": torch.full((2,), 1234.5),
        "text": "\x1b[2J\udcff",
        7: {1, 2},
    }
    model = irlens.load(graph)
    metadata = model.node("neg").metadata
    assert metadata["half"] == "<HalfMade>"
    assert int(metadata["huge"], 16) == 2**70
    assert metadata["secret"] == "float32[2]"
    assert metadata["7"] == [1, 2]
    assert "\x1b" not in model.explain(node)


def test_a_model_keeps_the_graph_as_it_was():
    program = export("classifier")
    model = irlens.load(program)
    before = model.show(attrs=True)
    with program.graph.inserting_before(program.graph.output_node()):
        late = program.graph.call_function(operator.neg, (next(iter(program.graph.nodes)),))
    assert model.show(attrs=True) == before
    with pytest.raises(irlens.Error, match="was not in the graph when it was loaded"):
        model.explain(late)


def test_weights_can_be_read_while_a_pass_fakes_tensors():
    program = export("classifier")
    expected = program.state_dict["head.bias"].detach().numpy()
    with FakeTensorMode():
        found = by_name(irlens.load(program).weights)["p_head_bias"].numpy()
    np.testing.assert_array_equal(found, expected)


def test_meta_weights_have_types_and_no_values():
    with torch.device("meta"):
        program = torch.export.export(torch.nn.Linear(3, 2), (torch.ones(1, 3),))
    weight = irlens.load(program).weights[0]
    assert weight.shape == (2, 3)
    with pytest.raises(irlens.Error, match="fake or meta"):
        weight.numpy()


def test_what_has_no_graph_is_refused():
    with pytest.raises(TypeError, match=r"torch\.export\.export"):
        irlens.load(torch.nn.ReLU())
    with pytest.raises(TypeError, match="'lazy' device"):
        irlens.load(torch.ones(2))
