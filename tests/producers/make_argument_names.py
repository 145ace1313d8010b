"""Makes src/formats/executorch/argument_names.inc from the schemas that PyTorch has registered."""

import importlib
import re
from collections import defaultdict
from pathlib import Path

import executorch.exir
import torch

TABLE = Path(__file__).resolve().parents[2] / "src/formats/executorch/argument_names.inc"
HEADER = "// Made by tests/producers/make_argument_names.py. `!` marks what the operator changes.\n"
LIBRARIES = (
    "executorch.backends.cortex_m.ops.operators",
    "executorch.extension.llm.custom_ops.custom_ops",
    "torch.ao.quantization.fx._decomposed",
)
NAMESPACES = ("cortex_m", "dim_order_ops", "llama", "quantized_decomposed")
# Besides the core set: those that backends keep whole, and those that work in place.
MORE_OF_ATEN = re.compile(
    r"\w+_copy|copy_|index_put_|add_|mul_|linear|masked_fill|conv[12]d|layer_norm|stack|roll|tril"
    r"|upsample_\w+2d|pixel_(un)?shuffle|logit|glu|max_pool2d|scaled_dot_product_attention"
)


def is_wanted(schema):
    namespace, name = schema.name.split("::")
    if namespace != "aten":
        return namespace in NAMESPACES
    packet = getattr(torch.ops.aten, name)
    is_core = any(torch.Tag.core in getattr(packet, o).tags for o in packet.overloads())
    return is_core or (MORE_OF_ATEN.fullmatch(name) and not name.startswith("_"))


def main():
    assert executorch.exir
    for library in LIBRARIES:
        importlib.import_module(library)
    spellings = defaultdict(set)
    for schema in torch._C._jit_get_all_schemas():
        arguments = [a for a in schema.arguments if not a.is_out]
        takes_tensors = any("Tensor" in str(a.type) for a in schema.arguments)
        if takes_tensors and len(arguments) > 1 and is_wanted(schema):
            names = tuple(a.name + "!" * a.is_write for a in arguments)
            spellings[schema.name, len(names)].add(names)
    rows = []
    for (name, _), overloads in sorted(spellings.items()):
        # Where overloads of one length disagree, the position stays without a name.
        agreed = [n[0] if len(set(n)) == 1 else "?" for n in zip(*overloads, strict=True)]
        rows.append(f'{{"{name}", "{" ".join(agreed)}"}},\n')
    TABLE.write_text(HEADER + "".join(rows))


if __name__ == "__main__":
    main()
