"""Makes tests/fixtures/binding/*.tflite, whose inputs have dynamic sizes, with TensorFlow."""

from pathlib import Path

import numpy as np
import tensorflow as tf

FOLDER = Path(__file__).resolve().parents[1] / "fixtures/binding"


def weights(*shape):
    return tf.constant(np.random.default_rng(0).random(shape, "f"))


def vision(image):
    batch, height, width, _ = tf.unstack(tf.shape(image))
    x = tf.nn.relu(tf.nn.conv2d(image, weights(3, 3, 3, 4), 2, "SAME"))
    wide = tf.nn.depthwise_conv2d(x, weights(3, 2, 4, 2), [1, 1, 1, 1], "VALID")
    padded = tf.pad(image, [[0, 0], [0, -height % 2], [0, -width % 2], [0, 1]])
    pooled = tf.reduce_mean(wide, [1, 2])
    return [
        tf.nn.softmax(pooled @ weights(8, 5) + weights(5)),
        tf.nn.conv2d(image, weights(2, 3, 3, 2), 1, "VALID", dilations=2),
        tf.nn.max_pool2d(x, [2, 3], [2, 1], "VALID"),
        tf.nn.avg_pool2d(x, 3, 3, "SAME"),
        tf.nn.conv2d_transpose(x, weights(2, 2, 2, 4), [batch, height, width, 2], 2),
        tf.concat([tf.image.resize(x, [height, width]), image], -1),
        tf.image.resize(x, [5, 7], "nearest"),
        tf.nn.depth_to_space(tf.nn.space_to_depth(padded, 2) * 2, 4),
        tf.batch_to_space(
            tf.space_to_batch(padded, [2, 2], [[1, 1], [0, 2]]), [1, 2], [[0, 0], [1, 0]]
        ),
        tf.pad(x, [[0, 0], [1, 2], [0, 1], [0, 0]], "REFLECT"),
        tf.nn.conv3d(image[:, None], weights(1, 2, 3, 3, 2), [1, 1, 2, 1, 1], "VALID"),
        tf.reshape(x, [batch, -1]),
        image[..., ::-2, 1],
        image[:, 1:-1:3, None, -3:],
        tf.slice(image, [0, 1, 2, 0], [-1, 2, -1, 2]),
    ]


def text(tokens):
    batch, length = tf.shape(tokens)[0], tf.shape(tokens)[1]
    x = tf.gather(weights(10, 8), tokens) + tf.gather(weights(32, 8), tf.range(length))
    q, k, v = (
        tf.transpose(tf.reshape(part, [batch, length, 2, 4]), [0, 2, 1, 3])
        for part in tf.split(x @ weights(8, 24), 3, -1)
    )
    mask = tf.range(length)[:, None] >= tf.range(length)
    scores = tf.where(mask, tf.matmul(q, k, transpose_b=True), -1e9)
    y = tf.reshape(tf.transpose(tf.nn.softmax(scores) @ v, [0, 2, 1, 3]), [batch, -1, 8])
    mean, variance = tf.nn.moments(y, -1, keepdims=True)
    best, places = tf.math.top_k(y, 3)
    return [
        tf.nn.gelu((y - mean) * tf.math.rsqrt(variance + 1e-5)),
        best,
        tf.gather(y, places[:, 0, :] % 2, batch_dims=1),
        tf.gather_nd(y, tf.stack([tf.range(batch), tf.fill([batch], length - 1)], 1)),
        tf.argmax(y, 1),
        tf.one_hot(tokens, 6, axis=1),
        tf.tile(tokens, [2, length // 2]),
        tf.broadcast_to(mean, [batch, length, 3]),
        tf.squeeze(mean, -1),
        tf.cumsum(y, 1),
        tf.zeros([tf.reduce_prod(tf.shape(y)), tf.maximum(length, 6)]),
        tf.zeros([tf.cast(tf.cast(length, tf.float32) * 1.5, tf.int32)]),
        tf.where(tokens > 0),
        tf.unique(tokens[0])[0],
        *tf.split(y, [1, -1, 2], 1),
        *tf.unstack(q, axis=1),
    ]


def main():
    FOLDER.mkdir(exist_ok=True)
    for function, spec in [
        (vision, tf.TensorSpec([None, None, None, 3])),
        (text, tf.TensorSpec([None, None], tf.int32)),
    ]:
        traced = tf.function(function, autograph=False).get_concrete_function(spec)
        converter = tf.lite.TFLiteConverter.from_concrete_functions([traced])
        (FOLDER / f"{function.__name__}.tflite").write_bytes(converter.convert())


if __name__ == "__main__":
    main()
