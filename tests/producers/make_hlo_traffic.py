"""Makes tests/cli/hlo_traffic.json: compiled programs, with XLA's own bytes and flops."""

import json
import re
from pathlib import Path

import jax
import jax.numpy as jnp
from jax import lax

CASES = Path(__file__).resolve().parents[1] / "cli/hlo_traffic.json"


def attention(q, k, v):
    return jax.nn.softmax(q @ k.T / 8) @ v


def layer_norm(x, scale):
    centred = x - x.mean(-1, keepdims=True)
    return centred * lax.rsqrt(x.var(-1, keepdims=True) + 1e-5) * scale


def perceptron(x, first, second):
    return jnp.tanh(x @ first) @ second


PROGRAMS = {
    "product": (jnp.matmul, (8, 64), (64, 32)),
    "perceptron": (perceptron, (8, 64), (64, 128), (128, 16)),
    "convolution": (lambda x, w: lax.conv(x, w, (1, 1), "VALID"), (1, 3, 16, 16), (8, 3, 3, 3)),
    "attention": (attention, (16, 64), (32, 64), (32, 64)),
    "layer_norm": (layer_norm, (16, 64), (64,)),
    "elementwise": (lambda x, y: jnp.exp(x) * y + 1, (64, 64), (64,)),
    "slice": (lambda x: jnp.sin(x[4:12]), (256, 64)),
    "dynamic_slice": (lambda x, i: lax.dynamic_slice_in_dim(x, i, 8) * 2, (256, 64), []),
    "cache_update": (
        lambda x, row, i: lax.dynamic_update_slice_in_dim(x, row, i, 0),
        (256, 64),
        (1, 64),
        [],
    ),
    "embedding": (lambda table, ids: table.at[ids].get(mode="clip"), (1000, 64), [8]),
    "transpose": (jnp.transpose, (32, 64)),
    "pooling": (
        lambda x: lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID"),
        (32, 32),
    ),
}


def operand(shape):
    """A list is the shape of indices."""
    return jax.ShapeDtypeStruct(tuple(shape), jnp.int32 if isinstance(shape, list) else jnp.float32)


def main():
    cases = []
    for name, (function, *shapes) in PROGRAMS.items():
        compiled = jax.jit(function).lower(*map(operand, shapes)).compile()
        costs = compiled.cost_analysis()
        text = re.sub(r", metadata=\{[^}]*\}", "", compiled.as_text())
        text = text[re.search(r"^(%|ENTRY)", text, re.MULTILINE).start() :]
        cases.append(
            {
                "name": name,
                "bytes": int(costs["bytes accessed"]),
                "flops": int(costs.get("flops", 0)),
                "hlo": "HloModule m\n\n" + text,
            }
        )
    CASES.write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")


if __name__ == "__main__":
    main()
