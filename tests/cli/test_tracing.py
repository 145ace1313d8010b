"""`--from`."""

import json

import models
import onnx
import pytest
from edits import edited
from harness import EXAMPLE, FIXTURES, lines, output, stats
from onnx.helper import make_node
from test_tensorrt import engine, layer

CLASSIFIER = FIXTURES / "pt2/classifier.pt2"
PROGRAMS = FIXTURES / "executorch"


def told(*arguments):
    return json.loads(output("explain", "--json", *arguments))


def steps(*arguments):
    return [(step.get("op"), step.get("found_by")) for step in told(*arguments)["traced"]]


def test_a_stripped_model_borrows_all_its_modules_and_lines(save):
    other, origins = edited(onnx.load(EXAMPLE), 0, 0, shuffle=True)
    path = save(other)
    assert all("discovered" in row for row in stats(path)["by_module"][:-1])
    by_name = lambda rows: {row["name"]: row["nodes"] for row in rows}  # noqa: E731
    assert by_name(stats(path, "--from", EXAMPLE)["by_module"]) == by_name(
        stats(EXAMPLE)["by_module"]
    )
    for index in range(0, len(origins), 9):
        assert (
            told(path, index, "--from", EXAMPLE)["stack"]
            == told(EXAMPLE, origins[index][0])["stack"]
        )


def test_a_layer_leads_to_its_onnx_nodes(save):
    nodes = onnx.load(EXAMPLE).graph.node[5:7]
    path = save(
        engine(
            layer("k", ["x"], ["y"], Metadata="\x1f".join(f"[ONNX Layer: {n.name}]" for n in nodes))
        )
    )
    assert steps(path, 0, "--from", EXAMPLE) == [(node.op_type, "origin") for node in nodes]


@pytest.mark.parametrize(
    ("node", "code"), [(9, "self.conv(x)"), (12, "self.pool("), (16, "self.head(")]
)
def test_a_tosa_operator_leads_to_its_line_with_and_without_debug_information(save, node, code):
    stored = json.loads(output("show", "--json", PROGRAMS / "tosa.pte"))
    address = f"#0/payload/{node}"
    assert steps(PROGRAMS / "tosa.pte", address, "--from", CLASSIFIER)[0][1] == "origin"
    for item in stored["nodes"]:
        for key in ("origins", "trace", "scope", "metadata"):
            item.pop(key, None)
    bare = save(json.dumps(stored).encode())
    assert told(bare, address)["source"] is None
    assert code in told(bare, address, "--from", CLASSIFIER)["source"]["code"]


def test_a_debug_handle_leads_into_an_etrecord():
    found = steps(PROGRAMS / "xnnpack.pte", "#2/payload/2", "--from", PROGRAMS / "xnnpack.etrecord")
    assert found == [("aten.sigmoid.default", "debug handle")]


def test_stages_chain_and_a_dead_end_is_said():
    program = PROGRAMS / "classifier.pte"
    text = lines(
        "explain", program, 2, "--from", PROGRAMS / "classifier.etrecord", "--from", CLASSIFIER
    )
    assert any(
        line.startswith("Traced to classifier.etrecord: #2 aten.relu.default") for line in text
    )
    assert any(line.startswith("classifier.pt2: #2 aten.relu.default") for line in text)
    stranger = lines("explain", program, 2, "--from", FIXTURES / "pt2/choice.pt2")
    (traced,) = (line for line in stranger if line.startswith("Traced to"))
    assert ", a guess by " in traced
    assert not any(".py:" in line for line in stranger)


def test_a_node_that_several_ways_lead_to_is_named_once(save):
    def stage(name, *nodes):
        return save(models.model(list(nodes)), name)

    split = stage(
        "b.onnx", make_node("Neg", ["x"], ["t"], "p"), make_node("Abs", ["t"], ["y"], "q")
    )
    whole = stage("a.onnx", make_node("NegAbs", ["x"], ["y"], domain="c"))
    last = save(engine(layer("k", ["x"], ["y"], Metadata="[ONNX Layer: p]\x1f[ONNX Layer: q]")))
    found = steps(last, 0, "--from", split, "--from", whole)
    assert [op for op, _ in found] == ["Neg", "Abs", "NegAbs"]


def test_check_borrows_source_lines():
    report = output(
        "check",
        PROGRAMS / "classifier.pte",
        "--forbid",
        "aten.relu.*",
        "--from",
        CLASSIFIER,
        code=1,
    )
    assert "from networks.py:15" in report
