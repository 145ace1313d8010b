import io
import json
import zipfile

import pytest
from graph import Graph, attributes
from harness import FIXTURES, error, files_under, lines, output, stats, warnings

FOLDER = FIXTURES / "pt2"
NAMES = sorted(path.stem for path in FOLDER.glob("*.pt2"))


def pt2(name):
    return FOLDER / f"{name}.pt2"


def facts(name):
    return json.loads((FOLDER / f"{name}.json").read_text())


def entries(name):
    """Without the folder that they are all in."""
    with zipfile.ZipFile(pt2(name)) as archive:
        return {path.split("/", 1)[1]: archive.read(path) for path in archive.namelist()}


def program(name):
    return json.loads(entries(name)["models/model.json"])


def zipped(files, compression=zipfile.ZIP_STORED, root=""):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression) as archive:
        for path, data in files.items():
            archive.writestr(root + path, json.dumps(data) if isinstance(data, dict) else data)
    return content.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_edges_and_shapes_are_those_of_the_fx_graph(name):
    graph, expected = Graph(pt2(name)), facts(name)
    found = graph.dataflow()
    for (op, sources), (target, fx) in zip(
        found["calls"], expected["dataflow"]["calls"], strict=True
    ):
        assert op.endswith(target)
        assert sources == fx
    assert found["outputs"] == expected["dataflow"]["outputs"]
    shapes = {
        value["name"]: [str(size) for size in value["type"]["shape"]]
        for value in graph.values
        if value["graph"] == 0
    }
    assert shapes.items() >= expected["shapes"].items()
    assert warnings(pt2(name)) == []


@pytest.mark.parametrize("compression", [None, zipfile.ZIP_DEFLATED])
@pytest.mark.parametrize("name", ["classifier", "weights"])
def test_weights_are_the_modules_however_they_are_stored(save, name, compression):
    path = save(zipped(entries(name), compression, "any name/")) if compression else pt2(name)
    graph, found = Graph(path, "--weights"), {}
    for value in graph.weights().values():
        target = attributes(value, "metadata")["role"].split()[1]
        if target != "halves":
            found[target] = graph.array(value).tolist()
    assert found == {k: v for k, v in facts(name)["weights"].items() if k != "halves"}


def test_tied_weights_count_once():
    assert stats(pt2("weights"))["parameters"] == 48 + 48 + 16 + 2 + 2
    assert "{buffer halves} = [0.5, -2]" in output("show", pt2("weights"), "--weights")


def test_modules_and_source_lines():
    assert stats(pt2("classifier"), "--scope", "block")["nodes"] == 3
    (line,) = (x for x in lines("show", pt2("classifier"), "--source") if "aten.relu" in x)
    assert line.endswith(": return self.relu(self.conv(x)) + x")
    assert "# networks.py:" in line
    assert stats(pt2("classifier"))["macs"] == 4 * 16 * 27 + 4 * 16 * 36 + 5 * 16


def test_symbolic_sizes_and_infinity():
    assert any(line.endswith(" from 2 up to 9") for line in lines(pt2("reshaper")))
    assert attributes(Graph(pt2("reshaper")).only("aten.masked_fill.Scalar")) == {"value": "-inf"}


S, T = "Symbol('s', positive=True, integer=True)", "Symbol('t', integer=True)"


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (f"Add({S}, Mul(Integer(-1), {T}), Integer(-3))", "s - t - 3"),
        (f"Mul(Integer(2), FloorDiv(Add({S}, Integer(1)), Integer(4)))", "2*((s + 1)//4)"),
        (f"FloorDiv({S}, Mul(Integer(2), {T}))", "s//(2*t)"),
        (f"Mul(Integer(-1), Pow({S}, Integer(2)))", "-s**2"),
        (f"Add({S}, Mul(Integer(-1), Mod({T}, Integer(2))))", "s - (t%2)"),
        (f"Add({S}, FloorDiv(Mul(Integer(-1), {T}), Integer(2)))", "s + (-t)//2"),
        (f"Max(Integer(1), {T})", "Max(1, t)"),
        ("Integer(7)", 7),
        ("2*s0 + 1", "2*s0 + 1"),
    ],
)
def test_expressions_read_as_python_would_have_them(save, stored, shown):
    content = program("reshaper")
    content["graph_module"]["graph"]["tensor_values"]["x"]["sizes"][0] = {
        "as_expr": {"expr_str": stored}
    }
    assert Graph(save(json.dumps(content).encode())).shape(0) == [shown, 4]


def test_a_map_has_a_body():
    graph = Graph(pt2("rows"))
    inside = graph.inside(graph.only("higher_order.map_impl"))
    assert [node["op"] for node in inside] == ["aten.add.Tensor", "aten.sin.default"]


def with_null_members(item):
    """Unions as torch 2.1 wrote them."""
    if isinstance(item, list):
        return [with_null_members(x) for x in item]
    if not isinstance(item, dict):
        return item
    is_union = len(item) == 1 and next(iter(item)).startswith("as_")
    return ({"as_none": None} if is_union else {}) | {
        k: with_null_members(v) for k, v in item.items()
    }


def test_unions_with_null_members_give_the_same_graph(save):
    early = with_null_members(program("lists")) | {"schema_version": 2}
    path = save(zipped({"serialized_exported_program.json": early}))
    assert output("show", path, "--attrs") == output("show", pt2("lists"), "--attrs")


@pytest.mark.parametrize("name", ["counter_torch2.3", "counter_torch2.8"])
def test_the_pickles_of_older_layouts_stay_shut(name):
    assert output("show", pt2(name), "--weights").count("pickle, which irlens never opens") == 2


def test_an_archive_of_several_programs(save):
    files = {"archive_format": "pt2", "models/a.json": program("rows")}
    path = save(zipped(files | {"models/b.json": program("reshaper")}, root="both/"))
    assert output("show", path, "--attrs", "--graph", "b") == output(
        "show", pt2("reshaper"), "--attrs"
    )


def test_a_missing_weight_is_reported(save):
    files = entries("classifier")
    del files["data/weights/weight_0"]
    files["data/weights/weight_1"] = b"\0"
    assert warnings(save(zipped(files))) == ["the archive lacks the values of 2 weights"]


def test_an_entry_that_unpacks_to_too_much_is_refused(save):
    files = {"archive_format": "pt2", "models/model.json": b"{" + b" " * 150_000_000}
    assert "too large for a graph" in error(save(zipped(files, zipfile.ZIP_DEFLATED)))


def test_damage_is_named(save):
    content = pt2("lists").read_bytes()
    assert "cut off or damaged" in error(save(content[:5000]))
    assert 'model.json" is damaged' in error(save(content.replace(b"aten.topk", b"aten.tupk")))
    broken = program("lists")
    del broken["graph_module"]["graph"]["nodes"][1]["target"]
    assert 'node 1: "target" is missing' in error(save(json.dumps(broken).encode()))


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("m/data.pkl", "holds pickles"),
        ("m/data/aotinductor/model/a.so", "AOTInductor"),
        ("model.onnx", "unpack it"),
    ],
)
def test_other_archives_are_named(save, entry, cause):
    assert cause in error(save(zipped({entry: "x"})))


@pytest.mark.parametrize("path", files_under("IRLENS_MODELS", "*.pt2"))
def test_real_models_have_all_their_nodes(path):
    with zipfile.ZipFile(path) as archive:
        (name,) = (name for name in archive.namelist() if name.endswith("models/model.json"))
        nodes = json.loads(archive.read(name))["graph_module"]["graph"]["nodes"]
    assert [f"torch.ops.{n['op']}" for n in Graph(path).nodes_of(0)] == [n["target"] for n in nodes]
    assert warnings(path) == []
