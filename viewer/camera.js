// Which part of the picture the screen shows.
import { clamp } from './arrange.js';

/** @import { Rect } from './scene.js' */

const MOST_SCALE = 4;
const LEAST_READABLE_SCALE = 0.8;
const LEAST_SCALE = 0.2;
const MOST_FITTED_SCALE = 1.25;
// The free space at the screen's border, in pixels.
const EDGE = 30;

export class Camera {
  /** The picture's point at the middle of the screen. */
  x = 0;
  y = 0;
  scale = 1;
  /** Of the screen. */
  width = 1;
  height = 1;

  /** @returns {Rect} */
  get view() {
    const [width, height] = [this.width / this.scale, this.height / this.scale];
    return { x: this.x - width / 2, y: this.y - height / 2, width, height };
  }

  /** @param {{x: number, y: number}} point On the screen. */
  toPicture({ x, y }) {
    return {
      x: this.x + (x - this.width / 2) / this.scale,
      y: this.y + (y - this.height / 2) / this.scale,
    };
  }

  /**
   * @param {number} x In pixels of the screen.
   * @param {number} y
   */
  pan(x, y) {
    this.x += x / this.scale;
    this.y += y / this.scale;
  }

  /** @param {{width: number, height: number}} size */
  scaleToFit({ width, height }) {
    return Math.max(
      1e-9,
      Math.min((this.width - 2 * EDGE) / width, (this.height - 2 * EDGE) / height),
    );
  }

  /**
   * @param {number} factor
   * @param {{width: number, height: number}} picture
   */
  zoom(factor, picture, around = { x: this.width / 2, y: this.height / 2 }) {
    const before = this.toPicture(around);
    this.scale = clamp(
      this.scale * factor,
      Math.min(this.scale, LEAST_SCALE, this.scaleToFit(picture)),
      MOST_SCALE,
    );
    const after = this.toPicture(around);
    this.x += before.x - after.x;
    this.y += before.y - after.y;
  }

  /** @param {{width: number, height: number}} picture */
  fit(picture) {
    this.scale = Math.min(MOST_FITTED_SCALE, this.scaleToFit(picture));
    [this.x, this.y] = [picture.width / 2, picture.height / 2];
  }

  /**
   * Shows the whole picture if its text is then legible, and otherwise where its main line starts.
   * @param {{width: number, height: number}} picture
   * @param {Rect | null} first
   */
  start(picture, first) {
    this.fit(picture);
    if (this.scale >= LEAST_READABLE_SCALE) return;
    this.scale = clamp((this.width - 2 * EDGE) / picture.width, LEAST_READABLE_SCALE, 1);
    const { width, height } = this.view;
    if (first && picture.width > width)
      this.x = clamp(first.x + first.width / 2, width / 2 - EDGE, picture.width - width / 2 + EDGE);
    this.y = Math.min(this.y, height / 2 - EDGE / 2);
    if (first && first.y > height * 0.6) this.y = first.y + height / 4;
  }

  /** Whether its title is clear of the screen's border. @param {Rect} rect */
  shows({ x, y, width }) {
    const { view } = this;
    const edge = EDGE / this.scale;
    /** @type {(point: number, from: number, length: number) => boolean} */
    const isWithin = (point, from, length) => point >= from + edge && point <= from + length - edge;
    return isWithin(x + width / 2, view.x, view.width) && isWithin(y + 10, view.y, view.height);
  }

  /** Moves only if the box cannot be read where it is. @param {Rect} rect */
  bringIntoView({ x, y, width, height }) {
    const { view } = this;
    const shown = Math.min(height, view.height / 2);
    const isInView =
      x >= view.x &&
      x + width <= view.x + view.width &&
      y >= view.y + EDGE &&
      y + shown <= view.y + view.height - EDGE;
    if (isInView && this.scale >= LEAST_READABLE_SCALE * 0.75) return;
    this.scale = Math.max(this.scale, LEAST_READABLE_SCALE);
    this.x = x + Math.min(width, this.view.width - EDGE) / 2;
    this.y = y + Math.min(height, this.view.height - 4 * EDGE) / 2;
  }

  /** Some of the picture always stays on the screen. @param {{width: number, height: number}} picture */
  keepNear(picture) {
    const [x, y] = [this.view.width * 0.45, this.view.height * 0.45];
    this.x = clamp(this.x, -x, picture.width + x);
    this.y = clamp(this.y, -y, picture.height + y);
  }
}
