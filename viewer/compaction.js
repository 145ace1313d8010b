// Horizontal compaction, after Brandes and Koepf. It repeats src/layout/compaction.cpp, and
// tests/viewer/test_layout.py compares the two.
import { ItemKind } from './cluster.js';

/** @import { Item, Cluster, Segment } from './cluster.js' */

const BOX_GAP = 18;
const LINE_GAP = 10;
const RELAX_ROUNDS = 3;
const ALIKE_WIDTHS = 3;

/**
 * A chain of items that vertical segments join. The lists hold another block and a distance.
 * @typedef {object} Block
 * @property {number} x
 * @property {number} middle
 * @property {[Block, number][]} left
 * @property {[Block, number][]} right
 * @property {[Block, number][]} attractions
 */

/** @param {Segment} segment */
export function upperX({ upper, wire }) {
  return upper.x + (upper.kind === ItemKind.dummy ? 0 : wire.offset);
}

/** @param {Segment} segment */
export function lowerX({ lower, offset }) {
  return lower.x + offset;
}

/** @type {(block: Block, floor: number) => number} */
const leastX = (block, floor) =>
  block.left.reduce((x, [other, gap]) => Math.max(x, other.x + gap), floor);
/** @type {(block: Block, ceiling: number) => number} */
const mostX = (block, ceiling) =>
  block.right.reduce((x, [other, gap]) => Math.min(x, other.x - gap), ceiling);

/**
 * Leaves each item's x relative to its block.
 * @param {Cluster} cluster
 * @param {(item: Item) => number} reachRight
 */
function relateBlocks(cluster, reachRight) {
  const count = cluster.items.reduce((most, item) => Math.max(most, item.block + 1), 0);
  /** @type {Block[]} */
  const blocks = Array.from({ length: count }, () => ({
    x: 0,
    middle: 0,
    left: [],
    right: [],
    attractions: [],
  }));
  /** @type {Item[]} By block. */
  const lastFrames = [];
  for (const item of cluster.items) {
    item.x = item.straight ? upperX(item.straight) - item.straight.offset : 0;
    if (!item.opened) continue;
    const above = lastFrames[item.block];
    if (above && Math.abs(above.width - item.width) * ALIKE_WIDTHS <= item.width) item.x = above.x;
    lastFrames[item.block] = item;
  }
  for (const rank of cluster.ranks) {
    for (let i = 1; i < rank.length; i++) {
      const [a, b] = [rank[i - 1], rank[i]];
      const reach = reachRight(a) + b.width / 2;
      const gap = a.x + reach + (reach === 0 ? LINE_GAP : BOX_GAP) - b.x;
      blocks[a.block].right.push([blocks[b.block], gap]);
      blocks[b.block].left.push([blocks[a.block], gap]);
    }
  }
  for (const item of cluster.items) {
    for (const segment of item.segments) {
      const [upper, lower] = [blocks[item.block], blocks[segment.lower.block]];
      if (upper === lower) continue;
      lower.attractions.push([upper, upperX(segment) - lowerX(segment)]);
      upper.attractions.push([lower, lowerX(segment) - upperX(segment)]);
    }
  }
  return blocks;
}

/** @param {Block} block */
function relax(block) {
  const targets = block.attractions
    .map(([other, offset]) => other.x + offset)
    .sort((a, b) => a - b);
  if (targets.length === 0) return;
  const median = Math.trunc(
    (targets[(targets.length - 1) >> 1] + targets[targets.length >> 1]) / 2,
  );
  block.x = leastX(block, mostX(block, median));
}

/**
 * @param {Cluster} cluster
 * @param {(item: Item) => number} reachRight From an item's middle.
 */
export function placeHorizontally(cluster, reachRight) {
  const blocks = relateBlocks(cluster, reachRight);
  if (blocks.length === 0) return;
  const backwards = [...blocks].reverse();
  for (const block of blocks) block.middle = block.x = leastX(block, 0);
  for (const block of backwards) block.middle += block.x = mostX(block, 0);
  const centre = blocks[cluster.longestBlock].middle;
  for (const block of blocks) block.x = -Infinity;
  for (const block of blocks) if (block.middle >= centre) block.x = leastX(block, 0);
  for (const block of backwards) if (block.middle < centre) block.x = mostX(block, 0);
  for (let round = 0; round < RELAX_ROUNDS; round++) {
    blocks.forEach(relax);
    backwards.forEach(relax);
  }
  for (const item of cluster.items) item.x += blocks[item.block].x;
}
