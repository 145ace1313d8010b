"""Makes tests/fixtures/executorch, with the dataflow of the FX graph behind each program."""

import contextlib
import tempfile
import zipfile
from pathlib import Path
from unittest import mock

import torch
from executorch import exir
from executorch.backends.arm.debug.schema import TorchDebugSchema
from executorch.backends.arm.ethosu import EthosUCompileSpec, EthosUPartitioner
from executorch.backends.arm.operators.op_tosa_max_pool2d import MaxPool2dVisitor
from executorch.backends.arm.quantizer import EthosUQuantizer, get_symmetric_quantization_config
from executorch.backends.arm.tosa.compile_spec import TosaCompileSpec
from executorch.backends.arm.tosa.partitioner import TOSAPartitioner
from executorch.backends.vulkan.partitioner.vulkan_partitioner import VulkanPartitioner
from executorch.backends.xnnpack.partition.xnnpack_partitioner import XnnpackPartitioner
from executorch.backends.xnnpack.quantizer import xnnpack_quantizer
from executorch.devtools import BundledProgram
from executorch.devtools.bundled_program.config import MethodTestCase, MethodTestSuite
from executorch.devtools.bundled_program.serialize import (
    serialize_from_bundled_program_to_flatbuffer,
)
from executorch.devtools.etrecord import ETRecord
from executorch.exir import memory
from executorch.exir.backend.backend_details import BackendDetails, PreprocessResult
from executorch.exir.backend.compile_spec_schema import CompileSpec
from executorch.exir.backend.partitioner import DelegationSpec, Partitioner, PartitionResult
from executorch.exir.passes import MemoryPlanningPass
from executorch.exir.passes.init_mutable_pass import InitializedMutableBufferPass
from exporting import FIXTURES, export, quantized, without_local_paths, write
from fx_dataflow import dataflow
from networks import example
from torch.fx.passes.infra.partitioner import CapabilityBasedPartitioner
from torch.fx.passes.operator_support import create_op_support


class SecretBackend(BackendDetails):
    @staticmethod
    def preprocess(edge_program, compile_specs):
        return PreprocessResult(processed_bytes=b"secret %d" % len(edge_program.graph.nodes))


class SecretPartitioner(Partitioner):
    """Gives sums and products to a backend that no reader knows."""

    def partition(self, exported_program):
        specs = [CompileSpec("target", b"npu-9"), CompileSpec("key", b"\x00\xff")]
        taken = create_op_support(lambda _, n: n.name.startswith(("aten_add_t", "aten_mul_t")))
        tags = {}
        for module in exported_program.graph_module.modules():
            for partition in CapabilityBasedPartitioner(module, taken, True).propose_partitions():
                tag = f"tag{len(tags)}"
                tags[tag] = DelegationSpec("SecretBackend", specs)
                for node in partition.nodes:
                    node.meta["delegation_tag"] = tag
        return PartitionResult(exported_program, tags)


def is_instruction(node):
    if node.target is memory.view:
        spec = node.meta["spec"]
        return not (spec.is_static_shape_tensor and (spec.mem_id is not None or spec.const))
    return node.target not in (memory.alloc, memory.free)


def facts(manager):
    """What the producer itself says about a program."""
    plans = manager.executorch_program.execution_plan
    return {
        "dataflow": {
            method: dataflow(manager.exported_program(method), is_instruction)
            for method in sorted(manager.methods)
        },
        "arenas": {plan.name: plan.non_const_buffer_sizes[1:] for plan in plans},
        "kernels": sorted(
            {f"{op.name}.{op.overload}".rstrip(".") for plan in plans for op in plan.operators}
        ),
    }


def save_etrecord(record, name):
    """Its pickles are replaced, as they are large and never read."""
    path = FIXTURES / f"executorch/{name}.etrecord"
    record.save(str(path))
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for entry, data in entries.items():
            is_text = data[:1] not in (b"P", b"\x80")
            archive.writestr(entry, without_local_paths(data.decode()) if is_text else data[:4])


def save(name, program, partitioner=None, etrecord=False, constants=None, **config):
    manager = exir.to_edge_transform_and_lower(
        program,
        partitioner=[partitioner] if partitioner else None,
        constant_methods=constants,
        generate_etrecord=etrecord,
        compile_config=exir.EdgeCompileConfig(_check_ir_validity=False),
    ).to_executorch(exir.ExecutorchBackendConfig(**config))
    write(f"executorch/{name}.pte", manager.buffer)
    write(f"executorch/{name}.json", facts(manager))
    for data in manager._tensor_data.values():
        write(f"executorch/{name}.ptd", bytes(data))
    if etrecord:
        save_etrecord(manager.get_etrecord(), name)
    return manager


def save_bundle(manager):
    model, inputs = example("classifier")
    suite = MethodTestSuite("forward", [MethodTestCase(inputs, (model(*inputs),))])
    bundle = serialize_from_bundled_program_to_flatbuffer(BundledProgram(manager, [suite]))
    write("executorch/classifier.bpte", bundle)


def scrubbed_debug_info(node, original=TorchDebugSchema.from_node):
    """Arm's passes add their own frames to stack traces."""
    info = original(node)
    info.stack_trace = [without_local_paths(line) for line in info.stack_trace]
    return info


def save_failed_lowering(partitioner):
    """What the Arm backend leaves behind when it cannot lower the pooling."""
    with (
        mock.patch.object(MaxPool2dVisitor, "define_node", side_effect=ValueError),
        contextlib.suppress(ValueError),
    ):
        exir.to_edge_transform_and_lower(export("classifier"), partitioner=[partitioner])
    write("tosa/failed.tosa", next(Path("failure").glob("*.tosa")).read_bytes())


def save_delegated():
    TorchDebugSchema.from_node = scrubbed_debug_info
    save("xnnpack", export("interrupted"), XnnpackPartitioner(), etrecord=True)
    quantizer = xnnpack_quantizer.XNNPACKQuantizer()
    quantizer.set_global(xnnpack_quantizer.get_symmetric_quantization_config(is_per_channel=True))
    save("xnnpack_int8", quantized("classifier", quantizer), XnnpackPartitioner())
    save("vulkan", export("classifier"), VulkanPartitioner())
    save("secret", export("views"), SecretPartitioner(), etrecord=True)

    save("secret_choice", export("choice"), SecretPartitioner(), etrecord=True)
    lowered = exir.to_edge(export("views")).to_backend(SecretPartitioner())
    record = ETRecord()
    record.add_edge_dialect_program(exir.to_edge(export("views")))
    record.add_extra_export_modules({"lowered": lowered})
    record.add_executorch_program(exir.to_edge(export("views")).to_executorch())
    save_etrecord(record, "lowered")

    tosa = TosaCompileSpec("TOSA-1.0+FP").dump_debug_info(TosaCompileSpec.DebugMode.TOSA)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        tosa.dump_intermediate_artifacts_to("artifacts")
        save("tosa", export("classifier"), TOSAPartitioner(tosa))
        write("tosa/classifier.tosa", next(Path("artifacts").glob("*.tosa")).read_bytes())
        tosa.dump_intermediate_artifacts_to("failure")
        save_failed_lowering(TOSAPartitioner(tosa))
    ethos = EthosUCompileSpec("ethos-u55-128")
    quantizer = EthosUQuantizer(ethos).set_global(get_symmetric_quantization_config())
    save("ethos_u", quantized("classifier", quantizer), EthosUPartitioner(ethos), etrecord=True)


def main():
    save_bundle(save("classifier", export("classifier"), etrecord=True))
    for name in ("lists", "choice", "rows", "running", "reshaper", "views"):
        save(name, export(name))
    save("counter", export("counter"), passes=[InitializedMutableBufferPass(["total"])])
    save("external", export("classifier"), external_constants=True)
    save("traced", export("interrupted"), emit_stacktrace=True)
    unplanned = MemoryPlanningPass(alloc_graph_input=False, alloc_graph_output=False)
    save("unplanned", export("views"), memory_planning_pass=unplanned)
    methods = {"forward": export("interrupted"), "again": export("interrupted")}
    save("methods", methods, constants={"a_limit": 128, "scales": torch.tensor([0.5, 2.0])})

    model, (image,) = example("classifier")
    turned = model.to(memory_format=torch.channels_last)
    image = image.to(memory_format=torch.channels_last)
    save("channels_last", torch.export.export(turned.stem, (image,)))
    weights = example("classifier")[0].state_dict()
    write("executorch/weights.json", {k: v.flatten().tolist() for k, v in weights.items()})
    save_delegated()


if __name__ == "__main__":
    main()
