"""One tour of the page in Firefox. The other tests use Chromium."""

import pytest
from firefox import start_firefox
from harness import EXAMPLE, FIXTURES, run
from marionette_driver import By, Wait
from marionette_driver.keys import Keys
from page import BOXES


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with start_firefox(tmp_path_factory.mktemp("firefox")) as client:
        yield client


class Tab:
    def __init__(self, client, page):
        self.client = client
        client.navigate(page.as_uri())
        self.wait_for("'ready' in document.body.dataset")

    def evaluate(self, expression):
        return self.client.execute_script(f"return {expression}", sandbox=None)

    def wait_for(self, expression):
        Wait(self.client, timeout=20).until(lambda _: self.evaluate(expression), message=expression)

    def press(self, keys, on="picture"):
        self.client.find_element(By.ID, on).send_keys(keys)

    def shows(self, title):
        self.wait_for(f"document.querySelector('#details h2')?.textContent === '{title}'")
        assert "failed" not in self.evaluate("document.getElementById('toasts').textContent")


def test_firefox_shows_what_chromium_shows(firefox, visit, tmp_path):
    run("draw", EXAMPLE, "-o", tmp_path / "model.html")
    tab, chromium = Tab(firefox, tmp_path / "model.html"), visit(EXAMPLE)
    tab.press("e")
    chromium.press("e")
    assert [box["rect"] for box in tab.evaluate(f"({BOXES})()")] == [
        box["rect"] for box in chromium.boxes()
    ]
    pixels = "irlens.stage.context.getImageData(0, 0, 700, 700).data"
    assert tab.evaluate(f"(irlens.stage.paint(), new Set({pixels}).size)") > 100
    tab.press("op:softmax", on="search")
    tab.wait_for("document.querySelectorAll('#hits .hit').length > 0")
    tab.press(Keys.ENTER, on="search")
    tab.shows("Softmax")
    tab.wait_for("location.hash.includes('subject')")
    tab.press("b")
    tab.wait_for("document.querySelector('#table .current')?.textContent.startsWith('Softmax')")
    firefox.go_back()
    tab.shows(EXAMPLE.name)


def test_firefox_steps_through_passes(firefox, tmp_path):
    run("draw", FIXTURES / "compilations/xla", "--graph", "jit_gate", "-o", tmp_path / "a.html")
    tab = Tab(firefox, tmp_path / "a.html")
    firefox.find_element(By.CSS_SELECTOR, ".step").click()
    tab.wait_for("irlens.viewer.pass === 0")
    tab.press("]")
    tab.wait_for("document.querySelector('.step.current').textContent.includes('algsimp')")
    tab.shows("xla")
