"""Makes tests/fixtures/tflite with TensorFlow's converter. Give it the path of Vela's command."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import tensorflow as tf
from tensorflow import keras

FOLDER = Path(__file__).resolve().parents[1] / "fixtures/tflite"


def converted(module, **functions):
    with tempfile.TemporaryDirectory() as folder:
        tf.saved_model.save(module, folder, functions)
        converter = tf.lite.TFLiteConverter.from_saved_model(folder)
        return converter.convert()


def classifier(is_interrupted):
    """Vela leaves a running sum to the CPU."""
    keras.utils.set_random_seed(0)
    image = keras.Input((8, 8, 3), batch_size=1, name="image")
    x = keras.layers.Conv2D(4, 3, 2, "same", activation="relu", name="stem")(image)
    x = keras.layers.DepthwiseConv2D(3, padding="same", name="mix")(x) + x
    if is_interrupted:
        x = keras.ops.cumsum(x, axis=1)
    x = keras.layers.Conv2DTranspose(2, 2, 2, name="grow")(x)
    x = keras.layers.Flatten()(keras.layers.MaxPool2D(4)(x))
    model = keras.Model(image, keras.layers.Dense(5, name="head")(x), name="net")
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.DEFAULT]
    random = np.random.default_rng(0)
    converter.representative_dataset = lambda: ([random.random((1, 8, 8, 3), "f")] for _ in "ab")
    converter.inference_input_type = converter.inference_output_type = tf.int8
    return converter.convert()


class Control(tf.Module):
    def __init__(self):
        self.total = tf.Variable([1.0, 2.0])

    @tf.function(input_signature=[tf.TensorSpec([None, 2], name="rows")])
    def double(self, rows):
        def step(x):
            return [tf.cond(tf.reduce_max(x) > 3, lambda: tf.sin(x) + 9, lambda: x * 2)]

        return {"grown": tf.while_loop(lambda x: tf.reduce_sum(x) < 20, step, [rows])[0]}

    @tf.function(input_signature=[tf.TensorSpec([2], name="more")])
    def count(self, more):
        return {"total": self.total.assign_add(more), "words": tf.constant(["a", "", "three"])}


def sparse():
    """Its weights are stored in blocks of 1 x 4."""
    layer = keras.layers.Dense(8, use_bias=False)
    model = keras.Sequential([keras.Input((16,), batch_size=1), layer])
    weights = np.zeros((16, 8), "f")
    weights[4:8, 1], weights[12:, 1], weights[:4, 6] = [1, 2, 3, 4], [5, 6, 7, 8], [9, 10, 11, 12]
    layer.set_weights([weights])
    converter = tf.lite.TFLiteConverter.from_keras_model(model)
    converter.optimizations = [tf.lite.Optimize.EXPERIMENTAL_SPARSITY]
    return converter.convert()


def main(vela):
    FOLDER.mkdir(exist_ok=True)
    control = Control()
    (FOLDER / "control.tflite").write_bytes(
        converted(control, double=control.double, count=control.count)
    )
    (FOLDER / "sparse.tflite").write_bytes(sparse())
    for name in ("classifier", "interrupted"):
        path = FOLDER / f"{name}.tflite"
        path.write_bytes(classifier(name == "interrupted"))
        with tempfile.TemporaryDirectory() as folder:
            options = "--accelerator-config", "ethos-u55-128", "--output-dir", folder
            subprocess.run([vela, path, *options], check=True)
            compiled = f"{name}_vela.tflite"
            (FOLDER / compiled).write_bytes(Path(folder, compiled).read_bytes())


if __name__ == "__main__":
    main(sys.argv[1])
