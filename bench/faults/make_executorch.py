"""Lower the models of lowering_models.py to portable kernels, to XNNPACK, and to XNNPACK in int8.

Usage: python bench/faults/make_executorch.py FOLDER [NAME...]
"""

import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from executorch import exir
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from lowering_models import example
from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e

NAMES = ["resnet", "bert", "mobilenet_v2", "gpt2", "convnext"]


def lower(program: Any, partitioners: list[Any], path: Path) -> None:
    manager = exir.to_edge_transform_and_lower(
        program,
        partitioner=partitioners,
        generate_etrecord=True,
        compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
    ).to_executorch()
    record = manager.get_etrecord()
    record.update_representative_inputs(program.example_inputs[0])
    record.save(str(path.with_suffix(".etrecord")))
    path.write_bytes(manager.buffer)


def main() -> None:
    warnings.simplefilter("ignore")
    folder, *names = sys.argv[1:]
    for name in names or NAMES:
        stem = Path(folder, f"small_{name}")
        model, (x,) = example(name)
        np.savez(stem.with_suffix(".npz"), x=x.numpy())
        program = torch.export.export(model, (x,))
        torch.export.save(program, stem.with_suffix(".pt2"))
        lower(program, [], stem.with_suffix(".portable.pte"))
        # With one partition for each operator, there is more than one node to choose from.
        lower(program, [XnnpackPartitioner(per_op_mode=True)], stem.with_suffix(".xnnpack.pte"))
        quantizer = xnnpack_quantizer.XNNPACKQuantizer()
        quantizer.set_global(
            xnnpack_quantizer.get_symmetric_quantization_config(is_per_channel=True)
        )
        prepared = prepare_pt2e(program.module(), quantizer)
        for _ in range(16):
            prepared(torch.randn_like(x) if x.is_floating_point() else torch.randint_like(x, 96))
        int8 = torch.export.export(convert_pt2e(prepared), (x,))
        lower(int8, [XnnpackPartitioner()], stem.with_suffix(".int8.pte"))


if __name__ == "__main__":
    main()
