"""Hold irlens' operators, edges and types against those of MLIR's own parser.

Usage: python bench/mlir_parser.py [--bytecode | --generic] PATH...

It takes IREE's Python bindings. A folder stands for the .mlir files in it, and each part of a test
file counts by itself. Parts that the real parser refuses are left out.
"""

import io
import json
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from iree.compiler import ir

# For each operator: its name, and what makes each value that it reads.
Graph = Counter[tuple[str, frozenset[str]]]
HAVE_OWN_BODIES = ("linalg.generic", "linalg.map", "linalg.reduce")


def is_terminator(name: str) -> bool:
    return bool(
        re.search(
            r"\.(return|yield|return_v1|Return|ReturnValue)$|[._](end|terminator)$|^scf.condition$|Loop.condition$",
            name,
        )
    )


def is_function(op: Any) -> bool:
    has_body = len(op.regions) == 1 and len(op.regions[0].blocks) > 0 and not op.results
    return has_body and (
        all(key in op.attributes for key in ("function_type", "sym_name"))
        or op.name.endswith(".initializer")
    )


def real_operations(op: Any, is_outermost: bool = True) -> Iterator[Any]:
    is_outermost = is_outermost and op.name == "builtin.module"
    # The custom form leaves this terminator out if it is empty.
    if op.name == "scf.forall.in_parallel" and not any(
        len(b.operations) for b in op.regions[0].blocks
    ):
        return
    if (
        not is_outermost
        and not is_function(op)
        and (op.results or op.regions or not is_terminator(op.name))
    ):
        yield op
    if not op.name.startswith("linalg.") or op.name in HAVE_OWN_BODIES:
        for region in op.regions:
            for block in region.blocks:
                for inner in block.operations:
                    yield from real_operations(inner.operation, is_outermost)


def real_graph(module: Any) -> tuple[Graph, Counter[tuple[str, str]]]:
    def source(value: Any) -> str:
        if isinstance(value.owner, ir.Block):
            return "argument"
        return f"{value.owner.operation.name}#{ir.OpResult(value).result_number}"

    def shape(value: Any) -> str:
        text = re.sub(r"\[\d+\]x", "?x", str(value.type))
        match = re.match(r"(?:tensor|memref|vector)<((?:[\d?]+x)*)|!torch.v?tensor<\[(.*?)\]", text)
        return "x".join(re.findall(r"[\d?]+", match[1] or match[2] or "")) if match else ""

    ops = list(real_operations(module.operation))
    edges = Counter((op.name, frozenset(map(source, op.operands))) for op in ops)
    return edges, Counter((op.name, shape(value)) for op in ops for value in op.results)


def own_graph(snapshot: Any) -> tuple[Graph, Counter[tuple[str, str]]]:
    nodes = [node for node in snapshot["nodes"] if not node.get("implied")]
    sources = {
        v: f"{node['op']}#{i}" for node in nodes for i, v in enumerate(node.get("outputs", []))
    }
    edges = Counter(
        (node["op"], frozenset(sources.get(v, "argument") for v in node.get("inputs", [])))
        for node in nodes
    )
    types = [
        (node["op"], snapshot["values"][v].get("type"))
        for node in nodes
        for v in node.get("outputs", [])
    ]
    return edges, Counter(
        (op, "x".join("?" if d is None else str(d) for d in t.get("shape") or []))
        for op, t in types
        if t
    )


def parts_of(paths: list[str]) -> Iterator[tuple[str, str]]:
    for path in map(Path, paths):
        for file in sorted(path.rglob("*.mlir")) if path.is_dir() else [path]:
            for number, part in enumerate(
                re.split(r"(?m)^// -----\s*$", file.read_text(errors="replace"))
            ):
                yield f"{file}:{number}", part


def main() -> None:
    form = sys.argv.pop(1) if sys.argv[1].startswith("--") else ""
    tally: Counter[str] = Counter()
    context = ir.Context()
    context.allow_unregistered_dialects = True
    for name, text in parts_of(sys.argv[1:]):
        try:
            module = ir.Module.parse(text, context)
        except ir.MLIRError:
            continue
        edges, shapes = real_graph(module)
        if not edges:
            continue
        content = io.BytesIO(b"" if form else text.encode())
        if form == "--bytecode":
            module.operation.write_bytecode(content)
        elif form:
            content.write(module.operation.get_asm(print_generic_op_form=True).encode())
        done = subprocess.run(
            ["irlens", "show", "--json", "-"],
            input=content.getvalue(),
            capture_output=True,
            check=False,
        )
        own_edges, own_shapes = (
            own_graph(json.loads(done.stdout)) if done.stdout else (Counter(), Counter())
        )
        verdict = "equal" if own_edges == edges else "warned" if done.stderr else "SILENT"
        wrong = own_shapes - shapes if verdict == "equal" else Counter()
        tally.update(
            {
                verdict: 1,
                "results": shapes.total(),
                "typed": own_shapes.total(),
                "wrong shapes": wrong.total(),
            }
        )
        if verdict != "equal" or wrong or done.stderr:
            print(
                verdict,
                name,
                list(edges - own_edges)[:2],
                list(own_edges - edges)[:2],
                list(wrong)[:2],
                done.stderr[:150],
            )
    print(dict(tally))


if __name__ == "__main__":
    main()
