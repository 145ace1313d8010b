"""Shape inference on onnx's own node cases, whose expected outputs tell the true types.

The cases of one opset are joined into one model, without the types that they state.
"""

from collections import Counter, defaultdict

import numpy as np
import onnx
from inferred import types_of, verdict, worst
from onnx import helper, numpy_helper
from onnx.backend.test.case.node import collect_testcases

# How a case's inputs are given.
MODES = ("constants", "static", "symbolic")
SMALL = 16


def as_array(value):
    return numpy_helper.to_array(value) if isinstance(value, onnx.TensorProto) else value


def strip_types(graph):
    del graph.value_info[:]
    for port in graph.output:
        port.ClearField("type")


def add_case(joined, case, mode, prefix, symbols):
    graph = onnx.compose.add_prefix_graph(case.model.graph, prefix)
    strip_types(graph)
    for port, given in zip(graph.input, case.data_sets[0][0], strict=False):
        array = as_array(given)
        is_tensor = port.type.HasField("tensor_type") and not isinstance(array, list)
        array = np.asarray(array) if is_tensor else None
        is_setting = is_tensor and array.size <= SMALL and array.ndim <= 1
        if is_setting and (mode == "constants" or (mode == "symbolic" and port != graph.input[0])):
            joined.initializer.append(numpy_helper.from_array(array, port.name))
            continue
        if is_tensor and mode == "symbolic":
            for dim, size in zip(port.type.tensor_type.shape.dim, array.shape, strict=False):
                if size > 0:
                    dim.dim_param = f"s{len(symbols)}"
                    symbols[dim.dim_param] = size
        joined.input.append(port)
    joined.node.extend(graph.node)
    joined.initializer.extend(graph.initializer)
    joined.output.extend(graph.output)
    return [port.name for port in graph.output]


def verdicts(cases, mode, save):
    by_opsets = defaultdict(list)
    for case in cases:
        by_opsets[tuple((o.domain, o.version) for o in case.model.opset_import)].append(case)
    found, faults = {}, []
    for opsets, group in by_opsets.items():
        joined, symbols = onnx.GraphProto(name="cases"), {}
        outputs = [add_case(joined, c, mode, f"{c.name}/", symbols) for c in group]
        imports = [helper.make_opsetid(*opset) for opset in opsets]
        types, messages = types_of(save(helper.make_model(joined, opset_imports=imports)))
        faults += messages
        for case, names in zip(group, outputs, strict=True):
            pairs = zip(names, case.data_sets[0][1], strict=False)
            found[case.name] = worst(verdict(types[n], as_array(a), symbols) for n, a in pairs)
    return found, faults


def test_no_type_contradicts_a_case_and_nearly_all_are_resolved(save):
    cases = collect_testcases(None)
    assert len(cases) > 1500
    for mode in MODES:
        found, faults = verdicts(cases, mode, save)
        assert [name for name, result in found.items() if result == "wrong"] == []
        assert faults == []
        assert Counter(found.values())["unknown"] < 0.02 * len(cases)
