// Text search: finds the nodes and values whose details contain every word of the query.
import { unpack } from './chunk.js';
import { readDetails } from './details.js';

/** @typedef {{subject: number, title: string, subtitle: string, name: string, words: string}} Entry */

// These facts describe a subject's neighbours, or repeat other facts.
const UNSEARCHED = new Set(['Users', 'From', 'Metadata', 'Subgraphs', 'Weight']);

// The index is built in small batches, so that the page responds to input meanwhile.
const CHUNKS_AT_ONCE = 2;
/** The word that finds all changes of a diff. */
export const CHANGES = 'is:changed';

/**
 * @param {Entry[]} entries
 * @param {import('./chunk.js').Chunk} chunk
 * @param {number} first
 */
function addEntries(entries, chunk, first) {
  for (let index = 0; index < chunk.size; index++) {
    const isSearched = chunk.record(index).number() > 0;
    if (!isSearched) continue;
    const { title, subtitle, facts } = readDetails(chunk.record(index), first + index);
    const words = [title, subtitle];
    for (const { label, lines } of facts) {
      if (UNSEARCHED.has(label)) continue;
      if (label === 'Change' && lines[0].cells[0] !== 'retyped') words.push(CHANGES);
      for (const { cells, link } of lines) if (link < 0) words.push(cells.join(' '));
    }
    const name = `${title} ${subtitle}`.toLowerCase();
    entries.push({
      subject: first + index,
      title,
      subtitle,
      name,
      words: words.join('\n').toLowerCase(),
    });
  }
}

/**
 * @param {import('./chunk.js').Manifest} manifest
 * @returns {Promise<Entry[]>}
 */
export async function buildIndex({ whole, detailsPerChunk }) {
  /** @type {Entry[]} */
  const entries = [];
  const count = Math.ceil(whole / detailsPerChunk);
  for (let first = 0; first < count; first += CHUNKS_AT_ONCE) {
    const numbers = Array.from(
      { length: Math.min(CHUNKS_AT_ONCE, count - first) },
      (_, i) => first + i,
    );
    const chunks = await Promise.all(numbers.map((number) => unpack(`details-${number}`)));
    chunks.forEach((chunk, i) => addEntries(entries, chunk, numbers[i] * detailsPerChunk));
  }
  return entries;
}

/**
 * Whole operators and names come first, then parts of them, and each kind in the file's order.
 * @param {Entry[]} entries
 * @param {string} query
 */
export function findAll(entries, query) {
  const terms = query
    .toLowerCase()
    .split(/[\s=]+/)
    .filter(Boolean);
  if (terms.length === 0) return [];
  /** @type {Entry[][]} */
  const tiers = [[], [], []];
  const padded = terms.map((term) => ` ${term} `);
  for (const entry of entries) {
    if (!terms.every((term) => entry.words.includes(term))) continue;
    const isNamed = terms.every((term) => entry.name.includes(term));
    tiers[!isNamed ? 2 : padded.some((term) => ` ${entry.name} `.includes(term)) ? 0 : 1].push(
      entry,
    );
  }
  return tiers.flat();
}
