"""The memory chart in the page."""

from harness import EXAMPLE
from playwright.sync_api import expect


def subject(page):
    return page.tab.evaluate("irlens.viewer.subject")


def test_a_click_on_a_tensor_or_a_step_shows_its_node(visit):
    page = visit(EXAMPLE, "--memory")
    for target in (
        page.tab.locator("#chart path[stroke][data-node]", has_text="MatMul").last,
        page.tab.locator("#chart .steps path", has_text="Softmax").first,
    ):
        op = "Softmax" if "live" in target.text_content() else "MatMul"
        # A point that is inside the shape, and under no other.
        x, y = target.evaluate(
            """(shape) => {
              const { left, top, right, bottom } = shape.getBoundingClientRect();
              for (let y = top + 2; y < bottom; y++)
                for (let x = left + 2; x < right; x++)
                  if (document.elementFromPoint(x, y) === shape) return [x, y];
            }"""
        )
        page.tab.mouse.click(x, y)
        expect(page.tab.locator("#details h2")).to_contain_text(op)
        assert subject(page) == int(target.get_attribute("data-node"))
        assert page.selected()["title"] == op
        expect(target).to_have_class("chosen")


def test_the_chart_can_be_hidden_and_is_there_only_on_request(visit):
    page = visit(EXAMPLE, "--memory")
    expect(page.tab.locator("#chart")).to_contain_text("lower bound in file order")
    page.press("m")
    expect(page.tab.locator("#chart")).to_be_hidden()
    plain = visit(EXAMPLE)
    expect(plain.tab.locator("#chart")).to_have_count(0)
    expect(plain.tab.locator("#memory")).to_be_hidden()
