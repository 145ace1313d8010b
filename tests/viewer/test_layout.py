"""The page places boxes and lines exactly as the C++ layout does."""

import random

import models
import pytest
from harness import FIXTURES, Picture
from onnx.helper import make_node

ENDS = """() => {
  const { scene } = irlens.viewer;
  const ends = (level, x, y) => level.items.flatMap((item) => {
    const [left, top] = [x + item.x - item.width / 2, y + level.tops[item.rank]];
    const own = item.arrivals.filter((s) => item.box && s.gate < 0 && !s.wire.isReversed);
    const inner = item.opened ? ends(item.opened, left, top) : [];
    return [...own.map((s) => [x + item.x + s.offset, top]), ...inner];
  });
  return ends(scene.arranged(), 0, 0);
}"""


def random_model(seed):
    """Its modules are not numbered, so none repeat; and no operator lies outside one."""
    chance = random.Random(seed)
    values, nodes = ["x", "z"], []
    for outer in "abcde":
        for inner in chance.sample(["", "/p", "/q", "/q/r", "/s"], 4):
            for _ in range(chance.randint(3, 7)):
                inputs = chance.choices(values[-6:] + values[::9], k=chance.randint(1, 3))
                results = [f"v{len(values) + i}" for i in range(chance.choice([1, 1, 2]))]
                op = chance.choice(["Sub", "Add", "AVeryLongOperator"])
                nodes.append(make_node(op, inputs, results, f"/{outer}{inner}/n{len(nodes)}"))
                values += results
    typed = [models.value(name, (1, 30, 400)) for name in values[2::3]]
    return models.model(nodes, ["x", "z"], values[-2:], value_info=typed)


def assert_same_geometry(page, picture, has_cycles=False):
    page.press("e")
    height = float(picture.json["bb"].split(",")[3])

    def rect(item):
        if "bb" in item:
            left, bottom, right, top = map(float, item["bb"].split(","))
            return [left, height - top, right - left, top - bottom]
        x, y = map(float, item["pos"].split(","))
        width, tall = (round(72 * float(item[key])) for key in ("width", "height"))
        return [x - width / 2, height - y - tall / 2, width, tall]

    assert sorted(box["rect"] for box in page.boxes()) == sorted(map(rect, picture.objects))
    if not has_cycles:
        tips = (edge["pos"].split()[0].split(",")[1:] for edge in picture.edges)
        assert sorted(page.tab.evaluate(ENDS)) == sorted(
            [float(x), height - float(y)] for x, y in tips
        )


@pytest.mark.parametrize("seed", range(8))
def test_random_modules(visit, save, tmp_path, seed):
    path = save(random_model(seed))
    page = visit(path, "--all-edges")
    assert_same_geometry(page, Picture(path, tmp_path, "--depth", 9, "--all-edges"))


@pytest.mark.parametrize(
    "name", ["executorch/choice.pte", "executorch/rows.pte", "tosa/classifier.tosa"]
)
def test_subgraphs(visit, tmp_path, name):
    assert_same_geometry(
        visit(FIXTURES / name, "--flat"), Picture(FIXTURES / name, tmp_path, "--flat")
    )


@pytest.mark.parametrize("make", [models.cycle, models.self_loop])
def test_cycles(visit, save, tmp_path, make):
    path = save(make())
    assert_same_geometry(visit(path), Picture(path, tmp_path), has_cycles=True)


@pytest.mark.parametrize("seed", range(3))
def test_no_boxes_overlap_however_it_is_folded(visit, save, seed):
    page, chance = visit(save(random_model(seed))), random.Random(seed)
    first = [box["rect"] for box in page.boxes()]
    for _ in range(12):
        frame = chance.choice([box for box in page.boxes() if box["inner"]])
        page.tab.evaluate("id => irlens.viewer.toggle(id)", frame["id"])
        rects = [box["rect"] for box in page.boxes() if not box["isOpen"]]
        for i, (x, y, width, height) in enumerate(rects):
            assert not any(
                x < a + w and a < x + width and y < b + h and b < y + height
                for a, b, w, h in rects[:i]
            )
    page.press("o")
    assert [box["rect"] for box in page.boxes()] == first
