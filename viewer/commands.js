// The commands behind keys and buttons. The table also fills the help.
import { announce, control, element, make, menu } from './dom.js';
import { describeView } from './link.js';
import { memoryChart } from './memory.js';
import { CHANGES } from './search.js';

/** @import { Viewer } from './viewer.js' */
/** @typedef {{keys: string[], button?: string, help: string, run: (key: string) => unknown}} Command */

/** @param {Viewer} viewer */
async function copyLink(viewer) {
  const link = `${location.href.split('#')[0]}#${describeView(viewer)}`;
  try {
    await navigator.clipboard.writeText(link);
    announce('Link copied');
  } catch {
    announce('This browser keeps its clipboard closed; the link is in the address bar');
  }
}

/**
 * @param {Viewer} viewer
 * @param {import('./stage.js').Stage} stage
 * @param {import('./finder.js').Finder} finder
 * @param {import('./table.js').Table} table
 * @returns {Command[]}
 */
function commandsOf(viewer, stage, finder, table) {
  const help = /** @type {HTMLDialogElement} */ (element('help'));
  /** @type {Record<string, [number, number]>} */
  const steps = {
    ArrowLeft: [-80, 0],
    ArrowRight: [80, 0],
    ArrowUp: [0, -80],
    ArrowDown: [0, 80],
    PageUp: [0, -600],
    PageDown: [0, 600],
  };
  /** @param {number} factor */
  const zoom = (factor) =>
    viewer.moveCamera((camera) => camera.zoom(factor, viewer.scene.arranged()));
  const toggleSelected = () => viewer.selectedBox >= 0 && viewer.toggle(viewer.selectedBox);
  const switchTheme = () => {
    const { dataset } = document.documentElement;
    dataset.theme = dataset.theme === 'dark' ? 'light' : 'dark';
    viewer.refresh();
  };
  const nextColouring = () => {
    viewer.colouring = (viewer.colouring + 1) % viewer.manifest.colourings.length;
    viewer.refresh();
  };
  const clear = () => {
    if (viewer.subject >= 0 || viewer.selectedBox >= 0) return viewer.select(-1, -1);
    control('search').value = '';
    return finder.search();
  };
  const chart = memoryChart();
  element('memory').hidden = !chart;
  const toggleChart = {
    keys: ['m'],
    button: 'memory',
    help: 'Hide or show the memory chart',
    run: () => chart?.toggleAttribute('hidden'),
  };
  /** @type {Command} */
  const stepThroughPasses = {
    keys: ['[', ']'],
    help: 'Previous or next pass',
    run: (key) => viewer.switchPass(viewer.pass + (key === '[' ? -1 : 1)),
  };
  return [
    { keys: ['/'], help: 'Search', run: () => control('search').select() },
    {
      keys: ['n', 'N'],
      help: 'Next or previous hit',
      run: (key) => finder.step(key === 'n' ? 1 : -1),
    },
    {
      keys: Object.keys(steps),
      help: 'Pan',
      run: (key) => viewer.moveCamera((camera) => camera.pan(...steps[key])),
    },
    { keys: ['+', '='], button: 'closer', help: 'Zoom in', run: () => zoom(1.3) },
    { keys: ['-'], button: 'farther', help: 'Zoom out', run: () => zoom(1 / 1.3) },
    {
      keys: ['0'],
      button: 'fit',
      help: 'Fit the picture',
      run: () => viewer.moveCamera((camera) => camera.fit(viewer.scene.arranged())),
    },
    { keys: ['Enter'], help: 'Expand or collapse the selected module', run: toggleSelected },
    {
      keys: ['e'],
      button: 'expand',
      help: 'Expand everything, or all of the selected module',
      run: () => viewer.expandAll(),
    },
    {
      keys: ['o'],
      button: 'overview',
      help: 'Back to the overview',
      run: () => viewer.showOverview(),
    },
    {
      keys: ['k', 'j'],
      help: 'Go to a producer or a user',
      run: (key) => viewer.walk(key === 'k' ? 'before' : 'after'),
    },
    {
      keys: ['u', 'd'],
      help: 'Light up all upstream or downstream',
      run: (key) => viewer.light(key === 'u' ? 'before' : 'after'),
    },
    {
      keys: ['s'],
      button: 'plumbing',
      help: 'Show or hide shape arithmetic, quantize pairs and other plumbing',
      run: () => viewer.togglePlumbing(),
    },
    { keys: ['b'], button: 'tabulate', help: 'Show or hide the table', run: () => table.toggle() },
    ...(viewer.pass < 0 ? [] : [stepThroughPasses]),
    ...(chart ? [toggleChart] : []),
    { keys: ['c'], help: 'Next colouring', run: nextColouring },
    { keys: ['l'], button: 'link', help: 'Copy a link to this view', run: () => copyLink(viewer) },
    {
      keys: ['S'],
      button: 'svg',
      help: 'Save the picture, as it is folded, as SVG',
      run: () => stage.saveSvg(),
    },
    { keys: ['P'], button: 'png', help: 'Save the screen as PNG', run: () => stage.savePng() },
    {
      keys: ['p'],
      button: 'panels',
      help: 'Hide or show the panels',
      run: () => document.body.classList.toggle('bare'),
    },
    { keys: ['t'], button: 'theme', help: 'Light or dark', run: switchTheme },
    { keys: ['Escape'], help: 'Clear the selection, and then the search', run: clear },
    {
      keys: ['?'],
      button: 'keys',
      help: 'This help',
      run: () => (help.open ? help.close() : help.showModal()),
    },
  ];
}

/** @type {(...parts: Parameters<typeof commandsOf>) => void} */
export function followCommands(viewer, stage, finder, table) {
  const commands = commandsOf(viewer, stage, finder, table);
  for (const { keys, button, help, run } of commands) {
    const names = keys.length > 4 ? ['←', '↑', '→', '↓'] : keys;
    element('key-list').append(
      make('dt', '', ...names.map((key) => make('kbd', '', key))),
      make('dd', '', help),
    );
    if (button)
      Object.assign(element(button), {
        title: `${help} (${keys[0]})`,
        onclick: () => run(keys[0]),
      });
  }
  for (const id of ['model', 'warnings', 'culprits']) {
    element(id).onclick = () => {
      document.body.classList.remove('bare');
      viewer.select(-1, -1);
    };
  }
  for (const [id, query] of Object.entries({ changes: CHANGES, fallbacks: 'is:fallback' })) {
    element(id).onclick = () => {
      control('search').value = query;
      finder.search();
    };
  }
  element('help').onclick = () => /** @type {HTMLDialogElement} */ (element('help')).close();
  menu('graphs').onchange = () => viewer.switchGraph(menu('graphs').selectedIndex);
  menu('colourings').onchange = () => {
    viewer.colouring = menu('colourings').selectedIndex;
    viewer.refresh();
  };
  addEventListener('keydown', (event) => {
    const { key, target } = event;
    const isForControl =
      target instanceof HTMLInputElement ||
      (target instanceof HTMLSelectElement && key.length > 1) ||
      (target instanceof HTMLButtonElement && key === 'Enter') ||
      (element('help').hasAttribute('open') && key !== '?');
    const command = commands.find(({ keys }) => keys.includes(key));
    if (!command || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    command.run(key);
  });
}
