"""The table, the search's filters, diffs, passes, and finding one's way back."""

import json

import models
import numpy as np
import pytest
from harness import EXAMPLE, FIXTURES, error, run, stats
from onnx.helper import make_node
from playwright.sync_api import expect

CLASSIFIER = FIXTURES / "pt2/classifier.pt2"
PROGRAMS = FIXTURES / "executorch"
XLA_DUMP = FIXTURES / "compilations/xla"


def first_column(page):
    return page.tab.locator("#table tbody td:nth-child(1)").all_inner_texts()


@pytest.fixture
def compare(visit, save, tmp_path):
    def open_diff(before, after):
        run("diff", save(before), save(after), "-o", tmp_path / "diff.html", code=1)
        return visit((tmp_path / "diff.html").as_uri())

    return open_diff


def test_the_panel_has_the_inputs_of_the_graph_that_is_shown(visit):
    page = visit(PROGRAMS / "methods.pte")
    expect(page.fact("Outputs")).to_contain_text("float32[2,4]")
    page.tab.select_option("#graphs", label="a_limit")
    expect(page.fact("Outputs")).to_contain_text("int64[]")
    expect(page.fact("Inputs")).to_have_count(0)


@pytest.mark.parametrize(
    ("query", "names"),
    [
        ("op:relu", ["relu"]),
        ("op:conv", []),
        ("op:conv*", ["conv2d", "conv2d_1"]),
        ("is:input", ["x"]),
        ("block.conv.weight is:weight", ["p_block_conv_weight"]),
        ("type:[1,16] op:*", ["flatten"]),
    ],
)
def test_filters_and_pytorch_names(visit, query, names):
    hits = visit(CLASSIFIER).search(query)
    assert len(hits) == len(names)
    assert all(name in hit for name, hit in zip(names, hits, strict=True))


def test_exact_hits_come_first_and_numbers_match_whole(visit, save):
    names = [f"/layers.{number}/{name}" for number in (50, 5) for name in ("gate_up", "gate")]
    page = visit(save(models.chain(names)))
    assert [hit[-1] for hit in page.search("layers.5 op:relu")] == names[2:]
    page.press("Escape")
    assert [hit[-1] for hit in page.search("gate")][:2] == names[1::2]


def test_fallbacks_are_listed(visit):
    page = visit(PROGRAMS / "ethos_u.pte")
    count = int(page.tab.inner_text("#fallbacks").split()[0])
    page.tab.click("#fallbacks")
    expect(page.tab.locator("#hits .hit")).to_have_count(count)
    assert count == sum("CPU" in json.dumps(box) for box in page.boxes()) > 0


def test_the_table_sorts_and_follows_the_picture(visit, save):
    page = visit(CLASSIFIER, "--data", save(b'{"error": {"conv2d": -1, "#2": 4, "add": 9}}'))
    page.press("b")
    assert first_column(page)[:3] == ["aten.add.Tensor", "aten.relu.default", "aten.conv2d.default"]
    page.tab.locator("#table th button", has_text="error").press("Enter")
    assert first_column(page)[:3] == ["aten.conv2d.default", "aten.relu.default", "aten.add.Tensor"]
    expect(page.tab.locator("#table th button:focus")).to_contain_text("error")
    page.tab.locator("#table tbody button").nth(1).press("Enter")
    page.shows("aten.relu.default")
    expect(page.tab.locator("#table .current button")).to_be_focused()
    page.press("j")
    expect(page.tab.locator("#table .current")).to_contain_text("aten.add.Tensor")


def test_the_table_has_the_shares_that_stats_has(visit):
    page = visit(EXAMPLE, "--colour", "macs")
    page.press("b")
    page.tab.get_by_role("button", name="Modules").click()
    figures = stats(EXAMPLE)
    (attention,) = (
        row for row in figures["by_module"] if row["name"].endswith("blocks.0.attention")
    )
    row = page.tab.locator("#table tr", has=page.tab.get_by_text(attention["name"], exact=True))
    expect(row).to_contain_text(f"{attention['macs'] / figures['macs']:.1%}")


def test_a_weight_has_a_histogram(visit, save):
    values = np.random.default_rng(0).normal(size=500).astype(np.float32)
    page = visit(save(models.holding(models.weight("w", values))), "--weights")
    page.go_to("is:weight", "w")
    titles = page.tab.locator(".bins i").evaluate_all("bars => bars.map((bar) => bar.title)")
    assert [int(title.split()[-1]) for title in titles] == list(np.histogram(values, 32)[0])


def test_a_diff_shows_what_was_there_before(compare):
    def leaky(alpha, name, size):
        node = make_node("LeakyRelu", ["x"], ["y"], name, alpha=alpha)
        return models.model([node], [models.value("x", [size])], [models.value("y", [size])])

    page = compare(leaky(0.25, "old", 2), leaky(0.5, "new", 3))
    hits = page.tab.locator("#hits .hit")
    expect(hits.locator("small")).to_have_text(["changed", "changed input", "changed output"])
    hits.first.click()
    before = page.tab.locator("[data-fact='Before']")
    expect(before).to_contain_text("old")
    expect(before).to_contain_text("0.25")
    hits.nth(1).click()
    page.shows("x")
    expect(page.tab.locator("#details")).to_contain_text("float32[2]")


def test_a_diff_keeps_the_totals_of_its_models_apart(compare):
    page = compare(models.chain("abc"), models.chain("ab"))
    page.tab.click("#model")
    expect(page.tab.locator("#details .line", has_text="operators").first).to_contain_text("3 → 2")


def test_a_node_is_followed_from_pass_to_pass(visit):
    page = visit(XLA_DUMP, "--graph", "jit_gate")
    current = page.tab.locator(".step.current b")
    page.tab.locator(".step").first.click()
    page.go_to("op:divide", "divide")
    page.press("]")
    expect(current).to_contain_text("algsimp")
    page.shows("multiply")
    expect(page.tab.locator(".step.current")).to_contain_text("divide replaced by multiply")
    page.press("[")
    page.shows("divide")


def test_passes_are_drawn_only_as_a_page(tmp_path):
    assert ".html" in error("diff", XLA_DUMP, "-o", tmp_path / "passes.svg")


def test_back_and_forward_retrace_the_steps(visit):
    page = visit(CLASSIFIER)
    for title in ("aten.relu", "aten.add"):
        address = page.tab.url
        page.tab.mouse.click(*page.header(title))
        page.tab.wait_for_function("address => location.href !== address", arg=address)
    page.tab.go_back()
    page.shows("aten.relu.default")
    page.tab.go_back()
    page.shows(CLASSIFIER.name)
    page.tab.go_forward()
    page.shows("aten.relu.default")


def test_the_tree_keeps_the_focus_when_it_folds(visit):
    page = visit(EXAMPLE)
    title = next(box for box in page.boxes() if box["isRepeated"])["title"]
    page.tab.get_by_label(f"Expand {title}").press("Enter")
    expect(page.tab.get_by_label(f"Collapse {title}")).to_be_focused()


def test_the_page_fits_narrow_windows(visit):
    page = visit(PROGRAMS / "ethos_u.pte", "--memory")
    page.tab.set_viewport_size({"width": 1280, "height": 720})
    buttons = [button.bounding_box() for button in page.tab.locator("nav > button:visible").all()]
    assert max(box["x"] + box["width"] for box in buttons) <= 1280
    assert max(box["y"] for box in buttons) < buttons[0]["y"] + 10
    page = visit(EXAMPLE)
    page.tab.set_viewport_size({"width": 900, "height": 720})
    expect(page.tab.locator("#tree .name").first).to_be_in_viewport()
    expect(page.tab.locator("#keys")).to_be_in_viewport()
