"""ExecuTorch's program managers, beside its own counts and the file that they write."""

from collections import Counter

import irlens
import pytest
from executorch import exir
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.devtools.backend_debug import get_delegation_info
from exporting import export
from make_executorch import SecretPartitioner

LOWERINGS = {
    "xnnpack": ("interrupted", XnnpackPartitioner),
    "tosa": ("classifier", lambda: TOSAPartitioner(TosaCompileSpec("TOSA-1.0+FP"))),
    "secret": ("views", SecretPartitioner),
}


def lower(kind):
    name, partitioner = LOWERINGS[kind]
    return exir.to_edge_transform_and_lower(export(name), partitioner=[partitioner()])


@pytest.mark.parametrize("kind", LOWERINGS)
def test_lowered_modules_hold_what_executorch_counts_as_delegated(kind):
    edge = lower(kind)
    info = get_delegation_info(edge.exported_program().graph_module)
    model = irlens.load(edge)
    payloads = [graph for graph in model.graphs if graph.role == "payload"]
    assert model.format == "executorch-edge"
    assert len(payloads) == model.stats(json=True)["delegate_calls"] == info.num_delegated_subgraphs
    held = Counter(node.op.replace(".", "_").lower() for graph in payloads for node in graph.nodes)
    assert held == {op: n.delegated for op, n in info.delegation_by_operator.items() if n.delegated}
    for graph in payloads:
        assert {node.backend for node in graph.nodes} == {graph.parent.op}


@pytest.mark.parametrize("kind", LOWERINGS)
def test_the_final_program_counts_as_its_file_does(kind):
    final = lower(kind).to_executorch()
    live, stored = irlens.load(final), irlens.load(final.buffer)
    assert live.format == "executorch-program"
    calls = [
        [(n.op, n.attributes["payload_bytes"]) for g in m.graphs for n in g.nodes if is_call(n)]
        for m in (live, stored)
    ]
    assert sorted(calls[0]) == sorted(calls[1]) != []
    assert [value.type for value in live.outputs] == [value.type for value in stored.outputs]


def is_call(node):
    return node.kind == "delegate_call"


def test_a_node_inside_a_lowered_module_is_explained():
    edge = lower("xnnpack")
    lowered = edge.exported_program().graph_module.lowered_module_1
    (node,) = (n for n in lowered.original_module.graph.nodes if "sigmoid" in n.name)
    told = irlens.load(edge).explain(node, json=True)
    assert told["placement"] == {"backend": "XnnpackBackend", "partition": "lowered_module_1"}
    assert "sigmoid()" in told["source"]["code"]
    assert irlens.load(lowered).explain(node, json=True)["target"] == "aten.sigmoid.default"
    assert node.name in irlens.load(edge, graph="lowered_module_1").show(nodes=True)


def test_a_partitioners_tags_show_before_lowering():
    program = exir.to_edge(export("views")).exported_program()
    tagged = SecretPartitioner().partition(program).tagged_exported_program
    tags = {
        n.name: n.meta["delegation_tag"] for n in tagged.graph.nodes if "delegation_tag" in n.meta
    }
    assert {
        node.name: node.partition for node in irlens.load(tagged).nodes if node.partition
    } == tags
    assert len(set(tags.values())) > 1


def test_each_method_is_a_graph():
    edge = exir.to_edge({"again": export("views"), "forward": export("interrupted")})
    model = irlens.load(edge)
    assert [graph.name for graph in model.graphs] == ["forward", "again"]
    assert [value.name for value in model.graph("again").inputs] == ["x", "y"]


def test_memory_planning_shows_in_the_metadata():
    final = exir.to_edge(export("classifier")).to_executorch()
    model = irlens.load(final)
    assert model.stats(json=True)["nodes"] == irlens.load(final.buffer).stats(json=True)["nodes"]
    for node in final.exported_program().graph.nodes:
        if node.name.startswith("aten_convolution"):
            spec = model.explain(node, json=True)["metadata"]["spec"]
            assert spec["mem_offset"] == node.meta["spec"].mem_offset
