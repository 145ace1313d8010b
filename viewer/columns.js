// Repeats src/layout/compaction.cpp. tests/viewer/test_layout.py holds the two together.
import { ItemKind } from './level.js';

/** @import { Item, Level, Segment } from './level.js' */

const BOX_GAP = 18;
const LINE_GAP = 10;
const RELAX_ROUNDS = 3;

/**
 * A run of items that vertical segments join. The lists hold another column and a distance.
 * @typedef {object} Column
 * @property {number} x
 * @property {number} middle
 * @property {[Column, number][]} left
 * @property {[Column, number][]} right
 * @property {[Column, number][]} pulls
 */

/** @param {Segment} segment */
export function upperX({ upper, wire }) {
  return upper.x + (upper.kind === ItemKind.waypoint ? 0 : wire.offset);
}

/** @param {Segment} segment */
export function lowerX({ lower, offset }) {
  return lower.x + offset;
}

/** @type {(column: Column, floor: number) => number} */
const leastX = (column, floor) =>
  column.left.reduce((x, [other, gap]) => Math.max(x, other.x + gap), floor);
/** @type {(column: Column, ceiling: number) => number} */
const mostX = (column, ceiling) =>
  column.right.reduce((x, [other, gap]) => Math.min(x, other.x - gap), ceiling);

/**
 * Leaves each item's x relative to its column.
 * @param {Level} level
 * @param {(item: Item) => number} reachRight
 */
function relateColumns(level, reachRight) {
  const count = level.items.reduce((most, item) => Math.max(most, item.column + 1), 0);
  /** @type {Column[]} */
  const columns = Array.from({ length: count }, () => ({
    x: 0,
    middle: 0,
    left: [],
    right: [],
    pulls: [],
  }));
  for (const item of level.items)
    item.x = item.straight ? upperX(item.straight) - item.straight.offset : 0;
  for (const rank of level.ranks) {
    for (let i = 1; i < rank.length; i++) {
      const [a, b] = [rank[i - 1], rank[i]];
      const reach = reachRight(a) + b.width / 2;
      const gap = a.x + reach + (reach === 0 ? LINE_GAP : BOX_GAP) - b.x;
      columns[a.column].right.push([columns[b.column], gap]);
      columns[b.column].left.push([columns[a.column], gap]);
    }
  }
  for (const item of level.items) {
    for (const segment of item.segments) {
      const [upper, lower] = [columns[item.column], columns[segment.lower.column]];
      if (upper === lower) continue;
      lower.pulls.push([upper, upperX(segment) - lowerX(segment)]);
      upper.pulls.push([lower, lowerX(segment) - upperX(segment)]);
    }
  }
  return columns;
}

/** @param {Column} column */
function relax(column) {
  const wishes = column.pulls.map(([other, offset]) => other.x + offset).sort((a, b) => a - b);
  if (wishes.length === 0) return;
  const median = Math.trunc((wishes[(wishes.length - 1) >> 1] + wishes[wishes.length >> 1]) / 2);
  column.x = leastX(column, mostX(column, median));
}

/**
 * @param {Level} level
 * @param {(item: Item) => number} reachRight From an item's middle.
 */
export function placeHorizontally(level, reachRight) {
  const columns = relateColumns(level, reachRight);
  if (columns.length === 0) return;
  const backwards = [...columns].reverse();
  for (const column of columns) column.middle = column.x = leastX(column, 0);
  for (const column of backwards) column.middle += column.x = mostX(column, 0);
  const centre = columns[level.longestColumn].middle;
  for (const column of columns) column.x = -Infinity;
  for (const column of columns) if (column.middle >= centre) column.x = leastX(column, 0);
  for (const column of backwards) if (column.middle < centre) column.x = mostX(column, 0);
  for (let round = 0; round < RELAX_ROUNDS; round++) {
    columns.forEach(relax);
    backwards.forEach(relax);
  }
  for (const item of level.items) item.x += columns[item.column].x;
}
