// Reads a cluster, which is what lies directly in one frame. It is the ClusterPlan of
// src/layout/plan.h, as src/render/page/scene.cpp packs it. src/layout/layers.h explains the terms.

/** As in src/diagram/diagram.h. */
export const Shape = {
  operation: 0,
  input: 1,
  output: 2,
  module: 3,
  omitted: 4,
  stub: 5,
  moduleFrame: 6,
  graphFrame: 7,
};
export const ItemKind = { box: 0, entry: 1, exit: 2, dummy: 3 };
export const Stroke = { solid: 0, dashed: 1, unseen: 2 };

/**
 * @typedef {object} Box
 * @property {number} id
 * @property {number} loops
 * @property {number} shape
 * @property {boolean} isRepeated
 * @property {boolean} isFocus
 * @property {number} width For a frame, when it is folded.
 * @property {number} height
 * @property {string} title
 * @property {string} badge
 * @property {string} subtitle
 * @property {string} tooltip
 * @property {{key: string, value: string, isOperand: boolean}[]} rows
 * @property {{colours: number, text: string, number: number}[]} paints For each colouring.
 * @property {number} inner A frame's cluster, and else 0.
 * @property {number} titleWidth A frame's.
 */

/**
 * The last four are set by `arrange`.
 * @typedef {object} Item
 * @property {number} kind
 * @property {number} rank
 * @property {number} block
 * @property {Box | null} box
 * @property {Wire[]} wires From left to right.
 * @property {Segment[]} segments Those that leave it.
 * @property {Segment[]} arrivals From left to right.
 * @property {Segment | null} straight The vertical one into it.
 * @property {Cluster | null} opened
 * @property {number} x Of its middle.
 * @property {number} width
 * @property {number} height
 */

/**
 * @typedef {object} Wire
 * @property {number} subject
 * @property {boolean} startsHere
 * @property {boolean} isReversed
 * @property {string} label
 * @property {number} labelWidth
 * @property {number} gate
 * @property {number} room For the label, where it is shown.
 * @property {number} offset From the middle of its item.
 */

/**
 * @typedef {object} Segment
 * @property {Item} upper
 * @property {Item} lower
 * @property {Wire} wire
 * @property {number} stroke
 * @property {number} gate
 * @property {number} position Among the operands, or -1.
 * @property {number} room For that number.
 * @property {number} offset From the middle of its lower item.
 */

/**
 * @typedef {object} Cluster
 * @property {number} number
 * @property {Item[]} items
 * @property {Item[][]} ranks
 * @property {number} longestBlock
 * @property {boolean} isArranged
 * @property {number} width
 * @property {number} height
 * @property {number[]} tops Of each rank's band.
 * @property {number[]} bottoms
 */

/**
 * @param {import('./chunk.js').RecordReader} reader
 * @param {number} id
 * @param {number} colourings
 * @returns {Box}
 */
function readBox(reader, id, colourings) {
  const loops = reader.number();
  const shape = reader.number();
  const flags = reader.number();
  const isFrame = shape >= Shape.moduleFrame;
  return {
    id,
    loops,
    shape,
    isRepeated: (flags & 1) !== 0,
    isFocus: (flags & 2) !== 0,
    width: reader.number(),
    height: reader.number(),
    title: reader.text(),
    badge: reader.text(),
    subtitle: reader.text(),
    tooltip: reader.text(),
    rows: reader.list(() => ({
      key: reader.text(),
      value: reader.text(),
      isOperand: reader.number() > 0,
    })),
    paints: reader.list(
      () => ({ colours: reader.number(), text: reader.text(), number: reader.float() }),
      colourings,
    ),
    inner: isFrame ? reader.number() : 0,
    titleWidth: isFrame ? reader.number() : 0,
  };
}

/**
 * @param {import('./chunk.js').RecordReader} reader
 * @param {Item[]} items
 */
function readLines(reader, items) {
  let [item, subject] = [0, 0];
  const wires = reader.list(() => {
    item = reader.delta(item);
    subject = reader.delta(subject);
    const flags = reader.number();
    /** @type {Wire} */
    const wire = {
      subject,
      startsHere: (flags & 1) !== 0,
      isReversed: (flags & 2) !== 0,
      label: reader.text(),
      labelWidth: reader.number(),
      gate: reader.index(),
      room: 0,
      offset: 0,
    };
    items[item].wires.push(wire);
    return wire;
  });
  let [upper, lower, wire] = [0, 0, 0];
  for (let left = reader.number(); left > 0; left--) {
    upper = reader.delta(upper);
    lower = reader.delta(lower);
    wire = reader.delta(wire);
    const flags = reader.number();
    const place = reader.index();
    /** @type {Segment} */
    const segment = {
      upper: items[upper],
      lower: items[lower],
      wire: wires[wire],
      stroke: flags >> 1,
      gate: place < 0 ? -1 : reader.index(),
      position: place < 0 ? -1 : reader.index(),
      room: place < 0 ? 0 : reader.number(),
      offset: 0,
    };
    segment.upper.segments.push(segment);
    if (flags & 1) segment.lower.straight = segment;
    if (place >= 0) segment.lower.arrivals[place] = segment;
  }
}

/**
 * @param {import('./chunk.js').RecordReader} reader
 * @param {number} number
 * @param {number} colourings
 * @returns {Cluster}
 */
export function readCluster(reader, number, colourings) {
  const longestBlock = reader.number();
  let [block, id] = [0, 0];
  /** @type {(rank: number) => Item} */
  const readItem = (rank) => {
    const kind = reader.number();
    block = reader.delta(block);
    const box = kind === ItemKind.box ? readBox(reader, (id = reader.delta(id)), colourings) : null;
    return {
      kind,
      rank,
      block,
      box,
      wires: [],
      segments: [],
      arrivals: [],
      straight: null,
      opened: null,
      x: 0,
      width: 0,
      height: 0,
    };
  };
  const ranks = reader
    .list(() => reader.number())
    .map((width, rank) => reader.list(() => readItem(rank), width));
  const items = ranks.flat();
  readLines(reader, items);
  return {
    number,
    items,
    ranks,
    longestBlock,
    isArranged: false,
    width: 0,
    height: 0,
    tops: [],
    bottoms: [],
  };
}
