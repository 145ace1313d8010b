"""Convert Keras models to TFLite, in float32, float16 and both kinds of int8.

Usage: python bench/faults/make_tflite.py FOLDER

No trained Keras weights can be had offline. These are random, and the batch norms are fitted to
the inputs, so that the signal neither dies nor explodes.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

SHAPE = (64, 64, 3)


def shallow(whole: Any, last: str) -> Any:
    pooled = keras.layers.GlobalAveragePooling2D()(whole.get_layer(last).output)
    return keras.Model(whole.input, keras.layers.Dense(32, activation="softmax")(pooled))


def transformer() -> Any:
    image = keras.Input(SHAPE)
    x = keras.layers.Reshape((16, 48))(keras.layers.Conv2D(48, 16, 16)(image))
    for _ in range(2):
        normal = keras.layers.LayerNormalization(epsilon=1e-5)(x)
        x = x + keras.layers.MultiHeadAttention(3, 16)(normal, normal)
        normal = keras.layers.LayerNormalization(epsilon=1e-5)(x)
        x = x + keras.layers.Dense(48)(keras.layers.Dense(96, activation="gelu")(normal))
    return keras.Model(image, x)


OPTIONS: dict[str, Any] = {"input_shape": SHAPE, "weights": None, "include_top": False}
MODELS: dict[str, Callable[[], Any]] = {
    "mobilenet": lambda: shallow(
        keras.applications.MobileNetV2(alpha=0.5, **OPTIONS), "block_4_add"
    ),
    "resnet": lambda: shallow(keras.applications.ResNet50(**OPTIONS), "conv3_block1_out"),
    "transformer": transformer,
}


def convert(model: Any, kind: str, samples: Any) -> bytes:
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    if kind:
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
    if kind == ".float16":
        converter.target_spec.supported_types = [tf.float16]
    if kind == ".int8":
        converter.representative_dataset = lambda: ([sample[None]] for sample in samples)
    return bytes(converter.convert())


def main() -> None:
    for name, make in MODELS.items():
        keras.utils.set_random_seed(0)
        coarse = tf.image.resize(np.random.standard_normal((33, 8, 8, 3)), SHAPE[:2]).numpy()
        samples = coarse + np.random.standard_normal(coarse.shape).astype(np.float32) / 4
        model = make()
        for layer in model.layers:
            if isinstance(layer, keras.layers.BatchNormalization):
                layer.momentum = 0.0
        model(samples[1:], training=True)
        np.savez(Path(sys.argv[1], f"{name}.npz"), samples[:1])
        for kind in ("", ".float16", ".dynamic", ".int8"):
            Path(sys.argv[1], f"{name}{kind}.tflite").write_bytes(convert(model, kind, samples[1:]))


if __name__ == "__main__":
    main()
