"""Layers, blocks and stages that irlens finds where the file names no modules."""

import random
import re

import pytest
import synthetic
import unnamed_networks
from harness import EXAMPLE, MODELS, Picture, output, snapshot, stats, svg_texts


def groups(path):
    return {row["name"]: row for row in stats(path)["by_module"] if row.get("discovered")}


def repeats(picture):
    """Each repeated group's name and count."""
    found = (
        re.search(r"(\S+)\.\d+–\d+ ×(\d+)", label) for label in picture.frames + picture.labels
    )
    return [(match[1], int(match[2])) for match in found if match]


def test_a_transformer_is_its_layers(save, tmp_path):
    path = save(unnamed_networks.transformer(7))
    assert repeats(Picture(path, tmp_path)) == [("layer", 7)]
    found = groups(path)
    for layer in range(7):
        assert found[f"layer.{layer}"]["nodes"] == 25
        assert found[f"layer.{layer}.attention"]["macs"] == 4 * 4 * 8 * 8 + 2 * 4 * 4 * 8
        assert found[f"layer.{layer}.feed_forward"]["macs"] == 2 * 4 * 8 * 16
        assert found[f"layer.{layer}.attention.normalization"]["nodes"] == 6


def test_the_order_of_the_nodes_does_not_matter(save):
    model = unnamed_networks.transformer(5)
    expected = groups(save(model))
    waiting, known = list(model.graph.node), {"x", *(w.name for w in model.graph.initializer)}
    del model.graph.node[:]
    choose = random.Random(1).choice
    while waiting:
        node = choose([node for node in waiting if known.issuperset(node.input)])
        waiting.remove(node)
        known.update(node.output)
        model.graph.node.append(node)
    assert groups(save(model)) == expected


def test_a_layer_of_another_size_is_not_passed_off_as_the_same(save, tmp_path):
    picture = Picture(save(unnamed_networks.transformer(9, hidden={4: 32})), tmp_path)
    texts = " ".join(item.get("comment", "") for item in picture.objects)
    assert ("layer", 9) not in repeats(picture) or "sizes differ" in texts
    assert sum(count for name, count in repeats(picture) if name == "layer") >= 8


def test_a_resnet_is_its_stages(save):
    found = groups(save(unnamed_networks.resnet([3, 4, 6, 3])))
    stages = [row["nodes"] for name, row in found.items() if re.fullmatch(r"stage\.\d", name)]
    assert stages == [5 * blocks + 1 for blocks in (3, 4, 6, 3)]


def test_a_group_is_marked_and_can_be_selected(save, tmp_path):
    path = save(unnamed_networks.transformer(4))
    text = output("stats", path)
    assert re.search(r"(?m)^layer\.0 ~", text)
    assert "irlens found the group in the graph" in text
    chosen = re.findall(r"(?m)^(\d+)", output("show", path, "--nodes", "--scope", "layer.2"))
    assert set(map(int, chosen)) == set(range(50, 75))
    picture = Picture(path, tmp_path)
    assert svg_texts(path, tmp_path).count("~") == len(picture.frames) + 2  # The normalizations.
    assert "layer" not in str(snapshot(path))


def test_weights_names_are_a_hint(save, tmp_path):
    model = unnamed_networks.transformer(4)
    names = {w.name: f"h.{i // 10}.{w.name}" for i, w in enumerate(model.graph.initializer)}
    for weight in model.graph.initializer:
        weight.name = names[weight.name]
    for node in model.graph.node:
        node.input[:] = [names.get(name, name) for name in node.input]
    assert any(
        "h.2" in text
        for text in svg_texts(save(model), tmp_path, "--scope", "layer.2", "--depth", "0")
    )


def test_named_modules_and_small_graphs_stay_as_they_are(save):
    assert groups(EXAMPLE) == {}
    assert stats(save(unnamed_networks.transformer(1)))["by_module"] == []


@pytest.mark.parametrize("shape", ["deep", "wide", "skips", "fan"])
def test_groups_add_up_on_graphs_without_layers(save, shape):
    figures = stats(save(synthetic.model_of(shape, 3000)))
    rows = [row["nodes"] for row in figures["by_module"] if row["depth"] == 1]
    assert sum(rows) == figures["nodes"] == 3000


@pytest.mark.parametrize("path", MODELS)
def test_real_models_keep_their_structure_without_names(save, tmp_path, path):
    bare = save(unnamed_networks.stripped(path))
    picture = Picture(bare, tmp_path, "--ignore-external-data")
    assert len(picture.boxes) <= 120
    if layers := re.match(r"(?:llama|bert)(\d+)", path.stem):
        assert ("layer", int(layers[1])) in repeats(picture)
    if path.stem.startswith("resnet50"):
        assert sum(bool(re.fullmatch(r"stage\.\d", name)) for name in groups(bare)) == 4
