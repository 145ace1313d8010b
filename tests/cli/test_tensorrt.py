"""No TensorRT runs in these tests. Their files follow real ones, and the corpus has those."""

import json
import struct

import pytest
from graph import Graph, attributes
from harness import (
    EXAMPLE,
    Picture,
    error,
    files_under,
    lines,
    output,
    run,
    snapshot,
    stats,
    warnings,
)
from polygraphy.tools.inspect.subtool.model import graph_data, text

HALF = "Channel major FP16 format where channel % 8 == 0"


def tensor(name, sizes=(1, 4), form="Half"):
    return {"Name": name, "Dimensions": list(sizes), "Format/Datatype": form}


def layer(name, inputs, outputs, kind="kgen", **more):
    def tensors(items):
        return [tensor(item) if isinstance(item, str) else item for item in items]

    return {
        "Name": name,
        "LayerType": kind,
        "Inputs": tensors(inputs),
        "Outputs": tensors(outputs),
    } | more


def engine(*layers, bindings=("x", "y")):
    return json.dumps({"Layers": layers} | ({"Bindings": bindings} if bindings else {})).encode()


def timings(**times):
    rows = [
        f'{{ "name" : "{name}", "timeMs" : 9, "averageMs" : {ms} }}' for name, ms in times.items()
    ]
    return ('[\n  { "count" : 3 }\n, ' + "\n, ".join(rows) + "\n]\n").encode()


SMALL = [
    layer(
        "copy",
        [tensor("x", (1, 8, 4, 4), "Row major linear FP32")],
        [tensor("h", (1, 8, 4, 4), HALF)],
        "Reformat",
        Origin="REFORMAT",
        TacticValue="0x00",
    ),
    layer(
        "c + PWN(PWN(s), m)",
        [tensor("h", (1, 8, 4, 4), HALF)],
        [tensor("c", (1, 2, 4, 4))],
        "CaskConvolution",
        OutMaps=2,
        Weights={"Type": "Half", "Count": 16},
        Bias={"Type": "Half", "Count": 0},
        TacticName="sm80",
    ),
    layer(
        "tail",
        [tensor("c", (1, 32))],
        [tensor("y", (-1,), "UInt8")],
        Metadata="[ONNX Layer: A]\x1f[ONNX Layer: B[0]]",
    ),
]


def test_layers_precisions_weights_and_origins(save):
    path = save(engine(*SMALL))
    graph = Graph(path)
    copy, conv, view, tail = graph.nodes
    assert [graph.values[n["outputs"][0]]["type"]["element"] for n in (copy, tail)] == [
        "float16",
        "uint8",
    ]
    assert attributes(graph.values[copy["outputs"][0]], "metadata") == {"format": HALF}
    assert (view["inputs"], tail["inputs"]) == (conv["outputs"], view["outputs"])
    assert [origin["name"] for origin in conv["origins"]] == ["c", "s", "m"]
    assert [origin["name"] for origin in tail["origins"]] == ["A", "B[0]"]
    counts = stats(path)
    assert (counts["nodes"], counts["parameters"], counts["macs"]) == (3, 16, 32 * 8)


@pytest.mark.parametrize(
    "saved",
    [
        lambda content: content.replace(b"\\u001f", b"\x1f"),
        lambda content: content.replace(b"\\u001f", b"\x1e") + b"\0",
        lambda content: content.decode().encode("utf-16"),
        lambda content: json.dumps(json.loads(content), indent=8).replace("\n", "\r\n").encode(),
        lambda content: content.replace(b', "Bindings": ["x", "y"]', b""),
    ],
)
def test_json_as_it_is_really_saved(save, saved):
    clean = engine(*SMALL)
    assert saved(clean) != clean
    assert output("show", save(saved(clean), "a.log"), "--attrs") == output(
        "show", save(clean), "--attrs"
    )


def test_text_after_a_nul_is_not_passed_over(save):
    assert "holds a NUL" in error(save(engine(*SMALL) + b"\0" + engine(*SMALL)))


def test_json_that_is_cut_off_inside_a_character(save):
    assert "at line 1" in error(save(b'{"Layers": ["' + b"a" * 40 + b"\xf4"))


def test_json_after_other_text_is_named(save):
    assert "other text before it" in error(save(b"Loading engine\n" + engine(*SMALL)))


def test_the_one_line_form_in_a_log_gives_the_same(save):
    body = [json.dumps(item)[1:-1].replace('"', "").replace("\\u001f", "") for item in SMALL]
    log = "\n".join(["[12:00] [I] Layers:", *body, "", "Bindings:", "x", "y", "[12:01] [I] Done"])
    assert output("show", save(log.encode()), "--attrs") == output(
        "show", save(engine(*SMALL)), "--attrs"
    )


def test_several_writers_and_a_reused_name(save):
    graph = Graph(
        save(
            engine(
                layer("a", ["x"], ["t"]),
                layer("b", ["x"], ["t"]),
                layer("c", [tensor("t", (1, 8)), "__mye7dconst"], ["t"]),
                layer("d", ["t"], ["y"]),
            )
        )
    )
    a, b, joined, c, d = graph.nodes
    assert joined["inputs"] == a["outputs"] + b["outputs"]
    assert (c["inputs"][:1], d["inputs"]) == (joined["outputs"], c["outputs"])
    assert list(graph.weights()) == ["__mye7dconst"]


def test_a_tensor_that_no_layer_writes_is_no_fault(save):
    path = save(engine(layer("k", ["x", "inside"], ["y"])))
    assert "(unwritten) float16[1,4] () -> inside" in lines("show", path, "--nodes")
    assert (stats(path)["nodes"], warnings(path)) == (1, [])


def test_names_alone_are_listed_without_edges(save, tmp_path):
    names = [f"layer {number} + relu" for number in range(100)]
    path = save(engine(*names))
    assert "--profilingVerbosity=detailed" in warnings(path)[0]
    assert "Bindings x" in lines(path)
    assert "---- Unknown Engine Input(s) ----" in lines("inspect", "model", path)
    picture = Picture(path, tmp_path)
    assert (picture.labels, picture.edges) == (names, [])
    width, height = map(float, picture.json["bb"].split(",")[2:])
    assert width < height


def test_profiles_are_kept_apart(save):
    path = save(
        engine(
            layer("shapes", [], [], "shape_call"),
            layer("k", ["x"], ["y"]),
            layer("shapes again", [], [], "shape_call"),
            layer("k [profile 10] + relu", ["x [profile 10]"], ["t"]),
            layer("unmarked", ["t"], ["y [profile 10]"]),
        )
    )
    assert [graph["name"] for graph in snapshot(path)["graphs"]] == ["profile0", "profile10"]
    assert [stats(path, "--graph", name)["nodes"] for name in ("profile0", "profile10")] == [2, 3]
    assert "output y [profile 10] float16[1,4]" in lines("show", path, "--nodes")
    assert warnings(path) == []


def version_11():
    def port(name, mode, *ranges):
        keys = ("MinShape", "OptShape", "MaxShape")
        info = [dict(zip(keys, ([size, 4] for size in sizes), strict=True)) for sizes in ranges]
        return {
            "Name": name,
            "IOMode": mode,
            "DataType": "Half",
            "Dimensions": [-1, 4],
            "ProfileInfo": info,
        }

    def operand(name, key):
        return {"Name": name, "Dimensions": [-1, 4], "Format": "Row major linear", key: "Half"}

    layers = [
        layer(
            f"k{mark}",
            [operand(f"x{mark}", "Datatype")],
            [operand(f"y{mark}", "DataType")],
            TacticName="t",
        )
        for mark in ("", " [profile 1]")
    ]
    ports = [port("x", "INPUT", (1, 2, 3), (4, 5, 6)), port("y", "OUTPUT")]
    return json.dumps({"Layers": layers, "I/O Tensors": ports}).encode()


def test_version_11_has_shape_ranges(save):
    path = save(version_11())
    assert "profile 1: x min [4,4] opt [5,4] max [6,4]" in lines(path)
    assert (stats(path)["nodes"], warnings(path)) == (2, [])
    assert not any(node.get("implied") for node in snapshot(path)["nodes"])


def test_inspect_model_has_polygraphys_layout(save):
    def info(name, docstring=None):
        return [
            graph_data.TensorInfo(name=name, dtype="float16", shape=[-1, 4], docstring=docstring)
        ]

    def profile(index, *sizes):
        ranges = dict(
            zip(("min_shape", "opt_shape", "max_shape"), ((s, 4) for s in sizes), strict=True)
        )
        return graph_data.ProfileInfo(
            index=index,
            tensor_infos=[
                graph_data.ProfileTensorInfo(name="x", tensor_index=0, is_input=True, **ranges),
                graph_data.ProfileTensorInfo(
                    name="y", tensor_index=1, is_input=False, shape=(-1, 4)
                ),
            ],
        )

    def node(mark):
        inputs, outputs = (info(name + mark, "Format: Half Row major linear") for name in "xy")
        return graph_data.NodeInfo(
            "", f"k{mark}", "kgen", inputs, outputs, {}, origin="Unknown", tactic="t"
        )

    data = graph_data.GraphData(
        title="Name: Unknown | Explicit Batch Engine",
        model_type="trt_engine",
        graph_inputs=info("x"),
        graph_outputs=info("y"),
        nodes=[],
        edges=[],
        device_memory_bytes=0,
        num_io_tensors=2,
        profiles=[profile(0, 1, 2, 3), profile(1, 4, 5, 6)],
        per_profile_nodes=[[node("")], [node(" [profile 1]")]],
        num_layers=1,
    )
    for show in ([], ["layers"], ["layers", "attrs"]):
        expected = text.str_from_graph_data(data, "layers" in show, "attrs" in show)
        found = output("inspect", "model", save(version_11()), *(["--show", *show] if show else []))
        assert found.splitlines()[1] == "[I] ==== TensorRT Engine ===="
        assert [line[4:] for line in found.splitlines()[2:]] == expected.replace(
            "0 bytes", "Unknown"
        ).strip().splitlines()


def test_a_profile_adds_times(save, tmp_path):
    layers = (
        layer('say "a\\b"', ["x"], ["t"]),
        layer("slow", ["t"], ["u"]),
        layer("z", ["u"], ["y"]),
    )
    timed = save(engine(*layers)), "--profile", save(timings(**{'say "a\\b"': 0.5, "slow": 1.5}))
    counts = stats(*timed)
    assert counts["time_ms"] == 2
    assert [(row["node"], row["time_ms"]) for row in counts["by_time"]] == [
        ("#1", 1.5),
        ("#0", 0.5),
    ]
    assert "1.5000 ms 75.0% #1 kgen slow" in lines("stats", *timed)
    assert "1 1.5000 ms kgen slow float16[1,4] (t) -> u" in lines("show", *timed, "--nodes")
    assert stats(save(output("show", *timed, "--json").encode()))["time_ms"] == 2

    run("draw", *timed, "-o", tmp_path / "heat.dot")
    boxes = [line for line in (tmp_path / "heat.dot").read_text().splitlines() if "kgen" in line]
    lightness = [sum(bytes.fromhex(box.split('fillcolor="#')[1][:6])) for box in boxes]
    assert lightness[1] < lightness[0] < lightness[2]
    assert "1.5000 ms · 75.0%" in boxes[1]


def test_a_profile_of_something_else(save):
    path = save(engine(*SMALL))
    assert "another engine's" in error(path, "--profile", save(timings(other=1)))
    assert "another build's" in warnings(path, "--profile", save(timings(copy=1, other=1)))[0]
    assert "cannot tell what wrote it" in error(path, "--profile", EXAMPLE)
    assert "give this one with --profile" in error(save(timings(copy=1)))
    profile = save(timings(copy=1), "times.json")
    assert "is read with the model" in error("draw", path, "--profile", profile, "-o", profile)


PLAN = b"ftrt" + bytes(20) + bytes([10, 3, 0, 26]) + bytes(40)


@pytest.mark.parametrize(
    ("content", "version"),
    [
        (PLAN, "TensorRT 10.3.0.26"),
        (struct.pack("<I", 8) + b'{"a": 1}' + PLAN, "TensorRT 10.3.0.26"),
        (b"ptrt" + struct.pack("<I", 236) + bytes(40), "serialization version 236"),
        (b"vtrt" + bytes(44), "TensorRT plan"),
    ],
)
def test_a_plan_is_recognised(save, content, version):
    message = error(save(content))
    assert version in message
    assert "pip install tensorrt" in message or "install both with pip" in message
    assert "--loadEngine=FILE --exportLayerInfo=layers.json" in message


@pytest.mark.parametrize("profile", files_under("IRLENS_CORPUS", "tensorrt/*.profile.json"))
def test_public_profiles_join_whole(profile):
    rows = json.loads(profile.read_text())[1:]
    counts = stats(str(profile).replace(".profile.", ".graph."), "--profile", profile)
    assert sorted(row["time_ms"] for row in counts["by_time"]) == sorted(
        r["averageMs"] for r in rows
    )
