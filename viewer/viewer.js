// The state of the view (graph, folding, selection, colouring), and the actions that change it.
import { Camera } from './camera.js';
import { readManifest, unpack } from './chunk.js';
import { announce } from './dom.js';
import { Flow } from './flow.js';
import { counterpart } from './passes.js';
import { Scene } from './scene.js';
import { firstSight, nearestSight } from './sight.js';

/** @import { Marks } from './paint.js' */

const MOST_BOXES_AT_ONCE = 200_000;

/** Fires `picture` when more than the camera has changed, `camera`, `selection` and `model`. */
export class Viewer extends EventTarget {
  camera = new Camera();
  scene = /** @type {Scene} */ (/** @type {unknown} */ (null));
  /** @type {Map<string, Scene>} */
  scenes = new Map();
  manifest = /** @type {import('./chunk.js').Manifest} */ (/** @type {unknown} */ (null));
  /** -1 in a page of one model. */
  pass = -1;
  graph = 0;
  /** Whether the plumbing is drawn too. */
  showsAll = false;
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

  /** @param {import('./passes.js').PassList} passList */
  constructor(passList) {
    super();
    this.passList = passList;
  }

  /** @param {number} pass */
  async openModel(pass) {
    if (this.manifest && pass === this.pass) return;
    const colouring = this.manifest?.colourings[this.colouring].name;
    const manifest = await readManifest(pass < 0 ? '' : `${pass}/`);
    const scene = new Scene(await unpack(`${manifest.prefix}main-${manifest.mainScene}`), manifest);
    Object.assign(this, { manifest, pass, scene, graph: manifest.mainScene, showsAll: false });
    Object.assign(this, { subject: -1, selectedBox: -1, lit: null, hits: null, loadedFlow: null });
    this.scenes = new Map([[`main-${manifest.mainScene}`, scene]]);
    const same = manifest.colourings.findIndex(({ name }) => name === colouring);
    this.colouring = same < 0 ? manifest.firstColouring : same;
    this.dispatchEvent(new Event('model'));
  }

  /** The selected node stays selected, as what it has become. @param {number} pass */
  async switchPass(pass) {
    const { passes } = this.passList;
    if (!passes[pass] || pass === this.pass) return;
    const { scene: before, subject, pass: from } = this;
    const isNode = subject >= 0 && subject < this.manifest.nodes;
    const found = isNode ? await counterpart(passes, subject, from, pass) : null;
    await this.openModel(pass);
    this.scene.foldLike(before);
    this.startCamera();
    await (found && found.node >= 0 ? this.reveal(found.node) : this.select(-1, -1));
    if (found && found.lostAt >= 0)
      announce(
        `The node has no counterpart ${pass > from ? 'after' : 'before'} ${passes[found.lostAt].name}`,
      );
    else if (found && found.node < 0) announce('That pass ran on another part of the program');
    else if (found?.isGuess) announce('That this is the same node is a guess');
  }

  flow() {
    const { manifest } = this;
    return (this.loadedFlow ??= unpack(`${manifest.prefix}flow`).then(
      (chunk) => new Flow(chunk, manifest),
    ));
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
    this.camera.start(root, firstSight(root));
    this.keepSight();
  }

  /** Moves to the nearest operator or folded box, if none is on the screen. */
  keepSight() {
    const { scene, camera } = this;
    const nearest = nearestSight(scene, camera);
    if (nearest && !camera.shows(nearest))
      [camera.x, camera.y] = [
        nearest.x + nearest.width / 2,
        nearest.y + Math.min(nearest.height, camera.view.height / 2) / 2,
      ];
  }

  /** @param {Uint8Array} subjects */
  marksOf(subjects) {
    return { subjects, clusters: this.scene.clustersWith(subjects) };
  }

  /**
   * @param {number} graph
   * @param {boolean} showsAll
   */
  async sceneOf(graph, showsAll) {
    const { manifest, scenes } = this;
    const name = `${showsAll && manifest.scenes[graph].hasPlumbing ? 'whole' : 'main'}-${graph}`;
    const scene = scenes.get(name) ?? new Scene(await unpack(manifest.prefix + name), manifest);
    scenes.set(name, scene);
    return scene;
  }

  /**
   * @param {number} graph
   * @param {boolean} showsAll
   */
  async showGraph(graph, showsAll) {
    const scene = await this.sceneOf(graph, showsAll);
    showsAll &&= this.manifest.scenes[graph].hasPlumbing;
    Object.assign(this, { scene, graph, showsAll, selectedBox: -1 });
    this.lit &&= this.marksOf(this.lit.subjects);
    this.hits &&= this.marksOf(this.hits.subjects);
    this.startCamera();
  }

  /** @param {number} graph */
  async switchGraph(graph) {
    await this.showGraph(graph, this.showsAll);
    await this.select(-1, -1);
  }

  /** Keeps the frames as they are, the selection, and the reader's place. */
  async togglePlumbing() {
    const { scene: before, camera, subject, selectedBox } = this;
    const flow = await this.flow();
    const after = await this.sceneOf(this.graph, !this.showsAll);
    if (after === before) return;
    const twins = after.foldLike(before);
    /** @param {number} box */
    const twinOf = (box) => twins.get(box) ?? after.boxOf([before.subjectOf[box]]);
    const { x, y, scale } = camera;
    const anchor = nearestSight(before, camera, ({ box }) => twinOf(box.id) >= 0);
    await this.showGraph(this.graph, !this.showsAll);
    if (anchor) {
      const spot = after.locate(twinOf(anchor.box.id));
      Object.assign(camera, { scale, x: x + spot.x - anchor.x, y: y + spot.y - anchor.y });
      this.keepSight();
    }
    // A frame that held only plumbing gives way to the one around it.
    const frames =
      selectedBox < 0
        ? []
        : before.clustersAround(selectedBox).map((number) => before.frameOf[number]);
    const frame = [...frames, selectedBox]
      .map((box) => twins.get(box) ?? -1)
      .findLast((box) => box >= 0);
    await this.select(subject, subject >= 0 ? after.boxOf(flow.standIns(subject)) : (frame ?? -1));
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
    if (this.scene.itemOf(box).box?.inner) this.keepSight();
  }

  /** @param {number} box */
  showFrame(box) {
    this.showBox(box);
    return this.select(this.scene.subjectOf[box], box);
  }

  /** Selects a subject, in whichever graph and frame it is. @param {number} subject */
  async reveal(subject) {
    const flow = await this.flow();
    const standIns = flow.standIns(subject);
    const node = standIns.find((candidate) => candidate < flow.nodes) ?? -1;
    const graph =
      flow.sceneOf[node] >= 0 && this.manifest.scenes.length > 1 ? flow.sceneOf[node] : this.graph;
    /** @param {boolean} showsAll */
    const isDrawn = async (showsAll) => (await this.sceneOf(graph, showsAll)).boxOf([subject]) >= 0;
    const showsAll =
      this.showsAll || (subject < flow.nodes && !(await isDrawn(false)) && (await isDrawn(true)));
    if (graph !== this.graph || showsAll !== this.showsAll) {
      const before = graph === this.graph && this.scene;
      await this.showGraph(graph, showsAll);
      if (before) this.scene.foldLike(before);
    }
    const box = this.scene.boxOf(standIns);
    if (box >= 0) this.showBox(box);
    else this.keepSight();
    await this.select(subject, box);
  }

  /**
   * Selects a module's frame, or the node if the module is too small to have one.
   * @param {string} path
   * @param {number} node One that is in it.
   */
  async revealModule(path, node) {
    const flow = await this.flow();
    const graph = this.manifest.scenes.length > 1 ? flow.sceneOf[node] : -1;
    if (graph >= 0 && graph !== this.graph) await this.showGraph(graph, this.showsAll);
    const frame = this.scene.frameNamed(path);
    await (frame < 0 ? this.reveal(node) : this.showFrame(frame));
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
    const { y, height } = this.camera.view;
    if (after.y + after.height < y || after.y > y + height) this.camera.bringIntoView(after);
    this.keepSight();
    this.refresh();
  }

  /**
   * @param {number} box
   * @param {number} [x] Where it was clicked.
   */
  toggle(box, x, isDeep = false) {
    const { scene } = this;
    const cluster = scene.itemOf(box).box?.inner;
    if (!cluster) return;
    const change = () =>
      isDeep ? scene.openAll(cluster) : scene.setOpen(cluster, !scene.isOpen[cluster]);
    // A selected frame may since have been folded away.
    if (scene.locate(box).box.id !== box) this.showBox(box);
    this.refold(box, change, x);
  }

  expandAll() {
    const { scene, camera } = this;
    const selected = this.selectedBox < 0 ? null : scene.locate(this.selectedBox).box;
    if (selected?.inner && selected.id === this.selectedBox)
      return this.toggle(this.selectedBox, undefined, true);
    if (scene.clusterOf.length > MOST_BOXES_AT_ONCE)
      return announce('Too large to open at once; select a module first');
    const anchor = nearestSight(scene, camera)?.box;
    if (anchor)
      this.refold(this.selectedBox >= 0 ? this.selectedBox : anchor.id, () => scene.openAll(0));
  }

  showOverview() {
    this.scene.startsOpen.forEach((isOpen, cluster) => this.scene.setOpen(cluster, isOpen === 1));
    this.startCamera();
    this.refresh();
  }
}
