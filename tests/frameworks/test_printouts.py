"""Printed graphs, beside the same graphs in memory."""

import math

import irlens
import irlens.testing
import pytest
import torch
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.exir import to_edge, to_edge_transform_and_lower
from exporting import export
from graph import Graph, attributes
from networks import example
from torch import fx, nn
from torch.fx.experimental.proxy_tensor import make_fx

NAMES = ["classifier", "lists", "counter", "choice", "rows", "running", "reshaper", "weights"]


@pytest.fixture
def described(tmp_path):
    """Each node with its operands, its literals and its types, in an order of its own."""

    def describe(subject, *, types=True, literals=True):
        model = irlens.load(subject.encode() if isinstance(subject, str) else subject)
        assert not model.warnings
        model.save(tmp_path / "graph.json")
        graph = Graph(tmp_path / "graph.json")

        def value(number):
            entry = graph.values[number] if number is not None else {}
            type_ = entry.get("type") or {} if types else {}
            return entry.get("name"), type_.get("element"), type_.get("shape")

        nodes = [
            (
                node["name"],
                node["op"],
                [value(v) for v in node["inputs"]],
                [value(v) for v in node["outputs"]] if types else None,
                attributes(node) if literals and not node.get("subgraphs") else None,
                attributes(node, "metadata").get("fx_call", {}).get("positional"),
                graph.frames(node)[-1]["line"] if types and "trace" in node else None,
            )
            for node in graph.nodes
            if node["op"] != "constant"
        ]
        return sorted(nodes, key=repr), [value(p["value"]) for p in graph.graphs[0]["outputs"]]

    return describe


def without_lines(description):
    return [node[:-1] for node in description[0]], description[1]


@pytest.mark.parametrize("name", NAMES)
def test_a_printed_program(name, described):
    program = export(name)
    assert without_lines(described(str(program))) == without_lines(described(program))
    printed, live = (irlens.load(x).stats(json=True) for x in (str(program).encode(), program))
    assert (printed["nodes"], printed["macs"]) == (live["nodes"], live["macs"])


@pytest.mark.parametrize("name", ["classifier", "lists", "counter", "reshaper"])
def test_a_printed_graph(name, described):
    program = export(name)
    assert described(str(program.graph), types=False) == described(program, types=False)


@pytest.mark.parametrize("name", ["classifier", "lists", "reshaper"])
def test_the_dialects_of_executorch(name, described):
    edge = to_edge(export(name)).exported_program()
    for text in str(edge), str(edge.graph):
        assert described(text, types=False) == described(edge, types=False)


def test_delegate_calls_count_in_a_printout():
    lowered = to_edge_transform_and_lower(export("interrupted"), partitioner=[XnnpackPartitioner()])
    program = lowered.exported_program()
    for text in str(program), str(program.graph):
        irlens.testing.assert_delegation(
            irlens.load(text.encode()), delegates=2, fallback={"aten.cumsum.default": 1}
        )


class Python(nn.Module):
    def __init__(self):
        super().__init__()
        self.layers = nn.Sequential(nn.ReLU(), nn.Tanh())
        self.scale = nn.Parameter(torch.ones(3))

    def forward(self, x, y, power=2):
        x = self.layers(x) @ -y.T / math.sqrt(x.shape[-1])
        x = torch.einsum("ij,jk->ik", x[:, None, 0], abs(y) ** power).to(torch.float16)
        x = nn.functional.gelu(x, approximate="tanh") * self.scale
        return {"first": x.softmax(dim=-1), "rest": (~(x >= 1) & (y != 0), torch.cat([x, y]))}


def test_operators_methods_and_modules_of_python(described):
    traced = fx.symbolic_trace(Python())
    live = described(traced, types=False, literals=False)
    assert described(str(traced), types=False, literals=False) == live
    bare = described(str(traced.graph), types=False, literals=False)
    assert [node[2:] for node in bare[0]] == [node[2:] for node in live[0]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"include_stride": True, "include_device": True},
        {"colored": True},
        {"expanded_def": True},
    ],
)
def test_what_torch_compile_logs(options, described):
    def function(x, y):
        x = x.relu()
        x += 1
        x[0] = y
        values, places = torch.max(x, 1)
        return values * -places, x.sum(dtype=torch.float64)

    modules = []
    torch.compiler.reset()
    compiled = torch.compile(function, backend=lambda module, _: modules.append(module) or module)
    compiled(torch.ones(2, 3), torch.ones(3))
    modules.append(make_fx(function, tracing_mode="fake")(torch.ones(2, 3), torch.ones(3)))
    for module in modules:
        text = module.print_readable(print_output=False, **options)
        assert described(text, types=False, literals=False) == described(
            module, types=False, literals=False
        )


def every_node(block):
    for node in block.nodes():
        yield node
        for inner in node.blocks():
            yield from every_node(inner)


def torchscript_graphs():
    model, inputs = example("classifier")
    traced = torch.jit.trace(model, inputs)
    return {
        "traced": traced.graph,
        "inlined": traced.inlined_graph,
        "frozen": torch.jit.freeze(traced).graph,
        "scripted": torch.jit.script(nn.TransformerEncoderLayer(8, 2, 8)).inlined_graph,
        "recurrent": torch.jit.script(nn.LSTMCell(2, 2)).inlined_graph,
    }


def test_torchscript_has_the_nodes_and_edges_of_the_graph(tmp_path):
    for name, original in torchscript_graphs().items():
        (tmp_path / "graph.txt").write_text(str(original))
        graph = Graph(tmp_path / "graph.txt")
        expected = [
            (n.kind(), *([f"%{v.debugName()}" for v in side] for side in (n.inputs(), n.outputs())))
            for n in every_node(original)
        ]
        found = [
            (n["op"], graph.names(n["inputs"]), graph.names(n["outputs"])) for n in graph.nodes
        ]
        assert found == expected, name
        assert not graph.json.get("diagnostics"), name


def test_frozen_torchscript_counts_the_work_of_the_program():
    frozen = irlens.load(
        str(
            torch.jit.trace(
                lambda x: nn.functional.conv_transpose2d(x, torch.ones(3, 5, 2, 2), stride=2),
                torch.ones(1, 3, 4, 4),
            ).graph
        ).encode()
    )
    assert frozen.stats(json=True)["macs"] == 3 * 16 * 5 * 4
