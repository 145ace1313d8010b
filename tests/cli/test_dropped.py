"""Which command irlens.html runs for the files that are dropped on it."""

import shutil

import models
import pytest
from harness import EXAMPLE, FIXTURES, error, run

FILES = {
    "a.onnx": EXAMPLE,
    "b.onnx": EXAMPLE,
    "-c.onnx": EXAMPLE,
    "p.pte": FIXTURES / "executorch/xnnpack.pte",
    "record.bin": FIXTURES / "executorch/xnnpack.etrecord",
    "e.pte": FIXTURES / "executorch/external.pte",
    "weights.ptd": FIXTURES / "executorch/external.ptd",
    "layers.json": FIXTURES / "tensorrt/layers.json",
    "times.json": FIXTURES / "tensorrt/times.json",
    "before.txt": FIXTURES / "hlo/network_before.hlo",
    "after.txt": FIXTURES / "hlo/network_after.hlo",
    "notes.txt": FIXTURES / "expect_v1.toml",
}


def drop(folder, *names, code=0):
    done = run("--dropped", "-o", "page.html", "--", *names, cwd=folder, code=code)
    assert (folder / "page.html").exists() == (code < 2)
    return (
        done.stderr if code == 2 else done.stdout.splitlines()[0].removeprefix("command: irlens ")
    )


@pytest.mark.parametrize(
    ("names", "command", "code"),
    [
        ("a.onnx notes.txt", "draw a.onnx", 0),
        ("-c.onnx", "draw ./-c.onnx", 0),
        ("b.onnx a.onnx", "diff b.onnx a.onnx", 0),
        ("record.bin p.pte", "draw p.pte --etrecord record.bin", 0),
        ("record.bin notes.txt", "draw record.bin", 0),
        ("weights.ptd e.pte", "draw e.pte --ptd weights.ptd", 0),
        ("times.json layers.json", "draw layers.json --profile times.json", 0),
        ("before.txt notes.txt after.txt", "diff before.txt after.txt", 1),
    ],
)
def test_files_get_their_roles(tmp_path, names, command, code):
    for name in names.split():
        shutil.copy(FILES[name], tmp_path / name)
    assert drop(tmp_path, *names.split(), code=code) == command


def test_a_folder_gives_its_model_or_its_passes(save, tmp_path):
    save(models.holding(models.external("w.bin")), "export/onnx/model.onnx")
    save(bytes(8), "export/onnx/w.bin")
    save(b'{"layers": 3}', "export/config.json")
    save(EXAMPLE.read_bytes(), "export/.cache/old.onnx")
    assert drop(tmp_path, "export") == "draw export/onnx/model.onnx"
    shutil.copytree(FIXTURES / "compilations/xla", tmp_path / "dump")
    assert drop(tmp_path, "dump") == "draw dump"


def test_a_bad_file_gets_the_commands_own_message(save, tmp_path):
    save(b"version https://git-lfs.github.com/spec/v1\n", "pointer.bin")
    assert drop(tmp_path, "pointer.bin", code=2).strip() == error("pointer.bin", cwd=tmp_path)


def test_three_models_are_named_and_none_is_chosen(save, tmp_path):
    names = [save(models.chain("a")).name for _ in range(3)]
    assert "3 models: model0.onnx" in drop(tmp_path, *names, code=2)
