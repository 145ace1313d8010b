"""`irlens explain`, and failure bundles as the command reads them."""

import json
import shutil
from xml.etree import ElementTree

import models
import pytest
from harness import EXAMPLE, FIXTURES, error, lines, on_terminal, output, run, snapshot, stats

CLASSIFIER = FIXTURES / "pt2/classifier.pt2"
BUNDLE = FIXTURES / "bundle_v1"


def told(*arguments):
    return json.loads(output("explain", "--json", *arguments))


def test_all_facts_come_together():
    text = lines("explain", CLASSIFIER, "add")
    for line in (
        "Kind call_function",
        "Name add",
        "Target aten.add.Tensor",
        'Arguments self relu float32[1,4,4,4] from #2 aten.relu.default "relu"',
        "Keywords none",
        "Results add float32[1,4,4,4]",
        'Users #4 aten.max_pool2d.default "max_pool2d"',
        "Placement none",
        "Module block (networks.Block)",
        "> networks.py:15 in forward",
        "> 3 aten.add.Tensor add float32[1,4,4,4] (relu, conv2d) -> add",
    ):
        assert line in text


def test_json_has_producers_and_literals():
    node = told(CLASSIFIER, "max_pool2d")
    operand, window = node["args"][:2]
    assert operand["values"][0]["producer"] == {
        "node": "#3",
        "name": "add",
        "op": "aten.add.Tensor",
    }
    assert (window["name"], window["literal"]) == ("kernel_size", [2, 2])
    assert [user["name"] for user in node["users"]] == ["flatten"]
    assert node["source"]["code"] == "x = self.pool(self.block(self.stem(x)))"


@pytest.mark.parametrize(
    "name",
    [
        "hard_cases.onnx",
        "pt2/choice.pt2",
        "executorch/xnnpack.pte",
        "executorch/secret.etrecord",
        "tosa/failed.tosa",
        "lazy/roots.txt",
    ],
)
def test_a_snapshot_explains_as_its_original(name, tmp_path):
    stored = tmp_path / "snapshot.json"
    stored.write_text(output("show", "--json", FIXTURES / name))
    count = sum(node["graph"] == 0 for node in snapshot(stored)["nodes"])
    for node in [*(f"#{index}" for index in range(count)), "output"]:
        assert output("explain", stored, node) == output("explain", FIXTURES / name, node)
        assert told(stored, node) == told(FIXTURES / name, node)


def test_inputs_and_weights_are_explained():
    assert [user["name"] for user in told(CLASSIFIER, "x")["users"]] == ["conv2d"]
    assert told(CLASSIFIER, "p_head_bias")["results"][0]["type"] == "float32[5]"


def test_a_line_leads_to_every_node_below_it():
    def nodes(place):
        return [
            n["name"] for line in told(CLASSIFIER, "--line", place)["lines"] for n in line["nodes"]
        ]

    assert nodes("networks.py:15") == ["conv2d_1", "relu", "add"]
    assert nodes("networks.py:29") == ["conv2d", "conv2d_1", "relu", "add", "max_pool2d"]
    assert nodes("/home/me/project/networks.py:15") == nodes("networks.py:15")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["rleu"], "relu"),
        (["--line", "networks.py:16"], "15"),
        (["--line", "works.py:15"], "networks.py"),
        (["add", "--line", "networks.py:15"], "not both"),
        ([], "say what to explain"),
    ],
)
def test_a_miss_says_what_there_is(arguments, message):
    assert message in error("explain", CLASSIFIER, *arguments)


def test_a_model_without_source_lines_says_so(save):
    assert "no source" in error("explain", save(models.chain(["a"])), "--line", "a.py:1")


def test_names_stay_text_on_a_terminal(save):
    text = on_terminal("explain", save(models.chain(models.NAMES)), "#6", NO_COLOR="1")
    assert "\x1b" not in text
    assert r"\x1b[31m\u202e" in text


def test_a_stored_bundle_opens_whole():
    manifest = json.loads((BUNDLE / "bundle.json").read_text())
    failure = told(BUNDLE)
    for key in ("error", "traceback", "attachments", "problems"):
        assert failure[key] == manifest[key]
    assert failure["subject"]["target"] == "aten.sort.default"
    assert failure["subject"]["source"]["code"] == "return scores.sort(dim=1).values * 2"
    assert (
        told(BUNDLE / "snapshot.json", failure["subject"]["node"])["args"]
        == failure["subject"]["args"]
    )


def test_other_commands_take_a_bundle(tmp_path):
    assert stats(BUNDLE) == stats(BUNDLE / "snapshot.json")
    assert "name its folder" in error(BUNDLE / "bundle.json")
    run("draw", BUNDLE, "-o", tmp_path / "a.svg")
    run("draw", BUNDLE / "snapshot.json", "-o", tmp_path / "b.svg")
    marked, plain = (ElementTree.parse(tmp_path / name) for name in ("a.svg", "b.svg"))
    assert len(marked.findall(".//{*}rect")) == len(plain.findall(".//{*}rect")) + 1


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"irlens_bundle": 2}, "upgrade irlens"),
        ({"node": 999}, "blames node 999"),
        ({"error": None}, "error"),
    ],
)
def test_a_bundle_that_cannot_be_trusted_is_refused(tmp_path, change, message):
    manifest = shutil.copytree(BUNDLE, tmp_path / "copy") / "bundle.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert message in error("explain", manifest.parent)


def test_half_a_bundle_is_refused(tmp_path):
    assert "bundle" in error("explain", tmp_path)
    shutil.copy(BUNDLE / "bundle.json", tmp_path)
    assert "copy the whole folder" in error("explain", tmp_path)


@pytest.mark.parametrize("flags", ["--shape-inference", "--display-as trt"])
def test_without_the_python_package_the_error_says_what_to_install(flags):
    assert "install both with pip" in error("show", EXAMPLE, *flags.split(), env={"PATH": ""})
