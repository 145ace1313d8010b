"""Compile Keras models with XLA, and save the HLO before and after its optimizations.

Usage: KERAS_BACKEND=jax python bench/make_xla_lowerings.py FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import jax
import keras
from keras import applications, layers


def application(make: Callable[..., keras.Model], depth: int) -> keras.Model:
    """The first `depth` layers of an image model."""
    model = make(weights=None, include_top=False, input_shape=(96, 96, 3))
    return keras.Model(model.input, model.layers[depth].output)


def transformer(norm: Callable[[], layers.Layer], activation: str, is_causal: bool) -> keras.Model:
    tokens = keras.Input((12,), dtype="int32")
    x = layers.Embedding(96, 32)(tokens)
    for _ in range(2):
        y = norm()(x)
        x = x + layers.MultiHeadAttention(4, 8)(y, y, use_causal_mask=is_causal)
        x = x + layers.Dense(32)(layers.Dense(80, activation)(norm()(x)))
    return keras.Model(tokens, layers.Dense(96, "softmax")(x))


MODELS: dict[str, Callable[[], keras.Model]] = {
    "resnet": partial(application, applications.ResNet50, 49),
    "mobilenet_v3": partial(application, applications.MobileNetV3Small, 60),
    "llama": partial(transformer, layers.RMSNormalization, "silu", True),
    "bert": partial(transformer, layers.LayerNormalization, "gelu", False),
    "inception": partial(application, applications.InceptionV3, 63),
    "mobilenet_v2": partial(application, applications.MobileNetV2, 45),
    "efficientnet": partial(application, applications.EfficientNetB0, 60),
    "convnext": partial(application, applications.ConvNeXtTiny, 34),
    "gpt2": partial(transformer, layers.LayerNormalization, "gelu", True),
    "densenet": partial(application, applications.DenseNet121, 52),
}


def lowered(model: keras.Model) -> Any:
    def run(trained: Any, fixed: Any, x: Any) -> Any:
        return model.stateless_call(trained, fixed, x)[0]

    x = jax.ShapeDtypeStruct((1, *model.input.shape[1:]), model.input.dtype)
    groups = model.trainable_variables, model.non_trainable_variables
    return jax.jit(run).lower(*([each.value for each in group] for group in groups), x)


def main() -> None:
    for name, make in MODELS.items():
        program, stem = lowered(make()), Path(sys.argv[1], name)
        stem.with_suffix(".hlo").write_text(program.as_text("hlo", debug_info=True))
        stem.with_suffix(".xla.hlo").write_text(program.compile().as_text())


if __name__ == "__main__":
    main()
