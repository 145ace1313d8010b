"""`irlens.load` and what it gives, beside the command and beside onnx."""

import ast
import gc
import importlib.metadata
import json
import signal
import subprocess
import sys
from pathlib import Path

import irlens
import models
import numpy as np
import onnx
import pytest
from harness import EXAMPLE, FIXTURES, error, output, run
from onnx import numpy_helper

CLASSIFIER = FIXTURES / "pt2/classifier.pt2"
PROGRAM = FIXTURES / "executorch/secret.pte"


@pytest.mark.parametrize("path", [EXAMPLE, CLASSIFIER, PROGRAM, FIXTURES / "lazy/roots.txt"])
@pytest.mark.parametrize(
    ("call", "command"),
    [
        (str, "show"),
        (lambda m: m.show(attrs=True, weights=True), "show --attrs --weights"),
        (lambda m: m.show(source=True, around=2, radius=2), "show --source --around 2 --radius 2"),
        (lambda m: m.show(style="lazy", node="1..3"), "show --style lazy --node 1..3"),
        (lambda m: m.stats(node=[0, 2]), "stats --node 0 --node 2"),
    ],
)
def test_methods_give_what_the_command_prints(path, call, command):
    assert call(irlens.load(path)) == output(*command.split(), path)


def test_inspect_is_the_commands_report_without_its_log():
    printed = output("inspect", "model", EXAMPLE, "--show", "layers", "attrs").splitlines()[1:]
    assert irlens.load(EXAMPLE).inspect("layers attrs").splitlines() == [x[4:] for x in printed]


def test_json_comes_parsed():
    model = irlens.load(CLASSIFIER)
    assert model.show(json=True) == json.loads(output("show", "--json", CLASSIFIER))
    assert model.stats(json=True) == json.loads(output("stats", "--json", CLASSIFIER))
    told = json.loads(output("explain", "--json", CLASSIFIER, "add"))
    assert model.explain("add", json=True) == model.explain(model.node("add"), json=True) == told
    assert model.explain("add") == output("explain", CLASSIFIER, "add")


@pytest.mark.parametrize("extension", ["svg", "dot", "json", "html"])
def test_drawings_are_the_commands(extension, tmp_path):
    ours, theirs = tmp_path / f"a.{extension}", tmp_path / f"b.{extension}"
    model = irlens.load(EXAMPLE)
    model.draw(ours, depth=2)
    run("draw", EXAMPLE, "-o", theirs, "--depth", 2)
    assert ours.read_text() == theirs.read_text() == model.draw(format=extension, depth=2)


def test_keywords_of_load_are_the_commands_flags():
    record = PROGRAM.with_suffix(".etrecord")
    expected = output("show", "--source", PROGRAM, "--etrecord", record)
    assert irlens.load(PROGRAM, etrecord=record).show(source=True) == expected
    methods = FIXTURES / "executorch/methods.pte"
    assert irlens.load(methods, graph="again").show() == output("show", methods, "--graph", "again")


@pytest.mark.parametrize(
    "form", [str, Path.read_bytes, lambda p: bytearray(p.read_bytes()), onnx.load]
)
def test_a_model_reads_alike_in_any_form(form):
    expected = irlens.load(EXAMPLE).show(attrs=True, weights=True)
    assert irlens.load(form(EXAMPLE)).show(attrs=True, weights=True) == expected


def test_the_walk_matches_onnx():
    graph, model = onnx.load(EXAMPLE).graph, irlens.load(EXAMPLE)
    for ours, theirs in zip(model.nodes, graph.node, strict=True):
        assert (ours.name, ours.op) == (theirs.name, theirs.op_type)
        assert [value.name for value in ours.inputs] == theirs.input
        assert [value.name for value in ours.outputs] == theirs.output
        assert ours.attributes == {
            a.name: a.s.decode() if a.s else onnx.helper.get_attribute_value(a)
            for a in theirs.attribute
        }
        assert all(ours in value.users for value in ours.inputs)
        assert all(value.producer == ours for value in ours.outputs)
        assert model.explain(theirs) == model.explain(ours)


@pytest.mark.parametrize("source", [onnx.load(EXAMPLE), models.low_bit()])
def test_weights_match_onnx(source):
    weights = irlens.load(source).weights
    for ours, theirs in zip(weights, source.graph.initializer, strict=True):
        expected = numpy_helper.to_array(theirs).astype(np.float64)
        np.testing.assert_array_equal(ours.numpy().astype(np.float64), expected, strict=True)


def test_a_sparse_weight_is_made_dense():
    assert irlens.load(models.sparse()).weights[0].numpy().tolist() == [[0, 1], [2, 0]]


def test_subgraphs_and_omitted_operands():
    choice = irlens.load(models.capture()).node("if")
    assert [value.name for value in choice.captures] == ["r", "w"]
    (inner,) = choice.subgraphs["then_branch"].nodes
    assert (inner.address, inner.graph.parent) == ("#1/then_branch/0", choice)
    assert irlens.load(models.optional()).node("clip").inputs[1] is None


def test_parts_outlive_their_model_and_its_bytes():
    weight = irlens.load(EXAMPLE.read_bytes()).weights[0]
    gc.collect()
    expected = numpy_helper.to_array(onnx.load(EXAMPLE).graph.initializer[0])
    np.testing.assert_array_equal(weight.numpy(), expected)
    assert weight.users[0].graph.weights[0] == weight


def test_names_come_back_as_they_are_and_print_as_text():
    model = irlens.load(models.chain(models.NAMES))
    assert [node.name for node in model.nodes] == models.NAMES
    for node in model.nodes:
        assert "\x1b" not in repr(node) + model.explain(node) + model.inspect("layers")
    assert r"key = \x00\xff" in irlens.load(PROGRAM).inspect("layers attrs")


def test_errors_are_the_commands(tmp_path):
    (tmp_path / "cut.onnx").write_bytes(EXAMPLE.read_bytes()[:1000])
    for path in (tmp_path / "cut.onnx", tmp_path / "absent.onnx"):
        with pytest.raises(irlens.Error) as raised:
            irlens.load(path)
        assert f"irlens: {raised.value}" == error(path)


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda m: m.show(scoop="block"), TypeError, "no keyword 'scoop'"),
        (lambda m: m.show(node=[]), irlens.Error, "empty list"),
        (lambda m: m.show(radius=2), irlens.Error, "add around="),
        (lambda m: m.node("rleu"), irlens.Error, "relu"),
        (lambda m: m.inspect("layer"), irlens.Error, 'not "layer"'),
        (lambda m: m.inputs[0].numpy(), irlens.Error, "x"),
        (lambda m: m.save(CLASSIFIER), irlens.Error, "is the model itself"),
        (lambda _: irlens.load({}), TypeError, "cannot load 'dict'"),
    ],
)
def test_mistakes_are_named(call, kind, message):
    with pytest.raises(kind, match=message):
        call(irlens.load(CLASSIFIER))


def test_shape_inference_is_onnxs(save):
    source = models.chain(["a", "b"])
    path, inferred = save(source), save(onnx.shape_inference.infer_shapes(source))
    expected = output("show", "--nodes", inferred)
    assert "type_inferred" in output("show", "--json", path)
    assert "type_inferred" not in output("show", "--json", "--shape-inference", path)
    assert output("show", "--nodes", path, "--shape-inference") == expected
    assert irlens.load(source, shape_inference=True).show(nodes=True) == expected


def test_nothing_is_imported_before_it_is_needed():
    script = f"""
import sys, irlens
irlens.load({str(CLASSIFIER)!r}).draw()
with irlens.record("unused"), irlens.capture(None, "unused"):
    print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "irlens._native" in done.stdout.split()
    assert not {"numpy", "onnx", "polygraphy"} & set(done.stdout.split())


def test_the_package_brings_the_native_command():
    command = Path(sys.executable).with_name("irlens")
    assert command.read_bytes().startswith(b"\x7fELF")
    said = subprocess.check_output([command, "--version"], text=True)
    assert said.split()[-1] == importlib.metadata.version("irlens")


def test_the_stub_names_what_the_extension_has():
    def names(body):
        found = (getattr(item, "name", None) or getattr(item, "target", item) for item in body)
        return public(getattr(item, "id", item) for item in found)

    def public(members):
        return {name for name in members if isinstance(name, str) and not name.startswith("_")}

    stub = ast.parse(Path(irlens.__file__).with_name("_native.pyi").read_text()).body
    assert names(stub) == public(vars(irlens._native))
    for item in stub:
        if isinstance(item, ast.ClassDef) and not item.bases:
            assert names(item.body) == public(vars(getattr(irlens._native, item.name))), item.name


def test_diff_and_extract_are_the_commands(tmp_path):
    before, after = FIXTURES / "executorch/traced.pte", FIXTURES / "executorch/xnnpack.pte"
    found = irlens.diff(before, after)
    gc.collect()
    assert (found.same, irlens.diff(before, before).same) == (False, True)
    assert str(found) == output("diff", before, after, code=1)
    assert found.json == json.loads(output("diff", "--json", before, after, code=1))
    (piece,) = irlens.load(EXAMPLE).extract(tmp_path / "a.onnx", around=9)
    run("extract", EXAMPLE, "--around", 9, "-o", tmp_path / "b.onnx")
    assert piece.read_bytes() == (tmp_path / "b.onnx").read_bytes()


def test_a_diff_without_its_weights_is_not_the_same(save):
    path = save(models.holding(models.external("gone.bin", shape=[100])))
    found = irlens.diff(path, path)
    assert found.same is None
    assert "gone.bin" in found.unknown[0]
    assert str(found).startswith("no difference shows, but")
    assert irlens.diff(path, path, ignore_weights=True).same


def test_a_file_that_is_overwritten_loses_only_its_weights(save):
    path = save(EXAMPLE.read_bytes())
    model = irlens.load(path)
    before = model.show(attrs=True)
    path.write_bytes(b"short")
    assert model.show(attrs=True) == before
    largest = max(model.weights, key=lambda weight: np.prod(weight.shape))
    with pytest.raises(irlens.Error, match="has changed since it was opened"):
        largest.numpy()
    assert "has changed since it was opened" in model.stats(weights=True)


def test_ctrl_c_stops_a_call_before_it_has_written(tmp_path):
    """The alarm counts this process's own time, so that it comes inside the call."""
    model = irlens.load(models.chain([""] * 200_000))
    previous = signal.signal(signal.SIGPROF, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_PROF, 0.02)
        with pytest.raises(KeyboardInterrupt):
            model.draw(tmp_path / "chain.svg", flat=True)
    finally:
        signal.signal(signal.SIGPROF, previous)
    assert list(tmp_path.iterdir()) == []
    assert "200,000" in model.show()


def test_a_module_of_mlirs_bindings_loads_with_its_locations():
    class Operation:
        def get_asm(self, enable_debug_info=False):
            location = ' loc("net.py":7:1)' if enable_debug_info else ""
            return f"func.func @main(%x: f32) {{\n  %0 = math.exp %x : f32{location}\n  return\n}}"

    class Module:
        operation = Operation()

    assert "net.py:7" in irlens.load(Module()).show(nodes=True, source=True)
