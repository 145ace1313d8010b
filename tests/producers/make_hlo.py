"""Makes tests/fixtures/hlo with JAX on the CPU."""

import re
from pathlib import Path

import jax
import jax.numpy as jnp
from jax import lax

FOLDER = Path(__file__).resolve().parents[1] / "fixtures/hlo"


def network(image, kernel, weights):
    with jax.named_scope("features"):
        x = jax.nn.relu(lax.conv(image, kernel, (1, 1), "SAME"))
    with jax.named_scope("head"):
        x = jnp.tanh(x.reshape(2, -1) @ weights * 0.5 + jnp.array([1.0, 2.0, 3.0]))
        return jax.nn.softmax(x)


def control(x):
    def step(state):
        count, total = state
        return count + 1, lax.cond(total.sum() > 3, jnp.sin, jnp.exp, total)

    return lax.while_loop(lambda state: state[0] < 5, step, (0, x))


def write(name, text):
    text = re.sub(r'[^\s"(]*/(site-packages|producers)/', "", text)
    (FOLDER / f"{name}.hlo").write_text(text)


def main():
    FOLDER.mkdir(exist_ok=True)
    shapes = (2, 3, 4, 4), (5, 3, 3, 3), (80, 3)
    for function, inputs in ((network, shapes), (control, [(4,)])):
        lowered = jax.jit(function).lower(*map(jnp.ones, inputs))
        write(f"{function.__name__}_before", lowered.as_text("hlo", debug_info=True))
        write(f"{function.__name__}_after", lowered.compile().as_text())


if __name__ == "__main__":
    main()
