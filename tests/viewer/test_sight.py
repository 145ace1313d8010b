"""The screen is never empty, and layers stand in a column."""

import random

import pytest
import unnamed_networks
from harness import EXAMPLE, FIXTURES, TORCHSCRIPT, files_under

# Whether a box that stands for operators is on the canvas. It does not use the viewer's own search.
IS_IN_SIGHT = """() => {
  const { view } = irlens.viewer.camera;
  const shows = (level, left, top) => level.items.some((item) => {
    if (!item.box) return false;
    const { x, y, width, height } = irlens.viewer.scene.locate(item.box.id);
    if (x > view.x + view.width || x + width < view.x) return false;
    if (y > view.y + view.height || y + height < view.y) return false;
    return item.opened ? shows(item.opened) : item.box.inner > 0 || item.box.badge.startsWith('#');
  });
  return shows(irlens.viewer.scene.arranged());
}"""
ACT = """async ([action, chance]) => {
  const { viewer } = irlens;
  const pick = (items) => items[Math.floor(chance * items.length)];
  const frame = pick([...viewer.scene.frameOf.slice(1)]);
  const node = pick([...viewer.scene.subjectOf].filter((s) => s >= 0 && s < viewer.manifest.nodes));
  const before = viewer.subject;
  await {
    toggle: () => frame === undefined || viewer.toggle(frame),
    open: () => frame === undefined || viewer.toggle(frame, undefined, true),
    expand: () => viewer.expandAll(),
    overview: () => viewer.showOverview(),
    plumbing: () => viewer.togglePlumbing(),
    select: () => viewer.reveal(node),
  }[action]();
  return action === 'select' ? viewer.subject === node : viewer.subject === before;
}"""
ACTIONS = ["toggle", "toggle", "open", "expand", "overview", "plumbing", "select"]


@pytest.mark.parametrize(
    "path",
    [
        EXAMPLE,
        TORCHSCRIPT,
        FIXTURES / "hlo/network_after.hlo",
        FIXTURES / "executorch/xnnpack_int8.pte",
        *files_under("IRLENS_CORPUS", "hlo/llama2_train*.hlo"),
        *files_under("IRLENS_MODELS", "*.*"),
    ],
)
def test_operators_stay_in_sight_and_selected(visit, path):
    page = visit(path, "--ignore-external-data")
    assert page.tab.evaluate(IS_IN_SIGHT)
    chance = random.Random(path.name)
    done = []
    for action in ["expand", "plumbing", "overview", *chance.choices(ACTIONS, k=25)]:
        done.append(action)
        assert page.tab.evaluate(ACT, [action, chance.random()]), done
        assert page.tab.evaluate(IS_IN_SIGHT), done


def test_expand_all_works_while_a_hidden_module_is_selected(visit):
    page = visit(EXAMPLE)
    page.search("is:module blocks.1.attention")
    page.press("Enter", "Escape")
    page.shows("attention")
    page.press("o", "e")
    assert all(box["isOpen"] for box in page.boxes() if box["inner"])


def test_expanded_layers_stand_in_a_column(visit, save):
    page = visit(save(unnamed_networks.transformer(12)))
    page.press("e")
    layers = [box["rect"] for box in page.boxes() if box["title"].startswith("layer.")][1:]
    assert len(layers) == 12
    assert max(x for x, *_ in layers) - min(x for x, *_ in layers) < layers[0][2] / 10
