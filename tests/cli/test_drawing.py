import struct
from xml.etree import ElementTree

import layout_score
import models
import onnx
import pytest
from harness import (
    CORPUS,
    EXAMPLE,
    MODELS,
    ROOT,
    TORCHSCRIPT,
    Picture,
    error,
    graphviz,
    run,
    svg_texts,
)
from models import make_node, model, weight

WHOLE = ["--flat", "--all-edges"]

# The fewest crossings of Graphviz's dot, or half those of the best peer where dot does not finish.
MOST_CROSSINGS = {
    "resnet50_ts": 0,
    "inception_v3_ts": 0,
    "bert12_dynamo": 10,
    "bert12_ts": 127,
    "densenet121_ts": 7268 // 2,
    "llama32_ts": 2574 // 2,
    "llama32_kv_dynamo": 3229 // 2,
    "llama32_kv_ts": 4362 // 2,
}


def score(picture):
    return layout_score.score(layout_score.read_drawing(picture.json))


def assert_sound(picture):
    result = score(picture)
    assert (result.node_overlaps, result.edges_through_nodes, result.upward_edges) == (0, 0, 0)
    return result


def layered(count):
    """Blocks of a MatMul, an Add of the shared mask, and a Concat with the block's own cache."""
    nodes = []
    for i in range(count):
        scope = f"/layers.{i}"
        nodes += [
            make_node("MatMul", [f"h{i}", f"w{i}"], [f"m{i}"], f"{scope}/MatMul"),
            make_node("Add", [f"m{i}", "mask"], [f"a{i}"], f"{scope}/Add"),
            make_node("Concat", [f"past_{i}", f"a{i}"], [f"present_{i}"], f"{scope}/Concat"),
            make_node("Relu", [f"present_{i}"], [f"h{i + 1}"], f"{scope}/Relu"),
        ]
    nodes.append(make_node("Softmax", [f"h{count}"], ["y"], "/Softmax"))
    inputs = ["h0", "mask", *(f"past_{i}" for i in range(count))]
    outputs = ["y", *(f"present_{i}" for i in range(count))]
    return model(nodes, inputs, outputs, [weight(f"w{i}", [[1] * 3] * 3) for i in range(count)])


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT, *CORPUS, *MODELS])
def test_layouts_are_sound(tmp_path, path):
    whole = Picture(path, tmp_path, *WHOLE)
    if len(whole.labels) < 10_000:  # Scoring a larger one takes minutes.
        crossings = assert_sound(whole).crossings
        assert crossings <= MOST_CROSSINGS.get(path.stem, crossings)
    for options in ([], ["--depth", "2"]):
        assert_sound(Picture(path, tmp_path, *options))


@pytest.mark.parametrize("path", [EXAMPLE, *MODELS])
def test_a_flat_drawing_has_every_operator_and_edge(tmp_path, path):
    graph = onnx.load(path, load_external_data=False).graph
    constants = {tensor.name for tensor in graph.initializer}
    sources = {value.name: value.name for value in graph.input}
    expected = []
    for index, node in enumerate(graph.node):
        if node.op_type == "Constant" or (
            node.op_type == "Identity" and node.input[0] in constants
        ):
            constants.update(node.output)
            continue
        expected += [
            (sources[name], f"#{index}") for name in node.input if name and name not in constants
        ]
        sources.update(dict.fromkeys(node.output, f"#{index}"))
    expected += [(sources[value.name], value.name) for value in graph.output]

    picture = Picture(path, tmp_path, *WHOLE)
    names = [
        box["comment"].split()[1] if "#" in box["comment"] else box["label"]
        for box in picture.objects
    ]
    assert sorted((names[edge["tail"]], names[edge["head"]]) for edge in picture.edges) == sorted(
        expected
    )


@pytest.mark.parametrize("path", MODELS)
def test_large_models_open_readable(tmp_path, path):
    assert len(Picture(path, tmp_path).boxes) <= 100


@pytest.mark.parametrize("options", [[], WHOLE, ["--depth", "0"]], ids=" ".join)
@pytest.mark.parametrize("name", models.HARD)
def test_every_format_is_valid(save, tmp_path, name, options):
    path = save(models.HARD[name]())
    picture = Picture(path, tmp_path, *options)
    result = score(picture)
    assert (result.node_overlaps, result.edges_through_nodes) == (0, 0)
    assert result.upward_edges == (name == "cycle")
    assert set(picture.labels) <= set(svg_texts(path, tmp_path, *options))
    graph, texts = graphviz(path, tmp_path, *options)
    assert set(picture.labels) <= set(texts)
    assert len(graph.get("edges", [])) == len(picture.edges)


def test_labels_are_exact(save, tmp_path):
    path = save(models.chain(models.NAMES))
    shown = [*models.NAMES[:5], r"名\n2", r"\x1b[31m\u202e", r"\N"]
    assert set(shown) <= set(svg_texts(path, tmp_path))
    assert {f"#{i} {name}" for i, name in enumerate(shown)} <= set(graphviz(path, tmp_path)[1])


def test_markup_stays_text(save, tmp_path):
    attack = "</text><script>alert(1)</script>]]>"
    node = make_node(attack, ["x"], ["y"], attack, equation="einsum('ij,jk->ik')")
    texts = svg_texts(save(model([node], name=attack)), tmp_path)
    assert {attack, "equation einsum('ij,jk->ik')"} <= set(texts)
    assert ElementTree.parse(tmp_path / "picture.svg").find(".//{*}script") is None


def test_long_labels_are_shortened_but_whole_in_json(save, tmp_path):
    path = save(models.HARD["long_label"]())
    assert max(map(len, svg_texts(path, tmp_path))) < 60
    assert any("n" * 20_000 in box["tooltip"] for box in Picture(path, tmp_path).boxes)


def test_a_box_shows_constants_and_key_attributes(tmp_path):
    picture = Picture(EXAMPLE, tmp_path, "--flat")
    assert picture.text_of("Conv") == [
        "Conv",
        "#0 patches",
        "W f32[16,3,4,4]",
        "B f32[16]",
        "strides [4,4]",
        "kernel_shape [4,4]",
    ]
    assert picture.edges[0]["label"] == "f32[1,3,32,32]"


def test_no_edge_passes_through_an_absent_operand(save, tmp_path):
    picture = Picture(save(models.optional()), tmp_path)
    positions = {picture.ends(edge): edge.get("headlabel") for edge in picture.edges}
    assert positions == {
        ("x", "Dropout"): None,
        ("Dropout", "Clip"): "0",
        ("hi", "Clip"): "2",
        ("Clip", "y"): None,
    }


def test_parallel_edges_show_both_positions(save, tmp_path):
    picture = Picture(save(models.multi_edge()), tmp_path)
    edges = [edge for edge in picture.edges if picture.ends(edge) == ("Split", "Concat")]
    assert [(edge["label"], edge["headlabel"]) for edge in edges] == [
        ("1: f32[1]", "0"),
        ("0: f32[1]", "1"),
        ("0: f32[1]", "2"),
    ]
    assert len({edge["pos"] for edge in edges}) == 3


def test_captured_values_are_dependencies(save, tmp_path):
    path = save(models.capture())
    picture = Picture(path, tmp_path)
    assert ("Relu", "If") in picture.pairs
    assert "w = [1,2]" in picture.text_of("If")
    assert sorted(picture.frames) == ["else_branch", "then_branch"]
    assert graphviz(path, tmp_path)[0]["_subgraph_cnt"] == 2
    assert "then_branch 1 node, not shown" in Picture(path, tmp_path, "--depth", "0").text_of("If")


def test_a_function_body_is_drawn_with_its_arguments(save, tmp_path):
    assert "alpha 0.25" in Picture(save(models.with_function()), tmp_path).text_of("LeakyRelu")


def test_a_long_chain_of_calls_is_cut_off(save, tmp_path):
    def call(index, source, result):
        return make_node(f"F{index}", [source], [result], domain="c")

    functions = [models.function(f"F{i}", [call(i + 1, "a", "b")]) for i in range(500)]
    picture = Picture(save(model([call(0, "x", "y")], functions=functions)), tmp_path, "--flat")
    assert len(picture.frames) == 100
    assert picture.text_of("F100")[-1] == "function 1 node, not shown"


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT])
def test_folding(tmp_path, path):
    assert "blocks.0–3 ×4" in Picture(path, tmp_path).frames
    assert "blocks.0–3 ×4" in Picture(path, tmp_path, "--depth", "0").labels
    assert {"attention", "mlp"} <= set(Picture(path, tmp_path, "--depth", "1").labels)
    assert Picture(path, tmp_path, "--depth", "2").labels.count("Softmax") == 1
    flat = Picture(path, tmp_path, "--flat")
    assert (flat.frames, flat.labels.count("Softmax")) == ([], 4)


def test_two_large_modules_are_not_all_that_opens(save, tmp_path):
    parts = [f"/{half}/{'p' * size}/" for half in ("encoder", "decoder") for size in range(1, 36)]
    model = models.chain([f"{part}op{step}" for part in parts for step in range(2)])
    assert Picture(save(model), tmp_path).frames[:2] == ["encoder", "decoder"]


def test_an_open_repeat_is_wired_like_one_block(save, tmp_path):
    assert Picture(save(layered(32)), tmp_path).pairs == sorted(
        [
            ("h0", "MatMul"),
            ("MatMul", "Add"),
            ("mask", "Add"),
            ("Add", "Concat"),
            ("past_0–31 ×32", "Concat"),
            ("Concat", "present_0–31 ×32"),
            ("Concat", "Relu"),
            ("Relu", "Softmax"),
            ("Softmax", "y"),
        ]
    )


def test_parallel_values_are_bundled_unless_all_edges_are_wanted(save, tmp_path):
    path = save(layered(32))
    assert "32 × f32[2]" in [
        edge.get("label") for edge in Picture(path, tmp_path, "--depth", "0").edges
    ]
    assert len(Picture(path, tmp_path, "--depth", "0", "--all-edges").edges) == 2 * 32 + 4


def test_a_block_that_differs_is_not_called_a_repeat(save, tmp_path):
    proto = layered(32)
    proto.graph.initializer[10].CopyFrom(weight("w10", [[1] * 4] * 4))
    proto.graph.node[4 * 20 + 3].op_type = "Sigmoid"
    labels = Picture(save(proto), tmp_path, "--depth", "0").labels
    assert [label for label in labels if label.startswith("layers")] == [
        "layers.0–9 ×10",
        "layers.10",
        "layers.11–19 ×9",
        "layers.20",
        "layers.21–31 ×11",
    ]


def test_a_module_that_is_called_twice_makes_no_cycle(save, tmp_path):
    path = save(models.chain(["/a/1", "/a/2", "/b/1", "/b/2", "/a/3", "/a/4"]))
    picture = Picture(path, tmp_path, "--depth", "0")
    assert picture.pairs == [("a", "b"), ("a", "y"), ("b", "a"), ("x", "a")]
    assert_sound(picture)


def test_widely_shared_values_become_stubs(save, tmp_path):
    path = save(models.deep_chain())
    assert Picture(path, tmp_path, "--flat").labels.count("mask") == 1 + 200 + 1
    whole = Picture(path, tmp_path, *WHOLE)
    assert whole.pairs.count(("mask", "Add")) == 200
    assert assert_sound(whole).crossings == 0


def test_a_graph_of_long_lines_stays_in_one_piece(save, tmp_path):
    count = 600
    nodes = [
        make_node("Add", [f"v{n}", f"v{max(n - 200, 0)}"], [f"v{n + 1}"]) for n in range(count)
    ]
    picture = Picture(save(model(nodes, ["v0"], [f"v{count}"])), tmp_path, "--flat")
    assert picture.pairs.count(("Add", "Add")) >= count - 1
    assert picture.labels.count("v1") == 2
    assert_sound(picture)


def test_the_readme_picture_is_current(tmp_path):
    run("draw", EXAMPLE, "--depth", "1", "-o", tmp_path / "p.svg")
    assert (tmp_path / "p.svg").read_text() == (ROOT / "docs/tiny_vit.svg").read_text()


def test_png(tmp_path):
    run("draw", EXAMPLE, "-o", tmp_path / "p.PNG")
    run("draw", EXAMPLE, "-o", tmp_path / "p.svg")
    svg = ElementTree.parse(tmp_path / "p.svg").getroot()
    size = struct.unpack(">II", (tmp_path / "p.PNG").read_bytes()[16:24])
    assert size == (2 * int(svg.get("width")), 2 * int(svg.get("height")))


def test_png_says_what_it_lacks(save, tmp_path):
    assert "install librsvg2-bin" in error(
        "draw", EXAMPLE, "-o", tmp_path / "p.png", env={"PATH": ""}
    )
    assert "too large for a legible PNG" in error(
        "draw", save(models.deep_chain()), "--flat", "-o", tmp_path / "p.png"
    )
    assert not (tmp_path / "p.png").exists()
