"""The viewer in a browser, as a reader handles it."""

from playwright.sync_api import expect

BOXES = """() => {
  const { scene, camera } = irlens.viewer;
  const canvas = irlens.stage.canvas.getBoundingClientRect();
  const inside = (level) => level.items.flatMap((item) =>
    !item.box ? [] : [item.box, ...(item.opened ? inside(item.opened) : [])]);
  return inside(scene.arranged()).sort((a, b) => a.id - b.id).map((box) => {
    const { x, y, width, height, item } = scene.locate(box.id);
    const { view, scale } = camera;
    return {
      ...box,
      isOpen: item.opened !== null,
      isSelected: box.id === irlens.viewer.selectedBox,
      rect: [x, y, width, height],
      left: canvas.left + (x - view.x) * scale,
      top: canvas.top + (y - view.y) * scale,
      right: canvas.left + (x + width - view.x) * scale,
      bottom: canvas.top + (y + height - view.y) * scale,
    };
  });
}"""


class Page:
    def __init__(self, tab, address):
        self.tab = tab
        tab.goto(address)
        tab.wait_for_selector("body[data-ready]")
        tab.wait_for_selector("#details h2", state="attached")

    def boxes(self):
        """Those that no folded frame hides."""
        return self.tab.evaluate(BOXES)

    def titles(self):
        return [box["title"] for box in self.boxes()]

    def box(self, title):
        return next(box for box in self.boxes() if box["title"].startswith(title))

    def selected(self):
        (box,) = (box for box in self.boxes() if box["isSelected"])
        return box

    def header(self, title):
        box = self.box(title)
        return (box["left"] + box["right"]) / 2, box["top"] + 8

    def press(self, *keys):
        for key in keys:
            self.tab.keyboard.press(key)

    def search(self, query):
        """The hits' operators and names."""
        self.press("/")
        self.tab.keyboard.insert_text(query)
        expect(self.tab.locator("#count")).not_to_have_text("…")
        return [hit.split() for hit in self.tab.locator(".hit").all_inner_texts()]

    def go_to(self, query, title):
        self.search(query)
        self.press("Enter", "Escape")
        self.shows(title)

    def shows(self, title):
        expect(self.tab.locator("#details h2")).to_have_text(title)

    def fact(self, label):
        return self.tab.locator(f"[data-fact='{label}'] .line")

    def pixel(self, title):
        """The colour of a box's header on the canvas."""
        box = self.box(title)
        return self.tab.evaluate(
            """async ([x, y]) => {
              await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
              const { canvas, context } = irlens.stage;
              const { left, top } = canvas.getBoundingClientRect();
              const { data } = context.getImageData(x - left, y - top, 1, 1);
              return `rgb(${data.slice(0, 3).join(', ')})`;
            }""",
            [box["left"] + 3, box["top"] + 8],
        )

    def legend(self):
        """Each label's colour."""
        rows = self.tab.locator("#legend div")
        return dict(
            rows.evaluate_all("rows => rows.map(r => [r.innerText, r.firstChild.style.background])")
        )

    def download(self, key):
        with self.tab.expect_download() as saving:
            self.press(key)
        return saving.value.path()
