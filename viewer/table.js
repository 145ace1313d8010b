// The table of nodes or modules, with a column for each series. Its rows are the picture's boxes.
import { Shape } from './cluster.js';
import { button, element, keepingFocus, make } from './dom.js';

/** @import { Box } from './cluster.js' */
/** @import { Scene } from './scene.js' */
/** @typedef {{box: Box, texts: string[]}} TableRow */

const ROWS_AT_ONCE = 200;
// Of a larger graph, only the boxes in frames that have been opened are listed.
const MOST_LISTED_BOXES = 300_000;
const NODE_COLUMNS = ['Operator', 'Node', 'Module'];
const MODULE_COLUMNS = ['Module', 'Class', 'Contents'];

/** @type {(scene: Scene, ofModules: boolean) => TableRow[]} */
function rowsOf(scene, ofModules) {
  const isWhole = scene.clusterOf.length <= MOST_LISTED_BOXES;
  /** @type {TableRow[]} */
  const rows = [];
  const pending = [{ number: 0, path: '' }];
  for (const { number, path } of pending) {
    for (const { box } of scene.cluster(number).items) {
      if (!box) continue;
      const { inner, shape, title, badge, subtitle, tooltip, isRepeated, id } = box;
      const isModule = shape === Shape.moduleFrame;
      const own = isModule && !isRepeated ? tooltip.split('\n')[0] : '';
      if (inner && (isWhole || scene.isOpen[inner]))
        pending.push({ number: inner, path: own || path });
      if (ofModules ? isModule : shape === Shape.operation || (inner && scene.subjectOf[id] >= 0))
        rows.push({
          box,
          texts: ofModules
            ? [own !== path && own ? own : title, badge, subtitle]
            : [title, `${badge} ${subtitle}`, path],
        });
    }
  }
  return rows.sort((a, b) => a.box.id - b.box.id);
}

export class Table {
  panel = element('table');
  ofModules = false;
  /** A column of text, or 3 plus a colouring. -1 keeps the picture's order. */
  sortedBy = -1;
  isReversed = false;
  first = 0;
  /** @type {TableRow[]} */
  rows = [];
  /** @type {Scene | null} */
  scene = null;

  /** @param {import('./viewer.js').Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    viewer.addEventListener('selection', () => this.followSelection());
    viewer.addEventListener('picture', () => this.scene !== viewer.scene && this.fill());
  }

  toggle() {
    this.panel.hidden = !this.panel.hidden;
    element('tabulate').ariaPressed = String(!this.panel.hidden);
    const { manifest, colouring } = this.viewer;
    if (this.sortedBy < 0 && manifest.colourings[colouring].total !== undefined)
      this.sortedBy = NODE_COLUMNS.length + colouring;
    this.fill();
  }

  fill() {
    if (this.panel.hidden) return;
    const { scene, manifest } = this.viewer;
    this.scene = scene;
    this.rows = rowsOf(scene, this.ofModules);
    const series = this.sortedBy - NODE_COLUMNS.length;
    const sign = this.isReversed ? -1 : 1;
    if (series >= 0 && series < manifest.colourings.length) {
      // The largest come first, and what has no number last either way.
      this.rows.sort((a, b) => {
        const [x, y] = [a.box.paints[series].number, b.box.paints[series].number];
        return Number.isNaN(x) || Number.isNaN(y)
          ? Number(Number.isNaN(x)) - Number(Number.isNaN(y))
          : sign * (y - x);
      });
    } else if (this.sortedBy >= 0 && series < 0) {
      const { compare } = new Intl.Collator('en', { numeric: true });
      this.rows.sort((a, b) => sign * compare(a.texts[this.sortedBy], b.texts[this.sortedBy]));
    }
    this.first = 0;
    this.show();
  }

  followSelection() {
    const { scene, selectedBox } = this.viewer;
    if (this.panel.hidden) return;
    const isModule = selectedBox >= 0 && scene.itemOf(selectedBox).box?.shape === Shape.moduleFrame;
    if (this.scene !== scene || (selectedBox >= 0 && isModule !== this.ofModules)) {
      if (selectedBox >= 0) this.ofModules = isModule;
      this.fill();
    }
    const place = this.rows.findIndex(({ box }) => box.id === selectedBox);
    if (place >= 0) this.first = place - (place % ROWS_AT_ONCE);
    this.show();
    this.panel.querySelector('.current')?.scrollIntoView({ block: 'nearest' });
  }

  /** @param {number} column */
  sortBy(column) {
    this.isReversed = this.sortedBy === column && !this.isReversed;
    this.sortedBy = column;
    this.fill();
  }

  controls() {
    const { rows, first } = this;
    /** @type {(label: string, isPressed: boolean, change: () => void) => HTMLElement} */
    const choice = (label, isPressed, change) => {
      const made = button('', change, label);
      made.dataset.key = label;
      made.ariaPressed = String(isPressed);
      return made;
    };
    /** @param {boolean} ofModules */
    const list = (ofModules) => () => {
      this.ofModules = ofModules;
      this.fill();
    };
    /** @param {number} to */
    const turn = (to) => () => {
      if (to >= 0 && to < rows.length) this.first = to;
      this.show();
    };
    const last = Math.min(first + ROWS_AT_ONCE, rows.length);
    const isWhole = this.viewer.scene.clusterOf.length <= MOST_LISTED_BOXES;
    return make(
      'div',
      'actions',
      choice('Nodes', !this.ofModules, list(false)),
      choice('Modules', this.ofModules, list(true)),
      ...(rows.length > ROWS_AT_ONCE
        ? [
            choice('Previous', false, turn(first - ROWS_AT_ONCE)),
            choice('Next', false, turn(first + ROWS_AT_ONCE)),
          ]
        : []),
      make(
        'span',
        '',
        `${Math.min(first + 1, last)}–${last} of ${rows.length.toLocaleString('en')}`,
      ),
      make('span', '', isWhole ? '' : 'in the open modules'),
    );
  }

  show() {
    const { viewer } = this;
    const series = [...viewer.manifest.colourings.entries()].filter(
      ([, c]) => c.total !== undefined,
    );
    /** @type {(label: string, column: number, note?: string) => HTMLElement} */
    const heading = (label, column, note = '') => {
      const sort = button('', () => this.sortBy(column), label, make('small', '', note));
      sort.dataset.key = `column ${column}`;
      const isNumber = column >= NODE_COLUMNS.length;
      const cell = make('th', isNumber ? 'number' : '', sort);
      if (column === this.sortedBy)
        cell.ariaSort = isNumber === this.isReversed ? 'ascending' : 'descending';
      return cell;
    };
    /** @param {TableRow} row */
    const showRow = ({ box, texts }) => {
      const go = () => viewer.showFrame(box.id);
      const name = make('button', '', texts[0]);
      name.dataset.key = `row ${box.id}`;
      const figures = series.map(([index, { whole }]) => {
        const { text, number } = box.paints[index];
        const share = whole && number > 0 ? `${((100 * number) / whole).toFixed(1)}%` : '';
        return make('td', 'number', text || (number === 0 ? '0' : ''), make('small', '', share));
      });
      const cells = [name, ...texts.slice(1)].map((content) => make('td', '', content));
      const made = make('tr', box.id === viewer.selectedBox ? 'current' : '', ...cells, ...figures);
      made.onclick = go;
      return made;
    };
    const headings = [
      ...(this.ofModules ? MODULE_COLUMNS : NODE_COLUMNS).map((label, i) => heading(label, i)),
      ...series.map(([i, { title, total }]) => heading(title, NODE_COLUMNS.length + i, total)),
    ];
    const shown = this.rows.slice(this.first, this.first + ROWS_AT_ONCE);
    keepingFocus(this.panel, () => {
      element('table-controls').replaceChildren(this.controls());
      element('table-rows').replaceChildren(
        make('thead', '', make('tr', '', ...headings)),
        make('tbody', '', ...shown.map(showRow)),
      );
    });
  }
}
