import collections
import csv
import os
from pathlib import Path

import models
import numpy as np
import onnx
import pytest
from harness import CORPUS, EXAMPLE, FIXTURES, MODELS, TORCHSCRIPT, lines, stats
from models import make_node, model, value, weight


def all_graphs(graph):
    yield graph
    for node in graph.node:
        for attribute in node.attribute:
            for inner in [attribute.g] if attribute.HasField("g") else attribute.graphs:
                yield from all_graphs(inner)


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT, *CORPUS, *MODELS])
def test_counts_agree_with_onnx(path):
    graphs = list(all_graphs(onnx.load(path, load_external_data=False).graph))
    weights = [w for graph in graphs for w in [*graph.initializer, *graph.sparse_initializer]]
    result = stats(path)
    assert result["format"] == "onnx"
    assert result["delegate_calls"] == 0
    assert result["ops"] == collections.Counter(n.op_type for graph in graphs for n in graph.node)
    assert result["nodes"] == sum(len(graph.node) for graph in graphs)
    assert result["parameters"] == sum(int(np.prod(w.dims)) for w in weights)
    for key in ("nodes", "weight_bytes", "macs"):
        assert sum(row[key] for row in result["by_element_type"]) == result[key]


@pytest.mark.parametrize("path", CORPUS)
def test_counts_agree_with_the_corpus_table(path):
    corpus = Path(os.environ["IRLENS_CORPUS"])
    with (corpus / "EXPECTED.tsv").open() as file:
        expected = {row["file"]: row["nodes"] for row in csv.DictReader(file, delimiter="\t")}
    assert stats(path)["nodes"] == int(expected[str(path.relative_to(corpus))])


@pytest.mark.parametrize(
    ("op", "shapes", "attributes", "expected"),
    [
        ("Conv", [(1, 4, 8, 8), (6, 2, 3, 3)], {"group": 2}, 6 * 6 * 6 * 2 * 3 * 3),
        ("ConvTranspose", [(1, 4, 8, 8), (4, 5, 2, 2)], {"strides": [2, 2]}, 4 * 8 * 8 * 5 * 2 * 2),
        ("MatMul", [(7, 1, 2, 3), (5, 3, 4)], {}, 7 * 5 * 2 * 3 * 4),
        ("MatMul", [(3,), (3,)], {}, 3),
        ("Gemm", [(3, 2), (5, 3)], {"transA": 1, "transB": 1}, 2 * 3 * 5),
        ("Einsum", [(2, 3), (3, 5)], {"equation": "ij, jk -> ik"}, 2 * 3 * 5),
        (
            "LSTM",
            [(7, 2, 3), (1, 20, 3), (1, 20, 5)],
            {"hidden_size": 5},
            7 * 2 * (20 * 3 + 20 * 5),
        ),
        ("Attention", [(1, 2, 3, 8), (1, 2, 5, 8), (1, 2, 5, 4)], {}, 2 * 3 * 5 * (8 + 4)),
        ("Relu", [("N", 3)], {}, 0),
        ("MatMul", [("N", 3), (3, 4)], {}, None),
    ],
)
def test_multiply_accumulates(save, op, shapes, attributes, expected):
    inputs = [value(f"x{i}", shape) for i, shape in enumerate(shapes)]
    node = make_node(op, [item.name for item in inputs], ["y"], **attributes)
    result = stats(
        save(onnx.shape_inference.infer_shapes(model([node], inputs, [value("y", None)])))
    )
    assert (result["macs"], result["nodes_with_unknown_macs"]) == (expected or 0, expected is None)


def test_the_examples_work_adds_up():
    tokens, width = 64, 16
    block = tokens * (4 * width * width + 2 * tokens * width + 4 * width * width)
    assert stats(EXAMPLE)["macs"] == tokens * width * 3 * 4 * 4 + 4 * block + width * 10


def test_unknown_work_is_not_shown_as_none(save):
    nodes = [make_node("Op", ["x"], ["t"], domain="c"), make_node("MatMul", ["t", "t"], ["y"])]
    assert "MatMul 1 - ?" in lines("stats", save(model(nodes)))


def test_both_exporters_give_the_same_work():
    assert stats(TORCHSCRIPT)["macs"] == stats(EXAMPLE)["macs"]


def test_a_shared_weight_counts_once_for_its_first_user(save):
    nodes = [
        make_node("Identity", ["w"], ["alias"]),
        make_node("Add", ["x", "alias"], ["a"]),
        make_node("Mul", ["a", "w"], ["y"]),
    ]
    result = stats(
        save(model(nodes, weights=[weight("w", [1, 2]), weight("unused", [3], np.int8)]))
    )
    assert {row["name"]: row["weight_bytes"] for row in result["by_operator"]} == {
        "Add": 8,
        "Identity": 0,
        "Mul": 0,
        "(unused)": 1,
    }
    assert result["weight_bytes"] == 9


def test_packed_weights_count_their_packed_size(save):
    sizes = {
        row["name"]: row["weight_bytes"] for row in stats(save(models.low_bit()))["by_element_type"]
    }
    assert sizes == {"int4": 2, "float4e2m1": 2, "float8e8m0": 4, "bfloat16": 4, "float32": 0}


def test_a_precompiled_context_is_a_delegate_call(save):
    node = make_node("EPContext", ["x"], ["y"], domain="com.microsoft", source="QNN")
    assert stats(save(model([node])))["delegate_calls"] == 1


def test_scratch_memory_is_listed_beside_the_arenas():
    path = FIXTURES / "executorch/ethos_u.pte"
    (scratch,) = stats(path)["scratch_memory"]
    assert f"scratch_size={scratch['bytes']}" in " ".join(lines("show", "--attrs", path))
    assert any(line.startswith("forward scratch") for line in lines("stats", path))


def test_an_input_with_a_default_is_listed(save):
    made = model([make_node("Add", ["w", "x"], ["y"])], ["w", "x"], weights=[weight("w", [1, 2])])
    assert {"Inputs x float32[2]", "w float32[2] has a default"} <= set(lines(save(made)))
    assert "input w float32[2] has a default" in lines("show", "--nodes", save(made))
    made.ir_version = 3  # Until then every weight had to be an input.
    assert "w float32[2] has a default" not in lines(save(made))
