"""What each call of an FX graph reads, in terms that a file made from it can be held against."""

import operator

import torch
from torch.export.graph_signature import InputKind


def dataflow(program, is_call):
    """For each call in order, its operator and sources; and the sources of each output.

    A source is `input0`, `stored`, or `3.1` for result 1 of call 3. Nodes that are no calls pass
    their first argument on. The result of a `cond` has the sources of both branches.
    """
    calls = []

    def flat(item):
        return item if isinstance(item, set) else set().union(*map(flat, item))

    def call(node, known):
        outs = [a.name for a in getattr(node.target, "_schema", NoSchema).arguments if a.is_out]
        read = []
        inputs = (node.args, {k: v for k, v in node.kwargs.items() if k not in outs})
        torch.fx.map_arg(inputs, lambda argument: read.append(known[argument]))
        calls.append([node.target.__name__, sorted(flat(read))])
        # A kernel that fills a list returns nothing, and its users read the list.
        filled = node.kwargs.get("out")
        value = (filled if isinstance(filled, torch.fx.Node) else node).meta.get("val")
        results = {f"{len(calls) - 1}.0"}
        if isinstance(value, list | tuple):
            results = [{f"{len(calls) - 1}.{i}"} for i in range(len(value))]
        if isinstance(filled, torch.fx.Node):
            known[filled] = results
        return results

    def walk(module, arguments):
        placeholders = [node for node in module.graph.nodes if node.op == "placeholder"]
        known = dict(zip(placeholders, arguments, strict=True))
        for node in module.graph.nodes:
            if node.op == "output":
                return [known[result] for result in node.args[0] if result is not None]
            if node.op == "placeholder":
                continue
            if node.target is operator.getitem:
                whole = known[node.args[0]]
                known[node] = whole if isinstance(whole, set) else whole[node.args[1]]
            elif node.target is torch.ops.higher_order.cond:
                operands = [known[operand] for operand in node.args[3]]
                sides = [walk(getattr(module, side.target), operands) for side in node.args[1:3]]
                known[node] = [a | b for a, b in zip(*sides, strict=True)]
            elif node.op == "call_function" and is_call(node):
                known[node] = call(node, known)
            else:
                first = node.args[0] if node.args else None
                known[node] = known[first] if isinstance(first, torch.fx.Node) else set()

    numbers = iter(range(len(program.graph_signature.input_specs)))
    arguments = [
        {f"input{next(numbers)}" if spec.kind == InputKind.USER_INPUT else "stored"}
        for spec in program.graph_signature.input_specs
    ]
    outputs = walk(program.graph_module, arguments)
    return {"calls": calls, "outputs": [sorted(sources) for sources in outputs]}


class NoSchema:
    arguments = ()
