"""The faults of ONNX models that `irlens check` finds, held against ONNX's own checker."""

import json

import models
import onnx
import pytest
from harness import output
from onnx import helper
from onnx.helper import make_node


def is_valid(model):
    try:
        onnx.checker.check_model(model)
    except onnx.checker.ValidationError:
        return False
    return True


def faults(save, model):
    """The messages, which are the same for the model's snapshot."""
    code = 0 if is_valid(model) else 1
    path = save(model)
    snapshot = save(output("show", "--json", path).encode(), "snapshot.json")
    reports = [output("check", "--json", "--forbid=Sin", p, code=code) for p in (path, snapshot)]
    assert reports[0] == reports[1]
    return [c["message"] for c in json.loads(reports[0])["checks"] if c["outcome"] != "passed"]


def function(name, nodes, opset=23):
    opsets = [helper.make_opsetid("", opset), helper.make_opsetid("c", 1)]
    return helper.make_function("c", name, ["x"], ["y"], nodes, opsets)


@pytest.mark.parametrize(
    ("op", "inputs", "opset", "missing"),
    [
        ("Conv", ["x"], 23, "W"),
        ("Conv", ["x", "", "x"], 23, "W"),
        ("Conv", ["x", "x", ""], 23, None),
        ("Gemm", ["x", "x"], 9, "C"),
        ("Gemm", ["x", "x"], 11, None),
        ("Resize", ["x", "", "x"], 11, "roi"),
        ("Resize", ["x", "", "x"], 13, None),
        ("Sum", [], 23, "data_0"),
    ],
)
def test_a_required_operand_goes_by_the_opset(save, op, inputs, opset, missing):
    ports = [[models.value(name, (2, 2) if op == "Gemm" else (2,))] for name in "xy"]
    model = models.model([make_node(op, inputs, ["y"])], *ports, opset=opset)
    assert faults(save, model) == [f"#0 {op} lacks its required operand {missing}"] * bool(missing)


def test_operands_are_checked_in_functions_and_not_for_custom_operators(save):
    nodes = [make_node("F", ["x"], ["a"], domain="c"), make_node("Add", ["a"], ["y"], domain="c")]
    broken = function("F", [make_node("Mul", ["x"], ["t"]), make_node("Sub", ["t"], ["y"])])
    (message,) = faults(save, models.model(nodes, functions=[broken]))
    assert message.endswith("Mul lacks its required operand B; 2 nodes lack an operand")


def test_the_schemas_of_a_future_opset_are_not_guessed(save):
    output("check", save(models.model([make_node("Conv", ["x"], ["y"])], opset=999)))


def branching(inner, result):
    branches = {
        name: models.graph([inner], inputs=(), outputs=(inner.output[0],))
        for name in ("then_branch", "else_branch")
    }
    return make_node("If", ["x"], [result], **branches)


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(
    ("name", "is_fault"), [("x", True), ("before", True), ("own", False), ("y", False)]
)
def test_a_subgraph_may_not_define_an_earlier_outer_name(save, name, is_fault, is_nested):
    inner = make_node("Neg", ["before"], [name])
    nodes = [
        make_node("Relu", ["x"], ["before"]),
        branching(branching(inner, "middle") if is_nested else inner, "own"),
        make_node("Relu", ["own"], ["y"]),
    ]
    found = faults(save, models.model(nodes))
    assert [f'Neg defines "{name}", which a graph around' in m for m in found] == [True] * is_fault


def test_the_input_of_a_body_may_repeat_an_outer_name(save):
    body = models.graph([make_node("Neg", ["x"], ["t"])], outputs=("t",))
    scan = make_node("Scan", ["x"], ["y"], body=body, num_scan_inputs=1)
    ports = [[models.value(name, (3, 2))] for name in "xy"]
    assert faults(save, models.model([scan], *ports)) == []


def test_a_function_that_nothing_calls_meets_no_requirement(save):
    functions = [
        function("Outer", [make_node("Inner", ["x"], ["y"], domain="c")]),
        function("Inner", [make_node("Erf", ["x"], ["y"])]),
    ]
    called = models.model([make_node("Outer", ["x"], ["y"], domain="c")], functions=functions)
    output("check", "--require=Erf", save(called))
    path = save(models.model([make_node("Relu", ["x"], ["y"])], functions=functions))
    report = output("check", "--require=Erf", path, code=1)
    assert report.startswith("required Erf fell from at least 1 to 0; ")
    assert "Erf is in a function that is never called" in report
    output("check", "--forbid=Erf", path, code=1)
