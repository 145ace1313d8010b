// The view as the fragment of the page's address.
import { control } from './dom.js';
import { CHANGES } from './search.js';

/** @import { Viewer } from './viewer.js' */

/** @param {Viewer} viewer */
export function describeView(viewer) {
  const { scene, camera } = viewer;
  // Frames are listed where they differ from the overview or from all open, whichever is shorter.
  const clusters = [...scene.isOpen.keys()];
  const changed = clusters.filter((cluster) => scene.isOpen[cluster] !== scene.startsOpen[cluster]);
  const closed = clusters.filter((cluster) => !scene.isOpen[cluster]);
  const isMostlyOpen = closed.length < changed.length;
  return new URLSearchParams({
    ...(viewer.pass >= 0 && { pass: String(viewer.pass) }),
    graph: String(viewer.graph),
    [isMostlyOpen ? 'closed' : 'toggled']: (isMostlyOpen ? closed : changed).join('.'),
    at: [Math.round(camera.x), Math.round(camera.y), Number(camera.scale.toPrecision(5))].join('_'),
    colour: String(viewer.colouring),
    ...(viewer.showsAll && { nodes: 'all' }),
    ...(viewer.subject >= 0 && { subject: String(viewer.subject) }),
    ...(viewer.selectedBox >= 0 && { box: String(viewer.selectedBox) }),
    ...(viewer.direction && { lit: viewer.direction }),
    ...(control('search').value && { search: control('search').value }),
  }).toString();
}

/**
 * Parts of the fragment that do not fit this page are ignored.
 * @param {Viewer} viewer
 * @param {string} fragment
 */
export async function restoreView(viewer, fragment) {
  const view = new URLSearchParams(fragment);
  /** @type {(key: string, count: number, otherwise: number) => number} */
  const choice = (key, count, otherwise) =>
    /^\d+$/.test(view.get(key) ?? '') && Number(view.get(key)) < count
      ? Number(view.get(key))
      : otherwise;
  const { length } = viewer.passList.passes;
  await viewer.openModel(choice('pass', length, length - 1));
  const { manifest, camera } = viewer;
  viewer.colouring = choice('colour', manifest.colourings.length, manifest.firstColouring);
  await viewer.showGraph(
    choice('graph', manifest.scenes.length, manifest.mainScene),
    view.has('nodes'),
  );

  const { scene } = viewer;
  const listed = new Set((view.get('closed') ?? view.get('toggled') ?? '').split('.').map(Number));
  for (let cluster = 1; cluster < scene.isOpen.length; cluster++) {
    scene.setOpen(
      cluster,
      (view.has('closed') || scene.startsOpen[cluster] === 1) !== listed.has(cluster),
    );
  }
  const at = (view.get('at') ?? '').split('_').map(Number);
  if (at.length === 3 && at.every(Number.isFinite) && at[2] > 0)
    [camera.x, camera.y, camera.scale] = at;
  else viewer.startCamera();
  const lit = view.get('lit');
  viewer.direction = lit === 'before' || lit === 'after' ? lit : null;
  control('search').value =
    view.get('search') ?? (manifest.isDiff && !view.has('at') ? CHANGES : '');
  await viewer.select(
    choice('subject', manifest.whole, -1),
    choice('box', scene.clusterOf.length, -1),
  );
  if (!view.has('at') && manifest.focus < manifest.whole) await viewer.reveal(manifest.focus);
  viewer.refresh();
}
