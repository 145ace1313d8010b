// The state of the view (graph, folding, selection, colouring), and the actions that change it.
import { Camera } from './camera.js';
import { unpack } from './chunk.js';
import { announce } from './dom.js';
import { Flow } from './flow.js';
import { Scene } from './scene.js';

/** @import { Marks } from './paint.js' */

const MOST_BOXES_AT_ONCE = 200_000;

/** Fires `picture` when more than the camera has changed, `camera` and `selection`. */
export class Viewer extends EventTarget {
  camera = new Camera();
  scene = /** @type {Scene} */ (/** @type {unknown} */ (null));
  /** @type {Map<string, Scene>} */
  scenes = new Map();
  graph = 0;
  hidesShapes = false;
  colouring = 0;
  /** What is selected. A frame has only a box, and a value may have none. */
  subject = -1;
  selectedBox = -1;
  /** @type {Set<number>} */
  selectedValues = new Set();
  /** @type {'before' | 'after' | null} */
  direction = null;
  /** @type {Marks | null} */
  lit = null;
  /** @type {Marks | null} */
  hits = null;
  /** @type {Promise<Flow> | null} */
  loadedFlow = null;

  /** @param {import('./chunk.js').Manifest} manifest */
  constructor(manifest) {
    super();
    this.manifest = manifest;
  }

  flow() {
    return (this.loadedFlow ??= unpack('flow').then((chunk) => new Flow(chunk, this.manifest)));
  }

  refresh() {
    this.dispatchEvent(new Event('picture'));
  }

  /** @param {(camera: Camera) => void} move */
  moveCamera(move) {
    move(this.camera);
    this.camera.keepNear(this.scene.arranged());
    this.dispatchEvent(new Event('camera'));
  }

  startCamera() {
    const root = this.scene.arranged();
    this.camera.start(root, root.items[0]?.x ?? 0);
  }

  /** @param {Uint8Array} subjects */
  marksOf(subjects) {
    return { subjects, clusters: this.scene.clustersWith(subjects) };
  }

  /**
   * @param {number} graph
   * @param {boolean} hidesShapes
   */
  async showGraph(graph, hidesShapes) {
    hidesShapes &&= this.manifest.scenes[graph].hasShapes;
    const name = `${hidesShapes ? 'shapeless' : 'scene'}-${graph}`;
    const scene = this.scenes.get(name) ?? new Scene(await unpack(name), this.manifest);
    this.scenes.set(name, scene);
    Object.assign(this, { scene, graph, hidesShapes, selectedBox: -1 });
    this.lit &&= this.marksOf(this.lit.subjects);
    this.hits &&= this.marksOf(this.hits.subjects);
    this.startCamera();
  }

  /** @param {number} graph */
  async switchGraph(graph) {
    await this.showGraph(graph, this.hidesShapes);
    await this.select(-1, -1);
  }

  /** Keeps the frames as they are, and the reader's place. */
  async toggleShapes() {
    const { scene: before, camera } = this;
    const { scale, view } = camera;
    const share = view.y / before.arranged().height;
    await this.showGraph(this.graph, !this.hidesShapes);
    this.scene.foldLike(before);
    this.startCamera();
    if (share > 0) {
      camera.scale = scale;
      camera.y = share * this.scene.arranged().height + view.height / 2;
    }
    const box = this.subject < 0 ? -1 : this.scene.subjectOf.indexOf(this.subject);
    if (box >= 0) this.showBox(box);
    await this.select(box < 0 ? -1 : this.subject, box);
  }

  /**
   * @param {number} subject
   * @param {number} box
   */
  async select(subject, box) {
    [this.subject, this.selectedBox] = [subject, box];
    const flow = subject < 0 ? null : await this.flow();
    if (subject !== this.subject) return;
    this.selectedValues = new Set(
      !flow
        ? []
        : subject < flow.nodes
          ? [...flow.before(subject), ...flow.after(subject)]
          : [subject],
    );
    if (!flow) this.direction = null;
    this.lit = flow && this.direction && this.marksOf(flow.reach(subject, this.direction));
    this.dispatchEvent(new Event('selection'));
    this.refresh();
  }

  /** @param {'before' | 'after'} direction */
  light(direction) {
    if (this.subject < 0) return announce('Select a node or an edge first');
    this.direction = this.direction === direction ? null : direction;
    return this.select(this.subject, this.selectedBox);
  }

  /** @param {number[] | null} subjects */
  mark(subjects) {
    const marked = new Uint8Array(subjects ? this.manifest.whole : 0);
    for (const subject of subjects ?? []) marked[subject] = 1;
    this.hits = subjects && this.marksOf(marked);
    this.refresh();
  }

  /** @param {number} box */
  showBox(box) {
    for (const cluster of this.scene.clustersAround(box)) this.scene.setOpen(cluster, true);
    this.camera.bringIntoView(this.scene.locate(box));
  }

  /** @param {number} box */
  showFrame(box) {
    this.showBox(box);
    return this.select(-1, box);
  }

  /** Selects a subject, in whichever graph and frame it is. @param {number} subject */
  async reveal(subject) {
    const flow = await this.flow();
    const standIns = flow.standIns(subject);
    const node = standIns.find((candidate) => candidate < flow.nodes) ?? -1;
    const boxOf = (/** @type {number[]} */ candidates) => {
      const shown = candidates.find((candidate) => this.scene.subjectOf.includes(candidate));
      return shown === undefined ? -1 : this.scene.subjectOf.indexOf(shown);
    };
    const graph =
      flow.sceneOf[node] >= 0 && this.manifest.scenes.length > 1 ? flow.sceneOf[node] : this.graph;
    const isHidden = this.hidesShapes && subject < flow.nodes && boxOf([subject]) < 0;
    if (graph !== this.graph || isHidden) {
      const before = graph === this.graph && this.scene;
      await this.showGraph(graph, this.hidesShapes && !isHidden);
      if (before) this.scene.foldLike(before);
    }
    const box = boxOf(standIns);
    if (box >= 0) this.showBox(box);
    await this.select(subject, box);
  }

  /** Goes to the first producer or user. @param {'before' | 'after'} direction */
  async walk(direction) {
    const flow = await this.flow();
    const isDrawn = (/** @type {number} */ subject) => this.scene.subjectOf.includes(subject);
    const near = this.subject < 0 ? [] : [...flow[direction](this.subject)];
    const next = [
      ...near.flatMap((subject) =>
        subject < flow.nodes ? [subject] : [...flow[direction](subject)],
      ),
      ...near,
    ].find(isDrawn);
    if (next !== undefined) await this.reveal(next);
  }

  /**
   * Changes the folding. The point of a box that is at `x` across it stays where it is.
   * @param {number} box
   * @param {() => void} change
   * @param {number} [x]
   */
  refold(box, change, x) {
    const before = this.scene.locate(box);
    const share = x === undefined ? 0.5 : (x - before.x) / before.width;
    change();
    const after = this.scene.locate(box);
    this.camera.x += after.x + share * after.width - (before.x + share * before.width);
    this.camera.y += after.y - before.y;
    this.refresh();
    return after;
  }

  /**
   * @param {number} box
   * @param {number} [x] Where it was clicked.
   */
  toggle(box, x, isDeep = false) {
    const { scene, camera } = this;
    const cluster = scene.itemOf(box).box?.inner;
    if (!cluster) return;
    const change = () =>
      isDeep ? scene.openAll(cluster) : scene.setOpen(cluster, !scene.isOpen[cluster]);
    const { y, height } = this.refold(box, change, x);
    if (y + height < camera.view.y || y > camera.view.y + camera.view.height)
      camera.bringIntoView(scene.locate(box));
  }

  expandAll() {
    const { scene, camera } = this;
    if (this.selectedBox >= 0 && scene.itemOf(this.selectedBox).box?.inner)
      return this.toggle(this.selectedBox, undefined, true);
    if (scene.clusterOf.length > MOST_BOXES_AT_ONCE)
      return announce('Too large to open at once; select a module first');
    const root = scene.arranged();
    const anchor =
      scene.probe(camera.x, camera.y).spot?.box ?? root.items.find((item) => item.box)?.box;
    if (anchor)
      this.refold(this.selectedBox >= 0 ? this.selectedBox : anchor.id, () => scene.openAll(0));
  }

  showOverview() {
    this.scene.startsOpen.forEach((isOpen, cluster) => this.scene.setOpen(cluster, isOpen === 1));
    this.startCamera();
    this.refresh();
  }
}
