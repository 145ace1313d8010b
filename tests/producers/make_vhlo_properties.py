"""Writes src/formats/mlir/vhlo_properties.inc. Usage: make_vhlo_properties.py VhloOps.td

Bytecode stores an operator's attributes without their names, in the order of those names.
"""

import re
import sys
from pathlib import Path

lines = []
for definition in Path(sys.argv[1]).read_text().split("\ndef ")[1:]:
    name = re.search(r'VHLO_Op<\s*"([\w-]+)"', definition)
    attributes = sorted(re.findall(r"VHLO_AnyAttr:\$(\w+)", definition))
    if name and attributes:
        lines.append(" ".join([name[1], *attributes]))
Path(__file__).parents[2].joinpath("src/formats/mlir/vhlo_properties.inc").write_text(
    "// Made by tests/producers/make_vhlo_properties.py: each operator, and the names of "
    "its attributes.\n" + "".join(f'"{line}\\n"\n' for line in sorted(lines))
)
