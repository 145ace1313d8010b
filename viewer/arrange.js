// Coordinate assignment for one cluster. It repeats ClusterLayout::measure of
// src/layout/cluster_layout.cpp, with the same constants, except that a frame may also be folded.
// tests/viewer/test_layout.py compares the two.
import { lowerX, placeHorizontally, upperX } from './compaction.js';
import { ItemKind } from './cluster.js';

/** @import { Box, Item, Cluster, Wire } from './cluster.js' */

export const STRAIGHT_END = 10;
export const HEADER_HEIGHT = 22;
export const LOOP_SPACING = 12;
export const LOOP_RISE = 4;
const LABEL_HEIGHT = 15;
const MARGIN = 16;
const FRAME_PADDING = 14;
const CORNER_INSET = 8;
const PIN_PITCH = 9;
const WIRE_PITCH = 14;
const LABEL_PADDING = 10;
const LEAST_PIN_SPREAD = 14;
const LEAST_CURVE = 13;
const MOST_CURVE = 800;
const CURVE_PER_ROOT_OF_SHIFT = 3;
const MOST_SHIFT_PER_HEIGHT = 3;
const MOST_FOLDED_LABELS = 3;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.max(least, Math.min(value, most));

/**
 * @param {Item} item
 * @param {Cluster} inner
 */
function sizeFrame(item, inner) {
  /** @param {number} gate */
  const offsetOf = (gate) => (gate < 0 ? 0 : inner.items[gate].x - inner.width / 2);
  for (const wire of item.wires) [wire.offset, wire.room] = [offsetOf(wire.gate), 0];
  for (const arrival of item.arrivals) arrival.offset = offsetOf(arrival.gate);
  [item.width, item.height] = [inner.width, inner.height];
}

/**
 * @param {Item} item
 * @param {Box} box
 */
function sizeBox(item, box) {
  const { wires, arrivals } = item;
  let [pinsWidth, wiresWidth] = [0, 0];
  for (const arrival of arrivals) {
    arrival.offset = 0;
    pinsWidth += PIN_PITCH + arrival.room;
  }
  wires.forEach((wire, i) => {
    const isLabelled = box.inner ? wires.length <= MOST_FOLDED_LABELS : wire.startsHere;
    wire.room = isLabelled ? wire.labelWidth : 0;
    if (i > 0) wiresWidth += Math.max(WIRE_PITCH, wires[i - 1].room + LABEL_PADDING);
    wire.offset = wiresWidth;
  });
  for (const wire of wires) wire.offset -= wiresWidth >> 1;
  item.width = (Math.max(box.width, Math.max(pinsWidth, wiresWidth) + 2 * CORNER_INSET) + 1) & ~1;
  item.height = Math.max(box.height, box.loops > 0 ? 2 * (box.loops + 1) * LOOP_RISE : 0);
}

/** @param {Item} item */
function reachOf({ box, opened, width, wires }) {
  if (!box || opened) return width / 2;
  const last = wires.at(-1);
  return Math.max(width / 2 + box.loops * LOOP_SPACING, last ? last.offset + last.room : 0);
}

/** @param {Item} item */
function spreadPins({ arrivals, width, x }) {
  if (arrivals.length === 0) return;
  const reach = width / 2 - CORNER_INSET;
  const spread =
    arrivals.length === 1 ? 0 : Math.max(reach >> 1, Math.min(reach, LEAST_PIN_SPREAD));
  const sources = arrivals.map((arrival) => upperX(arrival) - x);
  let anchor = 0;
  sources.forEach((source, i) => {
    if (Math.abs(source) < Math.abs(sources[anchor])) anchor = i;
    arrivals[i].offset = Math.abs(source) <= reach ? source : clamp(source, -spread, spread);
  });
  const last = arrivals.length - 1;
  /** @param {number} from */
  const pushRight = (from) => {
    for (let i = from; i < last; i++) {
      const least = arrivals[i].offset + PIN_PITCH + arrivals[i].room;
      arrivals[i + 1].offset = Math.max(arrivals[i + 1].offset, least);
    }
  };
  pushRight(anchor);
  arrivals[last].offset = Math.min(arrivals[last].offset, reach);
  for (let i = last; i > 0; i--) {
    const most = arrivals[i].offset - PIN_PITCH - arrivals[i - 1].room;
    arrivals[i - 1].offset = Math.min(arrivals[i - 1].offset, most);
  }
  arrivals[0].offset = Math.max(arrivals[0].offset, -reach);
  pushRight(0);
}

/** @param {Item[]} rank */
function curveHeight(rank) {
  /** @type {{widest: number, wire: Wire | null, second: number}[]} */
  const directions = [0, 1].map(() => ({ widest: 0, wire: null, second: 0 }));
  for (const item of rank) {
    for (const segment of item.segments) {
      const shift = Math.abs(upperX(segment) - lowerX(segment));
      const known = directions[upperX(segment) < lowerX(segment) ? 0 : 1];
      if (segment.wire !== known.wire)
        known.second = Math.max(known.second, Math.min(shift, known.widest));
      if (shift > known.widest) [known.widest, known.wire] = [shift, segment.wire];
    }
  }
  const heights = directions.map(({ widest, second }) =>
    Math.max(CURVE_PER_ROOT_OF_SHIFT * Math.sqrt(widest), second / MOST_SHIFT_PER_HEIGHT),
  );
  return clamp(Math.trunc(Math.max(...heights)), LEAST_CURVE, MOST_CURVE);
}

/**
 * @param {Cluster} cluster
 * @param {number} top
 */
function stackRanks(cluster, top) {
  cluster.ranks.forEach((rank, number) => {
    let height = 0;
    for (const item of rank) {
      height = Math.max(
        height,
        item.height + (item.wires.some((wire) => wire.room > 0) ? LABEL_HEIGHT : 0),
      );
    }
    [cluster.tops[number], cluster.bottoms[number]] = [top, top + height];
    top += height + curveHeight(rank) + STRAIGHT_END;
  });
}

/**
 * @param {Cluster} cluster
 * @param {Box | null} frame
 */
function fitFrame(cluster, frame) {
  const padding = frame ? FRAME_PADDING : MARGIN;
  const [titleWidth, titleHeight] = frame ? [frame.titleWidth, HEADER_HEIGHT] : [0, 0];
  let [left, right] = cluster.items.length === 0 ? [0, 0] : [Infinity, -Infinity];
  for (const item of cluster.items) {
    left = Math.min(left, item.x - item.width / 2 - padding);
    right = Math.max(right, item.x + reachOf(item) + padding);
    if (item.kind === ItemKind.entry) left = Math.min(left, item.x - titleWidth);
  }
  const spare = Math.max(0, titleWidth - (right - left));
  cluster.width = 2 * Math.max(padding, (right - left + spare + 1) >> 1);
  for (const item of cluster.items) item.x -= left - (spare >> 1);

  const hasEntries = cluster.items[0]?.kind === ItemKind.entry;
  const hasExits = cluster.items.at(-1)?.kind === ItemKind.exit;
  stackRanks(cluster, frame ? titleHeight + (hasEntries ? -STRAIGHT_END : padding / 2) : padding);
  cluster.height = (cluster.bottoms.at(-1) ?? titleHeight + padding) + (hasExits ? 0 : padding);
}

/**
 * Places a cluster's items relative to its frame. Those that are opened must be arranged already.
 * @param {Cluster} cluster
 * @param {Box | null} frame
 */
export function arrange(cluster, frame) {
  for (const item of cluster.items) {
    if (item.opened) sizeFrame(item, item.opened);
    else if (item.box) sizeBox(item, item.box);
  }
  placeHorizontally(cluster, reachOf);
  for (const item of cluster.items) if (item.box && !item.opened) spreadPins(item);
  fitFrame(cluster, frame);
  cluster.isArranged = true;
}
