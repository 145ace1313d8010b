"""Makes src/dialects/onnx_defaults.inc from the schemas of ONNX and ONNX Runtime."""

import json
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.capi._pybind_state import get_all_operator_schema

TABLE = Path(__file__).resolve().parents[2] / "src/dialects/onnx_defaults.inc"
HEADER = """\
// Made by tests/producers/make_onnx_defaults.py. Each line has an operator, an attribute, and the
// opset from which it has the default that follows.
"""


def spelling(value):
    """As `equals_literal` in src/dialects/table.h takes it."""
    if isinstance(value, list):
        return f"[{','.join(map(spelling, value))}]"
    if isinstance(value, bytes):
        return f'"{value.decode()}"'
    return str(np.float32(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def schemas():
    """Each with its attributes' defaults. ONNX has the say on its own operators."""
    own = onnx.defs.get_all_schemas_with_history()
    for schema in own:
        yield schema, {name: each.default_value for name, each in schema.attributes.items()}
    names = {(schema.domain, schema.name) for schema in own}
    for schema in get_all_operator_schema():
        if (schema.domain, schema.name) not in names:
            parse = onnx.AttributeProto.FromString
            yield schema, {name: parse(a._default_value) for name, a in schema.attributes.items()}


def qualified(schema):
    return f"{schema.domain}::{schema.name}".removeprefix("::")


def table():
    latest, rows = {}, []
    for schema, defaults in sorted(schemas(), key=lambda entry: entry[0].since_version):
        for name, default in defaults.items():
            if not default.type:
                continue
            key = f"{qualified(schema)} {name}"
            value = spelling(onnx.helper.get_attribute_value(default))
            if latest.get(key) != value:
                latest[key] = value
                rows.append((key + " ", schema.since_version, value))
    return HEADER + "".join(json.dumps(f"{k}{since} {v}\n") + "\n" for k, since, v in sorted(rows))


if __name__ == "__main__":
    TABLE.write_text(table())
