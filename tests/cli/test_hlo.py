"""HLO text as JAX prints it."""

import base64
import json

from graph import Graph, attributes
from harness import FIXTURES, Picture, output, stats, warnings

FOLDER = FIXTURES / "hlo"
BEFORE, AFTER = FOLDER / "network_before.hlo", FOLDER / "network_after.hlo"

SHARDED = b"""HloModule sharded, num_partitions=2

sum {
  a = bf16[] parameter(0)
  b = bf16[] parameter(1)
  ROOT c = bf16[] add(a, b)
}

ENTRY main {
  second = bf16[4,<=8]{0,1:T(8,128)(2,1)} parameter(1), sharding={devices=[2,1]<=[2]}
  first = bf16[2] constant({1.5, -inf})
  token = token[] parameter(0)
  once = bf16[4,<=8] all-reduce(bf16[4,<=8] %second), replica_groups={{0,1}},
      to_apply=sum, metadata={op_name="jit(f)/a, b/psum" source_file="f.py" source_line=7}
  ROOT twice = bf16[4,<=8] all-reduce(once), to_apply=sum, control-predecessors={first}
}
"""


def test_every_instruction_is_a_node():
    for path in FOLDER.glob("*.hlo"):
        instructions = [line for line in path.read_text().splitlines() if line.startswith("  ")]
        assert stats(path)["nodes"] == len(instructions), path
        assert warnings(path) == []


def test_metadata_gives_scopes_and_frames():
    for path in BEFORE, AFTER:
        graph = Graph(path)
        node = graph.only("tanh")
        assert graph.json["scopes"][node["scope"]]["name"] == "head"
        frames = graph.frames(node)
        assert [frame["function"] for frame in frames] == ["<module>", "main", "network"]
        assert (frames[-1]["file"], frames[-1]["line"]) == ("make_hlo.py", 17)


def test_work_counts_the_same_before_and_after_optimization():
    assert stats(BEFORE)["macs"] == stats(AFTER)["macs"] == 2 * 5 * 16 * 27 + 2 * 80 * 3


def test_loops_and_branches_nest():
    graph = Graph(FOLDER / "control_before.hlo")
    assert graph.inside(graph.only("while"), "condition")[-1]["op"] == "compare"
    assert graph.inside(graph.only("conditional"), "branch_1")[-1]["op"] == "sine"


def test_layouts_sharding_and_shared_computations(save):
    path = save(SHARDED)
    graph = Graph(path, "--weights")
    assert graph.names(port["value"] for port in graph.graphs[0]["inputs"]) == ["token", "second"]
    second, first, _, once, twice = graph.nodes_of(0)
    assert attributes(second) == {"sharding": "{devices=[2,1]<=[2]}"}
    value = graph.values[second["outputs"][0]]
    assert attributes(value, "metadata") == {"format": "{0,1:T(8,128)(2,1)}"}
    assert value["type"]["shape"] == [4, "<=8"]
    stored = graph.json["tensors"][graph.values[first["outputs"][0]]["tensor"]]
    assert base64.b64decode(stored["data"]) == bytes.fromhex("c03f 80ff")
    assert graph.names(twice["inputs"]) == ["once", first["name"]]
    assert once["subgraphs"] == twice["subgraphs"]
    assert graph.frames(once) == [{"file": "f.py", "line": 7}]
    assert stats(path)["nodes"] == 8


def test_a_parameter_is_drawn_as_the_input_and_a_reducer_as_a_word(tmp_path):
    picture = Picture(BEFORE, tmp_path)
    assert "parameter" not in picture.labels
    assert ("image.1", "convolution") in picture.pairs
    assert picture.frames == ["to_apply"]  # Only that of the call.
    assert Picture(BEFORE, tmp_path, "--flat").frames == ["to_apply"] * 3


def test_a_fusion_is_paired_with_what_went_into_it():
    before, after = Graph(BEFORE).nodes_of(0), Graph(AFTER).nodes_of(0)
    result = json.loads(output("diff", "--json", BEFORE, AFTER, code=1))
    went_into = {
        before[a]["op"]: after[pair["b"][0]]["name"] for pair in result["pairs"] for a in pair["a"]
    }
    for op in "multiply", "add", "tanh":
        assert went_into[op] == "add_tanh_fusion"
    for op in "subtract", "exponential":
        assert went_into[op] == "subtract_exponential_fusion"
    assert went_into["dot"] == "ynn_fusion"
    assert "inside" not in output("diff", BEFORE, AFTER, code=1)


def test_a_call_around_a_loop_is_not_compared_with_its_body():
    text = output("diff", FOLDER / "control_before.hlo", FOLDER / "control_after.hlo", code=1)
    assert "while replaced by call" in text
    assert "inside" not in text


def test_computations_without_a_module_open_at_the_last(save):
    bare = SHARDED.partition(b"\n")[2].replace(b"ENTRY ", b"")
    path = save(bare + b"// CHECK: func.func @main(tensor<2xf32>\n// CHECK: ENTRY %main {\n")
    assert warnings(path) == []
    assert stats(path)["ops"] == {"parameter": 4, "constant": 1, "all-reduce": 2, "add": 1}
    assert Graph(path).graphs[0]["name"] == "main"
