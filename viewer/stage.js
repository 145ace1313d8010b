// The canvas, with its minimap, and the pictures that are saved from it.
import { announce, download, element } from './dom.js';
import { LEGEND_MARGIN, legendSize, paintLegend } from './legend.js';
import { Minimap } from './minimap.js';
import { Painter } from './paint.js';
import { SvgSurface } from './svg.js';
import { THEMES } from './theme.js';

export class Stage {
  canvas = /** @type {HTMLCanvasElement} */ (element('picture'));
  context = /** @type {CanvasRenderingContext2D} */ (
    this.canvas.getContext('2d', { alpha: false })
  );
  isPending = false;
  isMapStale = true;

  /** @param {import('./viewer.js').Viewer} viewer */
  constructor(viewer) {
    this.viewer = viewer;
    this.minimap = new Minimap((x, y) =>
      viewer.moveCamera((camera) => Object.assign(camera, { x, y })),
    );
    this.measure();
    viewer.addEventListener('camera', () => this.schedule());
    viewer.addEventListener('picture', () => {
      this.isMapStale = true;
      this.schedule();
    });
  }

  measure() {
    const { camera } = this.viewer;
    [camera.width, camera.height] = [this.canvas.clientWidth || 1, this.canvas.clientHeight || 1];
  }

  followSize() {
    new ResizeObserver(() => {
      this.measure();
      this.isMapStale = true;
      this.paint();
    }).observe(this.canvas);
  }

  schedule() {
    if (!this.isPending) requestAnimationFrame(() => this.isPending && this.paint());
    this.isPending = true;
  }

  /** @returns {import('./paint.js').Look} */
  look() {
    const { manifest, colouring, selectedBox, selectedValues, lit, hits } = this.viewer;
    const theme = document.documentElement.dataset.theme === 'dark' ? THEMES.dark : THEMES.light;
    return { theme, palette: manifest.palette, colouring, selectedBox, selectedValues, lit, hits };
  }

  paint() {
    const { canvas, context } = this;
    const { camera, scene } = this.viewer;
    const [look, { view }, scale] = [this.look(), camera, camera.scale * devicePixelRatio];
    const [width, height] = [camera.width, camera.height].map((size) =>
      Math.round(size * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height)
      [canvas.width, canvas.height] = [width, height];
    context.resetTransform();
    context.fillStyle = look.theme.paper;
    context.fillRect(0, 0, width, height);
    // A canvas works in single floats, which blur at a million pixels, so coordinates stay small.
    const origin = { x: -Math.round(view.x), y: -Math.round(view.y) };
    context.setTransform(
      scale,
      0,
      0,
      scale,
      0.5 - Math.round((view.x + origin.x) * scale),
      0.5 - Math.round((view.y + origin.y) * scale),
    );
    new Painter(
      context,
      scene,
      look,
      { ...view, x: view.x + origin.x, y: view.y + origin.y },
      camera.scale,
    ).paint(origin);
    if (this.isMapStale) this.minimap.paint(scene, look, camera.height);
    this.minimap.frame(view, scene.arranged());
    this.isPending = this.isMapStale = false;
  }

  /** The colouring in use, if its colours mean nothing without a legend. */
  explained() {
    const colouring = this.viewer.manifest.colourings[this.viewer.colouring];
    return colouring.title ? colouring : null;
  }

  /** @param {import('./paint.js').Surface} surface */
  painterAtFullSize(surface) {
    const { scene } = this.viewer;
    const { width, height } = scene.arranged();
    return new Painter(surface, scene, this.look(), { x: 0, y: 0, width, height }, 1);
  }

  savePng() {
    const colouring = this.explained();
    this.paint();
    this.context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0.5, 0.5);
    if (colouring) paintLegend(this.painterAtFullSize(this.context), colouring, LEGEND_MARGIN);
    // This copies the pixels at once, so the legend can be painted over before it shows.
    this.canvas.toBlob((blob) =>
      blob ? download(blob, 'png') : announce('The browser made no PNG'),
    );
    this.paint();
  }

  saveSvg() {
    const picture = this.viewer.scene.arranged();
    const colouring = this.explained();
    const legend = colouring && legendSize(this.context, colouring);
    const surface = new SvgSurface(
      picture.width + (legend ? legend.width + LEGEND_MARGIN : 0),
      Math.max(picture.height, legend ? legend.height + 2 * LEGEND_MARGIN : 0),
      this.look().theme.paper,
    );
    this.painterAtFullSize(surface).paint({ x: 0, y: 0 });
    if (colouring) paintLegend(this.painterAtFullSize(surface), colouring, picture.width);
    download(surface.toBlob(), 'svg');
  }
}
