// One graph's boxes, and which of its frames are open. A cluster is read when it is first needed.
import { HEADER_HEIGHT, arrange } from './arrange.js';
import { Shape, readCluster } from './cluster.js';

/** @import { Box, Item, Cluster } from './cluster.js' */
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
    this.clusterOf = new Int32Array(boxes);
    this.subjectOf = new Int32Array(boxes);
    for (let box = 0, cluster = 0, subject = 0; box < boxes; box++) {
      this.clusterOf[box] = cluster = reader.delta(cluster);
      this.subjectOf[box] = subject = reader.delta(subject);
    }
    /** By cluster. Cluster 0 is the top, and has no frame. */
    this.frameOf = new Int32Array(reader.number());
    this.startsOpen = new Uint8Array(this.frameOf.length).fill(1);
    for (let cluster = 1; cluster < this.frameOf.length; cluster++) {
      this.frameOf[cluster] = reader.delta(this.frameOf[cluster - 1]);
      this.startsOpen[cluster] = reader.number();
    }
    this.isOpen = this.startsOpen.slice();
    /** @type {Map<number, Cluster>} */
    this.clusters = new Map();
  }

  /** @param {number} number */
  cluster(number) {
    const cluster =
      this.clusters.get(number) ??
      readCluster(this.chunk.record(number + 1), number, this.colourings);
    this.clusters.set(number, cluster);
    return cluster;
  }

  /** The clusters around a box, outermost first and without the top. @param {number} box */
  clustersAround(box) {
    const clusters = [];
    for (
      let cluster = this.clusterOf[box];
      cluster > 0;
      cluster = this.clusterOf[this.frameOf[cluster]]
    )
      clusters.unshift(cluster);
    return clusters;
  }

  /**
   * @param {number} cluster
   * @param {boolean} isOpen
   */
  setOpen(cluster, isOpen) {
    if (this.isOpen[cluster] === Number(isOpen)) return;
    this.isOpen[cluster] = Number(isOpen);
    for (const number of [0, ...this.clustersAround(this.frameOf[cluster])]) {
      const outer = this.clusters.get(number);
      if (outer) outer.isArranged = false;
    }
  }

  /** Opens a frame and all inside it, or with 0 everything. @param {number} cluster */
  openAll(cluster) {
    const isInside = new Uint8Array(this.frameOf.length);
    isInside[cluster] = 1;
    for (let inner = Math.max(cluster, 1); inner < isInside.length; inner++) {
      isInside[inner] ||= isInside[this.clusterOf[this.frameOf[inner]]];
      if (isInside[inner]) this.setOpen(inner, true);
    }
  }

  /**
   * A cluster with all positions up to date.
   * @param {number} number
   * @param {Box | null} frame
   */
  arranged(number = 0, frame = null) {
    const cluster = this.cluster(number);
    if (cluster.isArranged) return cluster;
    for (const item of cluster.items) {
      item.opened =
        item.box?.inner && this.isOpen[item.box.inner]
          ? this.arranged(item.box.inner, item.box)
          : null;
    }
    arrange(cluster, frame);
    return cluster;
  }

  /** @param {number} box */
  itemOf(box) {
    return /** @type {Item} */ (
      this.cluster(this.clusterOf[box]).items.find((item) => item.box?.id === box)
    );
  }

  /** Where a box is, or the folded frame that hides it. @param {number} box */
  locate(box) {
    let cluster = this.arranged();
    let spot = /** @type {Spot} */ ({ x: 0, y: 0 });
    for (const id of [...this.clustersAround(box).map((number) => this.frameOf[number]), box]) {
      spot = spotOf(cluster, this.itemOf(id), spot);
      if (!spot.item.opened) break;
      cluster = spot.item.opened;
    }
    return spot;
  }

  /**
   * The innermost box at a point, and the cluster and corner that the point is in.
   * @param {number} x
   * @param {number} y
   */
  probe(x, y) {
    let cluster = this.arranged();
    let corner = { x: 0, y: 0 };
    /** @type {Spot | null} */
    let found = null;
    for (;;) {
      const spots = (cluster.ranks[rankAt(cluster, y - corner.y)] ?? [])
        .filter((item) => item.box)
        .map((item) => spotOf(cluster, item, corner));
      const spot = spots.find(
        (s) => x >= s.x && x <= s.x + s.width && y >= s.y && y <= s.y + s.height,
      );
      found = spot ?? found;
      if (!spot?.item.opened) break;
      [cluster, corner] = [spot.item.opened, spot];
    }
    const isOnBox = found !== null && (!found.item.opened || y < found.y + HEADER_HEIGHT);
    return { spot: found, isOnBox, cluster, corner };
  }

  /** By cluster: whether it holds any of these subjects. @param {Uint8Array} subjects */
  clustersWith(subjects) {
    const has = new Uint8Array(this.frameOf.length);
    for (let box = 0; box < this.clusterOf.length; box++) {
      if (subjects[this.subjectOf[box]]) has[this.clusterOf[box]] = 1;
    }
    for (let cluster = has.length - 1; cluster > 0; cluster--)
      has[this.clusterOf[this.frameOf[cluster]]] ||= has[cluster];
    return has;
  }

  /** The box of the first of these subjects that has one, or -1. @param {number[]} subjects */
  boxOf(subjects) {
    const shown = subjects.find((subject) => subject >= 0 && this.subjectOf.includes(subject));
    return shown === undefined ? -1 : this.subjectOf.indexOf(shown);
  }

  /** The frames that lie directly in a cluster, in the order of the graph. @param {number} cluster */
  framesIn(cluster) {
    return this.cluster(cluster)
      .items.flatMap(({ box }) => (box?.inner ? [box] : []))
      .sort((a, b) => a.id - b.id);
  }

  /** The outermost frame of a module, or of one that it only wraps, or -1. @param {string} path */
  frameNamed(path) {
    const pending = [0];
    for (const cluster of pending) {
      for (const { id, inner, tooltip, isRepeated, shape } of this.framesIn(cluster)) {
        const own = `${tooltip.split('\n')[0]}.`;
        const isModule = shape === Shape.moduleFrame && !isRepeated;
        if (isModule && own.startsWith(`${path}.`)) return id;
        if (!isModule || own === '.' || path.startsWith(own)) pending.push(inner);
      }
    }
    return -1;
  }

  /**
   * Opens the frames that are open in another picture of the graph, and gives the frame here for
   * each of those there that has been read.
   * @param {Scene} other
   * @param {Map<number, number>} twins
   */
  foldLike(other, own = 0, theirs = 0, twins = new Map()) {
    // The number of operators in a run's title differs between the pictures.
    /** @type {(box: Box) => string} */
    const keyOf = ({ tooltip, title }) => tooltip.split('\n')[0] + title.replace(/^[\d,]+ op/, '');
    /** @type {Map<string, Box[]>} */
    const known = new Map();
    for (const box of other.framesIn(theirs))
      known.set(keyOf(box), [...(known.get(keyOf(box)) ?? []), box]);
    for (const box of this.framesIn(own)) {
      const twin = known.get(keyOf(box))?.shift();
      if (!twin) continue;
      twins.set(twin.id, box.id);
      this.setOpen(box.inner, other.isOpen[twin.inner] === 1);
      if (other.clusters.has(twin.inner)) this.foldLike(other, box.inner, twin.inner, twins);
    }
    if (own === 0 && other.startsOpen.includes(0) && !other.isOpen.includes(0)) this.openAll(0);
    return twins;
  }
}

/**
 * @param {Cluster} cluster
 * @param {Item} item
 * @param {{x: number, y: number}} corner
 * @returns {Spot}
 */
export function spotOf(cluster, item, corner) {
  const { width, height } = item;
  return {
    x: corner.x + item.x - width / 2,
    y: corner.y + cluster.tops[item.rank],
    width,
    height,
    item,
    box: /** @type {Box} */ (item.box),
  };
}

/**
 * The last rank that starts at or above a height, or the first.
 * @param {Cluster} cluster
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
