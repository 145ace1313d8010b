"""Bundles of real failures."""

import runpy

import irlens
import pytest
from exporting import export
from harness import ROOT, output

ARM = runpy.run_path(ROOT / "examples/arm_failure.py")


def test_the_loop_of_a_backend(tmp_path, caplog):
    program = export("classifier")

    def lower_all():
        with irlens.capture(program, tmp_path) as capture:
            for node in program.graph.nodes:
                with capture.node(node):
                    if "max_pool" in node.name:
                        raise NotImplementedError(node.target)

    with pytest.raises(NotImplementedError):
        lower_all()
    subject = irlens.load(tmp_path).explain(json=True)["subject"]
    assert (subject["target"], subject["module"]["path"]) == ("aten.max_pool2d.default", "pool")
    assert "self.pool(self.block(self.stem(x)))" in caplog.text


def refuse_pooling(name):
    if "max_pool" in name:
        raise NotImplementedError(name)


def plain_loop(graph):
    for node in graph.nodes:
        refuse_pooling(node.name)


def numbered_loop_with_an_inner_one(graph):
    for _, step in enumerate(graph.nodes):
        for _operand in step.all_input_nodes:
            refuse_pooling(step.name)


def loop_that_wraps_the_error(graph):
    for node in graph.nodes:
        try:
            refuse_pooling(node.name)
        except NotImplementedError as error:
            raise RuntimeError(node) from error


def finished_loop(graph):
    for node in graph.nodes:
        str(node)
    raise RuntimeError("afterwards")


def loop_that_saves_the_error(graph):
    errors = []
    for node in graph.nodes:
        try:
            refuse_pooling(node.name)
        except NotImplementedError as error:
            errors.append(error)
    raise errors[0]


@pytest.mark.parametrize(
    ("lower", "name"),
    [
        (plain_loop, "max_pool2d"),
        (numbered_loop_with_an_inner_one, "max_pool2d"),
        (loop_that_wraps_the_error, "max_pool2d"),
        (finished_loop, None),
        (loop_that_saves_the_error, None),
    ],
)
def test_only_a_running_loop_tells_the_node(tmp_path, caplog, lower, name):
    program = export("classifier")
    with pytest.raises(RuntimeError) as raised, irlens.capture(program, tmp_path):
        lower(program.graph)
    subject = irlens.load(tmp_path).explain(json=True)["subject"]
    assert (subject and subject["name"]) == name
    logged = next(record.getMessage() for record in caplog.records if record.name == "irlens")
    assert f"{raised.typename}: {raised.value}" in logged
    assert ("aten.max_pool2d" if name else "cannot tell at which node") in logged


def test_a_failure_in_one_of_arms_passes_finds_its_node(tmp_path):
    with pytest.raises(Exception, match="An error occurred when running"):
        ARM["fail_in_a_pass"](tmp_path)
    failure = irlens.load(tmp_path).explain(json=True)
    assert "caused by" in failure["error"]
    assert failure["subject"]["source"]["code"] == "return counts.amax(dim=1)"


def test_a_failure_in_arms_serializer_keeps_the_half_built_graph(tmp_path):
    with pytest.raises(RuntimeError, match=r"Unknown operator .*sort"):
        ARM["fail_while_serializing"](tmp_path)
    assert "scores.sort(dim=1)" in output("explain", tmp_path)
    assert "SIGMOID" in irlens.load(tmp_path / "partial.tosa").stats(json=True)["ops"]
