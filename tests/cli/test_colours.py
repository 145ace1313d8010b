"""Pictures that are coloured by a series or a category, and their legends."""

import json
import struct
from xml.etree import ElementTree

import models
import numpy as np
import pytest
from harness import EXAMPLE, FIXTURES, Picture, error, graphviz, run, stats, svg_texts
from models import value, weight
from onnx.helper import make_node

ENGINE = FIXTURES / "tensorrt/layers.json", "--profile", FIXTURES / "tensorrt/times.json"


class Coloured(Picture):
    def __init__(self, path, directory, *options):
        super().__init__(path, directory, *options)
        self.legend = self.json["legend"]
        self.fills = {entry["label"]: entry["fillcolor"] for entry in self.legend["entries"]}

    def box(self, tooltip):
        painted = (box for box in self.boxes if "fillcolor" in box)
        (box,) = (box for box in painted if box["tooltip"].split()[-1] == tooltip)
        return box

    def entry_of(self, tooltip):
        """The first label in the legend that has the box's fill."""
        fill = self.box(tooltip)["fillcolor"]
        return next(label for label, colour in self.fills.items() if colour == fill)


@pytest.fixture
def data(save):
    return lambda numbers: ("--data", save(json.dumps(numbers).encode()))


def products():
    """64 and 8 MACs, none, and an operator that irlens does not know."""
    nodes = [
        make_node("MatMul", ["x", "w"], ["a"], "/known/large"),
        make_node("Relu", ["a"], ["b"], "/known/relu"),
        make_node("MatMul", ["b", "v"], ["c"], "/mixed/small"),
        make_node("Mystery", ["c"], ["y"], "/mixed/mystery", domain="c"),
    ]
    return models.model(
        nodes,
        [value("x", (1, 8))],
        weights=[weight("w", np.ones((8, 8))), weight("v", np.ones((8, 1)))],
        value_info=[value("a", (1, 8)), value("b", (1, 8)), value("c", (1, 1))],
    )


def blocks(count=4):
    names = [f"/layers.{i}/{name}" for i in range(count) for name in "abc"]
    return models.chain(names)


def test_unknown_zero_and_no_number_each_have_a_colour_of_their_own(save, tmp_path):
    model = save(products())
    macs = Coloured(model, tmp_path, "--colour", "macs")
    assert macs.entry_of("/known/large") == "from 32 to 64"
    assert macs.entry_of("/mixed/small") == "from 8"
    assert macs.entry_of("/known/relu") == "0"
    assert macs.entry_of("/mixed/mystery") == "unknown"
    assert "MACs ?" in macs.text_of("Mystery")
    # No share is given of a total that is not known.
    assert "MACs 64" in macs.box("/known/large")["comment"].splitlines()
    assert macs.legend["notes"] == ["Total: 72 + ?"]

    weights = Coloured(model, tmp_path, "--color", "weight-bytes")
    assert weights.entry_of("/known/relu") == "no number"
    assert weights.fills["no number"] not in macs.fills.values()
    assert "weight bytes 256 B · 88.9%" in weights.box("/known/large")["comment"]


def test_a_folded_module_has_the_sum_and_is_marked_if_that_is_partial(save, tmp_path):
    picture = Coloured(save(products()), tmp_path, "--colour", "macs", "--depth", 0)
    assert "MACs 64" in picture.text_of("known")
    assert "MACs 8 + ?" in picture.text_of("mixed")
    assert picture.entry_of("mixed") == "from 8"
    assert "dashed" in picture.box("mixed")["style"]
    assert "dashed" not in picture.box("known")["style"]
    assert "partly unknown" in picture.fills


def test_the_shares_of_the_boxes_add_up_to_the_total_of_stats(tmp_path):
    picture = Coloured(ENGINE[0], tmp_path, *ENGINE[1:])
    rows = [row.split() for box in picture.boxes for row in box["comment"].splitlines()]
    times = [float(row[1]) for row in rows if row[0] == "time"]
    total = stats(*ENGINE)["time_ms"]
    assert sum(times) == pytest.approx(total, abs=1e-4 * len(times))
    assert picture.legend["notes"] == [
        f"Total: {total:.4f} ms",
        "Grey: time does not apply, or was not given",
    ]


def test_repeated_modules_stay_together_only_while_their_numbers_are_equal(save, data, tmp_path):
    numbers = {"error": {f"/layers.{i}/b": 1 for i in range(3)} | {"/layers.3/b": 6, "#9": 2}}
    picture = Coloured(save(blocks()), tmp_path, *data(numbers), "--depth", 0)
    assert "error 1" in picture.text_of("layers.0–2 ×3")
    assert "error 6" in picture.text_of("layers.3")
    assert picture.legend["notes"] == ["Highest: 6", "A module shows its highest number"]


def test_an_open_repeat_says_that_its_numbers_are_for_one_module(save, data, tmp_path):
    numbers = {"cost": {"fold": "sum", "nodes": {f"/layers.{i}/b": 5 for i in range(4)}}}
    options = save(blocks()), tmp_path, *data(numbers)
    assert "cost 20 · 100.0%" in Coloured(*options, "--depth", 0).text_of("layers.0–3 ×4")
    opened = Coloured(*options, "--depth", 1)
    assert "cost 5 · 25.0%" in opened.box("/layers.0/b")["comment"]
    assert opened.legend["notes"][::2] == [
        "Total: 20",
        "Numbers inside a ×N frame are for one of the N",
    ]


def test_a_closed_subgraph_counts_for_its_node(save, data, tmp_path):
    options = save(models.capture()), tmp_path, *data({"error": {"t": 7, "relu": 1}})
    assert "error 7" in Coloured(*options, "--depth", 0).text_of("If")
    opened = Coloured(*options)
    assert (opened.entry_of("if"), opened.entry_of("t")) == ("no number", "from 5.8 to 7")


def test_a_number_on_a_node_without_a_box_is_in_the_legend(save, data, tmp_path):
    nodes = [
        make_node("Constant", [], ["k"], "constant", value_float=1.0),
        make_node("Add", ["x", "k"], ["y"], "add"),
    ]
    picture = Coloured(save(models.model(nodes)), tmp_path, *data({"constant": 9, "add": 1}))
    assert picture.legend["notes"] == ["Highest: 9", "1 node not drawn: 9"]


@pytest.mark.parametrize(
    ("numbers", "entries"),
    [
        ([0, 0], ["0", "0"]),
        ([-5, 0], ["from -5", "from -1 to 0"]),
        ([-1e308, 1e308], ["from -1e+308", "from 6e+307 to 1e+308"]),
    ],
)
def test_the_scale_fits_any_range(save, data, tmp_path, numbers, entries):
    options = data(dict(zip("ab", numbers, strict=True)))
    picture = Coloured(save(models.chain("abc")), tmp_path, *options)
    assert list(map(picture.entry_of, "abc")) == [*entries, "no number"]


def test_the_lowest_is_reddest_where_a_module_shows_its_lowest(save, data, tmp_path):
    def picture(fold):
        numbers = {"sqnr": {"unit": "dB", "fold": fold, "nodes": {"#0": 10, "#1": 30, "#3": 60}}}
        return Coloured(save(blocks(2)), tmp_path, *data(numbers), "--depth", 0)

    lowest, highest = picture("min"), picture("max")
    assert "sqnr 10 dB" in lowest.text_of("layers.0")
    assert lowest.box("layers.0")["fillcolor"] == highest.box("layers.1")["fillcolor"]


def test_an_input_of_unknown_size_makes_the_total_partial(save, tmp_path):
    model = models.model([make_node("Op", ["x"], ["y"], domain="c")], [value("x", ("N",))])
    picture = Coloured(save(model), tmp_path, "--colour", "activation_bytes")
    assert picture.legend["notes"] == ["Total: 8 B + ?"]


def test_the_option_picks_among_series_and_categories(save, data, tmp_path):
    options = save(products()), tmp_path, *data({"first": {"#0": 1}, "second": {"#0": 2}})
    assert Coloured(*options).legend["title"] == "first"
    assert Coloured(*options, "--colour", "second").legend["title"] == "second"
    assert Coloured(*options, "--colour", "element_type").entry_of("/known/relu") == "float32"
    assert "legend" not in Picture(*options[:2]).json
    placed = Coloured(FIXTURES / "executorch/ethos_u.pte", tmp_path, "--colour", "placement")
    assert {"EthosUBackend", "fallback (CPU)"} <= placed.fills.keys()


@pytest.mark.parametrize("extension", ["svg", "html"])
@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("time", "--profile"),
        ("mac", '"macs"'),
        ("zzz", "element_type"),
        ("placement", "partitioned"),
    ],
)
def test_a_colouring_that_the_model_lacks_is_refused(tmp_path, extension, name, message):
    assert message in error("draw", EXAMPLE, "--colour", name, "-o", tmp_path / f"a.{extension}")
    assert list(tmp_path.iterdir()) == []


def test_the_name_of_a_series_stays_text(save, data, tmp_path):
    name = '</td><b>"&amp;\\G\\\\]]>'
    options = save(models.chain("ab")), tmp_path, *data({name: {"unit": name, "nodes": {"a": 1}}})
    assert {name, f"1 {name}", f"{name} 1 {name}"} <= set(svg_texts(*options))
    assert f"{name} 1 {name}" in graphviz(*options)[1]
    legend = ElementTree.parse(tmp_path / "picture.dot.svg").iterfind("{*}g/{*}text")
    assert {name, f"1 {name}"} <= {text.text for text in legend}


def test_the_name_of_a_series_gives_away_no_home_folder(save, data, tmp_path):
    texts = svg_texts(save(models.chain("ab")), tmp_path, *data({"/home/ada/run.npy": {"a": 1}}))
    assert "run.npy" in "".join(texts)
    assert "ada" not in (tmp_path / "picture.svg").read_text()


def test_the_legend_lies_beside_the_graph_in_svg_and_png(save, tmp_path):
    options = save(products()), tmp_path, "--colour", "macs"
    picture = Coloured(*options)
    assert svg_texts(*options)[-len(picture.fills) - 2 : -1] == ["MACs", *picture.fills]
    root = ElementTree.parse(tmp_path / "picture.svg").getroot()
    width, height = int(root.get("width")), int(root.get("height"))
    legend = root.find("{*}g[@class='legend']")
    assert [group.get("fill") for group in legend.findall("{*}g")[1:]] == [*picture.fills.values()]
    border = {key: int(legend.find(".//{*}rect").get(key)) for key in ("x", "y", "width", "height")}
    assert int(picture.json["bb"].split(",")[2]) <= border["x"] < width - border["width"]
    assert border["y"] + border["height"] < height

    run("draw", options[0], "--colour", "macs", "-o", tmp_path / "a.png")
    assert struct.unpack(">II", (tmp_path / "a.png").read_bytes()[16:24]) == (2 * width, 2 * height)
