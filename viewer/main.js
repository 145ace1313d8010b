import { readManifest } from './chunk.js';
import { followCommands } from './commands.js';
import { announce } from './dom.js';
import { Finder } from './finder.js';
import { describeView, restoreView } from './link.js';
import { followChart } from './memory.js';
import { fillToolbar, showDetails, showPath, showSettings } from './panels.js';
import { followPointer } from './pointer.js';
import { Stage } from './stage.js';
import { showTree } from './tree.js';
import { Viewer } from './viewer.js';

addEventListener('error', ({ message }) => announce(`The viewer failed: ${message}`));
addEventListener('unhandledrejection', ({ reason }) => announce(`The viewer failed: ${reason}`));
document.documentElement.dataset.theme = matchMedia('(prefers-color-scheme: dark)').matches
  ? 'dark'
  : 'light';

const page = new Viewer(await readManifest());
const pageStage = new Stage(page);
const pageFinder = new Finder(page);
fillToolbar(page);
followChart(page);
page.addEventListener('selection', () => showDetails(page));
page.addEventListener('picture', () => {
  showSettings(page);
  showTree(page);
  showPath(page);
});
page.addEventListener('camera', () => showPath(page));

async function followAddress() {
  await restoreView(page, location.hash.slice(1));
  pageFinder.search();
}
await followAddress();
addEventListener('hashchange', followAddress);
// Which panels there are is known only now.
pageStage.measure();
if (!location.hash && page.subject < 0) page.startCamera();
pageStage.paint();
pageStage.followSize();
followPointer(page, pageStage.canvas);
followCommands(page, pageStage, pageFinder);

// A page inside a notebook has no address of its own.
let addressTimer = 0;
for (const change of location.protocol === 'about:' ? [] : ['camera', 'picture']) {
  page.addEventListener(change, () => {
    clearTimeout(addressTimer);
    addressTimer = window.setTimeout(
      () => history.replaceState(null, '', `#${describeView(page)}`),
      200,
    );
  });
}
pageFinder.indexWhenIdle();
// For tests and benchmarks.
Object.assign(window, { irlens: { viewer: page, stage: pageStage, finder: pageFinder } });
document.body.dataset.ready = '';
