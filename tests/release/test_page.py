"""irlens.html, away from the checkout, as someone who drops files on it."""

import base64
import re
import shutil
import zipfile
import zlib

import models
import numpy as np
import psutil
import pytest
import synthetic
from firefox import start_firefox
from harness import EXAMPLE, FIXTURES, error, run
from marionette_driver import By, Wait
from onnx.helper import make_node
from playwright.sync_api import expect, sync_playwright
from samples import DIST, SAMPLES


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def tab(browser, tmp_path):
    context = browser.new_context(viewport={"width": 1400, "height": 900})
    complaints = []
    context.on("weberror", lambda fault: complaints.append(fault.error.stack))
    context.on(
        "request", lambda r: r.url.startswith(("file:", "blob:")) or complaints.append(r.url)
    )
    page = context.new_page()
    page.goto(shutil.copy(DIST / "irlens.html", tmp_path / "irlens.html").as_uri())
    page.wait_for_selector("body[data-compiled]")
    yield page
    context.close()
    assert complaints == []


def drop(tab, *paths):
    """A real drop, as the desktop makes it."""
    session = tab.context.new_cdp_session(tab)
    data = {"items": [], "files": [str(path) for path in paths], "dragOperationsMask": 1}

    def send(*steps):
        for step in steps:
            event = {"type": step, "x": 600, "y": 500, "data": data}
            session.send("Input.dispatchDragEvent", event)

    send("dragEnter", "dragOver")
    # The drag now enters the cover that lies over any viewer.
    tab.wait_for_selector("#target", timeout=5000)
    tab.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 100)))")
    send("dragEnter", "dragOver", "drop")
    return tab.frame_locator("iframe")


def shows(viewer, title):
    expect(viewer.locator("#details h2")).to_have_text(title, timeout=30_000)


def chunks_of(page):
    found = re.findall(r'<script type="text/plain" id="([^"]+)">([^<]*)', page.read_text())
    assert found
    return {name: zlib.decompress(base64.b64decode(text)) for name, text in found}


def assert_same_page(tab, tmp_path, *arguments, code=0):
    with tab.expect_download() as saving:
        tab.click("#save", timeout=60_000)
    run(*arguments, "-o", tmp_path / "native.html", code=code)
    assert chunks_of(saving.value.path()) == chunks_of(tmp_path / "native.html")


def test_it_is_small():
    assert (DIST / "irlens.html").stat().st_size < 5e6


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda path: path.name)
def test_it_makes_the_page_that_the_command_makes(tab, tmp_path, sample):
    shows(drop(tab, sample), sample.name)
    assert_same_page(tab, tmp_path, "draw", sample)


def test_a_second_drop_on_the_viewer_gives_a_diff_that_can_be_swapped(tab, tmp_path):
    shows(drop(tab, EXAMPLE), EXAMPLE.name)
    before, after = (FIXTURES / f"hlo/network_{name}.hlo" for name in ("before", "after"))
    viewer = drop(tab, before, after)
    shows(viewer, f"{before.name} → {after.name}")
    assert_same_page(tab, tmp_path, "diff", before, after, code=1)
    tab.click("#swap")
    shows(viewer, f"{after.name} → {before.name}")


def test_a_folder_brings_its_profile_or_its_passes(tab, tmp_path):
    (tmp_path / "run/deep").mkdir(parents=True)
    shutil.copy(FIXTURES / "executorch/classifier.pte", tmp_path / "run")
    shutil.copy(FIXTURES / "runs/classifier.etdump", tmp_path / "run/deep")
    viewer = drop(tab, tmp_path / "run")
    shows(viewer, "classifier.pte")
    expect(viewer.locator("#colourings option:checked")).to_have_text("Colour by time")
    drop(tab, FIXTURES / "compilations/xla")
    expect(viewer.locator(".step", has_text="algsimp").first).to_be_visible()


def test_sizes_can_be_bound(tab, save):
    node = make_node("MatMul", ["x", "w"], ["y"])
    ports = [models.value("x", ["batch", 8])], [models.value("y", ["batch", 4])]
    viewer = drop(tab, save(models.model([node], *ports, [models.weight("w", np.ones((8, 4)))])))
    for sizes, macs in (("batch = 3", "96"), ("x:[5, 8]", "160")):
        tab.fill("#sizes", sizes)
        tab.keyboard.press("Enter")
        expect(viewer.locator("#details .line", has_text="MACs")).to_contain_text(macs)
    tab.fill("#sizes", "bach=1")
    tab.keyboard.press("Enter")
    expect(tab.locator("#messages")).to_contain_text("did you mean")
    expect(tab.locator("iframe")).to_have_count(0)


def test_a_bad_file_gets_the_commands_message_as_text(tab, save, tmp_path):
    path = save(EXAMPLE.read_bytes()[:999], "<img src=x>.onnx")
    drop(tab, path)
    expect(tab.locator("#messages")).to_have_text(error(path.name, cwd=tmp_path))


def test_a_long_run_shows_progress_and_can_be_cancelled(tab, save):
    drop(tab, save(synthetic.model_of("skips", 150_000)))
    expect(tab.locator("#progress")).to_have_text(re.compile(r"making the page, \d+ s"))
    tab.click("#cancel")
    expect(tab.locator("#messages")).to_have_text("Cancelled.")
    shows(drop(tab, EXAMPLE), EXAMPLE.name)


def test_a_model_of_5_gb_is_not_loaded(tab, tmp_path):
    """The file is sparse, so its largest entry takes no room."""
    path = tmp_path / "large.pt2"
    with (
        zipfile.ZipFile(FIXTURES / "pt2/classifier.pt2") as small,
        zipfile.ZipFile(path, "w") as large,
    ):
        names = small.namelist()
        for name in names:
            large.writestr(name, small.read(name))
            if name.endswith("weights/weight_0"):
                entry = large.getinfo(name)
                large.start_dir += 5 * 10**9 - entry.file_size
                entry.file_size = entry.compress_size = 5 * 10**9
    assert path.stat().st_size > 5e9
    drop(tab, path)
    most = 0
    while not tab.is_visible("#save") and not tab.is_visible("#messages"):
        processes = psutil.Process().children(recursive=True)
        most = max(most, *(process.memory_info().rss for process in processes))
    assert 0 < most < 1e9
    assert_same_page(tab, tmp_path, "draw", path)


def test_large_weights_inside_onnx_change_nothing(tab, save, tmp_path):
    weights = [models.weight(f"w{size}", np.arange(size)) for size in (3, 20_000, 4, 900_000)]
    path = save(models.holding(*weights))
    drop(tab, path)
    assert_same_page(tab, tmp_path, "draw", path)


def test_the_policy_blocks_requests(tab):
    blocked = """() => new Promise((done) => {
      addEventListener('securitypolicyviolation', (event) => done(event.effectiveDirective));
      fetch('data:,').catch(() => {});
    })"""
    assert tab.evaluate(blocked) == "connect-src"


def test_firefox(tmp_path):
    with start_firefox(tmp_path) as firefox:
        firefox.navigate((DIST / "irlens.html").as_uri())
        firefox.execute_script("document.getElementById('files').hidden = false")
        firefox.find_element(By.ID, "files").send_keys(str(EXAMPLE))
        wait = Wait(firefox, timeout=60)
        firefox.switch_to_frame(
            wait.until(lambda _: firefox.find_elements(By.TAG_NAME, "iframe"))[0]
        )
        (heading,) = wait.until(lambda _: firefox.find_elements(By.CSS_SELECTOR, "#details h2"))
        assert heading.text == EXAMPLE.name
