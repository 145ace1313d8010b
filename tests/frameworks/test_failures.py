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
