// The model's own edges, which do not depend on what is folded or hidden. pack_flow in
// src/render/page/details.cpp writes them.

const MOST_STAND_INS = 64;

export class Flow {
  /**
   * @param {import('./chunk.js').Chunk} chunk
   * @param {import('./chunk.js').Manifest} manifest
   */
  constructor(chunk, manifest) {
    this.size = manifest.whole;
    this.nodes = manifest.nodes;
    /** By node, or -1 in a function. */
    this.sceneOf = new Int32Array(manifest.nodes);
    /** @type {[number[], number[]]} An edge leads from a value to a node, or the other way. */
    const [tails, heads] = [[], []];
    const reader = chunk.record(0);
    for (let node = 0, value = 0; node < manifest.nodes; node++) {
      this.sceneOf[node] = reader.index();
      for (const [values, nodes] of [
        [tails, heads],
        [heads, tails],
      ]) {
        for (let left = reader.number(); left > 0; left--) {
          values.push((value = reader.delta(value)));
          nodes.push(node);
        }
      }
    }
    this.before = adjacency(this.size, heads, tails);
    this.after = adjacency(this.size, tails, heads);
  }

  /**
   * Breadth-first search. Gives for each subject whether it is this one or can be reached from it.
   * @param {number} subject
   * @param {'before' | 'after'} direction
   */
  reach(subject, direction) {
    const reached = new Uint8Array(this.size);
    reached[subject] = 1;
    const pending = [subject];
    for (const current of pending) {
      for (const next of this[direction](current)) {
        if (!reached[next]) pending.push(next);
        reached[next] = 1;
      }
    }
    return reached;
  }

  /**
   * The subjects whose box can stand for one that has none, nearest first: a value's producer, and
   * the users of a constant or of its aliases.
   * @param {number} subject
   */
  standIns(subject) {
    const found = new Set([subject, ...(subject < this.nodes ? [] : this.before(subject))]);
    for (const current of found) {
      if (found.size > MOST_STAND_INS) break;
      for (const next of this.after(current).subarray(0, MOST_STAND_INS)) found.add(next);
    }
    return [...found];
  }
}

/**
 * Groups items by key, in compressed sparse row form.
 * @param {number} size
 * @param {number[]} keys
 * @param {number[]} items
 * @returns {(key: number) => Int32Array}
 */
function adjacency(size, keys, items) {
  const starts = new Int32Array(size + 2);
  for (const key of keys) starts[key + 2]++;
  for (let key = 2; key < starts.length; key++) starts[key] += starts[key - 1];
  const sorted = new Int32Array(items.length);
  keys.forEach((key, i) => (sorted[starts[key + 1]++] = items[i]));
  return (key) => sorted.subarray(starts[key], starts[key + 1]);
}
