"""The files that the manual's commands name. Add a row to FILES for a new one."""

import shutil

import numpy as np
import onnx
import onnxruntime
from harness import EXAMPLE, FIXTURES, TORCHSCRIPT
from models import capture, model, value, weight
from onnx.helper import make_node
from runs import normal, values_of


def convnet(dilation=1, weight_step=0.0):
    """Two convolutions, each with a Relu. A `weight_step` rounds the weights to its multiples."""
    nodes, weights, previous = [], [], "image"
    for number, channels, dilated in ((1, 3, 1), (2, 8, dilation)):
        conv, relu = f"conv{number}", f"relu{number}"
        values = np.linspace(-0.5, 0.5, 8 * channels * 9).reshape(8, channels, 3, 3)
        if weight_step:
            values = np.round(values / weight_step) * weight_step
        weights.append(weight(f"{conv}.weight", values))
        window = {"dilations": [dilated] * 2, "pads": [dilated] * 4}
        nodes += [
            make_node("Conv", [previous, f"{conv}.weight"], [f"{conv}_out"], conv, **window),
            make_node("Relu", [f"{conv}_out"], [f"{relu}_out"], relu),
        ]
        previous = f"{relu}_out"
    inputs, outputs = [value("image", (1, 3, 16, 16))], [value(previous, (1, 8, 16, 16))]
    return onnx.shape_inference.infer_shapes(model(nodes, inputs, outputs, weights, opset=18))


def saved(make_model, **arguments):
    return lambda path: onnx.save(make_model(**arguments), path)


def optimized(**arguments):
    """The convolutional network after ONNX Runtime has fused it."""

    def write(path):
        options = onnxruntime.SessionOptions()
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.optimized_model_filepath = str(path)
        serialized = convnet(**arguments).SerializeToString()
        onnxruntime.InferenceSession(serialized, options, providers=["CPUExecutionProvider"])

    return write


def without_weight_file(path):
    data = path.with_suffix(".data")
    onnx.save(convnet(), path, save_as_external_data=True, location=data.name, size_threshold=0)
    data.unlink()


def passes(folder):
    folder.mkdir(parents=True)
    saved(convnet)(folder / "0000_input.onnx")
    saved(convnet)(folder / "0001_fold_constants.onnx")
    optimized()(folder / "0002_fuse_activations.onnx")


def dumped(**arguments):
    return lambda path: np.savez(
        path, **values_of(convnet(**arguments), image=normal(1, 3, 16, 16))
    )


def parsed(graph):
    header = '<ir_version: 9, opset_import: ["": 18]> main '
    return lambda path: onnx.save(onnx.parser.parse_model(header + graph), path)


DYNAMIC = """(float[batch, past, 64] cache, float[batch, sequence, 64] x)
    => (float[?, ?, ?] scores) {
  [append] keys = Concat <axis = 1> (cache, x)
  [flip] columns = Transpose <perm = [0, 2, 1]> (keys)
  [score] scores = MatMul(x, columns)
}"""
FROZEN = """(float[batch, 3, 4] x) => (float[1, 12] y) <int64[2] shape = {1, 12}> {
  [flatten] y = Reshape(x, shape)
}"""

# A file or folder to copy, or a function that writes it.
FILES = {
    "examples/tiny_vit.onnx": EXAMPLE,
    "model.onnx": EXAMPLE,
    "torchscript.onnx": TORCHSCRIPT,
    "dynamic.onnx": parsed(DYNAMIC),
    "frozen.onnx": parsed(FROZEN),
    "branch.onnx": saved(capture),
    "before.onnx": saved(convnet),
    "after.onnx": optimized(),
    "exported.onnx": saved(convnet),
    "optimized.onnx": optimized(),
    "miscompiled.onnx": optimized(dilation=2),
    "rounded.onnx": saved(convnet, weight_step=1 / 128),
    "dilated.onnx": saved(convnet, dilation=2),
    "a.npz": dumped(),
    "b.npz": dumped(dilation=2),
    "portable.pte": FIXTURES / "executorch/classifier.pte",
    "run.etdump": FIXTURES / "runs/classifier.etdump",
    "no_weights.onnx": without_weight_file,
    "out/passes": passes,
    "out/failure": FIXTURES / "bundle_v1",
    "model.pt2": FIXTURES / "pt2/classifier.pt2",
    "model.pte": FIXTURES / "executorch/xnnpack.pte",
    "etrecord.bin": FIXTURES / "executorch/xnnpack.etrecord",
    "classifier.pte": FIXTURES / "executorch/xnnpack_int8.pte",
    "good.pte": FIXTURES / "executorch/records/xnnpack.pte",
    "methods.pte": FIXTURES / "executorch/methods.pte",
    "ethos_u.pte": FIXTURES / "executorch/ethos_u.pte",
    "model.tflite": FIXTURES / "tflite/classifier.tflite",
    "model_vela.tflite": FIXTURES / "tflite/classifier_vela.tflite",
    "before.hlo": FIXTURES / "hlo/network_before.hlo",
    "after.hlo": FIXTURES / "hlo/network_after.hlo",
    "compile.log": FIXTURES / "fx/choice_program.txt",
    "trace.log.gz": FIXTURES / "compilations/trace.log.gz",
    "xla_dump": FIXTURES / "compilations/xla",
    "steps.txt": FIXTURES / "compilations/lazy_steps.txt",
    "network.mlir": FIXTURES / "mlir/network.mlir",
    "passes.log": FIXTURES / "mlir/passes.log",
    "layers.json": FIXTURES / "tensorrt/layers.json",
    "times.json": FIXTURES / "tensorrt/times.json",
}


def provide_files(command, folder):
    """Puts the files that `command` names into `folder`, unless they are there."""
    for name, source in FILES.items():
        path = folder / name
        if name not in command or path.exists():
            continue
        path.parent.mkdir(parents=True, exist_ok=True)
        if callable(source):
            source(path)
        elif source.is_dir():
            shutil.copytree(source, path)
        else:
            shutil.copy(source, path)
