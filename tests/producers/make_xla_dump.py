"""Makes tests/fixtures/compilations/xla: what XLA dumps for each pass of two small functions."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

FOLDER = Path(__file__).resolve().parents[1] / "fixtures/compilations/xla"

PROGRAM = """\
import jax
import numpy as np


def gate(x, weight):
    first = jax.numpy.tanh(x @ weight)
    second = jax.numpy.tanh(x @ weight)
    return first / 4 + second


def flip(x):
    return -x


x = np.ones((4, 4), np.float32)
jax.jit(gate)(x, x)
jax.jit(flip)(x)
"""


def main() -> None:
    shutil.rmtree(FOLDER, ignore_errors=True)
    FOLDER.mkdir()
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "gate.py").write_text(PROGRAM)
        flags = "--xla_dump_to=dump --xla_dump_hlo_pass_re=.*"
        environment = {"PATH": os.environ["PATH"], "XLA_FLAGS": flags}
        subprocess.run([sys.executable, "gate.py"], cwd=scratch, env=environment, check=True)
        for path in Path(scratch, "dump").glob("*.txt"):
            if re.search(r"\.\d{4}\.|optimizations(-live-range)?\.txt", path.name):
                (FOLDER / path.name).write_text(path.read_text().replace(scratch, "/app"))


if __name__ == "__main__":
    main()
