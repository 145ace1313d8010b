// The module tree. A module is expanded in it whenever it is expanded in the picture.
import { appendSome, button, element, keepingFocus, make } from './dom.js';

/** @import { Box } from './cluster.js' */

const MOST_TREE_ROWS = 150;
// A button lists the rest.
const FIRST_CHILDREN = 300;

/** @param {import('./viewer.js').Viewer} viewer */
export function showTree(viewer) {
  const { scene } = viewer;
  // Deep inside a large model, only the path to the selection is listed.
  const path = new Set(viewer.selectedBox < 0 ? [] : scene.clustersAround(viewer.selectedBox));
  let rows = 0;
  /** @param {Box} box */
  const showFrame = (box) => {
    const isOpen = scene.isOpen[box.inner] === 1;
    const toggle = button('twist', () => viewer.toggle(box.id), isOpen ? '▾' : '▸');
    toggle.ariaLabel = `${isOpen ? 'Collapse' : 'Expand'} ${box.title}`;
    const name = button(
      'name',
      () => viewer.showFrame(box.id),
      box.title,
      make('small', '', box.badge),
    );
    name.title = box.tooltip;
    toggle.dataset.key = `toggle ${box.id}`;
    name.dataset.key = `name ${box.id}`;
    const entry = make(
      'div',
      '',
      make('div', box.id === viewer.selectedBox ? 'row current' : 'row', toggle, name),
    );
    const isListed =
      path.has(box.inner) || box.id === viewer.selectedBox || rows++ < MOST_TREE_ROWS;
    if (isOpen && isListed)
      appendSome(
        entry.appendChild(make('div', 'children')),
        scene.framesIn(box.inner),
        showFrame,
        FIRST_CHILDREN,
      );
    return entry;
  };
  const tree = make('div');
  appendSome(tree, scene.framesIn(0), showFrame, FIRST_CHILDREN);
  keepingFocus(element('tree'), () => element('tree').replaceChildren(tree));
  document.body.classList.toggle('treeless', scene.frameOf.length === 1);
}
