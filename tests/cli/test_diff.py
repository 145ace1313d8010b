"""`irlens diff`, on known edits and on what ONNX Runtime does to a model."""

import json
import os
import subprocess
from pathlib import Path

import models
import numpy as np
import onnx
import pytest
from edits import edited, score
from harness import (
    CORPUS,
    EXAMPLE,
    FIXTURES,
    IRLENS,
    MODELS,
    ROOT,
    TORCHSCRIPT,
    changes,
    error,
    files_under,
    output,
    run,
)
from onnx.helper import make_node
from test_tensorrt import engine, layer, tensor, timings

PROGRAMS = FIXTURES / "executorch"
BARE = "--ignore-external-data"


def report(*arguments, code=1):
    return json.loads(output("diff", "--json", *arguments, code=code))


def chain(*ops, **options):
    """Each operator is a name, or a name with further operands and attributes."""
    nodes = []
    for place, op in enumerate(ops):
        name, more, attributes = (op, [], {}) if isinstance(op, str) else op
        source, result = (
            f"v{place - 1}" if place else "x",
            "y" if place == len(ops) - 1 else f"v{place}",
        )
        nodes.append(make_node(name, [source, *more], [result], **attributes))
    return models.model(nodes, **options)


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT, *MODELS])
def test_new_names_and_a_new_order_are_no_change(path, save):
    other, origins = edited(onnx.load(path, load_external_data=False), 0, 0, shuffle=True)
    assert score(report(path, save(other), BARE, code=0), origins) == (0, True)


@pytest.mark.parametrize(
    "path",
    [
        *sorted(FIXTURES.glob("[elpt]*/*.*[e2a]")),
        FIXTURES / "hard_cases.onnx",
        FIXTURES / "lazy/steps.txt",
        *CORPUS,
        *files_under("IRLENS_CORPUS", "tensorrt/*.graph.json"),
    ],
)
def test_a_model_is_the_same_as_its_snapshot(path, save):
    stored = save(output("show", "--json", path, BARE).encode())
    done = subprocess.run(
        [IRLENS, "diff", path, stored, BARE], capture_output=True, text=True, check=False
    )
    assert done.stdout.startswith("the same") or "no difference shows, but" in done.stderr


@pytest.mark.parametrize("path", [EXAMPLE, TORCHSCRIPT])
def test_known_edits_are_found(path, save):
    model, wrong, total = onnx.load(path), 0, 0
    for seed in range(10):
        other, origins = edited(model, seed, 5, shuffle=seed % 2)
        mistakes, is_exact = score(report(path, save(other)), origins)
        assert is_exact, seed
        wrong, total = wrong + mistakes, total + len(origins)
    assert wrong / total < 0.01


@pytest.mark.parametrize(
    ("before", "after", "said"),
    [
        (["Relu", "Exp"], ["Relu", "Neg", "Exp"], "Neg added (#1)"),
        (["Relu", "Neg", "Exp"], ["Relu", "Exp"], "Neg removed (#1)"),
        (["Relu", "Neg", "Exp"], ["Relu", "Abs", "Exp"], "Neg replaced by Abs (#1)"),
        (["Neg", "Erf", "Exp", "Abs"], ["Neg", "Gelu", "Abs"], "Erf + Exp fused into Gelu (#1)"),
        (
            ["Neg", "Gelu", "Abs"],
            ["Neg", "Erf", "Exp", "Abs"],
            "Gelu decomposed into Erf + Exp (#1)",
        ),
        (["Conv", "Relu", "Abs"], ["Conv", "Abs"], "Relu removed (#1)"),
        (
            [("Elu", [], {"alpha": 0.5})],
            [("Elu", [], {"alpha": 0.25})],
            "Elu: alpha 0.5 → 0.25 (#0)",
        ),
        (
            ["Neg", "Exp", ("Sub", ["x"], {})],
            ["Neg", "Exp", ("Sub", ["v0"], {})],
            "Sub: B rewired from x to #0 Neg (#2)",
        ),
    ],
)
def test_each_kind_of_change_in_words(save, before, after, said):
    assert changes(save(chain(*before)), save(chain(*after))) == [said]


@pytest.mark.parametrize(("op", "code"), [("Add", 0), ("Sub", 1)])
def test_swapped_operands_matter_where_order_does(save, op, code):
    a, b = (
        models.model([make_node("Neg", ["x"], ["n"]), make_node(op, order, ["y"])])
        for order in ("xn", "nx")
    )
    assert report(save(a), save(b), code=code)["same"] == (code == 0)


def test_a_default_that_is_spelled_out_is_no_change(save):
    assert report(save(chain("Conv")), save(chain(("Conv", [], {"group": 1}))), code=0)["same"]
    assert changes(save(chain("Conv")), save(chain(("Conv", [], {"group": 2})))) == [
        "Conv: group none → 2 (#0)"
    ]


def test_which_result_is_read_matters(save):
    a, b = (
        models.model([make_node("Split", ["x"], ["p", "q"]), make_node("Neg", [n], ["y"])])
        for n in "pq"
    )
    assert changes(save(a), save(b)) == [
        "Neg: operand 0 rewired from result 0 of #0 Split to result 1 of #0 Split (#1)"
    ]


def test_a_shape_that_only_propagates_is_said_once(save):
    def sized(size):
        model = chain(
            *["Relu", "Neg"] * 10,
            inputs=[models.value("x", [size])],
            outputs=[models.value("y", [size])],
        )
        return save(onnx.shape_inference.infer_shapes(model))

    assert changes(sized(2), sized(3)) == [
        "input x float32[2] → float32[3]",
        "output y float32[2] → float32[3]",
        "new types pass on through 20 more nodes",
    ]


def test_a_change_in_every_layer_is_said_once(save):
    model = onnx.load(EXAMPLE)
    softmaxes = [node for node in model.graph.node if node.op_type == "Softmax"]
    for node in softmaxes:
        node.attribute[0].i = 2
    (line,) = changes(EXAMPLE, save(model))
    assert line.startswith(f"{len(softmaxes)}× Softmax: axis -1 → 2, in {len(softmaxes)} ")
    assert len(changes(EXAMPLE, save(model), "--nodes")) == 1 + len(softmaxes)


def test_whole_layers_are_said_as_such(save):
    def layers(count):
        weights = [models.weight(f"layers.{i}.weight", np.ones((3, 3))) for i in range(count)]
        ops = [op for w in weights for op in (("MatMul", [w.name], {}), "Relu", "Neg")]
        model = chain(*ops, weights=weights)
        for place, node in enumerate(model.graph.node):
            node.name = f"/layers.{place // 3}/{node.op_type}"
        return save(model)

    assert changes(layers(2), layers(4)) == ["layers.2, layers.3 added, with 6 nodes"]


def test_weights_are_compared_unless_ignored(save):
    values = np.arange(100.0)
    a, b = (
        save(models.holding(models.weight("w", w))) for w in (values, values + (values == 7) / 4)
    )
    assert changes(a, b) == ["the values of 1 weight differ, by up to 0.25: w"]
    assert report(a, b)["pairs"][0]["differences"][0]["largest"] == 0.25
    assert output("diff", a, b, "--ignore-weights").startswith("the same, but the values of 1 ")
    absent = save(models.holding(models.external("gone.bin", shape=[100])))
    assert "cannot compare weights" in error("diff", a, absent)


def test_a_small_constant_is_always_compared(save):
    a, b = (save(chain(("Mul", ["k"], {}), weights=[models.weight("k", k)])) for k in (0.5, 2))
    assert changes(a, b) == ["Mul: B float32[] 0.5 → float32[] 2 (#0)"]


def test_a_change_inside_a_branch(save):
    other = models.capture()
    other.graph.node[1].attribute[0].g.node[0].op_type = "Sub"
    found = report(save(models.capture()), save(other))
    assert {pair["change"] for pair in found["pairs"]} == {"same"}
    assert sorted(graph["pairs"][0]["change"] for graph in found["graphs"]) == ["changed", "same"]
    assert found["summary"] == ["Mul replaced by Sub inside If (#1/else_branch/0 e)"]


def test_a_change_inside_a_function(save):
    other = models.with_function()
    other.functions[0].node[0].op_type = "Tanh"
    assert "replaced by Tanh" in changes(save(models.with_function()), save(other))[0]


def test_pairs_reach_into_delegates():
    found = report(PROGRAMS / "traced.pte", XNNPACK := PROGRAMS / "xnnpack.pte")
    assert [(pair["a"], pair["b"], pair.get("b_inside")) for pair in found["pairs"]] == [
        ([0, 1, 2], [0], ["#0/payload/0"]),
        ([3], [1], None),
        ([4], [2], ["#2/payload/0"]),
        ([5, 6], [2], ["#2/payload/1"]),
        ([7], [2], ["#2/payload/2"]),
    ]
    assert 'graph "again" removed' in output("diff", PROGRAMS / "methods.pte", XNNPACK, code=1)


def test_engines_differ_in_tactic_and_precision_and_not_in_time(save):
    def built(tactic, form):
        return save(engine(layer("c", [tensor("x")], [tensor("y", form=form)], TacticName=tactic)))

    times = [part for ms in (2, 0.5) for part in ("--profile", save(timings(c=ms)))]
    said = changes(built("a", "Float"), built("b", "Half"), *times)
    assert "kgen: another tactic; type float32 → float16 (#0 c)" in said
    assert said[-1].split() == ["2.0000", "ms", "→", "0.5000", "ms", "#0", "kgen", '"c"']
    assert report(built("a", "Half"), built("a", "Half"), *times, code=0)["pairs"][0][
        "time_ms"
    ] == [2, 0.5]


def test_the_drawing_has_both_graphs_and_folds_the_rest(save, tmp_path):
    a, b = (
        chain("Sin", "Cos", "Tan", *["Relu", "Neg"] * 10, "Abs"),
        chain("Sin", "Tan", *["Relu", "Neg"] * 10, "Exp", "Abs"),
    )
    run("diff", save(a), save(b), "-o", tmp_path / "a.json", code=1)
    texts = [
        box["comment"].strip().split("\n")
        for box in json.loads((tmp_path / "a.json").read_text())["objects"]
    ]
    assert sorted((text[0], text[-1]) for text in texts if text[-1] in ("added", "removed")) == [
        ("Cos", "removed"),
        ("Exp", "added"),
    ]
    assert any(text[0].startswith("unchanged") and "19 operators" in text for text in texts)


def test_a_folder_of_passes(save, tmp_path):
    for name, ops in {
        "2_start": ["Neg"],
        "9_idle": ["Neg"],
        "10_wrap": ["Neg", "Cast"],
        "11_clean": ["Neg"],
    }.items():
        save(chain(*ops), f"{name}.onnx")
    assert changes(tmp_path) == [
        "10_wrap",
        "    Cast added (#1)",
        "11_clean",
        "    Cast removed (#1)",
        "2 of 3 passes changed the graph",
    ]
    assert changes(tmp_path, "--op", "cast")[:2] == [
        "10_wrap",
        "    introduced 1× cast, which leaves 1",
    ]
    assert [step["count"] for step in report(tmp_path, "--op", "cast")["passes"]] == [0, 0, 1, 0]
    assert "no snapshot has" in error("diff", tmp_path, "--op", "csat")


def test_a_cut_off_file_is_never_called_the_same(save):
    whole = save(chain("Relu"))
    assert "incomplete" in error("diff", whole, save(whole.read_bytes()[:-2]))


def test_the_manuals_git_difftool(save, tmp_path):
    commands = [
        line for line in (ROOT / "docs/git.md").read_text().splitlines() if "difftool" in line
    ]
    commit = "git add model.onnx && git -c user.name=a -c user.email=a@example.org commit -qm a"
    os.rename(save(chain("Relu")), tmp_path / "model.onnx")
    change = f"cp {save(chain('Relu', 'Neg'))} model.onnx"
    script = " && ".join(["git init -q", commit, change, commit, *commands])
    paths = {"PATH": f"{Path(IRLENS).parent}:{os.environ['PATH']}", "HOME": str(tmp_path)}
    said = subprocess.check_output(script, shell=True, cwd=tmp_path, env=paths, text=True)
    assert said.endswith("\n\nNeg added (#1)\n")
