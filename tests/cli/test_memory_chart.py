"""`draw --memory`, read back from the SVG's geometry."""

import re
from xml.etree import ElementTree

import models
import onnx
import pytest
from harness import EXAMPLE, FIXTURES, error, run, stats
from models import value
from onnx.helper import make_node


class Chart:
    def __init__(self, source, directory, *options):
        self.path = directory / "chart.svg"
        if isinstance(source, onnx.ModelProto):
            onnx.save(source, directory / "model.onnx")
            source = directory / "model.onnx"
        run("draw", source, "--memory", "-o", self.path, *options)
        self.root = ElementTree.parse(self.path)
        self.texts = [text.text for text in self.root.iterfind(".//{*}text")]
        self.bands = [p for p in self.root.iterfind(".//{*}path[{*}title]") if p.get("stroke")]

    def band(self, name):
        return next(band for band in self.bands if band[0].text.split("\n")[0] == name)


def bounds(band):
    """Left, right, top and bottom."""
    xs = [int(x) for x in re.findall(r"[MH](\d+)", band.get("d"))]
    ys = [int(y) for y in re.findall(r"[ V](\d+)", band.get("d"))]
    return min(xs), max(xs), min(ys), max(ys)


def widening(size=256):
    nodes = [
        make_node("Concat", ["x", "x", "x"], ["wide"], "/grow/Concat", axis=0),
        make_node("ReduceSum", ["wide"], ["sum"], "/shrink/ReduceSum"),
        make_node("Concat", ["sum"] * 64, ["y"], "/last/Concat", axis=0),
    ]
    return models.model(nodes, [value("x", [size])], [value("y", [64])])


def test_bands_are_as_high_as_their_bytes_and_as_long_as_their_lives(tmp_path):
    chart = Chart(widening(), tmp_path)
    assert chart.texts[0] == "Activation memory: 4.00 KiB at the peak, a lower bound in file order"
    assert "peak 4.00 KiB at #0 Concat in grow" in chart.texts
    left, right, top, bottom = bounds(chart.band("x"))
    assert bounds(chart.band("wide"))[:3] == (left, 2 * right - left, top - 3 * (bottom - top))
    assert len({chart.band(name).get("fill") for name in ("x", "wide", "y")}) == 3


def test_a_selection_narrows_the_axis(tmp_path):
    chart = Chart(widening(), tmp_path, "--scope", "last")
    assert chart.texts[0].startswith("Activation memory: 260 B at the peak of the selected steps")


def test_planned_buffers_are_at_their_offsets_and_do_not_overlap(tmp_path):
    chart = Chart(FIXTURES / "executorch/classifier.pte", tmp_path)
    assert "lower bound" not in chart.texts[0]
    assert any(text.startswith("arena size") for text in chart.texts)
    placed = {}
    for band in chart.bands:  # The arena comes before the stack.
        if offset := re.search(r"at offset ([\d,]+)", band[0].text):
            placed.setdefault(band[0].text, (int(offset[1].replace(",", "")), *bounds(band)))
    boxes = sorted(placed.values())
    assert len({offset for offset, *_ in boxes}) > 1
    for i, (offset, left, right, top, bottom) in enumerate(boxes):
        for other_offset, other_left, other_right, _, other_bottom in boxes[i + 1 :]:
            assert other_bottom <= bottom
            assert other_offset > offset or other_bottom == bottom
            assert other_bottom <= top or other_left >= right or other_right <= left


def test_symbolic_sizes_need_numbers(tmp_path):
    nodes = [make_node("Shape", ["x"], ["s"]), make_node("Expand", ["x", "s"], ["y"])]
    onnx.save(models.model(nodes, [value("x", ["n"])], [value("y", ["n"])]), tmp_path / "n.onnx")
    assert "--dim" in error("draw", tmp_path / "n.onnx", "--memory", "-o", tmp_path / "n.svg")
    assert not (tmp_path / "n.svg").exists()
    assert "?" not in Chart(tmp_path / "n.onnx", tmp_path, "--dim", "n=100").texts[0]


def test_unknown_sizes_are_counted_and_marked(tmp_path):
    nodes = [make_node("Mystery", ["x"], ["y"], domain="c")]
    chart = Chart(models.model(nodes, [value("x", [256])], [value("y", None)]), tmp_path)
    assert "1.00 KiB + ? at the peak" in chart.texts[0]
    assert chart.texts[1].startswith("Not drawn: 1 buffer of unknown size")
    assert "Mystery" in chart.texts[2]
    assert chart.root.find(".//{*}path[@class='unknown']") is not None


def test_a_peak_of_one_step_survives_in_a_long_graph(tmp_path):
    names = ["x", *(f"v{i}" for i in range(4999)), "y"]
    nodes = [make_node("Concat", [names[i]], [names[i + 1]], axis=0) for i in range(5000)]
    nodes.insert(3001, make_node("Concat", ["v3000"] * 512, ["spike"], axis=0))
    chart = Chart(models.model(nodes), tmp_path)
    _, _, top, bottom = bounds(chart.band("spike"))
    assert bottom - top > 200
    assert any(text.startswith("peak 4.01 KiB at #3001") for text in chart.texts)
    assert chart.path.stat().st_size < 200_000


@pytest.mark.parametrize("name", [*models.NAMES, "</text><script>", "/home/alice/secret/m.py"])
def test_names_stay_text_and_lose_home_folders(tmp_path, name):
    nodes = [make_node("Concat", ["x", "x"], [name], axis=0)]
    chart = Chart(models.model(nodes, outputs=[value(name, [4])]), tmp_path)
    assert chart.root.find(".//{*}script") is None
    assert not re.search("alice|\x1b|\u202e", chart.path.read_text())


def test_the_peak_is_that_of_stats(tmp_path):
    kibibytes = float(re.search(r"([\d.]+) KiB", Chart(EXAMPLE, tmp_path).texts[0])[1])
    assert kibibytes * 1024 == pytest.approx(stats(EXAMPLE)["peak_bytes"], rel=0.005)


def test_options_of_the_graph_are_refused(tmp_path):
    assert ".svg, .png or .html" in error("draw", EXAMPLE, "--memory", "-o", tmp_path / "a.dot")
    assert "for the graph" in error("draw", EXAMPLE, "--memory", "--flat", "-o", tmp_path / "a.svg")
