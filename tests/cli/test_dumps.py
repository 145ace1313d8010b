"""Each format of dump gives the same comparison, and a bad dump gets a message with the cause."""

import json
import pickle
import shutil
import zipfile

import numpy as np
import pytest
from harness import FIXTURES, error, run
from polygraphy.comparator import IterationResult, RunResults
from runs import IMAGE, Runs, network, normal, parsed, values_of

FAULTY = network("1e-5", "1e-2")


@pytest.fixture
def runs(tmp_path):
    return Runs.of(tmp_path, network(), FAULTY, x=IMAGE)


def in_folder(path, values, rename=str):
    for name, array in values.items():
        file = path / f"{rename(name)}.npy"
        file.parent.mkdir(parents=True, exist_ok=True)
        np.save(file, array)


def in_safetensors(path, values):
    header, offset = {"__metadata__": {"format": "np"}}, 0
    for name, array in values.items():
        header[name] = {
            "dtype": "F32",
            "shape": array.shape,
            "data_offsets": [offset, offset + array.nbytes],
        }
        offset += array.nbytes
    text = json.dumps(header).encode()
    path.write_bytes(
        len(text).to_bytes(8, "little") + text + b"".join(a.tobytes() for a in values.values())
    )


def in_polygraphy(path, *runners):
    results = RunResults()
    for number, iterations in enumerate(runners):
        results.append((f"runner{number}", [IterationResult(values) for values in iterations]))
    results.save(str(path))


def in_npz(change, save=np.savez):
    def write(path, values):
        with path.open("wb") as file:
            save(file, **{name: change(array) for name, array in values.items()})

    return write


WRITERS = {
    "folder": in_folder,
    "numbered": lambda path, values: in_folder(path, values, lambda name: f"0012_{name}"),
    "safetensors": in_safetensors,
    "polygraphy": lambda path, values: in_polygraphy(path, [values]),
    "compressed": in_npz(np.asarray, np.savez_compressed),
    "fortran": in_npz(np.asfortranarray),
    "big-endian": in_npz(lambda array: array.astype(">f4")),
    "float64": in_npz(lambda array: array.astype(np.float64)),
}


def figures(report):
    return {
        value["b"]: pytest.approx(value["relative_error"], rel=1e-4) for value in report["values"]
    }


@pytest.mark.parametrize("kind", WRITERS)
def test_every_format_gives_the_same_figures(kind, runs, tmp_path):
    expected = runs.report(code=1)
    WRITERS[kind](tmp_path / "dump", dict(np.load(runs.dumps[1])))
    runs.dumps[1] = tmp_path / "dump"
    report = runs.report(code=1)
    assert {value["b"]: value["relative_error"] for value in report["values"]} == figures(expected)
    assert report["culprits"][0]["name"] == "norm"


@pytest.mark.parametrize("kind", WRITERS)
def test_a_dump_that_is_cut_off(kind, runs, tmp_path):
    runs.dumps[1] = path = tmp_path / "dump"
    WRITERS[kind](path, values_of(FAULTY, x=IMAGE))
    file = max(path.iterdir()) if path.is_dir() else path
    file.write_bytes(file.read_bytes()[:-200])
    assert "cut off" in error(*runs.command)


@pytest.mark.parametrize("kind", ["compressed", "fortran", "polygraphy"])
def test_tensors_of_many_tiles(kind, tmp_path):
    model = parsed("(float[3, 701, 607] x) => (float[3, 701, 607] y) { y = Neg(x) }")
    x = normal(3, 701, 607)
    y = -x
    y[2, 700, 605] += 1000
    runs = Runs(tmp_path, model, model, {"x": x, "y": -x}, {})
    WRITERS[kind](runs.dumps[1], {"x": x, "y": y})
    value = runs.culprit()["value"]
    assert value["largest_error"] == pytest.approx(1000)
    assert value["relative_error"] == pytest.approx(
        1000 / np.linalg.norm(x.astype(np.float64)), rel=1e-5
    )


@pytest.mark.parametrize(
    "rename", [lambda n: n.replace("/", "_").replace(":", "_"), lambda n: n.lstrip("/")]
)
def test_names_that_no_file_can_have(rename, tmp_path):
    model = parsed(
        '(float[8] "x:0") => (float[8] "/head/y") { "/body/Neg_0" = Neg("x:0") "/head/y" '
        '= Abs("/body/Neg_0") }'
    )
    values = values_of(model, **{"x:0": normal(8)})
    runs = Runs(tmp_path, model, model, values, {})
    runs.dumps[1] = tmp_path / "dump"
    in_folder(runs.dumps[1], values, rename)
    assert len(runs.report(code=0)["values"]) == 3


def test_polygraphy_with_two_runners_and_several_iterations(runs, tmp_path):
    right, wrong = values_of(network(), x=IMAGE), values_of(FAULTY, x=IMAGE)
    in_polygraphy(tmp_path / "both.json", [right, right], [right, wrong])
    text = run(
        "compare", runs.models[0], runs.models[0], "--values", tmp_path / "both.json", code=1
    ).stdout
    assert '"norm"' in text.splitlines()[0]
    assert "run 2 of 2; the earlier ones agree" in text


def test_one_dump_is_not_compared_with_itself(runs):
    assert "for each model" in error("compare", *runs.models, "--values", runs.dumps[0])


class Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def test_nothing_is_unpickled(runs, tmp_path):
    trap = Trap(tmp_path / "sprung")
    np.savez(runs.dumps[1], y=np.array([trap], object))
    assert "pickled objects" in error(*runs.command)
    runs.dumps[1].write_bytes(pickle.dumps(trap))
    assert "it is a pickle" in error(*runs.command)
    with zipfile.ZipFile(runs.dumps[1], "w") as archive:
        archive.writestr("dump/data.pkl", pickle.dumps(trap))
    assert "torch.save" in error(*runs.command)
    assert not trap.path.exists()


def test_a_damaged_compressed_array(runs):
    WRITERS["compressed"](runs.dumps[1], {"y": normal(1, 36, 8)})
    content = bytearray(runs.dumps[1].read_bytes())
    content[700] ^= 1
    runs.dumps[1].write_bytes(content)
    assert '"y" is damaged' in error(*runs.command)


def test_other_inputs(runs):
    np.savez(runs.dumps[1], **values_of(network(), x=normal(1, 4, 12, 12, seed=1)))
    assert 'the runs had other inputs: "x" differs' in error(*runs.command)
    np.savez(runs.dumps[1], **{k: v for k, v in np.load(runs.dumps[1]).items() if k != "x"})
    assert "Runs on other inputs would look the same" in run(*runs.command, code=1).stdout


def test_another_model(runs):
    np.savez(runs.dumps[1], x=IMAGE, conv=IMAGE, logits=IMAGE)
    assert "of another model: 2 of its 3 arrays name no value" in error(*runs.command)
    np.savez(runs.dumps[1], c1=IMAGE, y=IMAGE)
    assert "of another model or of other sizes" in error(*runs.command)


def test_a_missing_output_is_no_agreement(runs):
    np.savez(runs.dumps[1], x=IMAGE, c1=np.load(runs.dumps[0])["c1"])
    report = runs.report(code=2)
    assert report["agree"] is None
    assert 'the output "y" was not compared' in report["summary"]


def test_the_buffer_of_an_etdump(tmp_path):
    shutil.copy(FIXTURES / "runs/classifier_values.etdump", tmp_path / "run.etdump")
    buffer = FIXTURES / "runs/classifier_values.bin"
    command = ["compare", FIXTURES / "pt2/classifier.pt2", FIXTURES / "executorch/classifier.pte"]
    command += ["--values", FIXTURES / "runs/classifier_values.npz", "--values"]
    assert "--debug-buffer" in error(*command, tmp_path / "run.etdump")
    assert run(*command, tmp_path / "run.etdump", "--debug-buffer", buffer).stdout.startswith(
        "The runs agree"
    )
    (tmp_path / "run.bin").write_bytes(buffer.read_bytes()[:600])
    assert "debug buffer is cut off" in error(*command, tmp_path / "run.etdump")
    assert "run with a debug buffer" in error(*command, FIXTURES / "runs/classifier.etdump")
    assert "of another program" in error(*command, FIXTURES / "runs/xnnpack_int8_values.etdump")
