"""Makes src/dialects/torch_schemas.inc from the schemas that PyTorch has registered."""

import contextlib
import importlib
import json
from collections import defaultdict
from pathlib import Path

import executorch.exir
import torch

TABLE = Path(__file__).resolve().parents[2] / "src/dialects/torch_schemas.inc"
HEADER = """\
// Made by tests/producers/make_torch_schemas.py. Each line has an operator, those of its overloads
// that take the same arguments, and these with their defaults; `out` arguments follow a `*`.
// `!` marks what the operator changes, and `&` what a result may alias. `+random` is PyTorch's tag
// nondeterministic_seeded, `+void` returns nothing, `+script` exists only in TorchScript, and
// `+plain` takes no tensor either.
"""
KERNEL_LIBRARIES = (
    "executorch.backends.cortex_m.ops.operators",
    "executorch.extension.llm.custom_ops.custom_ops",
    "torch.ao.quantization.fx._decomposed",
)
KERNEL_NAMESPACES = ("cortex_m", "dim_order_ops", "llama", "quantized_decomposed")
LIBRARIES = (
    *KERNEL_LIBRARIES,
    "executorch.exir.passes._quant_patterns_and_replacements",
    "executorch.exir.passes.executorch_prim_ops_registry",
    "executorch.backends.cadence.aot.ops_registrations",
    "executorch.backends.vulkan.custom_ops_lib",
    "torch._inductor.inductor_prims",
)
NAMESPACES = (
    *KERNEL_NAMESPACES,
    *("aten", "cadence", "channels_last", "et_copy", "et_vk", "executorch", "executorch_prim"),
    *("prims", "torchao", "_c10d_functional"),
)
# The schemas hold these enumerations as numbers, and graphs hold their names.
ENUMERATIONS = {
    ("memory_format", 0): "contiguous_format",
    ("dtype", 4): "int64",
    ("layout", 0): "strided",
}


def schemas():
    assert executorch.exir
    for library in LIBRARIES:
        importlib.import_module(library)
    return [s for s in torch._C._jit_get_all_schemas() if s.name.split("::")[0] in NAMESPACES]


def spelling(argument):
    """As `equals_literal` in src/dialects/table.h takes it."""
    value = argument.default_value
    if value is None:
        return "none"
    if type(value) is int and (argument.name, value) in ENUMERATIONS:
        return ENUMERATIONS[argument.name, value]
    if isinstance(value, list) and argument.N and len(set(value)) == 1:
        return f"{value[0]}..."
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, separators=(",", ":"), default=str)


def described(argument):
    mark = "!" if argument.is_write else "&" * (argument.alias_info is not None)
    default = spelling(argument) if argument.has_default_value() else ""
    return argument.name + mark + (f"={default}" if default and " " not in default else "")


def traits(schema):
    overload = schema.overload_name
    if not schema.returns:
        yield "+void"
    if not torch._C._dispatch_has_kernel(schema.name + f".{overload}" * bool(overload)):
        if schema.name.startswith("aten::"):
            yield "+script"
            if not any("Tensor" in str(argument.type) for argument in schema.arguments):
                yield "+plain"
        return
    namespace, name = schema.name.split("::")
    with contextlib.suppress(AttributeError):
        op = getattr(getattr(getattr(torch.ops, namespace), name), overload or "default")
        if torch.Tag.nondeterministic_seeded in op.tags:
            yield "+random"


def table():
    overloads = defaultdict(set)
    for schema in schemas():
        words = [described(a) for a in schema.arguments if not a.is_out]
        outs = [a.name for a in schema.arguments if a.is_out]
        rest = " ".join([*traits(schema), ":", *words, *(["*", *outs] if outs else [])])
        overloads[schema.name, rest].add(schema.overload_name or "default")
    lines = (f"{op} {' '.join(sorted(alike))} {rest}\n" for (op, rest), alike in overloads.items())
    return HEADER + "".join(json.dumps(line) + "\n" for line in sorted(lines))


if __name__ == "__main__":
    TABLE.write_text(table())
