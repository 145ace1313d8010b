// One graph's boxes, and which of its frames are open. A level is read when it is first needed.
import { HEADER_HEIGHT, arrange } from './arrange.js';
import { readLevel } from './level.js';

/** @import { Box, Item, Level } from './level.js' */
/** @typedef {{x: number, y: number, width: number, height: number}} Rect */
/** @typedef {Rect & {item: Item, box: Box}} Spot */

export class Scene {
  /**
   * @param {import('./chunk.js').Chunk} chunk
   * @param {import('./chunk.js').Manifest} manifest
   */
  constructor(chunk, manifest) {
    this.chunk = chunk;
    this.colourings = manifest.colourings.length;
    const reader = chunk.record(0);
    const boxes = reader.number();
    /** By box. */
    this.levelOf = new Int32Array(boxes);
    this.subjectOf = new Int32Array(boxes);
    for (let box = 0, level = 0, subject = 0; box < boxes; box++) {
      this.levelOf[box] = level = reader.step(level);
      this.subjectOf[box] = subject = reader.step(subject);
    }
    /** By level. Level 0 is the top, and has no frame. */
    this.frameOf = new Int32Array(reader.number());
    this.startsOpen = new Uint8Array(this.frameOf.length).fill(1);
    for (let level = 1; level < this.frameOf.length; level++) {
      this.frameOf[level] = reader.step(this.frameOf[level - 1]);
      this.startsOpen[level] = reader.number();
    }
    this.isOpen = this.startsOpen.slice();
    /** @type {Map<number, Level>} */
    this.levels = new Map();
  }

  /** @param {number} number */
  level(number) {
    const level =
      this.levels.get(number) ?? readLevel(this.chunk.record(number + 1), number, this.colourings);
    this.levels.set(number, level);
    return level;
  }

  /** The levels around a box, outermost first and without the top. @param {number} box */
  levelsAround(box) {
    const levels = [];
    for (let level = this.levelOf[box]; level > 0; level = this.levelOf[this.frameOf[level]])
      levels.unshift(level);
    return levels;
  }

  /**
   * @param {number} level
   * @param {boolean} isOpen
   */
  setOpen(level, isOpen) {
    if (this.isOpen[level] === Number(isOpen)) return;
    this.isOpen[level] = Number(isOpen);
    for (const number of [0, ...this.levelsAround(this.frameOf[level])]) {
      const outer = this.levels.get(number);
      if (outer) outer.isArranged = false;
    }
  }

  /** Opens a frame and all inside it, or with 0 everything. @param {number} level */
  openAll(level) {
    const isInside = new Uint8Array(this.frameOf.length);
    isInside[level] = 1;
    for (let inner = Math.max(level, 1); inner < isInside.length; inner++) {
      isInside[inner] ||= isInside[this.levelOf[this.frameOf[inner]]];
      if (isInside[inner]) this.setOpen(inner, true);
    }
  }

  /**
   * A level with all positions up to date.
   * @param {number} number
   * @param {Box | null} frame
   */
  arranged(number = 0, frame = null) {
    const level = this.level(number);
    if (level.isArranged) return level;
    for (const item of level.items) {
      item.opened =
        item.box?.inner && this.isOpen[item.box.inner]
          ? this.arranged(item.box.inner, item.box)
          : null;
    }
    arrange(level, frame);
    return level;
  }

  /** @param {number} box */
  itemOf(box) {
    return /** @type {Item} */ (
      this.level(this.levelOf[box]).items.find((item) => item.box?.id === box)
    );
  }

  /** Where a box is, or the folded frame that hides it. @param {number} box */
  locate(box) {
    let level = this.arranged();
    let spot = /** @type {Spot} */ ({ x: 0, y: 0 });
    for (const id of [...this.levelsAround(box).map((number) => this.frameOf[number]), box]) {
      spot = spotOf(level, this.itemOf(id), spot);
      if (!spot.item.opened) break;
      level = spot.item.opened;
    }
    return spot;
  }

  /**
   * The innermost box at a point, and the level and corner that the point is in.
   * @param {number} x
   * @param {number} y
   */
  probe(x, y) {
    let level = this.arranged();
    let corner = { x: 0, y: 0 };
    /** @type {Spot | null} */
    let found = null;
    for (;;) {
      const spots = (level.ranks[rankAt(level, y - corner.y)] ?? [])
        .filter((item) => item.box)
        .map((item) => spotOf(level, item, corner));
      const spot = spots.find(
        (s) => x >= s.x && x <= s.x + s.width && y >= s.y && y <= s.y + s.height,
      );
      found = spot ?? found;
      if (!spot?.item.opened) break;
      [level, corner] = [spot.item.opened, spot];
    }
    const isOnBox = found !== null && (!found.item.opened || y < found.y + HEADER_HEIGHT);
    return { spot: found, isOnBox, level, corner };
  }

  /** By level: whether it holds any of these subjects. @param {Uint8Array} subjects */
  levelsWith(subjects) {
    const has = new Uint8Array(this.frameOf.length);
    for (let box = 0; box < this.levelOf.length; box++) {
      if (subjects[this.subjectOf[box]]) has[this.levelOf[box]] = 1;
    }
    for (let level = has.length - 1; level > 0; level--)
      has[this.levelOf[this.frameOf[level]]] ||= has[level];
    return has;
  }

  /** Opens the frames that are open in another picture of the graph. @param {Scene} other */
  foldLike(other, own = 0, theirs = 0) {
    /** @type {(level: Level) => Box[]} */
    const framesOf = (level) => level.items.flatMap(({ box }) => (box?.inner ? [box] : []));
    const known = new Map(
      framesOf(other.level(theirs)).map((box) => [box.tooltip + box.title, box.inner]),
    );
    for (const box of framesOf(this.level(own))) {
      const twin = known.get(box.tooltip + box.title);
      if (twin === undefined) continue;
      this.setOpen(box.inner, other.isOpen[twin] === 1);
      if (other.isOpen[twin]) this.foldLike(other, box.inner, twin);
    }
  }
}

/**
 * @param {Level} level
 * @param {Item} item
 * @param {{x: number, y: number}} corner
 * @returns {Spot}
 */
export function spotOf(level, item, corner) {
  const { width, height } = item;
  return {
    x: corner.x + item.x - width / 2,
    y: corner.y + level.tops[item.rank],
    width,
    height,
    item,
    box: /** @type {Box} */ (item.box),
  };
}

/**
 * The last rank that starts at or above a height, or the first.
 * @param {Level} level
 * @param {number} y
 */
export function rankAt({ tops }, y) {
  let [low, high] = [0, tops.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (tops[middle] <= y) low = middle;
    else high = middle - 1;
  }
  return low;
}
