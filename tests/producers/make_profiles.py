"""Makes JAX's trace and Vela's estimates in tests/fixtures/runs."""

import gzip
import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
RUNS = FIXTURES / "runs"


def layers(x, w):
    with jax.named_scope("steps"):
        x = jax.lax.fori_loop(0, 3, lambda _, v: jnp.tanh(v @ w), x)
    with jax.named_scope("head"):
        return jax.nn.softmax(x @ w.T)


def trace_jax(folder):
    arguments = jnp.ones((128, 256)), jnp.ones((256, 256))
    compiled = jax.jit(layers).lower(*arguments).compile()
    (RUNS / "layers.hlo").write_text(re.sub(r'"/[^"]*/', '"', compiled.as_text()))
    with jax.profiler.trace(folder):
        for _ in range(3):
            compiled(*arguments).block_until_ready()
    (path,) = Path(folder).rglob("*.trace.json.gz")
    trace = json.loads(gzip.decompress(path.read_bytes()))
    # The rest has the machine's name and Python's stack.
    trace["traceEvents"] = [e for e in trace["traceEvents"] if "hlo_op" in e.get("args", {})]
    (RUNS / "layers.trace.json.gz").write_bytes(gzip.compress(json.dumps(trace).encode(), mtime=0))


def estimate(folder, name):
    command = [sys.executable, "-m", "ethosu.vela", FIXTURES / f"tflite/{name}.tflite"]
    options = [
        "--accelerator-config=ethos-u55-128",
        "--verbose-performance",
        f"--output-dir={folder}",
    ]
    subprocess.run([*command, *options], check=True, stdout=subprocess.DEVNULL)
    shutil.copy(Path(folder, f"{name}_per-layer.csv"), RUNS)


RUNS.mkdir(exist_ok=True)
with tempfile.TemporaryDirectory() as scratch:
    trace_jax(scratch)
    estimate(scratch, "classifier")
    estimate(scratch, "interrupted")
