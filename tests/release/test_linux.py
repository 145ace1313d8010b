"""The wheel and the static command in dist/."""

import os
import shutil
import subprocess

import pytest
from harness import EXAMPLE, output
from samples import DIST, SAMPLES, assert_same_answers


def call(*words, **options):
    return subprocess.run(words, check=True, capture_output=True, text=True, **options).stdout


def test_the_command_needs_no_library():
    assert "no dynamic section" in call("readelf", "--dynamic", DIST / "irlens")


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_the_command_answers_alike(tmp_path, sample):
    assert_same_answers([shutil.copy(DIST / "irlens", tmp_path)], sample, tmp_path)


def test_the_wheel_works_in_a_new_environment(tmp_path):
    (wheel,) = DIST.glob("*-cp312-abi3-manylinux_2_28_x86_64.whl")
    call(os.environ["WHEEL_PYTHON"], "-m", "venv", tmp_path)
    call(tmp_path / "bin/pip", "install", wheel)
    script = "import irlens, sys; print(irlens.load(sys.argv[1]).stats(), end='')"
    expected = output("stats", EXAMPLE)
    assert call(tmp_path / "bin/python", "-c", script, EXAMPLE, cwd=tmp_path) == expected
    assert call(tmp_path / "bin/irlens", "stats", EXAMPLE) == expected
