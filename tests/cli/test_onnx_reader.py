"""What is read from ONNX, seen through `show`."""

import os

import models
import numpy as np
import onnx
import pytest
from harness import EXAMPLE, TORCHSCRIPT, error, lines, output, snapshot, stats, warnings
from models import external, graph, holding, make_node, model, weight
from onnx import TensorProto


def test_absent_operands_keep_their_places(save):
    listing = lines("show", save(models.optional()), "--nodes")
    assert "0 Dropout drop float32[2], _ (x) -> d, _" in listing
    assert "1 Clip clip float32[2] (d, _, hi) -> y" in listing


def test_subgraphs_are_indented_and_their_captures_listed(save):
    text = output("show", save(models.capture()), "--nodes")
    assert "(c) captures (r, w) -> y" in text
    assert '\n    then_branch "t": 1 node\n    0  Add  t ' in text


def test_captures_pass_through_every_level(save):
    inner = graph([make_node("Neg", ["late"], ["n"])], [], ["n", "x"])
    middle = graph([make_node("Loop", [], ["m"], "in", body=inner)], [], ["m"])
    path = save(
        model([make_node("Loop", [], ["y"], "out", body=middle), make_node("Abs", ["x"], ["late"])])
    )
    assert "0 Loop in float32[2] () captures (late, x) -> m" in lines("show", path, "--nodes")
    assert "0 Loop out float32[2] () captures (late, x) -> y" in lines("show", path, "--nodes")
    assert warnings(path) == []


def test_a_subgraph_may_shadow_the_name_that_it_reads(save):
    inner = graph([make_node("Neg", ["x"], ["x"])], [], ["x"])
    path = save(model([make_node("Loop", [], ["y"], body=inner)]))
    assert "0 Loop float32[2] () captures (x) -> y" in lines("show", path, "--nodes")
    assert warnings(path) == []


def test_a_name_defined_twice_means_its_latest_definition(save):
    path = save(
        model(
            [
                make_node(op, [a], [b])
                for op, a, b in [("A", "x", "v"), ("B", "v", "v"), ("C", "v", "y")]
            ]
        )
    )
    first, second, third = snapshot(path)["nodes"]
    assert (second["inputs"], third["inputs"]) == (first["outputs"], second["outputs"])
    assert warnings(path) == ['"v" is defined more than once; each use takes the latest definition']


@pytest.mark.parametrize("indices", [(1, 2), ((0, 1), (1, 0))])
def test_sparse_weights(save, indices):
    (line,) = (
        line
        for line in lines("show", save(models.sparse(indices)), "--weights")
        if "sparse" in line
    )
    assert line.startswith("weight w sparse<float32[2,2]>")
    assert line.endswith("= [[0, 1], [2, 0]]")


def test_a_sparse_index_out_of_range_is_not_shown_as_a_value(save):
    assert "(one of its indices is out of range)" in output(
        "show", save(models.sparse((1, 4))), "--weights"
    )


def test_low_bit_weights(save):
    assert lines("show", save(models.low_bit()), "--weights")[1:5] == [
        "weight i4 int4[3] 2 B = [-8, 7, -1]",
        "weight f4 float4e2m1[3] 2 B = [0.5, -6, 1]",
        "weight e8 float8e8m0[4] 4 B = [1, 2, 0.5, 8]",
        "weight bf bfloat16[2] 4 B = [1, -2]",
    ]


def test_a_future_element_type_shows_its_number(save):
    path = save(models.future_type())
    assert "unknown(99)[2]" in output("show", path, "--weights")
    assert warnings(path) == ['"w" has element type 99, which irlens does not know']


def test_every_kind_of_shape_prints_differently(save):
    assert lines("show", save(models.dims()), "--nodes")[:4] == [
        "input x float32[N,?,0]",
        "input s float32[]",
        "input u float32[*]",
        'input q float32["3","?"]',
    ]
    assert lines("show", save(models.untyped()), "--nodes")[0] == "input x ?"


def test_nested_types_are_spelled_out(save):
    assert lines("show", save(models.containers()), "--nodes")[:4] == [
        "input x sequence<float32[2]>",
        "input m map<int64,float32[2]>",
        "input o optional<sequence<float32[2]>>",
        "input s sparse<float32[3,3]>",
    ]


def test_every_kind_of_attribute(save):
    text = output("show", save(models.every_attribute()), "--attrs", "--weights")
    for expected in [
        "f=0.1  fs=[0.1, 0.1]",
        "i=4611686018427387905",
        "odd=[inf, -inf, nan, -0, 7.038531e-26]",
        'ss=["text", "text"]',
        "sp=sparse<float32[2,2]> [[0, 1], [2, 0]]",
        "tps=[float32[2], float32[2]]",
        "ts=[float32[1] [1.5], float32[1] [1.5]]",
        'gs.1 "g": 1 node',
    ]:
        assert expected in text


def test_function_references_resolve_per_call(save):
    inner = models.with_function().functions[0]
    forward = models.referring(make_node("F", ["a"], ["b"], domain="c"), "k", "slope")
    outer = models.function(
        "G", [forward], attribute_protos=[onnx.helper.make_attribute("slope", 0.5)]
    )
    calls = [
        make_node("G", ["x"], ["p"], domain="c"),
        make_node("G", ["p"], ["q"], domain="c", slope=0.25),
        make_node("G", ["q"], ["y"], domain="c", slope=0.25),
    ]
    listing = lines("show", save(model(calls, functions=[outer, inner])), "--attrs")
    assert [line.split("alpha=")[1] for line in listing if "LeakyRelu" in line] == [
        "0.5 (@k)",
        "0.25 (@k)",
    ]
    assert 'function "c::G": see #1' in listing


def test_function_overloads_and_uncalled_functions(save):
    overloads = [
        models.function("F", [make_node(op, ["a"], ["b"])], overload=op) for op in ("Abs", "Neg")
    ]
    path = save(
        model([make_node("F", ["x"], ["y"], domain="c", overload="Neg")], functions=overloads)
    )
    titles = [line for line in output("show", path, "--nodes").splitlines() if "function" in line]
    assert titles == ['    function "c::F:Neg": 1 node', 'function "c::F:Abs": 1 node']
    assert stats(path)["ops"] == {"F": 1}


def test_broken_structure_is_reported(save):
    assert warnings(save(models.cycle())) == [
        "dependency cycle of 2 nodes: #0 Add -> #1 Relu -> #0"
    ]
    assert warnings(save(models.dangling())) == [
        'nothing defines "ghost", an input of #0 Add',
        'nothing defines the graph output "never"',
    ]
    short = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[2**40], raw_data=b"1234")
    assert warnings(save(holding(short))) == [
        'tensor "w": it holds 4 bytes, but float32[1099511627776] needs 4,398,046,511,104'
    ]


def test_a_corrupt_node_leaves_the_others(save):
    data = models.chain(["first", "second", "third"]).SerializeToString()
    path = save(data.replace(b"\x1a\x06second", b"\x1a\x7fsecond"))
    assert stats(path)["ops"] == {"Relu": 2, "": 1}
    assert warnings(path) == ["#1 : part of it is corrupt and is left out"]


def test_unknown_fields_and_attribute_types(save):
    data = model([make_node("Op", ["x"], ["y"], k=1)]).SerializeToString()
    path = save(data.replace(b"\xa0\x01\x02", b"\xa0\x01\x63") + b"\xfa\x3f\x02hi")
    assert warnings(path) == ['#0 Op: attribute "k" has type 99, which irlens does not know']


def test_a_cut_after_the_graph_is_reported(save):
    (warning,) = warnings(save(models.with_function().SerializeToString()[:-5]))
    assert warning.startswith("the file is cut off after its graph")


def test_nesting_is_limited(save):
    def field(number, data):
        length, size = b"", len(data)
        while size > 127:
            length, size = length + bytes([size & 127 | 128]), size >> 7
        return bytes([number << 3 | 2]) + length + bytes([size]) + data

    nested = b""
    for _ in range(2000):
        nested = field(1, field(4, b"Loop") + field(5, field(1, b"body") + field(6, nested)))
    path = save(b"\x08\x02" + field(7, nested))
    assert warnings(path) == ["graphs nest more than 100 deep; the rest is left out"]
    assert stats(path)["nodes"] == 100


class TestExternalData:
    def test_values_are_read_as_onnx_wrote_them(self, tmp_path):
        arrays = [weight("a", [1, 2]), weight("b", np.arange(3000).reshape(3, 1000))]
        onnx.save(
            holding(*arrays),
            tmp_path / "m.onnx",
            save_as_external_data=True,
            location="w.bin",
            size_threshold=0,
        )
        listing = lines("show", tmp_path / "m.onnx", "--weights")
        assert 'weight a float32[2] 8 B in "w.bin" = [1, 2]' in listing
        assert listing[2].endswith("= [0, 1, 2, 3, 4, 5, 6, 7, ...]")

    def test_a_missing_file_gives_one_warning(self, save):
        path = save(holding(external("gone.bin", "a"), external("gone.bin", "b")))
        assert warnings(path) == [
            'weight file "gone.bin" is missing; the values of 2 tensors are not available'
        ]
        assert 'weight a float32[2] 8 B (weight file "gone.bin" is missing)' in lines(
            "show", path, "--weights"
        )
        assert warnings(path, "--ignore-external-data") == []

    def test_another_directory(self, save):
        data = save(np.float32([9, 3, 4]).tobytes(), "elsewhere/w.bin")
        path = save(holding(external("w.bin", offset=4)))
        assert "= [3, 4]" in output("show", path, "--weights", "--external-data-dir", data.parent)

    def test_a_short_file(self, save):
        save(b"1234", "w.bin")
        assert "is cut off after 4 bytes" in warnings(save(holding(external("w.bin"))))[0]

    @pytest.mark.parametrize("way", ["parent", "absolute", "link"])
    def test_files_outside_the_directory_are_refused(self, save, way):
        secret = save(np.float32([123, 456]).tobytes(), "secret.bin")
        location = {"parent": "../secret.bin", "absolute": secret, "link": "link.bin"}[way]
        path = save(holding(external(location)), "inner/m.onnx")
        (path.parent / "link.bin").symlink_to(secret)
        assert "is refused" in warnings(path)[0]
        assert "[123, 456]" not in output("show", path, "--weights")

    def test_a_download_cache_of_links(self, save, tmp_path):
        (tmp_path / "m.onnx").symlink_to(save(holding(external("w.bin")), "a/blobs/1"))
        (tmp_path / "a/snapshot").mkdir()
        (tmp_path / "m.onnx").rename(tmp_path / "a/snapshot/m.onnx")
        (tmp_path / "a/snapshot/w.bin").symlink_to(save(np.float32([5, 6]).tobytes(), "a/blobs/2"))
        assert "= [5, 6]" in output("show", tmp_path / "a/snapshot/m.onnx", "--weights")

    def test_a_pipe_is_never_opened(self, save, tmp_path):
        os.mkfifo(tmp_path / "w.bin")
        assert "is not a regular file" in output(
            "show", save(holding(external("w.bin"))), "--weights"
        )

    def test_offsets_past_four_gigabytes(self, save, tmp_path):
        with (tmp_path / "w.bin").open("wb") as file:
            file.seek(5 << 30)
            file.write(np.float32([7, 8]).tobytes())
        assert "= [7, 8]" in output(
            "show", save(holding(external("w.bin", offset=5 << 30))), "--weights"
        )


class TestProvenance:
    @pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT])
    def test_both_exporters_give_the_modules_own_paths(self, path):
        modules = {row["name"]: row for row in stats(path)["by_module"]}
        assert modules["blocks.3.mlp.2"]["nodes"] == 2
        assert modules["blocks.1.attention.key"]["weight_bytes"] == 16 * 16 * 4

    def test_onnx_runtimes_passes_are_no_modules(self, save):
        names = ["/a/norm/Mul/LayerNormFusion/", "/a/norm/Add", "/a/fc/MatMul/MatMulAddFusion"]
        modules = stats(save(models.chain(names)))["by_module"]
        assert {row["name"]: row["nodes"] for row in modules} == {"a": 3, "a.norm": 2, "a.fc": 1}

    def test_dynamo_stack_traces_and_origins(self):
        whole = snapshot(EXAMPLE)
        node = next(node for node in whole["nodes"] if node["op"] == "Softmax")
        frame = whole["traces"][node["trace"]]["frames"][-1]
        source = (EXAMPLE.parents[1] / frame["file"]).read_text()
        assert ".softmax(-1)" in frame["code"]
        assert source.splitlines()[frame["line"] - 1].strip() == frame["code"]
        assert node["origins"] == [{"stage": "fx", "name": "softmax", "op": "aten.softmax.int"}]
        assert whole["scopes"][node["scope"]]["class"] == "__main__.Attention"

    def test_torchscript_stack_traces_end_with_the_innermost_frame(self, save):
        doc = "/lib/functional.py(1471): relu\nmodel.py(7): forward\n"
        whole = snapshot(save(model([make_node("Relu", ["x"], ["y"], doc_string=doc)])))
        assert whole["traces"][0]["frames"] == [
            {"file": "model.py", "line": 7, "function": "forward"},
            {"file": "/lib/functional.py", "line": 1471, "function": "relu"},
        ]

    def test_what_is_not_understood_is_kept(self, save):
        node = make_node("Relu", ["x"], ["y"], doc_string="hello")
        node.metadata_props.add(key="pkg.torch.onnx.name_scopes", value="not a list")
        assert snapshot(save(model([node])))["nodes"][0]["metadata"] == [
            ["pkg.torch.onnx.name_scopes", "not a list"],
            ["doc", "hello"],
        ]


@pytest.mark.parametrize("opset", [1, 9, 10, 11, 13, 18, onnx.defs.onnx_opset_version()])
def test_operand_names_are_those_of_the_onnx_schemas(save, opset):
    ops = {schema.name for schema in onnx.defs.get_all_schemas() if schema.domain == ""}
    schemas = [onnx.defs.get_schema(op, opset) for op in sorted(ops) if onnx.defs.has(op, opset)]
    nodes = [make_node(schema.name, ["x"] * len(schema.inputs), []) for schema in schemas]
    read = snapshot(save(model(nodes, outputs=[], opset=opset)))["nodes"]
    named = {node["op"]: node["input_names"] for node in read if "input_names" in node}
    assert "Conv" in named
    assert named == {
        s.name: [operand.name for operand in s.inputs] for s in schemas if s.name in named
    }


def test_content_decides_the_format(save):
    assert stats(save(models.optional(), "model.json"))["nodes"] == 2
    assert "not a model" in error(save(b'{"name": "x"}', "model.onnx"))
