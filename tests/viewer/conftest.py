import itertools
import shutil

import pytest
from harness import run
from page import Page
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def visit(browser, tmp_path):
    """Draws a model, or opens an address. No page may log an error or make a request."""
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    context.set_default_timeout(20_000)
    complaints = []
    context.on("console", lambda m: m.type == "error" and complaints.append(m.text))
    context.on("weberror", lambda error: complaints.append(error.error.stack))
    context.on("request", lambda r: r.is_navigation_request() or complaints.append(r.url))
    numbers = itertools.count()

    def open_page(source, *options):
        if not str(source).startswith("file:"):
            path = tmp_path / f"page{next(numbers)}.html"
            run("draw", source, "-o", path, *options)
            source = path.as_uri()
        return Page(context.new_page(), source)

    open_page.context, open_page.complaints = context, complaints
    yield open_page
    context.close()
    assert complaints == []
