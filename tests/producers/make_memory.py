"""Makes tests/fixtures/memory: programs, with the memory that XLA and Vela give them.

Give it the path of Vela's command.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp
from jax import lax

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
FOLDER = FIXTURES / "memory"


def perceptron(x, a, b, c):
    return jnp.tanh(jnp.tanh(x @ a) @ b) @ c


def attention(x, w):
    q, k, v = jnp.split(x @ w, 3, axis=-1)
    return x + jax.nn.softmax(q @ k.T) @ v


def residual(x, kernel):
    y = jax.nn.relu(lax.conv(x, kernel, (1, 1), "SAME"))
    return (x + lax.conv(y, kernel, (1, 1), "SAME")).mean((2, 3))


def gradient(x, a, b, c):
    return jax.grad(lambda *w: perceptron(x, *w).sum(), (0, 1, 2))(a, b, c)


def recurrence(rows, w):
    return lax.scan(lambda h, row: (jnp.tanh(h @ w + row),) * 2, rows[0], rows)


def cache(keys, key, position):
    keys = lax.dynamic_update_slice(keys, key, (position.astype(int), 0))
    return keys, jax.nn.softmax(keys @ key.T, axis=0)


LAYERS = (256, 32), (32, 128), (128, 64), (64, 8)
PROGRAMS = {
    perceptron: LAYERS,
    attention: ((128, 32), (32, 96)),
    residual: ((4, 8, 32, 32), (8, 8, 3, 3)),
    gradient: LAYERS,
    recurrence: ((16, 64, 32), (32, 32)),
    cache: ((512, 64), (1, 64), ()),
}


def xla_bytes(function, shapes):
    """All allocations of the buffer assignment but constants and thread-local ones."""
    jitted = jax.jit(function, donate_argnums=(0,) if function is cache else ())
    compiled = jitted.lower(*(jax.ShapeDtypeStruct(s, jnp.float32) for s in shapes)).compile()
    text = re.sub(r", metadata=\{[^}]*\}", "", compiled.as_text())
    text = re.sub(r"(?s)FileNames\n.*?\n\n\n", "", text)
    (FOLDER / f"{function.__name__}.hlo").write_text(text)
    sizes = compiled.memory_analysis()
    return (
        sizes.argument_size_in_bytes
        + sizes.output_size_in_bytes
        - sizes.alias_size_in_bytes
        + sizes.temp_size_in_bytes
    )


def vela_bytes(vela, name):
    with tempfile.TemporaryDirectory() as folder:
        options = "--accelerator-config", "ethos-u55-128", "--output-dir", folder
        subprocess.run([vela, FIXTURES / f"tflite/{name}.tflite", *options], check=True)
        [summary] = Path(folder).glob("*_summary_*.csv")
        [row] = csv.DictReader(summary.read_text().splitlines())
    return round(float(row["sram_memory_used"]) * 1024)


def main(vela):
    FOLDER.mkdir(exist_ok=True)
    figures = {
        "xla": {f.__name__: xla_bytes(f, shapes) for f, shapes in PROGRAMS.items()},
        "vela": {name: vela_bytes(vela, name) for name in ("classifier", "interrupted")},
    }
    (FOLDER / "figures.json").write_text(json.dumps(figures, indent=1) + "\n")


if __name__ == "__main__":
    main(sys.argv[1])
