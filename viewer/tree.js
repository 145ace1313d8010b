// The module tree. It is open wherever the picture is.
import { appendSome, button, element, make } from './dom.js';

/** @import { Box } from './level.js' */

/** @param {import('./viewer.js').Viewer} viewer */
export function showTree(viewer) {
  const { scene } = viewer;
  /** @type {(level: number) => Box[]} */
  const framesIn = (level) =>
    scene
      .level(level)
      .items.flatMap(({ box }) => (box?.inner ? [box] : []))
      .sort((a, b) => a.id - b.id);

  // Deep inside a large model, only the way to the selection is spelled out.
  const way = new Set(viewer.selectedBox < 0 ? [] : scene.levelsAround(viewer.selectedBox));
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
    const entry = make(
      'div',
      '',
      make('div', box.id === viewer.selectedBox ? 'row current' : 'row', toggle, name),
    );
    const isListed = way.has(box.inner) || box.id === viewer.selectedBox || rows++ < 150;
    if (isOpen && isListed)
      appendSome(entry.appendChild(make('div', 'children')), framesIn(box.inner), showFrame, 300);
    return entry;
  };
  const tree = make('div');
  appendSome(tree, framesIn(0), showFrame, 300);
  element('tree').replaceChildren(tree);
  document.body.classList.toggle('treeless', scene.frameOf.length === 1);
}
