"""Time how fast the viewer and Netron open a model in Chromium, then the viewer's interactions."""

import argparse
import contextlib
import functools
import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil
from playwright.sync_api import Error, Page, Playwright, sync_playwright

from compare import IRLENS, duration, print_heading, print_row

PORT = 8097
# Logs 'painted' once the graph is on the screen, in either irlens or Netron.
REPORT_FIRST_PAINT = """requestAnimationFrame(function watch() {
  const ready = 'body[data-ready], body.default:not(.spinner) .node';
  if (document.querySelector(ready)) setTimeout(() => console.log('painted'));
  else requestAnimationFrame(watch);
});"""
FRAME_TIMES = """async (scale) => {
  const { viewer } = irlens;
  const root = viewer.scene.arranged();
  Object.assign(viewer.camera, { x: root.width / 2, y: root.height / 3, scale });
  const times = [];
  for (let last = await new Promise(requestAnimationFrame); times.length < 180; ) {
    viewer.moveCamera((camera) => camera.pan(0, times.length < 90 ? 40 : -40));
    const now = await new Promise(requestAnimationFrame);
    times.push(now - last);
    last = now;
  }
  return times;
}"""


@contextlib.contextmanager
def blank_tab(playwright: Playwright) -> Iterator[Page]:
    # Netron sends telemetry, so no host name but this machine's is resolved.
    rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=[rules])
    tab = browser.new_page(viewport={"width": 1440, "height": 900})
    tab.context.add_cookies([{"name": "consent", "value": "1", "url": f"http://127.0.0.1:{PORT}"}])
    tab.add_init_script(REPORT_FIRST_PAINT)
    tab.wait_for_timeout(2000)
    try:
        yield tab
    finally:
        browser.close()


def memory_in_use() -> float:
    """Megabytes used by the browser and the tool together, with shared pages counted once."""
    total = 0
    for process in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += process.memory_full_info().pss
    return total / 1e6


def painting(tab: Page, limit: int) -> contextlib.AbstractContextManager[object]:
    """Leaving it waits for the first picture. A limit of 0 waits without end."""
    return tab.expect_console_message(lambda line: line.text == "painted", timeout=1000 * limit)


def open_in_irlens(tab: Page, model: Path, page: Path) -> None:
    subprocess.run([IRLENS, "draw", model, "--ignore-external-data", "-o", page], check=True)
    with painting(tab, 300):
        tab.goto(page.as_uri(), wait_until="commit")


@contextlib.contextmanager
def netron_server(*model: Path) -> Iterator[None]:
    command = [sys.executable, "-u", "-c", "import netron; netron.main()", *model]
    arguments = ["--host", "127.0.0.1", "--port", str(PORT)]
    with subprocess.Popen(
        [*map(str, command), *arguments], stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    ) as server:
        try:
            assert server.stdout is not None
            server.stdout.readline()
            yield
        finally:
            server.kill()


def first_picture(
    playwright: Playwright,
    load: Callable[[Page, contextlib.ExitStack], None],
    measure_memory: bool,
    prepare: Callable[[Page], None] = lambda _: None,
) -> float:
    """Seconds until the first picture, or with `measure_memory` the peak above a blank tab.

    They need separate runs, because sampling memory slows the page down.
    """
    with blank_tab(playwright) as tab, contextlib.ExitStack() as servers:
        samples, done = [memory_in_use()], threading.Event()

        def sample() -> None:
            while measure_memory and not done.wait(0.05):
                samples.append(memory_in_use())

        prepare(tab)
        threading.Thread(target=sample, daemon=True).start()
        servers.callback(done.set)
        start = time.perf_counter()
        load(tab, servers)
        seconds = time.perf_counter() - start
        return max(*samples, memory_in_use()) - samples[0] if measure_memory else seconds


def compared(
    ours: Callable[[bool], float], theirs: Callable[[bool], float], limit: int
) -> list[str]:
    """Both tools' figures and their ratios. Each function is told whether to measure memory."""
    seconds, memory = statistics.median(ours(False) for _ in range(3)), ours(True)
    own = f"{duration(seconds)}; {memory:,.0f} MB"
    if not limit:
        return [own, "not run", "-"]
    try:
        netron_seconds, netron_memory = theirs(False), theirs(True)
    except Error as error:
        return [own, "crashes" if "crash" in str(error) else f"over {limit} s", "-"]
    return [
        own,
        f"{duration(netron_seconds)}; {netron_memory:,.0f} MB",
        f"{netron_seconds / seconds:.0f}×; {netron_memory / memory:.0f}×",
    ]


def compare_opening(playwright: Playwright, model: Path, page: Path, limit: int) -> None:
    def ours(tab: Page, _: contextlib.ExitStack) -> None:
        open_in_irlens(tab, model, page)

    def theirs(tab: Page, servers: contextlib.ExitStack) -> None:
        servers.enter_context(netron_server(model))
        with painting(tab, limit):
            tab.goto(f"http://127.0.0.1:{PORT}", wait_until="commit")

    cells = compared(
        functools.partial(first_picture, playwright, ours),
        functools.partial(first_picture, playwright, theirs),
        limit,
    )
    print_row(model.stem, f"{page.stat().st_size / 1e6:.2f} MB", *cells)


def compare_dropping(playwright: Playwright, model: Path, launcher: Path, limit: int) -> None:
    """Both pages have loaded before the clock starts, and get the file from their file picker."""

    def measure(address: str, ready: str, picker: str, measure_memory: bool) -> float:
        def prepare(tab: Page) -> None:
            tab.goto(address)
            tab.wait_for_selector(ready, state="attached")

        def choose(tab: Page, _: contextlib.ExitStack) -> None:
            with painting(tab, limit):
                tab.set_input_files(picker, model)

        return first_picture(playwright, choose, measure_memory, prepare)

    ours = functools.partial(measure, launcher.resolve().as_uri(), "body[data-compiled]", "#files")
    theirs = functools.partial(
        measure, f"http://127.0.0.1:{PORT}", "body.welcome:not(.spinner)", "#open-file-dialog"
    )
    with netron_server():
        print_row(model.stem, *compared(ours, theirs, limit))


def time_in_page(tab: Page, script: str) -> float:
    """Seconds to run the script and paint its result."""
    timed = f"""async () => {{
      const start = performance.now();
      await ({script});
      irlens.stage.paint();
      return performance.now() - start;
    }}"""
    return float(tab.evaluate(timed)) / 1000


def measure_interactions(tab: Page, model: Path, page: Path) -> None:
    open_in_irlens(tab, model, page)
    # Discard the search index first, since the page may have begun to build it.
    indexing = time_in_page(tab, "(irlens.finder.entries = null, irlens.finder.index())")
    everything = time_in_page(tab, "irlens.viewer.expandAll()")
    frames = tab.evaluate("() => [...irlens.viewer.scene.frameOf.slice(1)]")
    chosen = frames[:: len(frames) // 20 + 1]
    toggles = [
        time_in_page(tab, f"irlens.viewer.toggle({box})") for box in chosen for _ in range(2)
    ]
    searches = [
        time_in_page(tab, f"(irlens.finder.field.value = '{query}', irlens.finder.search())")
        for query in ("m", "softmax", "layers.17 matmul", "float32", "")
    ]
    times = list(
        itertools.chain(*(tab.evaluate(FRAME_TIMES, scale) for scale in (1, 0.4, 0.1, 0.02)))
    )
    percentile_95 = statistics.quantiles(times, n=20)[-1]
    panning = f"{statistics.median(times):.1f}; {percentile_95:.1f}; {max(times):.1f} ms"
    print_row(
        model.stem,
        *map(duration, (everything, max(toggles, default=0), indexing, max(searches))),
        panning,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument(
        "--limit", type=int, default=300, help="seconds for Netron; 0 leaves it out"
    )
    parser.add_argument("--drop-on", type=Path, help="time this irlens.html instead")
    options = parser.parse_args()
    if options.drop_on:
        print_heading("Model", "irlens.html", "Netron", "Ratios")
        with sync_playwright() as playwright:
            for model in options.models:
                compare_dropping(playwright, model, options.drop_on, options.limit)
        return
    with sync_playwright() as playwright, tempfile.TemporaryDirectory() as scratch:
        page = Path(scratch, "model.html")
        print_heading("Model", "Page", "irlens", "Netron", "Ratios")
        for model in options.models:
            compare_opening(playwright, model, page, options.limit)
        print_heading("Model", "Expand all", "Slowest toggle", "Index", "Slowest search", "Panning")
        for model in options.models:
            with blank_tab(playwright) as tab:
                measure_interactions(tab, model, page)


if __name__ == "__main__":
    main()
