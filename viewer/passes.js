// The list of passes, which src/render/page/passes.cpp packs, and following a node through them.
import { unpack } from './chunk.js';
import { button, element, make } from './dom.js';

/** @typedef {{name: string, part: string, against: number, lines: string[]}} Pass */
/** @typedef {{passes: Pass[], note: string}} PassList */

/** @returns {Promise<PassList>} */
export async function readPasses() {
  return document.getElementById('passes')
    ? JSON.parse((await unpack('passes')).record(0).text())
    : { passes: [], note: '' };
}

/**
 * What a node of one pass is in another. `lostAt` is the pass that has or had no counterpart.
 * @param {Pass[]} passes
 * @param {number} node
 * @param {number} from
 * @param {number} to
 */
export async function counterpart(passes, node, from, to) {
  const chain = [];
  let at = Math.max(from, to);
  for (; at > Math.min(from, to); at = passes[at].against) chain.push(at);
  if (at !== Math.min(from, to)) return { node: -1, isGuess: false, lostAt: -1 };
  let isGuess = false;
  for (const pass of from < to ? chain.reverse() : chain) {
    const reader = (await unpack(`${pass}/counterparts`)).record(from < to ? 0 : 1);
    for (let skipped = 0; skipped < 2 * node; skipped++) reader.number();
    node = reader.index();
    isGuess ||= reader.number() > 0;
    if (node < 0) return { node, isGuess, lostAt: pass };
  }
  return { node, isGuess, lostAt: -1 };
}

/** @param {import('./viewer.js').Viewer} viewer */
export function followPasses(viewer) {
  const { passes, note } = viewer.passList;
  const list = element('steps');
  list.hidden = passes.length === 0;
  document.body.classList.toggle('staged', !list.hidden);
  const rows = passes.map(({ name, part, lines }, index) =>
    button(
      'hit step',
      () => viewer.switchPass(index),
      make('b', '', name),
      make('span', '', part),
      ...lines.map((line) => Object.assign(make('small', '', line), { title: line })),
    ),
  );
  list.append(make('h3', '', 'Passes'), ...rows, make('p', '', note));
  viewer.addEventListener('model', () => {
    rows.forEach((row, index) => row.classList.toggle('current', index === viewer.pass));
    rows[viewer.pass]?.scrollIntoView({ block: 'nearest' });
  });
}
