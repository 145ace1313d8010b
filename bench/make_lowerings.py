"""Lower the models of lowering_models.py with ExecuTorch and ONNX Runtime.

Usage: python bench/make_lowerings.py FOLDER [NAME...]

Each operator of the program that is lowered gets its own number as its source line, so the
compiler's debug information says exactly where a node came from. Files that are there are kept.
"""

import copy
import sys
import traceback
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import onnxruntime
import torch
from executorch import exir
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from lowering_models import MODELS, Example, example
from onnxruntime import quantization
from torch.export import ExportedProgram
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e


def numbered(program: ExportedProgram) -> ExportedProgram:
    program = copy.deepcopy(program)
    for node in program.graph.nodes:
        node.meta.pop("stack_trace", None)
    operators = [node for node in program.graph.nodes if node.op == "call_function"]
    for line, node in enumerate(operators, 1):
        node.meta["stack_trace"] = f'  File "truth.py", line {line}, in forward\n    {node.name}\n'
    return program


def quantized(program: ExportedProgram, inputs: tuple[torch.Tensor, ...]) -> ExportedProgram:
    quantizer = xnnpack_quantizer.XNNPACKQuantizer()
    quantizer.set_global(xnnpack_quantizer.get_symmetric_quantization_config(is_per_channel=True))
    prepared = prepare_pt2e(program.module(), quantizer)
    prepared(*inputs)
    return torch.export.export(convert_pt2e(prepared), inputs)


def lower(program: ExportedProgram, partitioner: Any, path: Path, has_record: bool) -> None:
    manager = exir.to_edge_transform_and_lower(
        program,
        partitioner=[partitioner],
        generate_etrecord=has_record,
        compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
    ).to_executorch(exir.ExecutorchBackendConfig(emit_stacktrace=not has_record))
    if has_record:
        manager.get_etrecord().save(str(path.with_suffix(".etrecord")))
    path.write_bytes(manager.buffer)


def optimize(source: Path, path: Path) -> None:
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    onnxruntime.InferenceSession(source, options)


def quantize_onnx(source: Path, image: torch.Tensor, path: Path) -> None:
    class Reader:
        def __init__(self) -> None:
            self.feeds = [{"x": image.numpy()}]

        def get_next(self) -> Any:
            return self.feeds.pop() if self.feeds else None

    quantization.quantize_static(
        source, path, Reader(), activation_type=quantization.QuantType.QUInt8
    )


def recipes(stem: Path, made: Example) -> dict[str, Callable[[Path], object]]:
    model, inputs = made
    program = torch.export.export(model, inputs)
    tosa = TosaCompileSpec("TOSA-1.0+FP").dump_debug_info(TosaCompileSpec.DebugMode.TOSA)
    tosa.dump_intermediate_artifacts_to(str(stem.parent / "tosa"))
    xnnpack = XnnpackPartitioner()
    onnx, qdq = stem.with_suffix(".onnx"), stem.with_suffix(".qdq.onnx")

    # Each exporter takes some of the models.
    def export_onnx(path: Path) -> None:
        options: dict[str, Any] = {"dynamo": False, "opset_version": 16}
        if not inputs[0].is_floating_point():
            options = {"external_data": False, "verbose": False}
        torch.onnx.export(model, inputs, path, input_names=["x"], **options)

    def lower_int8(path: Path) -> None:
        int8 = quantized(numbered(program), inputs)
        torch.export.save(int8, path.with_suffix(".pt2"))
        lower(int8, xnnpack, path, True)

    return {
        ".pt2": partial(torch.export.save, program),
        ".onnx": export_onnx,
        ".ort.onnx": partial(optimize, onnx),
        ".qdq.onnx": partial(quantize_onnx, onnx, inputs[0]),
        ".ort_int8.onnx": partial(optimize, qdq),
        ".xnnpack.pte": lambda path: lower(numbered(program), xnnpack, path, True),
        ".int8.pte": lower_int8,
        ".tosa.pte": lambda path: lower(numbered(program), TOSAPartitioner(tosa), path, False),
    }


def main() -> None:
    warnings.simplefilter("ignore")
    folder, *names = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names or MODELS:
        stem = Path(folder, name)
        for suffix, make in recipes(stem, example(name)).items():
            if stem.with_suffix(suffix).exists():
                continue
            # Not every compiler takes every model. The benchmark lists those that it has.
            try:
                make(stem.with_suffix(suffix))
            except Exception:
                print(f"{name}{suffix} failed: {traceback.format_exc(-1)[-600:]}", file=sys.stderr)


if __name__ == "__main__":
    main()
