"""MLIR's text and bytecode. tests/producers/make_mlir.py makes the fixtures."""

import json

import pytest
from canaries import Unpacked, numbers
from graph import Graph
from harness import FIXTURES, changes, error, files_under, lines, output, run, stats, warnings

MLIR = FIXTURES / "mlir"
PARSED = json.loads((MLIR / "parsed.json").read_text())
CLASSIFIER = FIXTURES / "pt2/classifier.pt2"


def edges(path):
    graph = Graph(path)
    nodes = [node for node in graph.nodes if not node.get("implied")]
    made = {v: f"{node['op']}#{i}" for node in nodes for i, v in enumerate(node["outputs"])}
    return sorted([n["op"], sorted({made.get(v, "argument") for v in n["inputs"]})] for n in nodes)


def function(body, arguments="%x: tensor<4xf32>"):
    return f"func.func @main({arguments}) {{\n{body}\n  return\n}}\n".encode()


@pytest.mark.parametrize(
    ("file", "name"),
    [
        *((f"{name}.mlir", name) for name in PARSED),
        ("network_generic.mlir", "network"),
        ("classifier_linalg_generic.mlir", "classifier_linalg"),
        ("classifier_linalg.mlirbc", "classifier_linalg"),
    ],
)
def test_operators_and_edges_are_those_of_the_real_parser(file, name):
    assert edges(MLIR / file) == PARSED[name]


@pytest.mark.parametrize("dialect", ["torch", "linalg", "tosa"])
def test_torch_mlir_has_the_macs_and_lines_of_its_program(dialect):
    path = MLIR / f"classifier_{dialect}.mlir"
    assert stats(path)["macs"] == stats(CLASSIFIER)["macs"] == 16 * 4 * (27 + 36) + 16 * 5
    listing = lines("show", path, "--nodes", "--source", "--from", CLASSIFIER)
    first, second = (line for line in listing if "conv" in line.split()[1])
    assert "networks.py:29" in first
    assert "networks.py:15" in second


@pytest.mark.parametrize("file", ["network.mlir", "network_artifact.mlirbc", "network.hlo.txt"])
def test_stablehlo_has_the_macs_of_hlo_with_each_trip_of_a_loop(file):
    assert stats(MLIR / file)["macs"] == 2 * 4 * 4 * 8 * 27 + (5 + 1) * 2 * 32 * 32


@pytest.mark.parametrize("file", ["network.mlir", "network_artifact.mlirbc"])
def test_locations_give_lines_and_modules(file):
    graph = Graph(MLIR / file)
    (node,) = (node for node in graph.nodes if "convolution" in node["op"])
    frame = graph.frames(node)[-1]
    source = (FIXTURES.parent / "producers" / frame["file"]).read_text()
    assert "conv_general_dilated" in source
    assert frame["function"] == "network"
    macs = {row["name"]: row.get("macs") for row in stats(MLIR / file)["by_module"]}
    assert (macs["stem"], macs["rnn"], macs["head"]) == (6912, 10240, 2048)


def test_a_triton_kernel_counts_each_trip():
    for file in "kernel.mlir", "kernel_gpu.mlir":
        assert stats(MLIR / file)["macs"] == 32 * 32 * 128


def test_the_forms_of_stablehlo_are_the_same():
    assert output("diff", MLIR / "network.mlir", MLIR / "network_generic.mlir") == "the same\n"


def test_undecoded_properties_are_neither_a_change_nor_the_same():
    result = run("diff", MLIR / "classifier_linalg.mlir", MLIR / "classifier_linalg.mlirbc", code=2)
    assert "leave out" in result.stderr


INVENTED = """  %a:2 = toy.split %x along 0 {even} : tensor<4xf32> -> tensor<2xf32>, tensor<2xf32>
  %b = toy.loop (%i = %a#0) times 3 {
    %c = toy.mix [%i, %a#1] by "a } b" >= 2
    toy.yield %c
  }"""


def test_a_dialect_invented_yesterday_has_dataflow_and_no_guessed_types(save):
    graph = Graph(save(function(INVENTED)))
    mix = graph.only("toy.mix")
    assert graph.names(mix["inputs"]) == ["%i", "%a#1"]
    assert graph.inside(graph.only("toy.loop")) == [mix]
    assert "type" not in graph.values[mix["outputs"][0]]
    assert stats(save(function(INVENTED)))["nodes_with_unknown_macs"] > 0


@pytest.mark.parametrize(
    ("old", "new"),
    [("along 0", "along 1"), ("times 3", "times 4"), ("{even}", "{odd}"), ('"a } b"', '"a"'),
     (">= 2", "<= 2"), ("[%i, %a#1]", "[%a#1, %i]")],
)  # fmt: skip
def test_diff_sees_a_change_in_unknown_syntax(save, old, new):
    assert changes(save(function(INVENTED)), save(function(INVENTED.replace(old, new))))


def test_names_and_comments_are_no_change(save):
    renamed = INVENTED.replace("%a", "%halves").replace("\n", "  // CHECK: {\n")
    assert output("diff", save(function(INVENTED)), save(function(renamed))) == "the same\n"


def test_types_that_differ_only_in_their_encoding_show_it(save):
    plain, encoded = (
        save(function(f'  %0 = "a.b"() : () -> tensor<4xf32{encoding}>'))
        for encoding in ("", ", #a.c")
    )
    assert any("<f32, #a.c>" in line for line in changes(plain, encoded))


def test_a_later_block_may_define_what_an_earlier_one_uses(save):
    body = "  cf.br ^b\n^a:\n  %1 = math.exp %0 : f32\n  return\n"
    body += "^b:\n  %0 = math.cos %x : f32\n  cf.br ^a"
    path = save(f"func.func @main(%x: f32) {{\n{body}\n}}\n".encode())
    graph = Graph(path)
    assert graph.only("math.exp")["inputs"] == graph.only("math.cos")["outputs"]
    assert warnings(path) == []


def test_constants_have_their_values_in_each_notation(save):
    body = """  %a = arith.constant dense<[1.0, 0x40000000]> : tensor<2xf32>
  %b = arith.constant dense<"0x0000803F00000040"> : tensor<2xf32>
  %c = arith.constant dense_resource<blob> : tensor<2xf32>"""
    trailer = b'{-# dialect_resources: {builtin: {blob: "0x040000000000803F00000040"}} #-}\n'
    graph = Graph(save(function(body) + trailer), "--weights")
    values = [graph.values[node["outputs"][0]] for node in graph.nodes]
    assert [graph.array(value).tolist() for value in values] == [[1, 2]] * 3


def test_diff_says_that_elided_weights_were_not_compared(save):
    text = function("  %a = arith.constant dense_resource<__elided__> : tensor<64xf32>")
    assert "1 tensor were not compared" in output("diff", save(text), save(text))


def test_each_part_of_a_test_file_opens(save):
    text = b"// RUN: opt %s\n" + b"\n// -----\n".join([function("  %0 = math.exp %x : f32")] * 3)
    assert "main#2" in output(save(text))


@pytest.mark.parametrize(
    "prefix", ["[rank0]: ", "2026-03-01 10:00:00,123 - x - INFO - ", "a.log:7:"]
)
def test_a_log_around_it_changes_nothing(prefix):
    text = (MLIR / "classifier_torch.mlir").read_text()
    log = "".join(prefix + line for line in f"compiling\n{text}\ndone\n".splitlines(keepends=True))
    clean = output("show", "--attrs", MLIR / "classifier_torch.mlir")
    assert output("show", "--attrs", "-", input=log.encode()) == clean


def test_a_text_that_is_cut_off_says_so(save):
    text = (MLIR / "network.mlir").read_bytes()
    path = save(text[: text.index(b"stablehlo.while")])
    assert warnings(path)
    run("diff", path, path, code=2)


def test_bytecode_of_an_unknown_version_or_cut_off_is_refused(save):
    whole = (MLIR / "network_artifact.mlirbc").read_bytes()
    assert "version 40" in error(save(whole[:4] + bytes([40 * 2 + 1]) + whole[5:]))
    assert "bytecode" in error(save(whole[:900]))


def test_deep_nesting_is_refused(save):
    assert "deep" in error(save(function('"a.b"() ({\n' * 5000 + "}) : () -> ()\n" * 5000)))


def test_a_page_holds_no_weights_in_any_syntax(save, tmp_path):
    secret = numbers(64)
    listed = ", ".join(map(str, secret))
    body = f"""  %a = arith.constant dense<[{listed}]> : tensor<64xf32>
  %b = toy.weights dense<[{listed}]> : tensor<64xf32>
  %c = toy.layer %a with dense<[{listed}]> and %b
  %d = "toy.layer"(%c) {{table = array<f32: {listed}>}} : (f32) -> f32
  %f = "toy.layer"(%c) {{nested = #toy.table<dense<[{listed}]>>}} : (f32) -> f32
  %e = toy.layer %d scales [{listed}] : !quant.uniform<i8:f32:0, {{{listed}}}>"""
    run("draw", save(function(body)), "-o", tmp_path / "page.html")
    assert Unpacked(tmp_path / "page.html").values(secret) == []
    assert Unpacked(output("show", "--json", "--redact", save(function(body)))).values(secret) == []


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "mlir/*"))
def test_public_files_open_whole(path):
    assert stats(path)["nodes"] > 0
    assert not any(value.get("kind") == "undefined" for value in Graph(path).values)


def test_a_global_that_is_loaded_through_its_address_is_a_weight(save):
    text = b"""module {
      util.global private @w {noinline} = dense<1.0> : tensor<40x30xf32>
      func.func @main(%x: tensor<2x40xf32>) -> tensor<2x30xf32> {
        %p = util.global.address @w : !util.ptr<tensor<40x30xf32>>
        %w = util.global.load.indirect %p : !util.ptr<tensor<40x30xf32>> -> tensor<40x30xf32>
        %y = stablehlo.dot %x, %w : (tensor<2x40xf32>, tensor<40x30xf32>) -> tensor<2x30xf32>
        return %y : tensor<2x30xf32>
      }
    }"""
    figures = stats(save(text, "model.mlir"))
    assert (figures["parameters"], figures["macs"]) == (1200, 2400)
    assert figures["nodes_with_unknown_macs"] == 0
