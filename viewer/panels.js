// The toolbar, the legend and the panel of details.
import { detailsOf, frameDetails, modelDetails, showFact } from './details.js';
import { button, element, keepingFocus, make, menu } from './dom.js';

/** @import { Viewer } from './viewer.js' */

/** @param {Viewer} viewer */
export function fillToolbar(viewer) {
  const { scenes, colourings, diagnostics, fallbacks } = viewer.manifest;
  element('graphs').replaceChildren(
    ...scenes.map(({ name }, index) => new Option(name || `graph ${index}`)),
  );
  element('graphs').hidden = scenes.length === 1;
  element('colourings').replaceChildren(
    ...colourings.map(({ name }) => new Option(`Colour by ${name}`)),
  );
  element('changes').hidden = !viewer.manifest.isDiff;
  element('model').textContent = document.title;
  const culprits = diagnostics.filter(({ isCulprit }) => isCulprit).length;
  const counts = { fallback: fallbacks, culprit: culprits, warning: diagnostics.length - culprits };
  for (const [noun, count] of Object.entries(counts)) {
    element(`${noun}s`).hidden = count === 0;
    element(`${noun}s`).textContent = `${count} ${noun}${count === 1 ? '' : 's'}`;
  }
}

/** @param {Viewer} viewer */
export function showSettings({ manifest, graph, colouring, showsAll }) {
  menu('graphs').selectedIndex = graph;
  menu('colourings').selectedIndex = colouring;
  element('plumbing').hidden = !manifest.scenes[graph].hasPlumbing;
  element('plumbing').ariaPressed = String(showsAll);
  const { title, legend, notes } = manifest.colourings[colouring];
  element('legend').replaceChildren(
    ...(title ? [make('b', '', title)] : []),
    ...legend.map(({ label, header, border, isDashed }) => {
      const swatch = make('i');
      swatch.style.background = header;
      swatch.style.border = `1px ${isDashed ? 'dashed' : 'solid'} ${border}`;
      return make('div', '', swatch, label);
    }),
    ...notes.map((note) => make('p', '', note)),
  );
}

/** Names the frames around the middle of the screen whose titles are above it. @param {Viewer} viewer */
export function showPath(viewer) {
  const { scene, camera } = viewer;
  const { spot } = scene.probe(camera.x, camera.y);
  const around = spot
    ? [...scene.clustersAround(spot.box.id).map((cluster) => scene.frameOf[cluster]), spot.box.id]
    : [];
  const frames = around
    .map((box) => scene.locate(box))
    .filter(({ item, y }) => item.opened && y < camera.view.y);
  const key = [
    viewer.pass,
    viewer.graph,
    viewer.showsAll,
    ...frames.map(({ box }) => box.id),
  ].join();
  if (element('path').dataset.key === key) return;
  element('path').dataset.key = key;
  const links = frames.map(({ box }) => button('', () => viewer.showFrame(box.id), box.title));
  keepingFocus(element('path'), () => element('path').replaceChildren(...links));
}

/** @param {Viewer} viewer */
export async function showDetails(viewer) {
  const { manifest, graph, subject, selectedBox } = viewer;
  const frame = subject < 0 && selectedBox >= 0 ? viewer.scene.itemOf(selectedBox).box : null;
  const { title, subtitle, facts } = frame
    ? frameDetails(manifest, frame)
    : await (subject < 0 ? modelDetails(manifest, graph) : detailsOf(manifest, subject));
  if (subject !== viewer.subject || selectedBox !== viewer.selectedBox) return;
  if (manifest !== viewer.manifest || graph !== viewer.graph) return;

  const actions = make('div', 'actions');
  if (subject >= 0) {
    for (const [direction, label] of /** @type {const} */ ([
      ['before', '↑ Upstream'],
      ['after', '↓ Downstream'],
    ])) {
      actions.appendChild(button('', () => viewer.light(direction), label)).ariaPressed = String(
        viewer.direction === direction,
      );
    }
  } else if (frame?.inner) {
    actions.append(
      button('', () => viewer.toggle(selectedBox), 'Expand or collapse'),
      button('', () => viewer.expandAll(), 'Expand all'),
    );
  } else if (!frame) {
    for (const label of ['Warnings', 'Culprits']) {
      const lines = manifest.diagnostics
        .filter(({ isCulprit }) => isCulprit === (label === 'Culprits'))
        .map(({ message, subject: link }) => ({ cells: [message], link, isStressed: false }));
      if (lines.length > 0) facts.unshift({ label, form: 'text', lines });
    }
  }
  for (const action of actions.querySelectorAll('button'))
    action.dataset.key = action.textContent ?? '';
  const heading = make('header', '', make('h2', '', title), make('p', '', subtitle), actions);
  const sections = facts.map((fact) => showFact(fact, (link) => viewer.reveal(link)));
  keepingFocus(element('details'), () => element('details').replaceChildren(heading, ...sections));
  element('details').scrollTop = 0;
}
