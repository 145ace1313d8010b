"""irlens inside git and pre-commit, set up as docs/git.md says."""

import os
import shutil
import subprocess

import models
import pytest
from harness import IRLENS, ROOT
from manual import blocks_of


@pytest.fixture
def shell(tmp_path):
    environment = {
        "PATH": f"{IRLENS.parent}:{os.environ['PATH']}",
        "HOME": tmp_path,
        **{
            f"GIT_{role}_{key}": "test"
            for role in ("AUTHOR", "COMMITTER")
            for key in ("NAME", "EMAIL")
        },
    }

    def call(command, code=0, folder=tmp_path):
        done = subprocess.run(
            command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
        )
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout

    call("git init")
    return call


def block_with(text):
    (block,) = (b for b in blocks_of((ROOT / "docs/git.md").read_text()) if text in b.text)
    return block.text


def test_git_shows_what_changed(shell, save):
    shell(block_with("textconv"))
    save(models.chain("ab"), "my model.onnx")
    shell("git add '*.onnx' && git commit -m first")
    save(models.chain("ab", "Tanh"), "my model.onnx")
    signs = [
        line[0] + line.split()[1] for line in shell("git diff").splitlines()[5:] if line[0] in "+-"
    ]
    assert signs == ["-Relu", "-Relu", "+Tanh", "+Tanh"]
    shell(block_with("diff.irlens.command"))
    assert "2× Relu replaced by Tanh" in shell("git diff")
    save(models.chain("a"), "new.onnx")
    assert "Operators   Relu 1" in shell("git add new.onnx && git diff --cached")


def test_the_hook_checks_every_model(shell, save, tmp_path):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    shutil.copy(ROOT / ".pre-commit-hooks.yaml", hooks)
    shell("git init && git add . && git commit -m hooks && git tag COMMIT", folder=hooks)
    save(
        block_with("irlens-check").replace("URL_OF_IRLENS", str(hooks)).encode(),
        ".pre-commit-config.yaml",
    )
    save(models.chain("a"), "good.onnx")
    assert "Passed" in shell("git add *.onnx .pre-commit-config.yaml && pre-commit run")
    save(models.chain("a", "Erf"), "bad.onnx")
    report = shell("git add bad.onnx && pre-commit run", code=1)
    assert "Erf" in report.partition("bad.onnx")[2]
