"""Makes src/dialects/onnx_operands.inc from the schemas of ONNX.

ONNX Runtime's own operators are left out, since their operands change within one opset.
"""

import json
from pathlib import Path

import onnx
from make_onnx_defaults import qualified

TABLE = Path(__file__).resolve().parents[2] / "src/dialects/onnx_operands.inc"
HEADER = """\
// Made by tests/producers/make_onnx_operands.py. Each line has an operator, an opset, and from that
// opset on its operands up to the last required one. `?` marks an optional operand, and `+` a list
// of one or more. The line of `*` has the newest opset of its domain.
"""
Option = onnx.defs.OpSchema.FormalParameterOption


def operands(schema):
    names = []
    for operand in schema.inputs:
        if operand.option == Option.Single:
            names.append(operand.name)
        elif operand.option == Option.Variadic and operand.min_arity > 0:
            names.append(operand.name + "+")
        else:
            names.append(operand.name + "?")
    while names and names[-1].endswith("?"):
        names.pop()
    return " ".join(names)


def table():
    latest, rows = {}, []
    for schema in sorted(onnx.defs.get_all_schemas_with_history(), key=lambda s: s.since_version):
        name, names = qualified(schema), operands(schema)
        if latest.get(name, "") != names:
            latest[name] = names
            rows.append((name + " ", schema.since_version, names))
    for domain, (_, newest) in onnx.defs.C.schema_version_map().items():
        rows.append((f"{domain}::* ".removeprefix("::"), newest, ""))
    lines = (f"{name}{since} {names}".rstrip() + "\n" for name, since, names in sorted(rows))
    return HEADER + "".join(json.dumps(line) + "\n" for line in lines)


if __name__ == "__main__":
    TABLE.write_text(table())
