"""Profiles from the real profilers, beside the totals that those give."""

import csv
import gzip
import json
from collections import Counter

import numpy as np
import onnx
import pytest
from ai_edge_litert import profiling_info_pb2
from harness import FIXTURES, error, output, run, snapshot, stats
from runs import IMAGE, LEVELS, network, normal, parsed, profile_of

RUNS = FIXTURES / "runs"


def series(model, profile, *options, name="time"):
    return stats(model, "--profile", profile, *options)["series"][name]


def by_name(found):
    return {row["name"]: row["value"] for row in found["by_node"]}


def kernel_times(profile, runs=3):
    """The mean milliseconds of each kernel, without the first run."""
    events = json.loads(profile.read_text())
    second = sorted(event["ts"] for event in events if event["name"] == "model_run")[1]
    times = Counter()
    for event in events:
        if event["name"].endswith("_kernel_time") and event["ts"] >= second:
            times[event["name"].removesuffix("_kernel_time")] += event["dur"] / 1000 / (runs - 1)
    return times


def edited(profile, change):
    events = json.loads(profile.read_text())
    for event in events:
        if event["name"].endswith("_kernel_time"):
            change(event)
    path = profile.with_name("edited.json")
    path.write_text(json.dumps(events))
    return path


def test_onnx_runtime_gives_the_mean_after_warming_up(tmp_path):
    profile = profile_of(network(), tmp_path, {"x": IMAGE})
    assert by_name(series(tmp_path / "model.onnx", profile)) == pytest.approx(
        dict(kernel_times(profile))
    )
    assert "the mean of 2 runs, after one for warming up" in output(
        "stats", tmp_path / "model.onnx", "--profile", profile
    )


def test_time_that_joins_no_node_is_kept(tmp_path):
    profile = profile_of(network(), tmp_path, {"x": IMAGE}, level=LEVELS.ORT_ENABLE_EXTENDED)
    renamed = edited(
        profile, lambda event: event.update(name=event["name"].replace("pool", "made"))
    )
    found = series(tmp_path / "model.onnx", renamed)
    assert found["total"] == pytest.approx(kernel_times(profile).total())
    assert "(MaxPool, not in this file)" in [row["name"] for row in found["unassigned"]]


def test_the_optimized_graph_takes_all_the_time(tmp_path):
    profile = profile_of(network(), tmp_path, {"x": IMAGE}, level=LEVELS.ORT_ENABLE_ALL)
    found = series(tmp_path / "ran.onnx", profile, "--from", tmp_path / "model.onnx")
    assert (found["total"], found["unassigned"]) == (
        pytest.approx(kernel_times(profile).total()),
        [],
    )


def test_nodes_without_names(tmp_path):
    model = network()
    for node in model.graph.node:
        node.name = ""
    profile = profile_of(model, tmp_path, {"x": IMAGE})
    found = series(tmp_path / "model.onnx", profile)
    named = {f"{row['op']}_{row['node'][1:]}": row["value"] for row in found["by_node"]}
    assert named == pytest.approx(dict(kernel_times(profile)))


def test_a_loop_counts_its_body_once(tmp_path):
    model = parsed("""(float[128, 128] x) => (float[128, 128] y)
      <int64 trips = {5}, bool go = {1}> {
      [loop] y = Loop(trips, go, x)
      <body = step (int64 i, bool c, float[128, 128] v) => (bool d, float[128, 128] w) {
        [keep] d = Identity(c) [work] w = MatMul(v, x) }> }""")
    profile = profile_of(model, tmp_path, {"x": normal(128, 128) / 12})
    found, times = series(tmp_path / "model.onnx", profile), kernel_times(profile)
    assert found["total"] == pytest.approx(times["loop"])
    assert by_name(found)["work"] == pytest.approx(times["work"])


def test_rates_are_work_over_time(tmp_path):
    profile = edited(
        profile_of(network(), tmp_path, {"x": IMAGE}), lambda event: event.update(dur=2)
    )
    found = series(
        tmp_path / "model.onnx", profile, "--series", "macs_per_second", name="macs_per_second"
    )
    assert by_name(found)["mix"] == pytest.approx(8 * 8 * 9 * 144 / 2e-6)


def test_recorded_shapes_fill_in_what_inference_cannot_know(tmp_path):
    model = parsed(
        "(float[n] x) => (float[1, m] y) { [find] i = NonZero(x) [real] y = Cast <to = 1> (i) }"
    )
    profile = profile_of(model, tmp_path, {"x": np.array([1, 0, 2, 3, 0], np.float32)})
    listing = output("show", tmp_path / "model.onnx", "--nodes", "--profile", profile)
    assert "float32[5]" in listing
    assert "int64[1,3]" in listing


def test_providers_become_placement(tmp_path):
    profile = profile_of(network(), tmp_path, {"x": IMAGE})

    def on_gpu(but):
        return edited(
            profile,
            lambda e: (
                e["args"]["op_name"] == but or e["args"].update(provider="CUDAExecutionProvider")
            ),
        )

    command = "check", tmp_path / "model.onnx", "--no-fallback", "--profile"
    assert "MaxPool" in run(*command, on_gpu("MaxPool"), code=1).stdout
    run(*command, on_gpu(""))


def test_diff_says_which_layer_got_slower(tmp_path):
    fast = edited(
        profile_of(network(), tmp_path, {"x": IMAGE}), lambda event: event.update(dur=1)
    ).rename(tmp_path / "fast.json")
    slow = edited(
        fast, lambda event: event.update(dur=5 if event["name"].startswith("head") else 1)
    )
    text = output(
        "diff",
        tmp_path / "model.onnx",
        tmp_path / "model.onnx",
        "--profile",
        fast,
        "--profile",
        slow,
    )
    assert "head" in text
    assert "stem" not in text


def test_a_profile_of_another_model_or_a_part_of_one_is_refused(tmp_path):
    profile = profile_of(network(), tmp_path, {"x": IMAGE})
    onnx.save(parsed("(float[2] x) => (float[2] y) { [act] y = Relu(x) }"), tmp_path / "other.onnx")
    assert "another model" in error("stats", tmp_path / "other.onnx", "--profile", profile)
    assert "no ONNX model" in error(
        "stats", FIXTURES / "executorch/classifier.pte", "--profile", profile
    )
    assert "give this one with --profile" in error("stats", profile)
    profile.write_bytes(profile.read_bytes()[:5000])
    assert "JSON" in error("stats", tmp_path / "model.onnx", "--profile", profile)


@pytest.mark.parametrize("name", ["classifier", "xnnpack"])
def test_an_etdump_beside_the_inspector(name):
    inspected = json.loads((RUNS / f"{name}.json").read_text())
    program, profile = FIXTURES / f"executorch/{name}.pte", RUNS / f"{name}.etdump"
    found = series(program, profile)
    times = {row["node"][1:]: row["value"] for row in found["by_node"]}
    assert times == pytest.approx({number: np.mean(runs[1:]) for number, runs in inspected.items()})
    assert found["unassigned"] == []
    cycles = stats(program, "--profile", profile, "--profile-unit", "cycles")["series"]
    assert "time" not in cycles
    assert cycles["cycles"]["total"] == pytest.approx(found["total"] * 1e6)


def test_a_bad_etdump(tmp_path):
    program = FIXTURES / "executorch/classifier.pte"
    assert "another program" in error("stats", program, "--profile", RUNS / "xnnpack.etdump")
    (tmp_path / "cut").write_bytes((RUNS / "classifier.etdump").read_bytes()[:900])
    assert "cut off" in error("stats", program, "--profile", tmp_path / "cut")


def test_a_snapshot_keeps_the_profile(tmp_path):
    program, profile = FIXTURES / "executorch/classifier.pte", RUNS / "classifier.etdump"
    (tmp_path / "saved.json").write_text(json.dumps(snapshot(program, "--profile", profile)))
    assert stats(tmp_path / "saved.json")["series"]["time"] == series(program, profile)


def test_a_jax_trace_counts_a_loop_once():
    events = json.loads(gzip.decompress((RUNS / "layers.trace.json.gz").read_bytes()))[
        "traceEvents"
    ]
    first = min(events, key=lambda event: event["ts"])["args"]["run_id"]
    entry = (RUNS / "layers.hlo").read_text().split("ENTRY")[1]
    outer = [
        e for e in events if e["args"]["run_id"] != first and f"%{e['args']['hlo_op']} = " in entry
    ]
    found = series(RUNS / "layers.hlo", RUNS / "layers.trace.json.gz")
    assert found["total"] == pytest.approx(sum(event["dur"] for event in outer) / 2000, rel=1e-3)
    assert found["unassigned"] == []
    other = error(
        "stats", FIXTURES / "hlo/network_after.hlo", "--profile", RUNS / "layers.trace.json.gz"
    )
    assert "it times jit_layers, and not this model" in other


@pytest.mark.parametrize(
    "model", ["classifier", "classifier_vela", "interrupted", "interrupted_vela"]
)
def test_vela_gives_cycles_and_no_time(model):
    profile = RUNS / f"{model.removesuffix('_vela')}_per-layer.csv"
    rows = list(csv.DictReader(profile.read_text().splitlines()))
    found = stats(FIXTURES / f"tflite/{model}.tflite", "--profile", profile)["series"]
    assert "time" not in found
    assert (found["cycles"]["total"], found["cycles"]["unassigned"]) == (
        sum(int(row["Op Cycles"]) for row in rows),
        [],
    )
    if model == "interrupted_vela":
        before = next(i for i, row in enumerate(rows) if row["Target"] == "CPU")
        assert {row["node"]: row["value"] for row in found["cycles"]["by_node"]}["#0"] == sum(
            int(row["Op Cycles"]) for row in rows[:before]
        )


@pytest.mark.parametrize("separator", ",;\t")
def test_velas_table_after_a_spreadsheet(separator, tmp_path):
    model, profile = FIXTURES / "tflite/classifier.tflite", RUNS / "classifier_per-layer.csv"
    rows = list(csv.reader(profile.read_text().splitlines()))
    rows[1][rows[0].index("MAC Count")] = "1,728"

    def saved():
        with (tmp_path / "saved.csv").open("w", newline="") as file:
            writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
            writer.writerows([*(row[::-1] for row in rows), [""] * 3])
        return tmp_path / "saved.csv"

    assert series(model, saved(), name="cycles") == series(model, profile, name="cycles")
    rows[1][rows[0].index("Op Cycles")] = "1.320" if separator == ";" else "1,320"
    assert "for its cycles" in error("stats", model, "--profile", saved())


TFLITE_ROWS = [
    ("CONV_2D", "[net/stem/Relu;net/stem/convolution]:0", 250),
    ("ADD", "[net/Add]:2", 20),
]


def tflite_text(separator, headings):
    rows = [
        separator.join([op, "1.0", f"{us / 1000}", "1%", "1%", "0", "1", name])
        for op, name, us in TFLITE_ROWS
    ]
    section = "============ Run Order ============\n" + separator.join(headings) + "\n"
    start = section + separator.join(["AllocateTensors", *["9"] * 6, "AllocateTensors/0"]) + "\n\n"
    return (
        f"{start}Operator-wise Profiling Info for Regular Benchmark Runs:\n{section}"
        + "\n".join(rows)
        + "\n\n"
    )


def tflite_protobuf():
    data = profiling_info_pb2.BenchmarkProfilingData()
    subgraph = data.runtime_profile.subgraph_profiles.add()
    for op, name, us in TFLITE_ROWS:
        subgraph.per_op_profiles.add(
            node_type=op, name=name, times_called=1
        ).inference_microseconds.avg = us
    return data.SerializeToString()


TFLITE_PROFILES = {
    "text": tflite_text(
        "\t",
        [
            "[node type]",
            "[first]",
            "[avg ms]",
            "[%]",
            "[cdf%]",
            "[mem KB]",
            "[times called]",
            "[Name]",
        ],
    ).encode(),
    "csv": tflite_text(
        ", ", ["node type", "first", "avg_ms", "%", "cdf%", "mem KB", "times called", "name"]
    ).encode(),
    "protobuf": tflite_protobuf(),
}


@pytest.mark.parametrize("content", TFLITE_PROFILES.values(), ids=TFLITE_PROFILES)
def test_tflite_says_that_it_is_not_tested_with_its_producer(content, tmp_path):
    (tmp_path / "profile").write_bytes(content)
    model = FIXTURES / "tflite/classifier.tflite"
    found = series(model, tmp_path / "profile")
    assert {row["node"]: row["value"] for row in found["by_node"]} == {"#0": 0.25, "#2": 0.02}
    assert "not tested with that program" in output(
        "stats", model, "--profile", tmp_path / "profile"
    )
    assert "another model" in error(
        "stats", FIXTURES / "tflite/sparse.tflite", "--profile", tmp_path / "profile"
    )
