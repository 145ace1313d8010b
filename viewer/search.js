// Text search: finds the nodes, values and modules whose details contain every word of the query.
import { unpack } from './chunk.js';
import { readDetails } from './details.js';

/**
 * @typedef {object} Entry
 * @property {number} subject For a module, a node in it.
 * @property {string} title
 * @property {string} subtitle
 * @property {string} note
 * @property {boolean} isModule
 * @property {string} name What it may be called, each between spaces. The rest is lower case too.
 * @property {string} words A line for each fact. Filters look at those that start with their name.
 */

// These facts describe a subject's neighbours, or repeat other facts.
const UNSEARCHED = /^(Users|From|Metadata|Subgraphs|Weight|Histogram)/;
/** @type {Record<string, string>} */
const FILTERS = { Module: 'module:', Source: 'source:', Results: 'type:' };

// The index is built in small batches, so that the page responds to input meanwhile.
const CHUNKS_AT_ONCE = 2;
/** The word that finds all changes of a diff. */
export const CHANGES = 'is:changed';

/**
 * @param {import('./details.js').Details} details
 * @param {number} subject
 * @param {boolean} isNode
 * @returns {Entry}
 */
function entryOf({ title, subtitle, note, tags, facts }, subject, isNode) {
  const words = [
    '',
    isNode ? `op:${title}` : `type:${subtitle}`,
    `name:${isNode ? subtitle : title}`,
    tags,
  ];
  for (const { label, lines } of facts) {
    if (UNSEARCHED.test(label)) continue;
    if (label === 'Warning') words.push('is:warning');
    for (const { cells, link } of lines) {
      if (label === 'Results') words.push(cells[0], `type:${cells[1] ?? ''}`, cells[2] ?? '');
      else if (link < 0) words.push((FILTERS[label] ?? '') + cells.join(' '));
    }
  }
  const alias = /^name:(.*)/m.exec(tags)?.[1] ?? '';
  return {
    subject,
    title,
    subtitle,
    note,
    isModule: false,
    name: ` ${title} ${subtitle} ${alias} `.toLowerCase(),
    words: `${words.join('\n')}\n`.toLowerCase(),
  };
}

/** @type {(chunk: import('./chunk.js').Chunk) => Entry[]} */
function moduleEntries(chunk) {
  const reader = chunk.record(0);
  let subject = 0;
  return reader.list(() => {
    const [title, subtitle] = [reader.text(), reader.text()];
    return {
      subject: (subject = reader.delta(subject)),
      title,
      subtitle,
      note: 'module',
      isModule: true,
      name: ` ${title} `.toLowerCase(),
      words: `\nis:module\nname:${title}\nmodule:${title}\n${subtitle}\n`.toLowerCase(),
    };
  });
}

/**
 * @param {import('./chunk.js').Manifest} manifest
 * @returns {Promise<Entry[]>}
 */
export async function buildIndex({ prefix, nodes, whole, detailsPerChunk }) {
  /** @type {Entry[]} */
  const entries = [];
  const count = Math.ceil(whole / detailsPerChunk);
  for (let first = 0; first < count; first += CHUNKS_AT_ONCE) {
    const numbers = Array.from(
      { length: Math.min(CHUNKS_AT_ONCE, count - first) },
      (_, i) => first + i,
    );
    const chunks = await Promise.all(numbers.map((number) => unpack(`${prefix}details-${number}`)));
    chunks.forEach((chunk, i) => {
      for (let index = 0; index < chunk.size; index++) {
        const subject = numbers[i] * detailsPerChunk + index;
        const isSearched = chunk.record(index).number() > 0;
        if (isSearched)
          entries.push(
            entryOf(readDetails(chunk.record(index), subject), subject, subject < nodes),
          );
      }
    });
  }
  return entries.concat(moduleEntries(await unpack(`${prefix}modules`)));
}

/** @param {string} text */
const literally = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/**
 * `layers.5` is not in `layers.50`, and `op:conv` is no `ConvTranspose`.
 * @param {string} term
 */
function patternOf(term) {
  const [, filter, rest] =
    /^(?:(op|type|name|module|source|is|change):(?!:))?(.*)/.exec(term) ?? [];
  const text = rest.split('*').map(literally).join('.*');
  const whole = /\d$/.test(rest) ? `${text}(?!\\d)` : text;
  if (filter === 'op') return new RegExp(`\nop:(.*[.:])?${text}_?[.\n]`);
  if (filter === 'is' || filter === 'change') return new RegExp(`\n${filter}:${text}`);
  if (filter === 'type') return new RegExp(`\ntype:(.*[^a-z\n])?${whole}`);
  // The names of the filters are no part of the text.
  return new RegExp(filter ? `\n${filter}:.*${whole}` : `${whole}(?![a-z]*:(?<=\n[a-z]+:)(?!:))`);
}

/**
 * Whole operators, names and paths come first, then their ends, then parts of them, and each kind
 * in the file's order.
 * @param {Entry[]} entries
 * @param {string} query
 */
export function findAll(entries, query) {
  const terms = query
    .toLowerCase()
    .split(/[\s=]+/)
    .filter(Boolean);
  if (terms.length === 0) return [];
  const patterns = terms.map(patternOf);
  const wholes = terms.map((term) => ` ${term} `);
  const ends = terms.map((term) => new RegExp(`[./:]${literally(term)}(\\.default)? `));
  /** @type {Entry[][]} */
  const tiers = [[], [], [], []];
  for (const entry of entries) {
    const { name, words } = entry;
    if (!patterns.every((pattern) => pattern.test(words))) continue;
    const isNamed = terms.every((term) => name.includes(term));
    const tier = !isNamed
      ? 3
      : wholes.some((whole) => name.includes(whole))
        ? 0
        : ends.some((end) => end.test(name))
          ? 1
          : 2;
    tiers[tier].push(entry);
  }
  return tiers.flat();
}
