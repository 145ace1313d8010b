import json

import models
import pytest
from harness import (
    CORPUS,
    EXAMPLE,
    FIXTURES,
    MODELS,
    TORCHSCRIPT,
    error,
    lines,
    output,
    run,
    snapshot,
    warnings,
)


def views(path, directory, *weights):
    run("draw", path, "-o", directory / "view.svg")
    return [
        output(path),
        output("show", path, "--attrs", *weights),
        output("stats", path, "--json"),
        output("show", path, "--json", *weights),
        output("inspect", "model", path, "--show", "layers", "attrs").split("\n", 1)[1],
        (directory / "view.svg").read_text(),
    ]


def assert_round_trip(path, save, *weights):
    copy = save(output("show", path, "--json", *weights).encode(), "copy.json")
    assert views(copy, copy.parent, *weights) == views(path, copy.parent, *weights)
    assert warnings(copy) == warnings(path)


@pytest.mark.parametrize("weights", [[], ["--weights"]])
@pytest.mark.parametrize("name", models.HARD)
def test_hard_cases_round_trip(save, name, weights):
    assert_round_trip(save(models.HARD[name]()), save, *weights)


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT, *CORPUS])
def test_files_round_trip_with_weights(save, path):
    assert_round_trip(path, save, "--weights")


@pytest.mark.parametrize("path", [EXAMPLE, *MODELS])
def test_files_round_trip_without_weights(save, path):
    assert_round_trip(path, save)


def test_weights_are_left_out_unless_asked_for(save):
    copy = save(output("show", EXAMPLE, "--json").encode())
    assert "(the snapshot was written without --weights)" in output("show", copy, "--weights")


def test_it_is_strict_json_with_whole_labels(save):
    def refuse(constant):
        raise AssertionError(constant)

    text = output("show", save(models.every_attribute()), "--json")
    attributes = dict(json.loads(text, parse_constant=refuse)["nodes"][0]["attributes"])
    assert attributes["i"] == {"int": str(2**62 + 1)}
    assert attributes["odd"][:4] == [{"float32": word} for word in ("inf", "-inf", "nan", "-0")]
    assert snapshot(save(models.HARD["long_label"]()))["nodes"][0]["name"] == "n" * 20_000


def test_version_1_opens_whole():
    stored = FIXTURES / "snapshot_v1.json"
    assert (
        output("show", stored, "--attrs", "--weights") == (FIXTURES / "snapshot_v1.txt").read_text()
    )
    assert snapshot(stored, "--weights") == json.loads(stored.read_text())


@pytest.mark.parametrize(
    "resave",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: json.dumps(json.loads(text), indent=2, sort_keys=True).encode(),
    ],
    ids=["byte-order mark", "UTF-16", "CRLF", "sorted and indented"],
)
def test_a_resaved_snapshot_is_the_same(save, resave):
    text = (FIXTURES / "snapshot_v1.json").read_text()
    assert snapshot(save(resave(text)), "--weights") == json.loads(text)


def test_a_selection_stands_alone(save):
    part = save(output("show", TORCHSCRIPT, "--json", "--scope", "blocks.2.mlp").encode())
    listing = lines("show", part, "--nodes")
    assert listing[0] == "input /blocks/blocks.2/norm2/LayerNormalization_output_0 float32[1,64,16]"
    assert listing[-1] == "output /blocks/blocks.2/mlp/mlp.2/Add_output_0 float32[1,64,16]"
    original = lines("show", TORCHSCRIPT, "--scope", "blocks.2.mlp")
    assert [line.split()[:3] for line in listing[1:-1]] == [
        line.split()[:3] for line in original[:-1]
    ]


def test_a_selection_keeps_subgraphs_whole(save):
    part = save(output("show", save(models.capture()), "--json", "--node", "t").encode())
    listing = lines("show", part, "--nodes")
    assert "input r float32[2]" in listing
    assert "0 Mul e float32[2] (r, w) -> e" in listing


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda s: s.update(irlens_snapshot=2), "format version 2, and this irlens reads up to 1"),
        (lambda s: s.pop("values"), '"values" has no row'),
        (lambda s: s["nodes"][1].update(inputs=[99]), 'nodes[1]: "values" has no row 99'),
        (lambda s: s["nodes"][0].update(op=3), 'nodes[0]: "op" must be a string'),
        (
            lambda s: s["nodes"][0].update(outputs=s["nodes"][1]["outputs"]),
            "cannot be the producer",
        ),
        (lambda s: s["graphs"][1].update(parent=2), "comes before the graph that it is in"),
        (lambda s: s["tensors"][0].update(data="!!!!"), "not Base64"),
        (lambda s: s["tensors"][0].update(sparse_values=0, sparse_indices=0), "lacks dense values"),
    ],
)
def test_a_damaged_snapshot_names_the_place(save, edit, cause):
    content = snapshot(save(models.capture()))
    edit(content)
    assert cause in error(save(json.dumps(content).encode()))


def test_a_cut_off_snapshot(save):
    assert "cut off at line" in error(save(output("show", EXAMPLE, "--json").encode()[:5000]))
