// Reads the facts about a node, a value or the model, which src/render/page/details.cpp packs, and
// shows them in the details panel.
import { unpack } from './chunk.js';
import { appendSome, button, make } from './dom.js';

/** @typedef {{cells: string[], link: number, isStressed: boolean}} Line */
/** @typedef {{label: string, form: string, lines: Line[]}} Fact */
/** @typedef {{title: string, subtitle: string, note: string, tags: string, facts: Fact[]}} Details */

const FORMS = ['text', 'table', 'code', 'bars'];

/**
 * @param {import('./chunk.js').RecordReader} reader
 * @param {number} subject
 * @returns {Details}
 */
export function readDetails(reader, subject) {
  const readLine = () => {
    const flags = reader.number();
    const link = flags & 1 ? reader.delta(subject) : -1;
    return {
      link,
      isStressed: (flags & 2) !== 0,
      cells: reader.list(() => reader.text(), flags >> 2),
    };
  };
  reader.number(); // Whether the search looks at it.
  return {
    title: reader.text(),
    subtitle: reader.text(),
    note: reader.text(),
    tags: reader.text(),
    facts: reader.list(() => ({
      label: reader.text(),
      form: FORMS[reader.number()],
      lines: reader.list(readLine),
    })),
  };
}

/**
 * @param {import('./chunk.js').Manifest} manifest
 * @param {number} subject
 */
export async function detailsOf({ prefix, detailsPerChunk }, subject) {
  const chunk = await unpack(`${prefix}details-${Math.floor(subject / detailsPerChunk)}`);
  return readDetails(chunk.record(subject % detailsPerChunk), subject);
}

/**
 * The whole model's, with the inputs and outputs of one graph.
 * @param {import('./chunk.js').Manifest} manifest
 * @param {number} graph
 */
export async function modelDetails(manifest, graph) {
  const { prefix, whole, scenes } = manifest;
  const [details, ports] = await Promise.all([
    detailsOf(manifest, whole),
    unpack(`${prefix}ports`),
  ]);
  details.facts.push(...readDetails(ports.record(graph), 0).facts);
  if (scenes.length > 1)
    details.subtitle = `${details.subtitle.trim()}, graph ${scenes[graph].name}`;
  return details;
}

/**
 * @param {import('./chunk.js').Manifest} manifest
 * @param {import('./cluster.js').Box} box
 * @returns {Details}
 */
export function frameDetails({ colourings }, { title, badge, tooltip, subtitle, rows, paints }) {
  /** @type {(label: string, texts: string[]) => Fact} */
  const fact = (label, texts) => ({
    label,
    form: 'text',
    lines: texts.filter(Boolean).map((text) => ({ cells: [text], link: -1, isStressed: false })),
  });
  const contents = [
    subtitle,
    ...rows.map(({ key, value }) => `${key} ${value}`.trim()),
    ...paints.map(({ text }, i) => text && `${colourings[i].name} ${text}`),
  ];
  const facts = [fact('Path', tooltip.split('\n')), fact('Contents', contents)];
  return {
    title,
    subtitle: badge,
    note: '',
    tags: '',
    facts: facts.filter(({ lines }) => lines.length > 0),
  };
}

/** Each line is a bin: from, to, and a count. @param {Line[]} lines */
function showBars(lines) {
  const most = Math.max(...lines.map(({ cells }) => Number(cells[2])));
  const bars = lines.map(({ cells: [from, to, count] }) => {
    const bar = make('i');
    bar.style.height = count === '0' ? '0' : `max(1px, ${(100 * Number(count)) / most}%)`;
    bar.title = `${from} to ${to}: ${count}`;
    return bar;
  });
  const ends = [lines[0].cells[0], lines[lines.length - 1].cells[1]];
  return [
    make('div', 'bins', ...bars),
    make('div', 'axis', ...ends.map((end) => make('span', '', end))),
  ];
}

/**
 * @param {Fact} fact
 * @param {(subject: number) => unknown} follow
 */
export function showFact({ label, form, lines }, follow) {
  const list = make('div', `lines ${form}`);
  /** @param {Line} line */
  const showLine = ({ cells, link, isStressed }) => {
    const parts = cells.map((cell) => make('span', '', cell));
    const className = `line cells-${cells.length}${isStressed ? ' stressed' : ''}`;
    return link < 0
      ? make('div', className, ...parts)
      : button(className, () => follow(link), ...parts);
  };
  if (form === 'bars') list.append(...showBars(lines));
  else appendSome(list, lines, showLine, form === 'code' ? 60 : 12);
  const section = make('section', '', make('h3', '', label), list);
  section.dataset.fact = label;
  return section;
}
