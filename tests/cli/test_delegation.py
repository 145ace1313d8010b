"""What `stats` and `draw` say about a partitioned program."""

import json
from collections import Counter

import models
import pytest
from harness import FIXTURES, files_under, lines, run, stats
from onnx.helper import make_node

PROGRAMS = FIXTURES / "executorch"


def with_record(name):
    return PROGRAMS / f"{name}.pte", "--etrecord", PROGRAMS / f"{name}.etrecord"


def test_a_program_alone_has_partitions_boundaries_and_fallbacks():
    report = stats(PROGRAMS / "xnnpack.pte")["delegation"]
    sizes = [(p["inputs"]["bytes"], p["outputs"]["bytes"]) for p in report["partitions"]]
    assert sizes == [(2 * 8 * 4, 2 * 8 * 4), (2 * 2 * 8 * 4, 2 * 4 * 4)]
    (backend,) = report["backends"]
    assert (backend["name"], backend["partitions"]) == ("XnnpackBackend", 2)
    assert backend["inputs"] == {"tensors": 3, "bytes": 192, "max_bytes": 192}
    assert report["fallback"] == {"aten.cumsum.default": 1}
    assert report["payload"] == {"XNNAdd": 1, "XNNFullyConnected": 2, "XNNSigmoid": 1}


@pytest.mark.parametrize("name", ["secret", "ethos_u"])
def test_what_a_payload_hides_is_unknown_until_a_record_tells(name):
    alone, told = (
        stats(PROGRAMS / f"{name}.pte")["delegation"],
        stats(*with_record(name))["delegation"],
    )
    assert alone["delegated"] is alone["payload"] is alone["backends"][0]["operators"] is None
    assert any(" unknown " in line for line in lines("stats", PROGRAMS / f"{name}.pte"))
    assert told["backends"][0]["operators"] == sum(told["delegated"].values()) > 0
    assert told["fallback"] == alone["fallback"]


def test_one_opaque_call_makes_the_whole_count_unknown():
    assert stats(*with_record("secret_choice"))["delegation"]["delegated"] is None


def test_a_record_gives_fallbacks_their_lines():
    text = lines("stats", *with_record("xnnpack"))
    assert text[text.index("Fallbacks") + 2].startswith(
        "#1 from networks.py:100: return self.second("
    )
    assert "aten.relu.default 1 -" in text


def test_branches_and_all_methods_count():
    assert (
        stats(PROGRAMS / "secret_choice.pte")["delegation"]["fallback"]["aten.sum.dim_IntList"] == 2
    )
    assert stats(PROGRAMS / "methods.pte")["delegation"]["fallback"]["aten.cumsum.default"] == 2


def test_a_dynamic_boundary_has_no_size(save):
    call = make_node("EPContext", ["x"], ["y"], domain="com.microsoft", source="QNN")
    (backend,) = stats(save(models.model([call], [models.value("x", ["N"])])))["delegation"][
        "backends"
    ]
    assert (backend["name"], backend["inputs"]["bytes"], backend["outputs"]["bytes"]) == (
        "QNN",
        None,
        8,
    )


def test_boxes_are_coloured_by_placement(tmp_path):
    run("draw", PROGRAMS / "xnnpack.pte", "-o", tmp_path / "a.dot")
    boxes = [
        line
        for line in (tmp_path / "a.dot").read_text().splitlines()
        if "XNN" in line or "cumsum" in line
    ]
    on_cpu = Counter(
        ("#c2410c" in box, "#0a6f86" in box, "CPU" in box)
        for box in boxes
        if "fontcolor" in box and "#ffffff" in box
    )
    assert on_cpu == {(True, False, True): 1, (False, True, False): 4}


@pytest.mark.parametrize("path", files_under("IRLENS_CORPUS", "executorch/[!o]*.pte"))
def test_every_operator_of_a_public_program_is_a_call_or_a_fallback(path):
    counts = json.loads(run("stats", "--json", path).stdout)
    report = counts["delegation"]
    assert len(report["partitions"]) + sum(report["fallback"].values()) == counts["nodes"]
