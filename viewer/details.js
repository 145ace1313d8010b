// Reads the facts about a node, a value or the model, which src/render/page/details.cpp packs, and
// shows them in the details panel.
import { unpack } from './chunk.js';
import { appendSome, button, make } from './dom.js';

/** @typedef {{cells: string[], link: number, isStressed: boolean}} Line */
/** @typedef {{label: string, form: string, lines: Line[]}} Fact */
/** @typedef {{title: string, subtitle: string, isSearched: boolean, facts: Fact[]}} Details */

const FORMS = ['text', 'table', 'code'];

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
  return {
    isSearched: reader.number() > 0,
    title: reader.text(),
    subtitle: reader.text(),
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
export async function detailsOf({ detailsPerChunk }, subject) {
  const chunk = await unpack(`details-${Math.floor(subject / detailsPerChunk)}`);
  return readDetails(chunk.record(subject % detailsPerChunk), subject);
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
  const facts = [fact('Path', [tooltip]), fact('Contents', contents)];
  return {
    title,
    subtitle: badge,
    isSearched: false,
    facts: facts.filter(({ lines }) => lines.length > 0),
  };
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
  appendSome(list, lines, showLine, form === 'code' ? 60 : 12);
  const section = make('section', '', make('h3', '', label), list);
  section.dataset.fact = label;
  return section;
}
