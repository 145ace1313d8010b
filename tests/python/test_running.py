"""`irlens.compare` and `compare --run`, with the runtimes that need no large framework."""

import json
import shutil
import subprocess

import irlens
import numpy as np
import onnx
import pytest
from harness import FIXTURES, error
from runs import IMAGE, Runs, network, normal, parsed
from test_compare import quantized, scaled

FAULTY = network("1e-5", "1e-2")


def command(*arguments):
    """The installed command, which has irlens-convert beside it."""
    return subprocess.run(
        [shutil.which("irlens"), "compare", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
    )


@pytest.mark.parametrize(
    "inputs", [None, IMAGE, (IMAGE,), {"x": IMAGE}], ids=["random", "array", "tuple", "dict"]
)
def test_one_call_runs_both_and_finds_the_culprit(inputs):
    result = irlens.compare(network(), FAULTY, inputs)
    assert (result.agree, [node.name for node in result.culprits]) == (False, ["norm"])
    assert irlens.compare(network(), network(), inputs).agree is True


def test_only_the_values_that_survive_are_tapped():
    compared = {value["b"] for value in irlens.compare(network(), network()).json["values"]}
    assert "r1" in compared
    assert "c1" not in compared


def test_the_integer_kernels_are_tapped(tmp_path):
    int8 = quantized(network(), tmp_path)
    assert irlens.compare(network(), int8, IMAGE).agree is True
    result = irlens.compare(network(), scaled(int8, "c2_scale", 0.2), IMAGE)
    assert result.culprits[0].name == "c2_QuantizeLinear"


def test_the_command_with_inputs_and_external_weights(tmp_path):
    for name, model in {"a": network(), "b": network("1e-5", "1e-2")}.items():
        onnx.save(model, tmp_path / f"{name}.onnx", save_as_external_data=True, location=name)
    np.savez(tmp_path / "inputs.npz", x=IMAGE)
    models = tmp_path / "a.onnx", tmp_path / "b.onnx"
    done = command(
        *models,
        "--run",
        "--inputs",
        tmp_path / "inputs.npz",
        "--json",
        "--reproduce",
        tmp_path / "case",
    )
    assert (done.returncode, json.loads(done.stdout)["culprits"][0]["node"]) == (1, 7)
    assert (tmp_path / "case/culprit.onnx").exists()
    first, again, other = (command(*models, "--run", "--seed", seed).stdout for seed in (1, 1, 2))
    assert first == again != other
    np.savez(tmp_path / "inputs.npz", x=IMAGE[0])
    assert (
        "not with the shape [4, 12, 12]"
        in command(*models, "--run", "--inputs", tmp_path / "inputs.npz").stderr
    )


def test_nothing_runs_unasked(tmp_path):
    runs = Runs.of(tmp_path, network(), FAULTY, x=IMAGE)
    assert "--run to execute both" in error("compare", *runs.models)
    result = irlens.compare(*runs.models, values=runs.dumps)
    assert result.json == runs.report(code=1)
    assert "Relative error" in result.model.stats()


def test_random_indices_stay_in_their_table_and_sizes_can_be_set():
    graph = "(int64[batch, n] ids) => (float[batch, n, 4] y) { y = Gather(table, ids) }"
    model = parsed(graph, table=normal(50, 4))
    changed = parsed(graph, table=np.concatenate([normal(50, 4)[:-1], normal(1, 4)]))
    assert irlens.compare(model, changed, dim={"n": 1000}).agree is False


def test_litert():
    model = FIXTURES / "tflite/classifier.tflite"
    result = irlens.compare(model, model)
    assert (result.agree, len(result.json["values"])) == (True, 8)


def test_a_format_that_cannot_run():
    with pytest.raises(irlens.Error, match="which irlens cannot run"):
        irlens.compare(FIXTURES / "hlo/network_before.hlo", FIXTURES / "hlo/network_after.hlo")
