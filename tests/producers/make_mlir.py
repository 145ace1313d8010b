"""Writes tests/fixtures/mlir with JAX, torch-mlir, Triton and IREE. See mlir-requirements.txt."""

import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import jax
import jax.numpy as jnp
import torch
import triton
import triton.language as tl
from iree.compiler import ir
from torch_mlir import fx
from triton.backends.compiler import GPUTarget

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "tests/fixtures/mlir"
sys.path.append(str(ROOT / "bench"))

REDUNDANT = """func.func @scale(%x: f32) -> f32 {
  %one = arith.constant 1.0 : f32
  %0 = arith.mulf %x, %one : f32
  %1 = math.exp %0 : f32
  return %1 : f32
}
func.func @main(%x: f32, %n: index) -> (f32, index) {
  %0 = func.call @scale(%x) : (f32) -> f32
  %1 = math.tanh %0 : f32
  %2 = math.tanh %0 : f32
  %3 = arith.addf %1, %2 : f32
  %4 = affine.apply affine_map<(i) -> (i * 3)>(%n)
  return %3, %4 : f32, index
}
"""
PIPELINE = "builtin.module(func.func(canonicalize,cse),inline,symbol-dce,func.func(lower-affine))"
UNLOWERABLE = """func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %0 = math.exp %x : tensor<4xf32>
  %1 = stablehlo.tanh %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}
"""


def write(name, text):
    text = re.sub(r'"/[^"]*/(site-packages|tests/producers)/', '"', text)
    (FOLDER / name).write_bytes(
        gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text.encode()
    )


def network(x, w, k):
    with jax.named_scope("stem"):
        y = jax.lax.conv_general_dilated(
            x, k, (2, 2), "VALID", dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        y = jax.nn.relu(y).reshape(2, -1)[:, :32]
    with jax.named_scope("rnn"):
        h, _ = jax.lax.scan(lambda h, _: (jnp.tanh(h @ w), None), y, None, length=5)
    with jax.named_scope("head"):
        return jnp.argmax(jax.nn.softmax(h @ w.T), -1)


def from_jax():
    jax.config.update("jax_hlo_source_file_canonicalization_regex", ".*/")
    arguments = jnp.ones((2, 9, 9, 3)), jnp.ones((32, 32)), jnp.ones((3, 3, 3, 8))
    lowered = jax.jit(network).lower(*arguments)
    write("network.mlir", lowered.as_text(debug_info=True))
    write("network.hlo.txt", lowered.as_text("hlo"))
    exported = jax.export.export(jax.jit(network))(*arguments)
    (FOLDER / "network_artifact.mlirbc").write_bytes(exported.mlir_module_serialized)


def from_torch():
    for kind in "torch", "linalg-on-tensors", "tosa":
        program = torch.export.load(ROOT / "tests/fixtures/pt2/classifier.pt2")
        module = fx.export_and_import(program, output_type=kind)
        write(f"classifier_{kind.split('-')[0]}.mlir", module.operation.get_asm())


@triton.jit
def matmul(a, b, c, depth: tl.constexpr, block: tl.constexpr):
    steps = tl.arange(0, block)
    rows = tl.program_id(0) * block + steps
    total = tl.zeros((block, block), tl.float32)
    for k in range(0, depth, block):
        x = tl.load(a + rows[:, None] * depth + (k + steps)[None, :], rows[:, None] < 100, 0.0)
        total += tl.dot(x, tl.load(b + (k + steps)[:, None] * block + steps[None, :]))
    tl.store(c + rows[:, None] * block + steps[None, :], total.to(tl.float16))


def compile_kernel():
    signature = dict.fromkeys("abc", "*fp16") | {"depth": "constexpr", "block": "constexpr"}
    source = triton.compiler.ASTSource(matmul, signature, {"depth": 128, "block": 32})
    kernel = triton.compile(source, target=GPUTarget("cuda", 80, 32))
    write("kernel.mlir", kernel.asm["ttir"])
    write("kernel_gpu.mlir", kernel.asm["ttgir"])


def from_triton(scratch):
    environment = os.environ | {"MLIR_ENABLE_DUMP": "1", "TRITON_CACHE_DIR": scratch}
    log = subprocess.run(
        [sys.executable, __file__, "kernel"], env=environment, capture_output=True, check=True
    ).stderr.decode()
    dumps = re.split(r"(?m)^(?=// -----// IR Dump)", log)
    write("kernel.log.gz", "".join(dumps[1:17]))


def from_iree(scratch):
    def log_of(text, *flags):
        Path(scratch, "input.mlir").write_text(text)
        command = [Path(sys.executable).with_name("iree-opt"), "input.mlir", "-o", "out", *flags]
        command.append("--mlir-disable-threading")
        return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=False)

    passes = f"--pass-pipeline={PIPELINE}"
    write("passes.log", log_of(REDUNDANT, passes, "--mlir-print-ir-after-all").stderr)
    write("passes_before.log", log_of(REDUNDANT, passes, "--mlir-print-ir-before-all").stderr)
    log_of(
        REDUNDANT, passes, "--mlir-print-ir-after-all", f"--mlir-print-ir-tree-dir={FOLDER}/tree"
    )
    failing = (
        "--pass-pipeline=builtin.module(canonicalize,iree-stablehlo-verify-compiler-input-legality)"
    )
    write("failed.log", log_of(UNLOWERABLE, failing, "--mlir-print-ir-after-all").stderr)


def real_graphs():
    """What MLIR's own parser finds in each file, which is also written in its other forms."""
    from mlir_parser import real_graph

    context = ir.Context()
    graphs = {}
    # IREE's parser refuses torch-mlir's TOSA, which is of another version, and knows no Triton.
    for name in "network", "classifier_torch", "classifier_linalg":
        module = ir.Module.parse((FOLDER / f"{name}.mlir").read_text(), context)
        edges = real_graph(module)[0].elements()
        graphs[name] = sorted([op, sorted(sources)] for op, sources in edges)
        if name in ("network", "classifier_linalg"):
            write(f"{name}_generic.mlir", module.operation.get_asm(print_generic_op_form=True))
    with (FOLDER / "classifier_linalg.mlirbc").open("wb") as file:
        ir.Module.parse(
            (FOLDER / "classifier_linalg.mlir").read_text(), context
        ).operation.write_bytecode(file)
    write("parsed.json", json.dumps(graphs) + "\n")


if __name__ == "__main__":
    if sys.argv[1:] == ["kernel"]:
        compile_kernel()
    else:
        FOLDER.mkdir(exist_ok=True)
        from_jax()
        from_torch()
        with tempfile.TemporaryDirectory() as folder:
            from_triton(folder)
            from_iree(folder)
        real_graphs()
