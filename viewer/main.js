import { followCommands } from './commands.js';
import { announce } from './dom.js';
import { Finder } from './finder.js';
import { followHistory } from './history.js';
import { restoreView } from './link.js';
import { followChart } from './memory.js';
import { fillToolbar, showDetails, showPath, showSettings } from './panels.js';
import { followPasses, readPasses } from './passes.js';
import { followPointer } from './pointer.js';
import { Stage } from './stage.js';
import { Table } from './table.js';
import { showTree } from './tree.js';
import { Viewer } from './viewer.js';

addEventListener('error', ({ message }) => announce(`The viewer failed: ${message}`));
addEventListener('unhandledrejection', ({ reason }) => announce(`The viewer failed: ${reason}`));
document.documentElement.dataset.theme = matchMedia('(prefers-color-scheme: dark)').matches
  ? 'dark'
  : 'light';

const page = new Viewer(await readPasses());
const pageStage = new Stage(page);
const pageFinder = new Finder(page);
const pageTable = new Table(page);
followPasses(page);
followChart(page);
page.addEventListener('model', () => fillToolbar(page));
page.addEventListener('selection', () => showDetails(page));
page.addEventListener('picture', () => {
  showSettings(page);
  showTree(page);
  showPath(page);
});
page.addEventListener('camera', () => showPath(page));

await restoreView(page, location.hash.slice(1));
pageFinder.search();
// Which panels there are is known only now.
pageStage.measure();
if (!location.hash && page.subject < 0) page.startCamera();
pageStage.paint();
pageStage.followSize();
followPointer(page, pageStage.canvas);
followCommands(page, pageStage, pageFinder, pageTable);
followHistory(page, () => pageFinder.search());
pageFinder.indexWhenIdle();
// Inside irlens.html, no link leads back here, and dropped files are for that page.
if (location.protocol === 'blob:') {
  document.getElementById('link')?.remove();
  addEventListener('dragenter', (event) => {
    if (event.dataTransfer?.types.includes('Files')) parent.postMessage('files-dragged', '*');
  });
}
// For tests and benchmarks.
Object.assign(window, { irlens: { viewer: page, stage: pageStage, finder: pageFinder } });
document.body.dataset.ready = '';
