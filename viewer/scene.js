// One graph's boxes, and which of its frames are open. A cluster is read when it is first needed.
import { HEADER_HEIGHT, arrange } from './arrange.js';
import { readCluster } from './cluster.js';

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

  /** Opens the frames that are open in another picture of the graph. @param {Scene} other */
  foldLike(other, own = 0, theirs = 0) {
    /** @type {(cluster: Cluster) => Box[]} */
    const framesOf = (cluster) => cluster.items.flatMap(({ box }) => (box?.inner ? [box] : []));
    const known = new Map(
      framesOf(other.cluster(theirs)).map((box) => [box.tooltip + box.title, box.inner]),
    );
    for (const box of framesOf(this.cluster(own))) {
      const twin = known.get(box.tooltip + box.title);
      if (twin === undefined) continue;
      this.setOpen(box.inner, other.isOpen[twin] === 1);
      if (other.isOpen[twin]) this.foldLike(other, box.inner, twin);
    }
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
