"""The wheel, installed by itself outside the checkout."""

import os
import re
import shutil
import subprocess
import sys

from harness import EXAMPLE, ROOT, output

RUNTIMES = re.compile(r"lib(c|m|stdc\+\+|gcc_s|pthread|dl|rt)\.so.*|ld-linux.*")


def test_it_works_alone_and_needs_only_the_runtimes(tmp_path):
    def call(*command):
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    (wheel,) = ROOT.glob("build/wheel/*.whl")
    programs = tmp_path / "clean/bin"
    call(sys.executable, "-m", "venv", "--without-pip", "clean")
    call(
        sys.executable, "-m", "pip", "--python", programs / "python", "install", "--no-deps", wheel
    )
    shutil.copy(EXAMPLE, tmp_path / "a.onnx")
    assert call(programs / "irlens", "a.onnx") == output(EXAMPLE)
    script = "import irlens; print(irlens.load('a.onnx').show(), end='')"
    assert call(programs / "python", "-I", "-c", script) == output(EXAMPLE)

    (extension,) = tmp_path.glob("clean/lib/*/site-packages/irlens/_native*.so")
    needed = re.findall(r"NEEDED +(\S+)", call("objdump", "-p", programs / "irlens", extension))
    assert "libc.so.6" in needed
    # conda-forge has these two only as shared libraries.
    allowed = ("libutf8proc.", "libz.") if "CONDA_PREFIX" in os.environ else ()
    others = [name for name in needed if not RUNTIMES.fullmatch(name)]
    assert [name for name in others if not name.startswith(allowed)] == []
