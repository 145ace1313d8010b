// The whole picture in small. Graphs are far taller than wide, so it is stretched sideways.
import { element } from './dom.js';
import { spotOf } from './scene.js';

/** @import { Cluster } from './cluster.js' */

export class Minimap {
  canvas = /** @type {HTMLCanvasElement} */ (element('map'));
  scale = { x: 1, y: 1 };

  /** @param {(x: number, y: number) => void} moveTo */
  constructor(moveTo) {
    const map = element('minimap');
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.buttons === 0) return;
      map.setPointerCapture(event.pointerId);
      const { left, top } = this.canvas.getBoundingClientRect();
      moveTo((event.clientX - left) / this.scale.x, (event.clientY - top) / this.scale.y);
    };
    map.onpointerdown = map.onpointermove = follow;
  }

  /**
   * @param {import('./scene.js').Scene} scene
   * @param {import('./paint.js').Look} look
   * @param {number} room The height of the stage.
   */
  paint(scene, look, room) {
    const root = scene.arranged();
    const y = Math.min(Math.min(360, room * 0.45) / root.height, 0.2, 160 / root.width);
    this.scale = { x: Math.max(y, 56 / root.width), y };
    const [width, height] = [root.width * this.scale.x, root.height * y];
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    [this.canvas.width, this.canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    const context = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext('2d'));
    context.scale(this.scale.x * devicePixelRatio, y * devicePixelRatio);

    /** @type {(cluster: Cluster, corner: {x: number, y: number}) => void} */
    const paintCluster = (cluster, corner) => {
      for (const item of cluster.items) {
        if (!item.box) continue;
        const spot = spotOf(cluster, item, corner);
        const inner = spot.height * y > 6 ? item.opened : null;
        const isHit = item.box.inner
          ? look.hits?.clusters[item.box.inner]
          : look.hits?.subjects[scene.subjectOf[item.box.id]];
        const own = look.palette[item.box.paints[look.colouring].colours].border;
        context.fillStyle = inner ? `${look.theme.frameBorder}40` : isHit ? look.theme.hit : own;
        context.fillRect(
          spot.x,
          spot.y,
          spot.width,
          isHit ? Math.max(spot.height, 2 / y) : spot.height,
        );
        if (inner) paintCluster(inner, spot);
      }
    };
    paintCluster(root, { x: 0, y: 0 });
  }

  /**
   * @param {import('./scene.js').Rect} view
   * @param {Cluster} root
   */
  frame(view, root) {
    const [left, top] = [Math.max(view.x, 0), Math.max(view.y, 0)];
    const [right, bottom] = [
      Math.min(view.x + view.width, root.width),
      Math.min(view.y + view.height, root.height),
    ];
    element('minimap').hidden = right - left >= root.width && bottom - top >= root.height;
    Object.assign(element('lens').style, {
      transform: `translate(${left * this.scale.x}px, ${top * this.scale.y}px)`,
      width: `${Math.max(3, (right - left) * this.scale.x)}px`,
      height: `${Math.max(3, (bottom - top) * this.scale.y)}px`,
    });
  }
}
