"""Failure bundles from Python."""

import contextlib
import json
import traceback
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import irlens
import numpy as np
import pytest
from harness import FIXTURES, output

PROGRAM = FIXTURES / "pt2/classifier.pt2"


def fail(folder, node="add", attachments=(), program=PROGRAM, **options):
    """Checks that the very exception comes out, and gives the bundle."""
    problem = NotImplementedError("no kernel")
    capture = irlens.capture(program, folder, **options)
    for name, content in attachments:
        capture.attach(name, content)
    with pytest.raises(NotImplementedError) as raised, capture, capture.node(node):
        raise problem
    assert raised.value is problem
    assert problem.__context__ is None
    assert vars(problem) == {}
    assert [frame.name for frame in traceback.extract_tb(problem.__traceback__)] == ["fail"]
    return capture.bundle


def told(bundle):
    return irlens.load(bundle).explain(json=True)


def test_success_reads_nothing_and_writes_nothing(tmp_path, caplog):
    with irlens.capture(object(), tmp_path / "failure") as capture, capture.node(object()):
        capture.attach("late", pytest.fail)
    assert (capture.bundle, list(tmp_path.iterdir()), caplog.text) == (None, [], "")


def test_a_bundle_has_every_part(tmp_path, caplog):
    bundle = fail(tmp_path / "out/failure", attachments=[("a.bin", b"\0\xff"), ("b", lambda: "é")])
    assert irlens.load(PROGRAM).explain("add").rstrip() in caplog.text
    assert f"irlens explain {bundle}" in caplog.text
    assert (bundle / "explanation.txt").read_text() == output("explain", bundle)
    assert (bundle / "traceback.txt").read_text().endswith("NotImplementedError: no kernel\n")
    assert (bundle / "a.bin").read_bytes() == b"\0\xff"
    assert (bundle / "b").read_bytes() == "é".encode()
    assert told(bundle)["subject"]["name"] == "add"
    assert output("show", "--nodes", bundle / "snapshot.json") == output("show", "--nodes", PROGRAM)
    drawn = set(ElementTree.parse(bundle / "neighbourhood.svg").getroot().itertext())
    assert "add" in drawn


def test_an_earlier_bundle_is_kept(tmp_path):
    first, second = fail(tmp_path / "failure", "add"), fail(tmp_path / "failure", "relu")
    assert second == tmp_path / "failure-2"
    assert [told(bundle)["subject"]["name"] for bundle in (first, second)] == ["add", "relu"]


def test_failures_at_the_same_time_get_a_bundle_each(tmp_path):
    nodes = [node.name for node in irlens.load(PROGRAM).nodes]
    with ThreadPoolExecutor(len(nodes)) as pool:
        bundles = pool.map(lambda node: fail(tmp_path / "failure", node), nodes)
    assert [told(bundle)["subject"]["name"] for bundle in bundles] == nodes


def test_weights_are_left_out_unless_asked_for(tmp_path):
    tensors = json.loads((fail(tmp_path / "bare") / "snapshot.json").read_text())["tensors"]
    assert {"data" in tensor for tensor in tensors} == {False}
    kept = irlens.load(fail(tmp_path / "whole", weights=True)).weights
    for ours, original in zip(kept, irlens.load(PROGRAM).weights, strict=True):
        np.testing.assert_array_equal(ours.numpy(), original.numpy())


@pytest.mark.parametrize("second", [ValueError, KeyboardInterrupt, SystemExit])
def test_an_attachment_that_fails_costs_only_itself(tmp_path, second):
    def broken():
        raise second("half built")

    failure = told(fail(tmp_path, attachments=[("a", broken), ("b", None), ("c", b"")]))
    assert failure["attachments"] == ["c"]
    assert [problem[0] for problem in failure["problems"]] == ["a", "b"]
    assert "half built" in failure["problems"][0]


def test_attachments_stay_in_the_folder_and_replace_nothing(tmp_path):
    names = ["../up", "/etc/x", "SNAPSHOT.json", "", "a/b", "a_b", "\x1b[2J"]
    bundle = fail(tmp_path / "failure", attachments=[(name, name) for name in names])
    assert list(tmp_path.iterdir()) == [bundle]
    assert [(bundle / file).read_text() for file in told(bundle)["attachments"]] == names


def test_the_exception_goes_on_without_a_folder(tmp_path, caplog):
    (tmp_path / "file").touch()
    assert fail(tmp_path / "file/failure") is None
    assert "no failure bundle was written" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "note"), [({"program": object()}, "the graph"), ({"node": "absent"}, "the node")]
)
def test_the_error_is_kept_when_its_place_is_unknown(tmp_path, caplog, arguments, note):
    failure = told(fail(tmp_path, **arguments))
    assert (failure["error"], failure["subject"]) == ("NotImplementedError: no kernel", None)
    assert f"without {note}" in caplog.text


def test_the_innermost_node_is_blamed_through_a_wrapping_exception(tmp_path):
    def lower(capture):
        try:
            with capture.node("relu"):
                raise ValueError("inner")
        except ValueError as error:
            raise RuntimeError("outer") from error

    with pytest.raises(RuntimeError), irlens.capture(PROGRAM, tmp_path) as c, c.node("add"):
        lower(c)
    assert told(tmp_path)["subject"]["name"] == "relu"
    assert told(tmp_path)["error"] == "RuntimeError: outer\ncaused by ValueError: inner"


def test_a_failure_that_was_handled_is_not_blamed_for_the_next(tmp_path):
    def lower(capture):
        with contextlib.suppress(ValueError), capture.node("relu"):
            raise ValueError
        raise KeyError

    with pytest.raises(KeyError), irlens.capture(PROGRAM, tmp_path) as capture:
        lower(capture)
    assert told(tmp_path)["subject"] is None


def test_an_interrupt_is_no_failure(tmp_path):
    with pytest.raises(KeyboardInterrupt), irlens.capture(PROGRAM, tmp_path) as c, c.node("add"):
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == []
