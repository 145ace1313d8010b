// Keeps the page's address up to date. Each step is an entry for Back and Forward, and panning,
// zooming and typing only amend the entry.
import { describeView, restoreView } from './link.js';

const CAMERA_DELAY_MS = 200;
const STEP_DELAY_MS = 40;

/** @param {string} view */
function stepOf(view) {
  const parts = new URLSearchParams(view);
  for (const key of ['at', 'search']) parts.delete(key);
  return parts.toString();
}

/**
 * @param {import('./viewer.js').Viewer} viewer
 * @param {() => unknown} afterRestoring
 */
export function followHistory(viewer, afterRestoring) {
  let step = stepOf(describeView(viewer));
  let timer = 0;
  let restorations = 0;
  const record = () => {
    const view = describeView(viewer);
    history[stepOf(view) === step ? 'replaceState' : 'pushState'](null, '', `#${view}`);
    step = stepOf(view);
  };
  addEventListener('hashchange', async () => {
    clearTimeout(timer);
    restorations++;
    await restoreView(viewer, location.hash.slice(1));
    await afterRestoring();
    step = stepOf(describeView(viewer));
    restorations--;
  });
  // A page inside a notebook has no address of its own.
  if (location.protocol === 'about:') return;
  for (const [change, delay] of Object.entries({
    camera: CAMERA_DELAY_MS,
    picture: STEP_DELAY_MS,
  })) {
    viewer.addEventListener(change, () => {
      clearTimeout(timer);
      if (restorations === 0) timer = window.setTimeout(record, delay);
    });
  }
}
