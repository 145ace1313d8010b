"""`compare` names the node at which an error comes in, and raises no alarm for rounding."""

import json

import numpy as np
import onnx
import pytest
from harness import FIXTURES, error, output, run, stats
from onnxruntime import quantization
from onnxruntime.transformers.float16 import convert_float_to_float16
from runs import IMAGE, LEVELS, Runs, network, normal, parsed, session, values_of

MIX = "[mix] c2 = Conv <pads = [1, 1, 1, 1]>"
FAULTS = {
    "padding": (network(MIX, "[mix] c2 = Conv <pads = [0, 0, 2, 2]>"), "mix"),
    "axis": (network("axis = -1", "axis = 1"), "soft"),
    "epsilon": (network("1e-5", "1e-2"), "norm"),
    "layout": (network(w3=(normal(8, 8) / 3).T.copy()), "head"),
    "scale": (network(w1=normal(8, 4, 3, 3) / 5.99), "stem"),
    "operator": (network("Relu(c1)", "Abs(c1)"), "act"),
}


def quantized(model, folder):
    class Samples:
        feeds = iter([{"x": normal(1, 4, 12, 12, seed=seed)} for seed in range(1, 9)])

        def get_next(self):
            return next(self.feeds, None)

    quantization.quantize_static(model, folder / "int8.onnx", Samples())
    return onnx.load(folder / "int8.onnx")


def scaled(model, name, factor):
    (tensor,) = [each for each in model.graph.initializer if each.name == name]
    changed = np.asarray(onnx.numpy_helper.to_array(tensor) * factor, np.float32)
    tensor.CopyFrom(onnx.numpy_helper.from_array(changed, name))
    return model


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_file_is_blamed_and_its_heirs_are_not(fault, tmp_path):
    faulty, name = FAULTS[fault]
    culprit = Runs.of(tmp_path, network(), faulty, x=IMAGE).culprit()
    assert faulty.graph.node[culprit["node"]].name == culprit["name"] == name
    assert culprit["changes"]
    assert not culprit["is_guess"]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_the_run_alone(fault, tmp_path):
    faulty, name = FAULTS[fault]
    runs = Runs(
        tmp_path, network(), network(), values_of(network(), x=IMAGE), values_of(faulty, x=IMAGE)
    )
    assert (runs.culprit()["name"], runs.culprit()["changes"]) == (name, [])


def test_the_figures_are_those_of_numpy(tmp_path):
    runs = Runs.of(tmp_path, network(), FAULTS["padding"][0], x=IMAGE)
    values = runs.report(code=1)["values"]
    assert len(values) == 11
    for value in values:
        a, b = (np.load(path)[value["b"]].astype(np.float64).ravel() for path in runs.dumps)
        relative = np.linalg.norm(b - a) / np.linalg.norm(a)
        assert value["largest_error"] == pytest.approx(np.abs(b - a).max(), rel=1e-5)
        assert value["relative_error"] == pytest.approx(relative, rel=1e-5)
        assert value["cosine"] == pytest.approx(
            a @ b / np.linalg.norm(a) / np.linalg.norm(b), abs=1e-5
        )
        assert value["sqnr"] == (
            pytest.approx(-20 * np.log10(relative), abs=1e-3) if relative else None
        )


def test_a_wrong_transposition_is_no_layout_to_undo(tmp_path):
    graph = (
        "(float[6, 6, 6] x) => (float[6, 6, 6] y) {{ [turn] t = Transpose <perm = {}> (x) "
        "[add] y = Add(t, x) }}"
    )
    runs = Runs.of(
        tmp_path,
        parsed(graph.format([0, 2, 1])),
        parsed(graph.format([1, 0, 2])),
        x=normal(6, 6, 6),
    )
    assert runs.culprit()["name"] == "turn"
    assert "another order" in runs.culprit()["cause"]


def test_channels_last_is_undone(tmp_path):
    plain = parsed(
        "(float[1, 6, 6, 6] x) => (float[1, 6, 6, 6] y) { a = Sin(x) b = Exp(a) y = Tanh(b) }"
    )
    moved = parsed("""(float[1, 6, 6, 6] x) => (float[1, 6, 6, 6] y) {
      last = Transpose <perm = [0, 2, 3, 1]> (x) p = Sin(last) q = Exp(p) r = Tanh(q)
      y = Transpose <perm = [0, 3, 1, 2]> (r) }""")
    report = Runs.of(tmp_path, plain, moved, x=normal(1, 6, 6, 6)).report(code=0)
    assert {("a", "p"), ("b", "q"), ("y", "r")} <= {(v["a"], v["b"]) for v in report["values"]}
    assert max(v["relative_error"] for v in report["values"]) < 1e-6


def test_a_folded_batch_norm_is_no_fault(tmp_path):
    model = parsed(
        """(float[1, 4, 12, 12] x) => (float[1, 8, 10, 10] y) {
          c = Conv(x, w) n = BatchNormalization(c, gain, shift, shift, gain) y = Sin(n) }""",
        w=normal(8, 4, 3, 3),
        gain=np.full(8, 9, np.float32),
        shift=normal(8),
    )
    session(model, LEVELS.ORT_ENABLE_BASIC, optimized_model_filepath=str(tmp_path / "folded.onnx"))
    folded = onnx.load(tmp_path / "folded.onnx")
    # Some tools keep the convolution's name for the result.
    folded.graph.node[0].output[0] = folded.graph.node[1].input[0] = "c"
    report = Runs.of(tmp_path, model, folded, x=IMAGE).report(code=0)
    assert ("n", "c") in {(v["a"], v["b"]) for v in report["values"]}


def test_a_pair_that_later_values_contradict_is_left_out(tmp_path):
    graph = (
        "(float[8, 8] x) => (float[8, 8] {3}) {{ {0} = MatMul(x, u) {1} = Relu({0}) {2} = "
        "MatMul({1}, v) {3} = Sin({2}) }}"
    )
    u, v = normal(8, 8), normal(8, 8, seed=1)
    plain = parsed(graph.format(*"abcy"), u=u, v=v)
    equalized = parsed(
        graph.format(*"pqry")
        .replace("MatMul(x, u)", "Gemm(x, u)")
        .replace("Relu(p)", "Max(p, zero)"),
        u=u * 4,
        v=v / 4,
        zero=np.zeros((), np.float32),
    )
    report = Runs.of(tmp_path, plain, equalized, x=normal(8, 8, seed=2)).report(code=0)
    assert set(report["unsure"]) == {"p", "q"}


def test_float16_is_sound_and_a_fault_in_it_is_found(tmp_path):
    def half(model):
        return convert_float_to_float16(model, keep_io_types=True)

    runs = Runs.of(tmp_path, network(), half(network()), x=IMAGE)
    assert "within the rounding of float16" in runs.report(code=0)["summary"]
    assert "Where the most noise is added" in output(*runs.command)
    assert (
        Runs.of(tmp_path, network(), half(FAULTS["padding"][0]), x=IMAGE).culprit()["name"] == "mix"
    )


def test_float16_shows_in_a_float32_dump_or_is_stated(tmp_path):
    exact = values_of(network(), x=IMAGE)
    rounded = {name: array.astype(np.float16).astype(np.float32) for name, array in exact.items()}
    report = Runs(tmp_path, network(), network(), exact, rounded).report(code=0)
    assert "judged as float16" in report["notes"][0]
    noisy = {name: array * np.float32(1.0003) for name, array in rounded.items()} | {"x": IMAGE}
    runs = Runs(tmp_path, network(), network(), exact, noisy)
    assert "--precision float16" in " ".join(runs.report(code=1)["notes"])
    assert runs.report("--precision", "float16", code=0)["agree"] is True


def test_int8_is_sound(tmp_path):
    report = Runs.of(tmp_path, network(), quantized(network(), tmp_path), x=IMAGE).report(code=0)
    integers = [v for v in report["values"] if v["b"].endswith("QuantizeLinear_Output")]
    assert len(integers) > 8
    assert all(0 < v["relative_error"] < 0.15 for v in integers)


@pytest.mark.parametrize(
    ("factor", "cause"), [(0.2, "saturation: "), (40, "the steps are too coarse")]
)
def test_a_bad_calibration(factor, cause, tmp_path):
    faulty = scaled(quantized(network(), tmp_path), "c2_scale", factor)
    culprit = Runs.of(tmp_path, network(), faulty, x=IMAGE).report(code=1)["culprits"][0]
    assert culprit["name"] == "c2_QuantizeLinear"
    assert culprit["cause"].startswith(cause)


@pytest.mark.parametrize("name", ["c2_QuantizeLinear", "c2_DequantizeLinear"])
def test_a_scale_that_only_one_side_has(name, tmp_path):
    model = quantized(network(), tmp_path)
    (step,) = [each for each in model.graph.initializer if each.name == "c2_scale"]
    model.graph.initializer.append(
        onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(step), "own")
    )
    next(node for node in model.graph.node if node.name == name).input[1] = "own"
    report = Runs.of(tmp_path, network(), scaled(model, "own", 3), x=IMAGE).report(code=1)
    assert report["culprits"][0]["name"] == name


def test_the_first_overflow_is_named_with_its_cause(tmp_path):
    model = parsed(
        "(float[64] x) => (float[64] y) { [square] s = Mul(x, x) [root] r = Sqrt(s) "
        "[less] y = Sub(r, r) }"
    )
    x = normal(64) * 200
    half = convert_float_to_float16(model, keep_io_types=True)
    exact = values_of(model, x=x)
    with np.errstate(over="ignore", invalid="ignore"):
        s = exact["s"].astype(np.float16)
        overflown = {
            "x": x,
            "s": s,
            "r": np.sqrt(s),
            "y": (np.sqrt(s) - np.sqrt(s)).astype(np.float32),
        }
    culprit = Runs(tmp_path, model, half, exact, overflown).culprit()
    assert culprit["name"] == "square"
    assert culprit["cause"].startswith(
        f"{np.isinf(s).sum()} of 64 elements are infinite: A reaches"
    )


def test_nan_in_both_runs_is_no_agreement(tmp_path):
    model = parsed("(float[8] x) => (float[8] y) { y = Sqrt(x) }")
    report = Runs.of(tmp_path, model, model, x=-np.ones(8, np.float32)).report(code=2)
    assert report["agree"] is None
    assert "Both runs have NaN" in report["notes"][0]


def test_masks_may_use_any_very_negative_number(tmp_path):
    graph = (
        "(float[8, 8] x) => (float[8, 8] y) { s = Mul(x, factor) [mask] m = Add(s, mask) y = "
        "Softmax(m) }"
    )

    def model(fill, factor=1, shift=0):
        mask = np.where(np.tri(8), shift * normal(8, 8), fill).astype(np.float32)
        return parsed(graph, mask=mask, factor=np.float32(factor) * np.ones(1, np.float32))

    assert Runs.of(tmp_path, model(-np.inf), model(-10000), x=normal(8, 8)).report(code=0)["agree"]
    assert (
        Runs.of(tmp_path, model(-3e38), model(-3e38, shift=0.1), x=normal(8, 8)).culprit()["name"]
        == "mask"
    )


def test_a_stretch_without_values_is_blamed_whole(tmp_path):
    def sparse(model):
        return {
            name: array
            for name, array in values_of(model, x=IMAGE).items()
            if name in ("x", "c1", "n", "y")
        }

    faulty = FAULTS["epsilon"][0]
    culprit = Runs(tmp_path, network(), faulty, sparse(network()), sparse(faulty)).culprit()
    assert (culprit["stretch"], culprit["name"], culprit["is_guess"]) == (
        [1, 2, 3, 4, 5, 6, 7],
        "norm",
        True,
    )


def test_two_faults_on_separate_paths(tmp_path):
    graph = "(float[64] x) => (float[64] y) {{ [left] a = {}(x) [right] b = {}(x) y = Add(a, b) }}"
    runs = Runs.of(
        tmp_path,
        parsed(graph.format("Sin", "Tanh")),
        parsed(graph.format("Cos", "Erf")),
        x=normal(64),
    )
    assert [culprit["name"] for culprit in runs.report(code=1)["culprits"]] == ["left", "right"]


def test_indices_are_compared_exactly(tmp_path):
    model = parsed("(int64[4] x) => (int64[4] y) { [negate] y = Neg(x) }")
    x = np.arange(4) + 2**40
    culprit = Runs(
        tmp_path, model, model, {"x": x, "y": -x}, {"x": x, "y": -x + [0, 0, 1, 0]}
    ).culprit()
    assert culprit["cause"] == "1 of 4 elements is different"


def test_tolerances_let_the_outputs_decide(tmp_path):
    runs = Runs.of(tmp_path, network(), FAULTS["epsilon"][0], x=IMAGE)
    a, b = (np.load(path)["y"] for path in runs.dumps)
    largest = np.abs(a - b).max()
    assert runs.report("--atol", largest * 1.01, code=0)["culprits"] == []
    assert runs.culprit("--atol", largest * 0.99)["name"] == "norm"
    outside = (~np.isclose(b, a, rtol=2e-3, atol=1e-5)).sum()
    assert (
        f"has {outside} elements outside"
        in runs.report("--rtol", 2e-3, "--atol", 1e-5, code=1)["summary"]
    )
    assert "takes a number" in error(*runs.command, "--rtol", "tight")


def test_the_culprit_reproduces_the_fault(tmp_path):
    runs = Runs.of(tmp_path, network(), FAULTS["padding"][0], x=IMAGE)
    run(*runs.command, "--reproduce", tmp_path / "case", code=1)
    piece = onnx.load(tmp_path / "case/culprit.onnx")
    inputs, expected, actual = (
        dict(np.load(tmp_path / f"case/{name}.npz")) for name in ("inputs", "expected", "actual")
    )
    assert [node.name for node in piece.graph.node] == ["mix"]
    np.testing.assert_array_equal(session(piece).run(["c2"], inputs)[0], actual["c2"])
    np.testing.assert_array_equal(expected["c2"], np.load(runs.dumps[0])["c2"])


def test_the_errors_are_series(tmp_path):
    runs = Runs.of(tmp_path, network(), FAULTS["padding"][0], x=IMAGE)
    report = runs.report("-o", tmp_path / "errors.json", code=1)
    series = stats(tmp_path / "errors.json", "--series", "cosine")["series"]
    assert series["relative_error"]["total"] == max(v["relative_error"] for v in report["values"])
    assert series["cosine"]["total"] == min(v["cosine"] for v in report["values"])
    run(*runs.command, "-o", tmp_path / "errors.svg", code=1)
    assert "Relative error" in (tmp_path / "errors.svg").read_text()
    assert "is read with the model" in error(*runs.command, "-o", runs.dumps[0])


@pytest.mark.parametrize(
    ("name", "count", "precision"), [("classifier", 6, "float32"), ("xnnpack_int8", 2, "int8")]
)
def test_a_program_beside_its_etdump(name, count, precision):
    models = FIXTURES / "pt2/classifier.pt2", FIXTURES / f"executorch/{name}.pte"
    dumps = FIXTURES / "runs/classifier_values.npz", FIXTURES / f"runs/{name}_values.etdump"
    report = json.loads(
        output("compare", *models, "--values", dumps[0], "--values", dumps[1], "--json")
    )
    assert len(report["values"]) >= count
    assert report["summary"].endswith(f"{precision}.")


def test_the_source_line_comes_from_the_first_model(tmp_path):
    values = dict(np.load(FIXTURES / "runs/classifier_values.npz"))
    for name in ("conv2d_1", "relu", "add", "max_pool2d", "flatten", "linear"):
        values[name] = values[name] * 2
    np.savez(tmp_path / "a.npz", **values)
    models = FIXTURES / "pt2/classifier.pt2", FIXTURES / "executorch/classifier.pte"
    dumps = "--values", tmp_path / "a.npz", "--values", FIXTURES / "runs/classifier_values.etdump"
    (culprit,) = json.loads(run("compare", *models, *dumps, "--json", code=1).stdout)["culprits"]
    assert (culprit["node"], culprit["module"], culprit["cause"]) == (
        1,
        "block.conv",
        "B is about A times 0.5",
    )
    assert "self.conv(x)" in culprit["source"]


def test_scores_that_a_shared_scale_rounds_away(tmp_path):
    graph = """(float[64] x) => (float[128] y) {{
      boxes = Mul(x, size) scores = Sigmoid(x) {} = Concat <axis = 0> (boxes, scores) {} }}"""
    size, step = np.full(1, 100, np.float32), np.array(3, np.float32)
    rounding = "[round] q = QuantizeLinear(both, step, zero) y = DequantizeLinear(q, step, zero)"
    int8 = parsed(graph.format("both", rounding), size=size, step=step, zero=np.array(0, np.int8))
    culprit = Runs.of(
        tmp_path, parsed(graph.format("y", ""), size=size), int8, x=normal(64)
    ).culprit()
    assert (culprit["name"], "concatenation" in culprit["cause"]) == ("round", True)


def test_a_near_tie_is_excused_and_a_wrong_index_is_not(tmp_path):
    model = parsed("""(float[64] x, float[64] table) => (float[32] y) <int64[1] k = {32}> {
      s = Sin(x) best, i = TopK(s, k) [copy] j = Abs(i) y = Gather(table, j) }""")
    inputs = {"x": normal(64), "table": normal(64, seed=1)}
    exact = values_of(model, **inputs)
    rounded = exact | {"s": exact["s"].astype(np.float16), "best": exact["best"].astype(np.float16)}
    i = exact["i"][[1, 0, *range(2, 32)]]
    flipped = rounded | {"i": i, "j": i, "y": inputs["table"][i]}
    assert "Near ties" in Runs(tmp_path, model, model, exact, flipped).report(code=0)["notes"][0]
    shifted = flipped | {"j": (i + 1) % 64, "y": inputs["table"][(i + 1) % 64]}
    assert Runs(tmp_path, model, model, exact, shifted).culprit()["name"] == "copy"


def test_an_output_that_b_lacks(tmp_path):
    both = parsed("(float[8] x) => (float[8] y, float[8] z) { y = Sin(x) z = Cos(x) }")
    one = parsed("(float[8] x) => (float[8] y) { y = Sin(x) }")
    assert (
        'lacks A\'s output "z"'
        in Runs.of(tmp_path, both, one, x=normal(8)).report(code=2)["summary"]
    )


def test_a_back_end_that_saves_channels_last(tmp_path):
    values = values_of(network(), x=IMAGE)
    moved = {name: np.moveaxis(a, 1, -1).copy() if a.ndim == 4 else a for name, a in values.items()}
    assert (
        Runs(tmp_path, network(), network(), values, moved).report(code=0)["summary"]
        == "The runs agree exactly."
    )


def test_channels_in_blocks_are_not_compared(tmp_path):
    session(network(), LEVELS.ORT_ENABLE_ALL, optimized_model_filepath=str(tmp_path / "all.onnx"))
    assert Runs.of(tmp_path, network(), onnx.load(tmp_path / "all.onnx"), x=IMAGE).report(code=0)[
        "agree"
    ]
