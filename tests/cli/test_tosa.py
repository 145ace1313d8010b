import json
import re
import struct

import pytest
from graph import Graph, attributes
from harness import FIXTURES, error, files_under, lines, output, stats, warnings

FOLDER = FIXTURES / "tosa"
VERSIONS = ["0.80", "1.0", "1.1"]


def every_operator(version, suffix):
    return FOLDER / f"every_operator_{version}.{suffix}"


def as_shown(name, value):
    if name.endswith(("_val", "_fp")):
        return struct.unpack("<f", bytes(value))[0]
    if name == "block_size":
        return int(value.rsplit("_", 1)[1])
    return bytes(value) if name == "implementation_attrs" else value


@pytest.mark.parametrize("version", VERSIONS)
def test_every_operator_attribute_and_type_is_as_flatc_was_given_it(version):
    block = json.loads(every_operator(version, "json").read_text())["regions"][0]["blocks"][0]
    graph = Graph(every_operator(version, "tosa"))
    for node, given in zip(graph.nodes, block["operators"], strict=True):
        found = attributes(node)
        found.pop("values", None)
        expected = {name: as_shown(name, v) for name, v in given.get("attribute", {}).items()}
        if given["op"] == "CUSTOM":
            assert expected.pop("implementation_attrs")
            assert found.pop("implementation_attrs")
        assert (node["op"], found) == (given["op"], expected)
    types = [port["type"] for port in graph.graphs[0]["inputs"]]
    assert [kind["spelling"] for kind in types] == block["inputs"]
    assert all("element" in kind for kind in types)


@pytest.mark.parametrize("version", VERSIONS)
def test_the_json_form_gives_the_same(version):
    binary, text = every_operator(version, "tosa"), every_operator(version, "json")
    assert output("show", text, "--attrs") == output("show", binary, "--attrs")
    assert warnings(text) == warnings(binary) == []


def test_flatcs_json_without_quotes_around_keys(save):
    path = every_operator("1.1", "json")
    bare = re.sub(
        r'(?m)^( *)"(\w+)":', r"\1\2:", json.dumps(json.loads(path.read_text()), indent=2)
    )
    assert bare.startswith("{\n  version: {")
    assert output("show", save(bare.encode()), "--attrs") == output("show", path, "--attrs")


@pytest.mark.parametrize("name", ["constants", "constants_behind"])
def test_constants_of_each_width(name):
    shown = [
        line.split("values=")[1]
        for line in lines("show", FOLDER / f"{name}.tosa", "--attrs", "--weights")[:-1]
    ]
    assert shown == [
        "bool[3] [true, false, true]",
        "int4[3] [-7, 7, -1]",
        f"int48[3] [{-(2**47)}, {2**40}, 3]",
        "float16[3] [0.5, -2, 1024]",
        "bfloat16[3] [0.5, -2, 1024]",
        "float8e4m3fn[3] [0.5, -2, 448]",
        "float6e2m3[3] [0.5, -2, 7.5]",
        "float4e2m1[3] [0.5, -2, 6]",
        "int64[3] [4, 1, 9]",
        "int32[300] [0, 1, 2, 3, 4, 5, 6, 7, ...]",
    ]


def test_executorchs_locations_give_lines_and_modules():
    path = FOLDER / "classifier.tosa"
    (line,) = (line for line in lines("show", path, "--attrs", "--source") if " CLAMP " in line)
    assert "min_val=0 " in line
    assert ": return self.relu(self.conv(x)) + x" in line
    assert stats(path, "--scope", "block", "--op", "conv2d")["nodes"] == 1


def test_what_a_failed_lowering_leaves():
    path = FOLDER / "failed.tosa"
    assert stats(path)["ops"]["CONV2D"] == 2
    assert "MAX_POOL2D" not in stats(path)["ops"]
    assert warnings(path) == ['the block "main" has no outputs, as when a lowering fails part way']


def block(name, operators, inputs, outputs, variables=()):
    names = {*inputs, *outputs, *(n for _, reads, writes, *_ in operators for n in reads + writes)}
    return {
        "name": name,
        "inputs": inputs,
        "outputs": outputs,
        "tensors": [{"name": n, "type": "FP32", "variable": n in variables} for n in sorted(names)],
        "operators": [
            dict(zip(["op", "inputs", "outputs", "attribute"], op, strict=False))
            for op in operators
        ],
    }


def document(*blocks):
    regions = [{"name": block["name"], "blocks": [block]} for block in blocks]
    return json.dumps({"version": {"_major": 1, "_minor": 0}, "regions": regions}).encode()


def test_bodies_nest_and_read_outer_names(save):
    sides = {"then_graph": "yes", "else_graph": "no"}
    path = save(
        document(
            block("yes", [("ADD", ["a", "x"], ["b"])], ["a"], ["b"]),
            block(
                "main",
                [("COND_IF", ["c", "y"], ["z"], sides), ("EXP", ["x"], ["y"])],
                ["c", "x"],
                ["z"],
            ),
            block("no", [], ["a"], ["a"]),
        )
    )
    assert "0 COND_IF float32[] (c, y) captures (x) -> z" in lines("show", path, "--nodes")
    assert (stats(path)["nodes"], warnings(path)) == (3, [])


def test_each_write_of_a_variable_is_a_new_value(save):
    steps = [("ADD", ["x", "v"], ["a"]), ("IDENTITY", ["a"], ["v"]), ("EXP", ["v"], ["y"])]
    graph = Graph(save(document(block("main", steps, ["x"], ["y"], {"v"}))))
    assert graph.only("ADD")["inputs"][1:] == graph.only("state")["outputs"]
    assert graph.only("EXP")["inputs"] == graph.only("IDENTITY")["outputs"]


def test_faults_in_a_graph_are_warnings(save):
    loop = ("WHILE_LOOP", ["lost"], ["y"], {"cond_graph": "main", "body_graph": "gone"})
    found = "\n".join(warnings(save(document(block("main", [loop], [], ["y"])))))
    assert 'nothing defines "lost"' in found
    assert 'the file has no block "gone"' in found
    assert 'the block "main" is shown elsewhere' in found


def restamped(save, version, major, minor, is_draft):
    content = bytearray(every_operator(version, "tosa").read_bytes())

    def field(table, index):
        fields = table - struct.unpack_from("<i", content, table)[0]
        return table + struct.unpack_from("<H", content, fields + 4 + 2 * index)[0]

    def follow(offset):
        return offset + struct.unpack_from("<I", content, offset)[0]

    stamp = follow(field(follow(0), 0))
    for index, (form, value) in {0: ("<i", major), 1: ("<i", minor), 3: ("?", is_draft)}.items():
        struct.pack_into(form, content, field(stamp, index), value)
    return save(bytes(content))


def test_a_newer_version_is_refused_by_name(save):
    assert "TOSA 2.0.0, and irlens reads up to 1.1" in error(restamped(save, "1.0", 2, 0, False))


def test_a_draft_whose_numbers_fit_no_schema_is_refused_by_name(save):
    # Here even CONST has an input, which no draft would give it.
    assert "(0.100.0 draft) numbers its operators" in error(restamped(save, "0.80", 0, 100, True))


def test_a_cut_off_file(save):
    assert "cut off" in error(save((FOLDER / "classifier.tosa").read_bytes()[:9000]))


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "tosa/*.tosa"))
def test_each_public_version_has_the_operators_that_its_name_says(path):
    ops = set(stats(path)["ops"])
    for word, expected in {
        "add": {"ADD"},
        "conv2d_int8": {"CONST", "CONV2D", "RESCALE"},
        "conv2d_f32": {"CONST", "CONV2D", "TRANSPOSE"},
        "identity": {"IDENTITY"},
        "maxpool": {"MAX_POOL2D"},
    }.items():
        assert word not in path.name or ops == expected
    assert "lstm" not in path.name or {"WHILE_LOOP", "CONST_SHAPE", "TANH", "SIGMOID"} <= ops
    elements = {row["name"] for row in stats(path)["by_element_type"]}
    assert "add" not in path.name or elements <= {"float32", "unknown"}
