"""What is particular to irlens.exe. scripts/test-wine runs these, and the command's own tests."""

import os
import shutil
import subprocess

import models
import numpy as np
import pytest
from harness import EXAMPLE, FIXTURES, output
from samples import DIST, SAMPLES, assert_same_answers

WINE = ["wine", DIST / "irlens.exe"]


def wine(*arguments, code=0, **options):
    done = subprocess.run([*WINE, *arguments], capture_output=True, **options)
    assert done.returncode == code, done.stderr
    return (done.stderr if code == 2 else done.stdout).decode()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_it_answers_alike(tmp_path, sample):
    assert_same_answers(WINE, sample, tmp_path)


def test_pipes_are_binary():
    program = FIXTURES / "pt2/classifier.pt2"
    assert all(byte in program.read_bytes() for byte in b"\r\n\x1a")
    assert wine("show", "--nodes", "-", input=program.read_bytes()) == output(
        "show", "--nodes", program
    )


def test_a_reader_that_leaves_is_no_error():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*WINE, EXAMPLE], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_weights_are_found_beside_a_model_with_a_windows_path(save, tmp_path):
    save(models.holding(models.external("権重.bin")), "Ünï/model.onnx")
    save(bytes(8), "Ünï/権重.bin")
    assert "passed" in wine("check", "Z:" + str(tmp_path / "Ünï/model.onnx").replace("/", "\\"))


@pytest.mark.parametrize("location", ["..\\w.bin", "\\w.bin", "Z:w.bin", "Z:\\w.bin"])
def test_weights_outside_the_folder_are_refused(save, location):
    assert "is refused" in wine("check", save(models.holding(models.external(location))), code=1)


def test_output_replaces_a_file_but_never_its_input(save, tmp_path):
    save(EXAMPLE.read_bytes(), "model.onnx")
    save(b"old", "a.svg")
    wine("draw", "model.onnx", "-o", "a.svg", cwd=tmp_path)
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()
    wine("extract", "model.onnx", "--node", "0", "-o", "MODEL.ONNX", cwd=tmp_path, code=2)
    assert (tmp_path / "model.onnx").read_bytes() == EXAMPLE.read_bytes()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.svg", "model.onnx"]


def test_standard_input_is_never_the_output(save, tmp_path):
    path = save(EXAMPLE.read_bytes(), "model.onnx")
    shutil.copy(DIST / "irlens.exe", tmp_path)
    command = "irlens.exe extract - --node 0 -o model.onnx < model.onnx"
    done = subprocess.run(["wine", "cmd", "/c", command], cwd=tmp_path, capture_output=True)
    assert b"is the model itself" in done.stderr
    assert path.read_bytes() == EXAMPLE.read_bytes()


def test_names_of_weights_are_safe_on_windows(save, tmp_path):
    names = ["..\\up", "Z:drive", "NUL", "con.txt", "same", "SAME"]
    model = models.holding(*(models.weight(name, np.full(8, i)) for i, name in enumerate(names)))
    wine("extract", save(model), "--weights", "-o", "out/", cwd=tmp_path)
    written = sorted(np.load(path)[0] for path in (tmp_path / "out").iterdir())
    assert written == list(range(len(names)))
