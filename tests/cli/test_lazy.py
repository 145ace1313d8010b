import json
import re

import models
import pytest
from graph import Graph, attributes
from harness import (
    FIXTURES,
    error,
    files_under,
    graphviz,
    lines,
    output,
    run,
    snapshot,
    stats,
    warnings,
)

FOLDER = FIXTURES / "lazy"
NAMES = sorted(path.stem for path in FOLDER.glob("*.dot"))
XLA = """IR {
  %0 = s64[<=5,1]{1,0} xla::device_data(), location=step@train.py:12, xla_shape=s64[<=5,1]{1,0}
  %1 = (f32[2]{0}, /*index=1*/pred[]) xla::pair(%0, %0) tensor_ids = [8, 109], num_outputs=2
  %2 = f32[] aten::einsum(%1.1), dynamic_dims: (0, 1), text=ij, jk, pad=((0, 1), [2, 3)), ROOT=0
}
"""


def as_lazy(*arguments):
    return output("show", *arguments, "--style", "lazy")


def blocks(text):
    return re.findall(r"^IR \{\n.*?^\}\n", text, re.S | re.M)


@pytest.mark.parametrize("name", NAMES)
def test_pytorchs_text_and_dot_are_reproduced(name, tmp_path):
    assert as_lazy(FOLDER / f"{name}.txt") == (FOLDER / f"{name}.txt").read_text()
    run("draw", FOLDER / f"{name}.txt", "--style", "lazy", "-o", tmp_path / "graph.dot")
    assert (tmp_path / "graph.dot").read_text() == (FOLDER / f"{name}.dot").read_text()


@pytest.mark.parametrize("name", ["classifier", "gradients"])
def test_any_graph_is_numbered_as_pytorch_would(save, name):
    content = snapshot(FOLDER / f"{name}.txt")
    content["nodes"].reverse()
    for index, node in enumerate(content["nodes"]):
        dropped = ("ROOT", "NodeType", "num_outputs")
        node["attributes"] = [pair for pair in node["attributes"] if pair[0] not in dropped]
        node |= {"index": index, "metadata": []}
    expected = re.sub(r", NodeType=\w+", "", (FOLDER / f"{name}.txt").read_text())
    assert as_lazy(save(json.dumps(content).encode())) == expected


def test_another_format_in_this_notation_reads_back(save):
    text = as_lazy(FIXTURES / "pt2/lists.pt2")
    assert "[Float[2,2], Long[2,2]] aten.topk.default(%6), num_outputs=2, k=2, ROOT=1\n" in text
    assert as_lazy(save(text.encode())) == text
    nested = save(as_lazy(FIXTURES / "executorch/choice.pte").encode())
    assert (len(snapshot(nested)["graphs"]), warnings(nested)) == (5, [])


@pytest.mark.parametrize("name", models.HARD)
def test_hard_cases_give_valid_dot_and_one_line_for_each_node(save, tmp_path, name):
    path = save(models.HARD[name]())
    if name != "big8000":
        graph, _ = graphviz(path, tmp_path, "--style", "lazy")
        assert len(graph.get("objects", [])) == len(blocks(as_lazy(path))[0].splitlines()) - 2


def test_the_style_has_only_text_and_dot(tmp_path):
    path = FOLDER / "roots.txt"
    assert "only as DOT" in error("draw", path, "--style", "lazy", "-o", tmp_path / "a.svg")
    assert "contradict" in error("show", path, "--style", "lazy", "--json")


def test_results_and_roots():
    graph = Graph(FOLDER / "roots.txt")
    sort = graph.only("aten::sort")
    assert [graph.values[v]["type"]["element"] for v in sort["outputs"]] == ["float32", "int64"]
    assert graph.only("aten::mul")["inputs"] == sort["outputs"][:1] * 2
    outputs = graph.names(port["value"] for port in graph.graphs[0]["outputs"])
    assert outputs == ["%1.0", "%1.1", "%4", "%2"]


def test_xlas_shapes_locations_and_odd_attributes(save):
    path = save(XLA.encode())
    graph = Graph(path)
    data, pair, einsum = graph.nodes
    assert graph.shape(data["outputs"][0]) == ["<=5", 1]
    assert graph.frames(data) == [{"file": "train.py", "line": 12, "function": "step"}]
    assert attributes(pair) == {"tensor_ids": "[8, 109]", "num_outputs": 2}
    assert graph.values[einsum["inputs"][0]]["type"]["element"] == "bool"
    assert attributes(einsum) == {
        "dynamic_dims": "(0, 1)",
        "text": "ij, jk",
        "pad": "((0, 1), [2, 3))",
        "ROOT": 0,
    }
    assert as_lazy(path) == XLA


def test_a_dump_file_lists_its_steps_with_their_frames():
    path = FOLDER / "steps.txt"
    (last,) = (line for line in lines(path) if line.startswith("1 graph1"))
    assert re.fullmatch(r"1 graph1 5 ScheduleSyncTensorsGraph at make_torch.py:\d+ compiled", last)
    assert any(line.startswith("mark_step (torch/_lazy/") for line in lines(path, "--graph", "1"))
    assert as_lazy(path, "--graph", "1") == blocks(path.read_text())[1]
    assert "ambiguous" in error(path, "--node", "%3")
    assert stats(path, "--graph", "1", "--node", "%3")["ops"] == {"aten::add": 1}


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.rstrip().encode("utf-8-sig"),
        lambda text: re.sub(r"(?m)^(?=.)", "[rank0] 12:00 INFO 50% ", f"start\n{text}end").encode(),
        lambda text: text.replace("  %2", "a warning from another thread\n%2").encode(),
    ],
)
def test_text_as_people_save_it(save, saved):
    text = (FOLDER / "roots.txt").read_text()
    assert as_lazy(save(saved(text))) == text


def test_gaps_are_reported(save):
    text = (FOLDER / "roots.txt").read_text().splitlines(keepends=True)
    assert warnings(save("".join([text[0], "  ...\n", *text[2:4], text[4][:30]]).encode())) == [
        "line 2 leaves nodes out",
        "line 5 cannot be read as a node, and is left out",
        "the graph that starts at line 1 is cut off at line 5",
        'nothing defines "%0", an input of #0 aten::sort "%1"',
    ]


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "lazy/*"))
def test_public_dumps_are_reproduced(path):
    assert blocks(as_lazy(path)) == blocks(path.read_text().replace("  ...\n", ""))


def one_node(tail):
    return f"IR {{\n  %0 = [Float[2]] aten::f(){tail}\n}}\n".encode()


VALUES = [
    ", ROOT=0",
    ", dim=-1",
    ", alpha=1e-05",
    ", stride=2 2",
    ", size=(4, 2)",
    ", device=CPU0",
    ", device=TPU:0",
    ", xla_shape=f32[4]{0}",
    ", location=step@train.py:12",
    ", NodeType=N5torch4lazy10DeviceDataE",
]


@pytest.mark.parametrize("tail", VALUES)
def test_text_that_is_glued_to_a_line_is_no_part_of_its_last_attribute(save, tail):
    path = save(one_node(tail))
    assert warnings(path) == []
    clean = as_lazy(path)
    for glued in "Epoch 3", " step done, loss=0.25":
        result = run("show", "-", "--style", "lazy", input=one_node(tail + glued))
        assert result.stdout == clean
        assert "line 2 is cut short or runs into other text" in result.stderr


def test_text_that_is_glued_to_a_node_without_attributes_is_reported(save):
    (only,) = warnings(save(one_node(" Epoch 3")))
    assert "runs into other text" in only


@pytest.mark.parametrize("value", ["inference mode", "0x1f", "3x3", "(1), (2)", "0, inf", "a b"])
def test_values_that_only_start_like_numbers_stay_whole(save, value):
    path = save(one_node(f", mode={value}"))
    assert (warnings(path), attributes(Graph(path).nodes[0])) == ([], {"mode": value})
