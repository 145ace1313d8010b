"""Runs small ONNX models in ONNX Runtime, for their values and their profiles."""

import json
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from harness import run

LEVELS = onnxruntime.GraphOptimizationLevel


def parsed(graph, **weights):
    model = onnx.parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> main {graph}')
    for name, array in weights.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return model


def normal(*shape, seed=0):
    return np.random.default_rng([seed, *shape]).standard_normal(shape).astype(np.float32)


def session(model, level=LEVELS.ORT_DISABLE_ALL, **settings):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = level
    for name, value in settings.items():
        setattr(options, name, value)
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def values_of(model, **inputs):
    """The inputs and every result, by name."""
    tapped = onnx.ModelProto.FromString(model.SerializeToString())
    names = [name for node in model.graph.node for name in node.output]
    known = {port.name for port in model.graph.output}
    tapped.graph.output.extend(onnx.ValueInfoProto(name=n) for n in names if n not in known)
    return inputs | dict(zip(names, session(tapped).run(names, inputs), strict=True))


def profile_of(model, folder, inputs, runs=3, level=LEVELS.ORT_DISABLE_ALL):
    """Saves the model as model.onnx, and the graph that ran as ran.onnx."""
    onnx.save(model, folder / "model.onnx")
    own = session(
        model,
        level,
        enable_profiling=True,
        profile_file_prefix=str(folder / "profile"),
        optimized_model_filepath=str(folder / "ran.onnx"),
    )
    for _ in range(runs):
        own.run(None, inputs)
    return Path(own.end_profiling())


class Runs:
    """Two models and their dumps, as files."""

    def __init__(self, folder, a, b, values_a, values_b):
        self.models = [folder / "a.onnx", folder / "b.onnx"]
        self.dumps = [folder / "a.npz", folder / "b.npz"]
        for model, path in zip((a, b), self.models, strict=True):
            onnx.save(model, path)
        for values, path in zip((values_a, values_b), self.dumps, strict=True):
            np.savez(path, **values)

    @classmethod
    def of(cls, folder, a, b, **inputs):
        return cls(folder, a, b, values_of(a, **inputs), values_of(b, **inputs))

    @property
    def command(self):
        return ["compare", *self.models, "--values", self.dumps[0], "--values", self.dumps[1]]

    def report(self, *options, code):
        return json.loads(run(*self.command, "--json", *options, code=code).stdout)

    def culprit(self, *options):
        (only,) = self.report(*options, code=1)["culprits"]
        return only


NETWORK = """(float[1, 4, 12, 12] x) => (float[1, 36, 8] y) <int64[3] rows = {1, 8, 36}> {
  [stem] c1 = Conv <pads = [1, 1, 1, 1]> (x, w1)
  [act] r1 = Relu(c1)
  [mix] c2 = Conv <pads = [1, 1, 1, 1]> (r1, w2)
  [skip] s = Add(c2, r1)
  [pool] p = MaxPool <kernel_shape = [2, 2], strides = [2, 2]> (s)
  [flat] f = Reshape(p, rows)
  [turn] t = Transpose <perm = [0, 2, 1]> (f)
  [norm] n = LayerNormalization <epsilon = 1e-5> (t, gain)
  [head] h = MatMul(n, w3)
  [soft] y = Softmax <axis = -1> (h)
}"""
IMAGE = normal(1, 4, 12, 12)


def network(*edit, **weights):
    """With two texts, the first is replaced by the second."""
    assert not edit or edit[0] in NETWORK
    usual = {
        "w1": normal(8, 4, 3, 3) / 6,
        "w2": normal(8, 8, 3, 3) / 8,
        "w3": normal(8, 8) / 3,
        "gain": 1 + normal(8) / 10,
    }
    return parsed(NETWORK.replace(*edit) if edit else NETWORK, **usual | weights)
