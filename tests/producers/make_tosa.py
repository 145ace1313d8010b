"""Makes tests/fixtures/tosa. Its argument is the path of tosa.fbs as TOSA 0.80.1 released it."""

import itertools
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import executorch.backends.arm.tosa
import ml_dtypes
import numpy as np
import tosa_tools
from exporting import write
from tosa_tools import tosa_serializer as ts

TOOLS = Path(tosa_tools.__path__[0]) / "bin"
# In 0.80 operators share tables. This gives each table one that uses it.
OLD_USERS = {"Pool": "AVG_POOL2D", "Conv": "CONV2D", "TransposeConv": "TRANSPOSE_CONV2D"}
OLD_USERS |= {"Axis": "CONCAT", "FFT": "FFT2D", "RFFT": "RFFT2D"}


def definitions(schema):
    text = re.sub(r"//.*|\(force_align: \d+\)|= *\w+", "", schema.read_text())
    found = re.findall(r"(?:enum|union|table)\s+(\w+)[^{]*\{([^}]*)\}", text)
    return {name: re.sub(r"\s", "", body).replace(";", ",").strip(",") for name, body in found}


def every_operator(schema, version):
    """One of each operator and element type, with a value of its own in every attribute."""
    known = {name: body.split(",") if body else [] for name, body in definitions(schema).items()}
    numbers = itertools.count(2)
    blocks = []

    def value(name, kind):
        if name.endswith(("_graph", "_branch")):
            blocks.append({"name": f"block{next(numbers)}"})
            return blocks[-1]["name"]
        if kind in known:
            return known[kind][-1]
        return {
            "bool": next(numbers) % 3 > 0,
            "string": f"text{next(numbers)}",
            "[ubyte]": list(np.float32(next(numbers)).tobytes()),
        }.get(kind, [next(numbers), next(numbers)] if kind[0] == "[" else next(numbers))

    stems = {table.removesuffix("Attribute"): table for table in known["Attribute"]}
    tables = {OLD_USERS.get(k, k).replace("_", "").upper(): v for k, v in stems.items()}
    if version["_major"] > 0:
        tables = {k.upper(): v for k, v in stems.items()}
    tensors = [{"name": name, "shape": [2], "type": name} for name in known["DType"][1:]]
    inputs = [tensor["name"] for tensor in tensors]
    operators = []
    for op in known["Op"][1:]:
        if op == "RESERVED":
            continue
        operators.append({"op": op, "inputs": ["FP32"], "outputs": [op.lower()]})
        tensors.append({"name": op.lower(), "shape": [2], "type": "FP32"})
        if table := tables.pop(op.replace("_", ""), None):
            fields = dict(field.split(":") for field in known[table])
            attribute = {name: value(name, kind) for name, kind in fields.items()}
            operators[-1] |= {"attribute_type": table, "attribute": attribute}
    assert not tables
    main = {"name": "main", "operators": operators, "tensors": tensors, "inputs": inputs}
    main["outputs"] = ["add"]
    if version["_major"] > 0:
        main["shapes"] = []
    return {"version": version, "regions": [{"name": "main", "blocks": [main, *blocks]}]}


def save_every_operator(schema, major, minor, draft):
    version = {"_major": major, "_minor": minor, "_patch": 0, "_draft": draft}
    name = f"every_operator_{major}.{minor}"
    text = json.dumps(every_operator(schema, version), separators=(",", ":")) + "\n"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "graph.json").write_text(text)
        subprocess.run([TOOLS / "flatc", "-b", schema, "graph.json"], cwd=folder, check=True)
        write(f"tosa/{name}.tosa", Path(folder, "graph.tosa").read_bytes())
    write(f"tosa/{name}.json", text)


def save_constants(name, **options):
    serializer = ts.TosaSerializer(**options)
    for element, values in {
        "BOOL": [True, False, True],
        "INT4": [-7, 7, -1],
        "INT48": [-(2**47), 2**40, 3],
        "FP16": np.array([0.5, -2, 1024], np.float16),
        "BF16": np.array([0.5, -2, 1024], ml_dtypes.bfloat16),
        "FP8E4M3": np.array([0.5, -2, 448], ml_dtypes.float8_e4m3fn),
        "FP6E2M3": np.array([0.5, -2, 7.5], ml_dtypes.float6_e2m3fn),
        "FP4E2M1": np.array([0.5, -2, 6], ml_dtypes.float4_e2m1fn),
        "SHAPE": [4, 1, 9],
    }.items():
        serializer.addConst([3], getattr(ts.DType, element), values, name=element)
    last = serializer.addConst([300], ts.DType.INT32, np.arange(300, dtype=np.int32), name="long")
    serializer.addOutputTensor(last)
    write(f"tosa/{name}.tosa", serializer.serialize())


def main():
    save_every_operator(Path(sys.argv[1]).resolve(), 0, 80, False)
    schemas = Path(executorch.backends.arm.tosa.__path__[0]) / "schemas"
    save_every_operator(schemas / "tosa_1.0.fbs", 1, 0, False)
    save_every_operator(TOOLS / "tosa.fbs", 1, 1, True)
    save_constants("constants")
    save_constants("constants_behind", fb_size_cap=2600)


if __name__ == "__main__":
    main()
