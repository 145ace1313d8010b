"""What a reader does with the page."""

import json
import re
from xml.etree import ElementTree

import models
import numpy as np
import pytest
from harness import EXAMPLE, FIXTURES, TORCHSCRIPT, output
from onnx.helper import make_node
from playwright.sync_api import expect

CLASSIFIER = FIXTURES / "pt2/classifier.pt2"
PROGRAMS = FIXTURES / "executorch"


def repeat_of(page):
    return next(box for box in page.boxes() if box["isRepeated"])["title"]


def test_a_module_opens_and_closes_under_the_pointer(visit):
    page = visit(EXAMPLE)
    title, before = repeat_of(page), page.boxes()
    x, y = page.header(title)
    page.tab.mouse.dblclick(x, y)
    assert page.box(title)["isOpen"]
    assert page.header(title) == pytest.approx((x, y), abs=1)
    corner = page.box(title)
    page.tab.mouse.click(corner["right"] - 1, corner["top"] + 1)
    assert [box["rect"] for box in page.boxes()] == [box["rect"] for box in before]
    assert page.box(title)["right"] == pytest.approx(corner["right"], abs=2)


def test_the_tree_and_the_picture_fold_together(visit):
    page = visit(EXAMPLE)
    title = repeat_of(page)
    page.tab.get_by_label(f"Expand {title}").click()
    assert page.box(title)["isOpen"]
    first = page.tab.locator(".children .name").first
    first.click()
    assert first.inner_text().startswith(page.selected()["title"])
    assert page.selected()["title"] != ""


@pytest.mark.parametrize(
    ("name", "frame", "inner"),
    [
        ("xnnpack", "XnnpackBackend", "XNNFullyConnected"),
        ("choice", "false_branch", "aten::cos.out"),
    ],
)
def test_delegates_and_branches_fold(visit, name, frame, inner):
    page = visit(PROGRAMS / f"{name}.pte")
    page.press("0")
    count = page.titles().count(inner)
    page.tab.mouse.dblclick(*page.header(frame))
    assert page.titles().count(inner) == count - 1


def test_panning_and_zooming(visit):
    page = visit(CLASSIFIER)
    x, y = page.header("x")
    page.tab.mouse.move(300, 300)
    page.tab.mouse.down()
    page.tab.mouse.move(340, 330)
    page.tab.mouse.up()
    page.press("ArrowUp")
    assert page.header("x") == pytest.approx((x + 40, y + 110))
    before = page.box("x")
    page.tab.mouse.move(round(before["left"]), round(before["top"]))
    page.tab.keyboard.down("Control")
    page.tab.mouse.wheel(0, -100)
    scale = (before["right"] - before["left"]) / before["rect"][2]
    page.tab.wait_for_function(f"() => irlens.viewer.camera.scale > {scale * 1.1}")
    assert page.box("x")["left"] == pytest.approx(before["left"], abs=1)


def test_the_minimap_moves_the_view(visit):
    page = visit(EXAMPLE, "--flat")
    area = page.tab.locator("#map").bounding_box()
    assert page.box("logits")["top"] > 900
    page.tab.mouse.click(area["x"] + area["width"] / 2, area["y"] + area["height"] - 1)
    assert 0 < page.box("logits")["top"] < 900


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("MAX_POOL", ["max_pool2d"]),
        ("float32[1,16]", ["flatten"]),
        ("stride=[2, 2] conv", ["conv2d"]),
        ("block.relu", ["module", "relu"]),
        ("networks.py:15", ["conv2d_1", "relu", "add"]),
        ("nothing.like.it", []),
    ],
)
def test_search_covers_names_types_attributes_scopes_and_files(visit, query, names):
    assert [hit[-1] for hit in visit(CLASSIFIER).search(query)] == names


def test_hits_unfold_in_turn(visit):
    page = visit(EXAMPLE)
    hits = page.search("softmax")
    assert "Softmax" not in page.titles()
    for _, address, *_ in [*hits, hits[0]]:
        page.press("Enter")
        expect(page.tab.locator("#details p")).to_contain_text(address)
        assert page.selected()["badge"] == address
        assert 40 < page.selected()["top"] < 880


@pytest.mark.parametrize(
    ("path", "node"),
    [(CLASSIFIER, "conv2d_1"), (EXAMPLE, "#5"), (FIXTURES / "bundle_v1", "aten_sort_default")],
)
def test_the_panel_has_all_that_explain_says(visit, path, node):
    told = json.loads(output("explain", "--json", path, node))
    page = visit(path)
    page.go_to(f"{told['node']} {told['name']}", told["target"])
    for more in page.tab.locator("#details .more").all():
        more.click()
    shown = set(page.tab.locator("#details").inner_text().lower().split())
    said = re.sub(r"(?m)^.{13}", " ", output("explain", path, node).partition("\nListing")[0])
    assert set(said.lower().split()) - shown <= {"none", "operation", "not", "recorded"}


def test_links_edges_and_keys_lead_to_neighbours(visit):
    page = visit(CLASSIFIER)
    page.tab.mouse.click(*page.header("aten.add"))
    page.fact("Users").click()
    page.shows("aten.max_pool2d.default")
    page.press("k")
    page.shows("aten.add.Tensor")
    box = page.selected()
    page.tab.mouse.click((box["left"] + box["right"]) / 2 + 2, box["bottom"] + 8)
    page.shows("add")
    expect(page.fact("From")).to_contain_text("#3 aten.add.Tensor")


@pytest.mark.parametrize(
    ("key", "lit", "dimmed"),
    [("u", "aten.conv2d", "aten.linear"), ("d", "aten.linear", "aten.conv2d")],
)
def test_lighting_dims_all_else(visit, key, lit, dimmed):
    page = visit(CLASSIFIER)
    page.press("0")
    before = page.pixel(lit), page.pixel(dimmed)
    page.tab.mouse.click(*page.header("aten.add"))
    page.press(key)
    expect(page.tab.locator(".actions [aria-pressed=true]")).to_be_visible()
    assert page.pixel(lit) == before[0]
    assert page.pixel(dimmed) != before[1]


def test_weights_have_statistics_only_when_asked_for(visit, save):
    values = np.array([1000.5, 0, 1003, np.nan, -7.25] * 20, np.float32)
    path, finite = save(models.holding(models.weight("w", values))), values[np.isfinite(values)]
    for options in ((), ("--weights",)):
        page = visit(path, *options)
        page.tab.mouse.click(*page.header("Op"))
        page.fact("Arguments").last.click()
        page.shows("w")
        rows = dict(row.split("\n") for row in page.fact("Weight").all_inner_texts())
        assert ("values" in rows) == bool(options)
    assert rows["values"].startswith("[1000.5, 0, 1003, nan")
    numbers = [
        float(rows[key]) for key in ("least", "most", "mean", "deviation", "zeros", "not finite")
    ]
    assert numbers == pytest.approx(
        [finite.min(), finite.max(), finite.mean(), finite.std(), 20, 20], rel=1e-5
    )


def test_boxes_have_the_colours_of_the_legend(visit):
    page = visit(PROGRAMS / "ethos_u.pte")
    assert page.pixel("EthosU") == page.legend()["EthosUBackend"]
    assert page.pixel("quantized") == page.legend()["fallback (CPU)"]
    page.tab.select_option("#colourings", label="Colour by element type")
    assert page.pixel("quantized_decomposed::q") == page.legend()["int8"]
    assert page.pixel("quantized_decomposed::d") == page.legend()["float32"]
    page.tab.select_option("#colourings", label="Colour by operator")
    assert page.pixel("EthosU") == page.legend()["delegate"]


def test_numbers_colour_nodes_and_the_modules_around_them(visit, save):
    page = visit(CLASSIFIER, "--data", save(b'{"error": {"conv2d": -1, "#2": 4}}', "a.json"))
    assert (page.pixel("aten.conv2d"), page.pixel("aten.relu")) == (
        page.legend()["from -1"],
        page.legend()["from 3 to 4"],
    )
    weights = 4 * (4 * 4 * 9 + 4)
    texts = [paint["text"] for paint in page.box("block")["paints"]]
    assert texts[0] == "4"
    assert f"{weights} B" in texts


def test_the_option_picks_the_first_colouring_and_saved_pictures_have_its_legend(visit, save):
    nodes = [
        make_node("MatMul", ["x", "w"], ["a"]),
        make_node("Relu", ["a"], ["b"]),
        make_node("Mystery", ["b"], ["y"], domain="c"),
    ]
    weights = [models.weight("w", np.ones((2, 8)))]
    model = models.model(nodes, weights=weights, value_info=[models.value("a", (8,))])
    page = visit(save(model), "--colour", "macs")
    expect(page.tab.locator("#colourings option:checked")).to_have_text("Colour by MACs")
    legend = page.legend()
    assert [page.pixel(title) for title in ("MatMul", "Relu", "Mystery")] == [
        legend[label] for label in ("from 8 to 16", "0", "unknown")
    ]
    expect(page.tab.locator("#legend p")).to_have_text("Total: 16 + ?")
    texts = {text.text for text in ElementTree.parse(page.download("S")).iterfind(".//{*}text")}
    assert texts > {"MACs", *legend, "Total: 16 + ?"}
    assert page.download("P").read_bytes().startswith(b"\x89PNG")


def test_the_name_of_a_series_stays_text(visit, save):
    name = "</script><img src=x>"
    page = visit(CLASSIFIER, "--data", save(json.dumps({name: {"#2": 1}}).encode()))
    expect(page.tab.locator("#legend b")).to_have_text(name)
    expect(page.fact(f"Highest {name}")).to_have_count(1)


def test_a_profile_colours_by_time(visit, save):
    layers = [{"Name": n, "LayerType": n, "Inputs": [], "Outputs": []} for n in ("fast", "slow")]
    times = [{"name": "fast", "averageMs": 0.01}, {"name": "slow", "averageMs": 2}]
    engine, profile = (save(json.dumps(item).encode()) for item in ({"Layers": layers}, times))
    page = visit(engine, "--profile", profile)
    coolest, *_, hottest = page.legend().values()
    assert (page.pixel("fast"), page.pixel("slow")) == (coolest, hottest)


def test_shape_arithmetic_hides_and_comes_back_for_a_hit(visit, save):
    nodes = [
        make_node("Shape", ["x"], ["s"]),
        make_node("Gather", ["s", "zero"], ["n"]),
        make_node("Reshape", ["x", "n"], ["y"]),
    ]
    page = visit(save(models.model(nodes, weights=[models.weight("zero", [0], np.int64)])))
    assert page.titles() == ["Reshape", "x", "y"]
    page.go_to("gather", "Gather")
    assert page.selected()["title"] == "Gather"
    expect(page.tab.locator("#plumbing")).to_have_attribute("aria-pressed", "true")
    page.tab.click("#plumbing")
    expect(page.tab.locator("#plumbing")).to_have_attribute("aria-pressed", "false")
    assert page.titles() == ["Reshape", "x", "y"]


def test_graphs_switch_by_menu_and_by_search(visit):
    page = visit(FIXTURES / "lazy/steps.txt")
    first = page.titles()
    page.tab.select_option("#graphs", index=1)
    page.tab.wait_for_function("() => irlens.viewer.graph === 1")
    assert page.titles() != first
    page.go_to(f"#0 {first[0]}", first[0])
    assert page.titles() == first


def test_diagnostics_lead_to_their_nodes(visit, save):
    page = visit(save(models.model([make_node("Add", ["x", "ghost"], ["y"])])))
    expect(page.tab.locator("#warnings")).to_have_text("1 warning")
    page.fact("Warnings").click()
    page.shows("Add")


def test_a_link_restores_the_view(visit):
    visit.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page = visit(TORCHSCRIPT)
    page.go_to("softmax", "Softmax")
    page.press("c", "d", "-", "ArrowLeft", "l")
    expect(page.tab.locator(".toast")).to_have_text("Link copied")
    again = visit(page.tab.evaluate("() => navigator.clipboard.readText()"))
    again.shows("Softmax")
    assert (again.titles(), again.legend()) == (page.titles(), page.legend())
    assert again.header("Softmax") == pytest.approx(page.header("Softmax"), abs=1)
    expect(again.tab.locator(".actions [aria-pressed=true]")).to_contain_text("Downstream")
    damaged = visit(
        page.tab.url.partition("#")[0] + "#graph=9&toggled=x.999&at=1_2&box=-3&subject=1e9"
    )
    assert damaged.titles() == visit(TORCHSCRIPT).titles()


def test_the_view_saves_as_svg_and_png(visit):
    page = visit(EXAMPLE)
    texts = {text.text for text in ElementTree.parse(page.download("S")).iterfind(".//{*}text")}
    assert texts > set(page.titles())
    assert "Softmax" not in texts
    assert page.download("P").read_bytes().startswith(b"\x89PNG")


def test_the_theme_and_the_help(visit):
    page = visit(CLASSIFIER)
    corner = "() => irlens.stage.paint() ?? irlens.stage.context.getImageData(0, 0, 1, 1).data[0]"
    assert page.tab.evaluate(corner) == 255
    page.press("t", "?")
    assert page.tab.evaluate(corner) < 40
    expect(page.tab.locator("#help")).to_be_visible()
    expect(page.tab.locator("#help")).to_contain_text("upstream")
