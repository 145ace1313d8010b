// The toolbar, the legend and the panel of details.
import { detailsOf, frameDetails, showFact } from './details.js';
import { button, element, make, menu } from './dom.js';

/** @import { Viewer } from './viewer.js' */

/** @param {Viewer} viewer */
export function fillToolbar(viewer) {
  const { scenes, colourings, diagnostics } = viewer.manifest;
  element('graphs').append(
    ...scenes.map(({ name }, index) => new Option(name || `graph ${index}`)),
  );
  element('graphs').hidden = scenes.length === 1;
  element('colourings').append(...colourings.map(({ name }) => new Option(`Colour by ${name}`)));
  element('changes').hidden = !viewer.manifest.isDiff;
  element('model').textContent = document.title;
  element('warnings').hidden = diagnostics.length === 0;
  element('warnings').textContent =
    `${diagnostics.length} warning${diagnostics.length === 1 ? '' : 's'}`;
}

/** @param {Viewer} viewer */
export function showSettings({ manifest, graph, colouring, hidesShapes }) {
  menu('graphs').selectedIndex = graph;
  menu('colourings').selectedIndex = colouring;
  element('shapes').hidden = !manifest.scenes[graph].hasShapes;
  element('shapes').ariaPressed = String(hidesShapes);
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
  const key = [viewer.graph, viewer.hidesShapes, ...frames.map(({ box }) => box.id)].join();
  if (element('path').dataset.key === key) return;
  element('path').dataset.key = key;
  element('path').replaceChildren(
    ...frames.map(({ box }) => button('', () => viewer.showFrame(box.id), box.title)),
  );
}

/** @param {Viewer} viewer */
export async function showDetails(viewer) {
  const { manifest, subject, selectedBox } = viewer;
  const frame = subject < 0 && selectedBox >= 0 ? viewer.scene.itemOf(selectedBox).box : null;
  const { title, subtitle, facts } = frame
    ? frameDetails(manifest, frame)
    : await detailsOf(manifest, subject < 0 ? manifest.whole : subject);
  if (subject !== viewer.subject || selectedBox !== viewer.selectedBox) return;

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
  } else if (!frame && manifest.diagnostics.length > 0) {
    const lines = manifest.diagnostics.map(({ message, subject: link }) => ({
      cells: [message],
      link,
      isStressed: false,
    }));
    facts.unshift({ label: 'Warnings', form: 'text', lines });
  }
  const heading = make('header', '', make('h2', '', title), make('p', '', subtitle), actions);
  element('details').replaceChildren(
    heading,
    ...facts.map((fact) => showFact(fact, (link) => viewer.reveal(link))),
  );
  element('details').scrollTop = 0;
}
