// Mouse, trackpad and touch on the canvas.
import { valueAt } from './lines.js';
import { LEAST_TEXT_SCALE, TOGGLE_RADIUS } from './paint.js';

/** @import { Viewer } from './viewer.js' */
/** @typedef {{x: number, y: number}} Point */

const CLICK_SLACK = 4;

/**
 * @param {Viewer} viewer
 * @param {Point} point On the screen.
 */
function targetAt({ scene, camera }, point) {
  const { x, y } = camera.toPicture(point);
  // A frame's button sits on its corner, and so partly outside it.
  const near = scene.probe(x - TOGGLE_RADIUS - 1, y + TOGGLE_RADIUS + 1).spot;
  const isButton =
    near?.box.inner &&
    camera.scale >= LEAST_TEXT_SCALE &&
    Math.hypot(near.x + near.width - 2 - x, near.y + 2 - y) <= TOGGLE_RADIUS + 2;
  if (near && isButton) return { x, box: near.box, value: -1, isButton: true, isBackground: false };
  const { spot, isOnBox, cluster, corner } = scene.probe(x, y);
  const value = isOnBox ? -1 : valueAt(cluster, x - corner.x, y - corner.y, 6 / camera.scale);
  return {
    x,
    box: value < 0 ? spot?.box : undefined,
    value,
    isButton: false,
    isBackground: !isOnBox && value < 0,
  };
}

/**
 * @param {Viewer} viewer
 * @param {HTMLCanvasElement} canvas
 */
export function followPointer(viewer, canvas) {
  /** @type {Map<number, Point>} */
  const fingers = new Map();
  let travel = 0;
  let wasButton = false;
  /** @param {MouseEvent} event */
  const pointOf = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  /** @type {(factor: number, around: Point) => void} */
  const zoom = (factor, around) =>
    viewer.moveCamera((camera) => camera.zoom(factor, viewer.scene.arranged(), around));

  canvas.onpointerdown = (event) => {
    if (event.button > 1) return;
    canvas.setPointerCapture(event.pointerId);
    fingers.set(event.pointerId, pointOf(event));
    travel = 0;
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => fingers.delete(event.pointerId);
  canvas.onpointermove = (event) => {
    const [from, to] = [fingers.get(event.pointerId), pointOf(event)];
    if (!from) {
      const { box, isBackground } = targetAt(viewer, to);
      canvas.style.cursor = isBackground ? '' : 'pointer';
      canvas.title = isBackground ? '' : (box?.tooltip ?? '');
      return;
    }
    fingers.set(event.pointerId, to);
    travel += Math.hypot(to.x - from.x, to.y - from.y);
    const other = [...fingers.values()].find((finger) => finger !== to);
    if (other)
      zoom(
        Math.hypot(to.x - other.x, to.y - other.y) /
          (Math.hypot(from.x - other.x, from.y - other.y) || 1),
        other,
      );
    else viewer.moveCamera((camera) => camera.pan(from.x - to.x, from.y - to.y));
  };
  canvas.onclick = (event) => {
    if (travel > CLICK_SLACK) return;
    const { x, box, value, isButton, isBackground } = targetAt(viewer, pointOf(event));
    wasButton = isButton;
    if (box && isButton) viewer.toggle(box.id, x, event.shiftKey);
    else if (box && !isBackground) viewer.select(viewer.scene.subjectOf[box.id], box.id);
    else viewer.select(value, -1);
  };
  canvas.ondblclick = (event) => {
    const { x, box } = targetAt(viewer, pointOf(event));
    if (box && !wasButton) viewer.toggle(box.id, x, event.shiftKey);
  };
  // A pinch on a trackpad comes as a wheel with Ctrl, in small steps.
  canvas.onwheel = (event) => {
    event.preventDefault();
    const [x, y] = [event.deltaX, event.deltaY].map(
      (delta) => delta * (event.deltaMode === 0 ? 1 : 30),
    );
    if (event.ctrlKey || event.metaKey)
      zoom(Math.exp((-Math.sign(y) * Math.min(Math.abs(y), 25)) / 100), pointOf(event));
    else viewer.moveCamera((camera) => (event.shiftKey ? camera.pan(x || y, 0) : camera.pan(x, y)));
  };
}
