"""Series: a number on each node, in listings, statistics and explanations."""

import json

import numpy as np
import onnx
import onnxruntime
import pytest
from harness import EXAMPLE, FIXTURES, error, lines, output, stats

LAYERS = FIXTURES / "tensorrt/layers.json"
TIMES = FIXTURES / "tensorrt/times.json"
COUNTED = ("--series", "macs", "--series", "weight_bytes")


@pytest.fixture
def data(tmp_path):
    def write(content, name="mine.json"):
        (tmp_path / name).write_text(json.dumps(content))
        return "--data", tmp_path / name

    return write


@pytest.mark.parametrize(
    "arguments",
    [
        (EXAMPLE,),
        (EXAMPLE, "--scope", "blocks.1"),
        (FIXTURES / "tiny_vit_torchscript.onnx",),
        (FIXTURES / "pt2/classifier.pt2",),
        (FIXTURES / "executorch/xnnpack.pte",),
        (FIXTURES / "executorch/xnnpack.pte", "--node", "#0"),
        (FIXTURES / "executorch/xnnpack.etrecord",),
        (FIXTURES / "executorch/ethos_u.pte",),
        (FIXTURES / "hlo/network_after.hlo",),
        (FIXTURES / "tflite/classifier.tflite",),
    ],
)
def test_series_agree_with_the_tables(arguments):
    found = stats(*arguments, *COUNTED)
    for name, unknown in ("macs", "nodes_with_unknown_macs"), ("weight_bytes", "unknown_weights"):
        series = found["series"][name]
        assert (series["total"] or 0) == found[name]
        assert series["is_partial"] == bool(series["lacks"]) == (found[unknown] > 0)
        parts = series["by_node"] + series["unassigned"]
        assert sum(part["value"] or 0 for part in parts) == found[name]
        modules = {row["name"]: row[name] for row in found["by_module"]}
        for row in series["by_module"]:
            assert (row["value"] or 0) == modules[row["name"]]


def test_activation_bytes_are_those_of_a_run():
    model = onnx.load(EXAMPLE)
    del model.graph.output[:]
    model.graph.output.extend(onnx.ValueInfoProto(name=n.output[0]) for n in model.graph.node)
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    image = np.zeros((1, 3, 32, 32), np.float32)
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    sizes = {f"#{i}": array.nbytes for i, array in enumerate(session.run(None, {"image": image}))}

    series = stats(EXAMPLE, "--series", "activation_bytes")["series"]["activation_bytes"]
    assert {row["node"]: row["value"] for row in series["by_node"]} == sizes
    assert series["total"] == sum(sizes.values()) + image.nbytes
    explained = json.loads(
        output("explain", EXAMPLE, "image", "--series", "activation_bytes", "--json")
    )
    assert explained["series"]["activation_bytes"]["value"] == image.nbytes


def test_a_listing_has_a_column_for_each_series(data):
    listed = lines("show", EXAMPLE, *COUNTED, *data({"#1": 2.5}))
    assert listed[1] == "mine MACs Weight bytes"
    assert listed[2].startswith("0 - 49.2 k 3.06 KiB Conv")
    assert listed[3].startswith("1 2.5 0 ")


def test_unknown_is_marked_and_explained():
    arguments = FIXTURES / "executorch/ethos_u.pte", "--series", "macs"
    listed = lines("show", *arguments)
    assert any(line.startswith("1 ? EthosUBackend") for line in listed)
    assert "the payload is opaque" in listed[-1]
    assert "? 1 node not known" in lines("stats", *arguments)
    last = stats(*arguments)["series"]["macs"]["by_node"][-1]
    assert (last["node"], last["value"], last["is_partial"]) == ("#1", None, True)


def test_the_users_numbers_add_up_unless_the_file_says_otherwise(data):
    numbers = {"#0": 1, "#23": 3, "#24": 4}
    ranked = lines("stats", EXAMPLE, *data(numbers))
    assert {"4 50.0% #24 Add node_linear_4", "7 87.5% blocks.0", "8 100.0% Total"} <= set(ranked)
    assert "4 50.0% Total" in lines("stats", EXAMPLE, *data(numbers), "--op", "Add")

    ranked = lines("stats", EXAMPLE, *data({"fold": "max", "unit": "ulp", "nodes": numbers}))
    assert {"4 ulp blocks.0", "4 ulp Largest"} <= set(ranked)
    series = stats(EXAMPLE, *data({"snr": {"fold": "min", "nodes": numbers}}))["series"]["snr"]
    assert (series["total"], series["by_node"][0]["node"]) == (1, "#0")
    assert series["by_node"][0]["share"] is None


def test_numbers_of_both_signs_have_no_shares(data):
    series = stats(EXAMPLE, *data({"#0": -1, "#1": 3}))["series"]["mine"]
    assert [row["share"] for row in series["by_node"]] == [None, None]


def test_json_stays_valid_with_nan(data):
    text = output("stats", EXAMPLE, "--json", *data({"#0": 1, "#1": float("nan")}))
    series = json.loads(text, parse_constant=pytest.fail)["series"]["mine"]
    assert [row["value"] for row in series["by_node"]] == ["nan", 1]


def test_the_users_series_does_not_hide_a_profile(data):
    found = stats(LAYERS, "--profile", TIMES, *data({"#0": 7}, "time.json"))
    assert found["time_ms"] == pytest.approx(0.26)
    assert found["series"]["time (data)"]["total"] == 7


def test_a_profile_replaces_the_times_of_a_snapshot(tmp_path):
    (tmp_path / "timed.json").write_text(output("show", LAYERS, "--profile", TIMES, "--json"))
    (tmp_path / "later.json").write_text('[{"count": 1}, {"name": "tail", "averageMs": 9}]')
    assert stats(tmp_path / "timed.json", "--profile", tmp_path / "later.json")["time_ms"] == 9


def test_explain_gives_the_share():
    explained = lines("explain", LAYERS, "tail", "--profile", TIMES)
    assert "Series Time 0.0500 ms 19.2% of 0.2600 ms" in explained


@pytest.mark.parametrize("command", [("show",), ("stats",), ("explain", "#0")])
def test_an_unknown_series_is_an_error(command):
    arguments = command[0], EXAMPLE, *command[1:], "--series"
    assert 'did you mean "macs"' in error(*arguments, "mac")
    assert "macs, weight_bytes, activation_bytes" in error(*arguments, "temperature")
    assert "--profile" in error(*arguments, "time")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"fold": "mean", "nodes": {}}, '"sum", "max" or "min"'),
        ({"units": "ms", "nodes": {}}, '"units" is beside "nodes"'),
    ],
)
def test_a_faulty_description_is_refused(data, content, message):
    assert message in error("stats", EXAMPLE, *data(content))
