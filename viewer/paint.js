// Draws the part of a scene that is in view, on a canvas or into SVG.
import { HEADER_HEIGHT, LOOP_RISE, LOOP_SPACING } from './arrange.js';
import { lowerX, upperX } from './compaction.js';
import { Shape, Stroke } from './cluster.js';
import { startY, traceSegment } from './lines.js';
import { rankAt, spotOf } from './scene.js';

/** @import { Item, Cluster, Segment } from './cluster.js' */
/** @import { Rect, Scene, Spot } from './scene.js' */

/**
 * @typedef {Pick<CanvasRenderingContext2D, 'beginPath' | 'moveTo' | 'lineTo' | 'bezierCurveTo' |
 *   'fillText' | 'setLineDash' | 'fillStyle' | 'strokeStyle' | 'lineWidth' | 'font' | 'textAlign' |
 *   'globalAlpha'> & {
 *   fill(): void, stroke(): void, measureText(text: string): {width: number},
 *   roundRect(x: number, y: number, width: number, height: number, radii: number[]): void,
 * }} Surface
 */

/**
 * Subjects that stand out, and the clusters that hold any.
 * @typedef {{subjects: Uint8Array, clusters: Uint8Array}} Marks
 */

/**
 * @typedef {object} Look
 * @property {import('./theme.js').Theme} theme
 * @property {import('./chunk.js').Manifest['palette']} palette
 * @property {number} colouring
 * @property {number} selectedBox
 * @property {Set<number>} selectedValues
 * @property {Marks | null} lit What is upstream or downstream. Everything else is dimmed.
 * @property {Marks | null} hits
 */

export const TOGGLE_RADIUS = 7;
const FONT = 'Helvetica,Arial,"Liberation Sans",sans-serif';
export const FONTS = {
  title: `bold 12px ${FONT}`,
  text: `10px ${FONT}`,
  key: `bold 10px ${FONT}`,
  small: `9px ${FONT}`,
};
export const PADDING = 8;
const ROW_HEIGHT = 13;
export const DASHES = [4, 3];
const DIMMED = 0.22;
// What lies just outside the view may reach into it, above all a label from the left.
const OVERSCAN = 20;
const LONGEST_LABEL = 200;
// In pixels of the screen. The contents of a smaller frame are left out.
const SMALLEST_FILLED_FRAME = 24;
// Below the first scale text is illegible and left out. Below the second, so are corners and dashes.
export const LEAST_TEXT_SCALE = 0.36;
const LEAST_DETAIL_SCALE = 0.15;

export class Painter {
  /**
   * @param {Surface} surface
   * @param {Scene} scene
   * @param {Look} look
   * @param {Rect} view
   * @param {number} scale
   */
  constructor(surface, scene, look, view, scale) {
    this.surface = surface;
    this.scene = scene;
    this.look = look;
    this.theme = look.theme;
    this.view = view;
    this.scale = scale;
    this.hasText = scale >= LEAST_TEXT_SCALE;
    this.hasDetail = scale >= LEAST_DETAIL_SCALE;
    this.thin = Math.max(1, 0.5 / scale);
    this.font = '';
    /** @type {number[]} The heights of those drawn so far. */
    this.captions = [];
  }

  /** @param {{x: number, y: number}} origin Where the picture's corner goes. */
  paint(origin) {
    this.cluster(this.scene.arranged(), origin, 0);
    this.surface.globalAlpha = 1;
  }

  /**
   * @param {Cluster} cluster
   * @param {{x: number, y: number}} corner
   * @param {number} depth
   */
  cluster(cluster, corner, depth) {
    const { view } = this;
    const [left, right] = [
      view.x - corner.x - LONGEST_LABEL,
      view.x + view.width - corner.x + OVERSCAN,
    ];
    const ranks = cluster.ranks.slice(
      rankAt(cluster, view.y - corner.y - OVERSCAN),
      rankAt(cluster, view.y + view.height - corner.y + OVERSCAN) + 1,
    );
    /** @type {Segment[]} */
    const segments = [];
    for (const item of ranks.flat()) {
      for (const segment of item.segments) {
        const [from, to] = [upperX(segment), lowerX(segment)];
        if (
          Math.max(from, to) >= left &&
          Math.min(from, to) <= right &&
          segment.stroke !== Stroke.unseen
        )
          segments.push(segment);
      }
      if (!item.box || item.x + item.width / 2 < left || item.x - item.width / 2 > right) continue;
      const spot = spotOf(cluster, item, corner);
      if (item.opened) this.frame(spot, item.opened, depth);
      else this.box(spot);
      if (this.hasText && !item.opened) this.labels(spot);
    }
    this.lines(cluster, segments, corner);
  }

  /**
   * @param {Marks | null} marks
   * @param {Spot} spot
   */
  isMarked(marks, { box }) {
    return Boolean(
      box.inner ? marks?.clusters[box.inner] : marks?.subjects[this.scene.subjectOf[box.id]],
    );
  }

  /** @param {boolean} isLit */
  dimUnless(isLit) {
    this.surface.globalAlpha = isLit || !this.look.lit ? 1 : DIMMED;
  }

  /**
   * @param {Rect} rect
   * @param {number[]} radii
   * @param {string} fill Empty for none.
   * @param {string} border Empty for none.
   */
  rect({ x, y, width, height }, radii, fill, border, thickness = this.thin) {
    const { surface } = this;
    surface.beginPath();
    surface.roundRect(x, y, width, height, this.hasDetail ? radii : [0]);
    if (fill) {
      surface.fillStyle = fill;
      surface.fill();
    }
    if (!border) return;
    surface.strokeStyle = border;
    surface.lineWidth = thickness;
    surface.stroke();
  }

  /**
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {string} font
   * @param {string} colour
   * @param {CanvasTextAlign} align
   */
  text(text, x, y, font, colour, align = 'left') {
    if (!text) return;
    const { surface } = this;
    if (font !== this.font) surface.font = this.font = font;
    surface.fillStyle = colour;
    surface.textAlign = align;
    surface.fillText(text, x, y);
  }

  /** @param {Spot} spot */
  ring(spot, radius = 8) {
    const isSelected = spot.box.id === this.look.selectedBox;
    if (
      !isSelected &&
      !spot.box.isFocus &&
      (spot.item.opened || !this.isMarked(this.look.hits, spot))
    )
      return;
    const [gap, { x, y, width, height }] = [Math.max(3, 1.5 / this.scale), spot];
    const around = { x: x - gap, y: y - gap, width: width + 2 * gap, height: height + 2 * gap };
    this.rect(
      around,
      [radius + 3],
      '',
      isSelected ? this.theme.accent : this.theme.hit,
      Math.max(2.5, 2 / this.scale),
    );
  }

  /** @param {Spot} spot */
  toggle({ x, y, width, item }) {
    const [r, { surface, theme }] = [TOGGLE_RADIUS, this];
    this.rect(
      { x: x + width - 2 - r, y: y + 2 - r, width: 2 * r, height: 2 * r },
      [r],
      theme.body,
      theme.frameBorder,
    );
    surface.beginPath();
    surface.moveTo(x + width - 5.5, y + 2);
    surface.lineTo(x + width + 1.5, y + 2);
    if (!item.opened) {
      surface.moveTo(x + width - 2, y - 1.5);
      surface.lineTo(x + width - 2, y + 5.5);
    }
    surface.strokeStyle = theme.frameTitle;
    surface.lineWidth = 1.4;
    surface.stroke();
  }

  /**
   * @param {Spot} spot
   * @param {Cluster} inner
   * @param {number} depth
   */
  frame(spot, inner, depth) {
    const { theme, view, surface } = this;
    const { box, x, y } = spot;
    const isGraph = box.shape === Shape.graphFrame;
    // A frame may be a million pixels tall, and only what is in view is worth filling.
    const top = Math.max(y, view.y - 100 * this.thin);
    const shown = {
      ...spot,
      y: top,
      height: Math.min(y + spot.height, view.y + view.height + 100 * this.thin) - top,
    };
    if (shown.height <= 0) return;
    surface.globalAlpha = 1;
    this.rect(
      shown,
      [8],
      isGraph ? theme.graphFrame : theme.frames[depth % 2],
      isGraph ? theme.graphBorder : theme.frameBorder,
    );
    this.ring(shown);
    if (this.hasText) {
      this.text(box.title, x + PADDING + 2, y + 16, FONTS.title, theme.frameTitle);
      const after = x + PADDING + 8 + surface.measureText(box.title).width;
      // An open delegate is a node too, and may have a number.
      const figure = this.scene.subjectOf[box.id] < 0 ? '' : box.paints[this.look.colouring].text;
      this.text(`${box.badge}  ${figure}`.trim(), after, y + 16, FONTS.small, theme.dim);
      this.toggle(spot);
    }
    if (Math.sqrt(spot.width * spot.height) * this.scale > SMALLEST_FILLED_FRAME)
      this.cluster(inner, spot, depth + 1);
    if (!this.hasText) this.caption(shown);
  }

  /** When zoomed out, a frame's name is drawn large at its corner. @param {Spot} spot */
  caption({ box, x, y, width, height }) {
    const size = 12 / this.scale;
    if (height < 3 * size || (width < 0.6 * size * box.title.length && !/\d$/.test(box.title)))
      return;
    if (this.captions.some((other) => Math.abs(other - y) < size)) return;
    this.captions.push(y);
    this.surface.globalAlpha = 1;
    this.text(
      box.title,
      x + size / 3,
      y + 1.2 * size,
      `bold ${size}px ${FONT}`,
      this.theme.frameTitle,
    );
  }

  /** @param {Spot} spot */
  box(spot) {
    const { box, x, y, width, height } = spot;
    const { surface, theme } = this;
    const paint = box.paints[this.look.colouring];
    const colours = this.look.palette[paint.colours];
    this.dimUnless(this.isMarked(this.look.lit, spot));
    if (!this.hasDetail) {
      this.rect(spot, [0], colours.border, '');
      this.ring(spot);
      return;
    }
    const isPill = box.shape !== Shape.operation && !box.inner;
    const radius = isPill ? HEADER_HEIGHT / 2 : 5;
    for (const shift of box.isRepeated ? [6, 3] : []) {
      this.rect({ ...spot, x: x + shift, y: y + shift }, [radius], colours.header, colours.border);
    }
    const hasBody = box.subtitle !== '' || box.rows.length > 0;
    const isDashed = box.shape === Shape.omitted || colours.isDashed;
    if (isDashed) surface.setLineDash(DASHES);
    this.rect(spot, [radius], hasBody ? theme.body : colours.header, colours.border);
    if (hasBody)
      this.rect(
        { ...spot, height: HEADER_HEIGHT },
        [radius, radius, 0, 0],
        colours.header,
        colours.border,
      );
    if (isDashed) surface.setLineDash([]);
    for (let loop = 1; loop <= box.loops; loop++) {
      const rise = loop * LOOP_RISE;
      this.rect(
        { x: x + width, y: y + height / 2 - rise, width: loop * LOOP_SPACING, height: 2 * rise },
        [0],
        '',
        theme.line,
      );
    }
    this.ring(spot, radius);
    if (!this.hasText) {
      const font = `${11 / this.scale}px ${FONT}`;
      if (box.inner && box.title.length * 5.5 < width * this.scale)
        this.text(
          box.title,
          x + width / 2,
          y + height - 2 / this.scale,
          font,
          theme.text,
          'center',
        );
      return;
    }

    const isLight = box.shape === Shape.stub || box.shape === Shape.omitted;
    const ink = surface.globalAlpha < 1 ? theme.text : colours.title;
    const isCentred = isPill && !box.badge;
    this.text(
      box.title,
      isCentred ? x + width / 2 : x + PADDING,
      y + 15,
      isLight ? FONTS.text : FONTS.title,
      ink,
      isCentred ? 'center' : 'left',
    );
    this.text(box.badge, x + width - PADDING, y + 15, FONTS.small, ink, 'right');
    if (paint.text) {
      // It keeps clear of the arrow in the middle, and of a frame's button.
      const start = Math.max(
        width / 2 + 14,
        width - 5.6 * paint.text.length - (box.inner ? 12 : 0),
      );
      this.text(paint.text, x + start, y - 3, FONTS.key, theme.text);
    }
    let baseline = y + HEADER_HEIGHT + ROW_HEIGHT;
    this.text(box.subtitle, x + PADDING, baseline, FONTS.text, theme.dim);
    if (box.subtitle) baseline += ROW_HEIGHT;
    for (const { key, value, isOperand } of box.rows) {
      this.text(
        key,
        x + PADDING,
        baseline,
        isOperand ? FONTS.key : FONTS.text,
        isOperand ? theme.text : theme.dim,
      );
      this.text(
        value,
        x + PADDING + (key ? surface.measureText(key).width + 3 : 0),
        baseline,
        FONTS.text,
        theme.text,
      );
      baseline += ROW_HEIGHT;
    }
    if (box.inner) this.toggle(spot);
  }

  /** @param {Spot} spot */
  labels({ item, box, x, y, width, height }) {
    const below = y + height + (box.isRepeated ? 15 : 11);
    for (const { label, offset, room } of item.wires) {
      if (room > 0)
        this.text(label, x + width / 2 + offset + 4, below, FONTS.small, this.theme.dim);
    }
    for (const { position, offset, wire } of item.arrivals) {
      if (position >= 0 && !wire.isReversed)
        this.text(
          String(position),
          x + width / 2 + offset + 4,
          y - 2,
          FONTS.small,
          this.theme.position,
        );
    }
  }

  /**
   * @param {Cluster} cluster
   * @param {Segment[]} segments
   * @param {{x: number, y: number}} corner
   */
  lines(cluster, segments, corner) {
    const { surface, look, theme } = this;
    // Dimmed, plain and selected, in that order, and each solid and dashed.
    /** @type {Segment[][]} */
    const groups = [[], [], [], [], [], []];
    for (const segment of segments) {
      const { subject } = segment.wire;
      const stress = look.selectedValues.has(subject)
        ? 2
        : look.lit && !look.lit.subjects[subject]
          ? 0
          : 1;
      groups[2 * stress + segment.stroke].push(segment);
    }
    groups.forEach((group, number) => {
      if (group.length === 0) return;
      this.dimUnless(number >= 2);
      surface.fillStyle = surface.strokeStyle = number >= 4 ? theme.accent : theme.line;
      surface.lineWidth =
        number >= 4 ? Math.max(2, 1.5 / this.scale) : Math.max(1, 0.35 / this.scale);
      surface.setLineDash(number % 2 && this.hasDetail ? DASHES : []);
      surface.beginPath();
      for (const segment of group) traceSegment(surface, cluster, segment, corner);
      surface.stroke();
      surface.setLineDash([]);
      if (this.hasText) for (const segment of group) this.arrow(cluster, segment, corner);
    });
  }

  /**
   * @param {Cluster} cluster
   * @param {Segment} segment
   * @param {{x: number, y: number}} corner
   */
  arrow(cluster, segment, corner) {
    const { isReversed } = segment.wire;
    /** @type {Item} */
    const end = isReversed ? segment.upper : segment.lower;
    if (!end.box || (end.opened && (isReversed || segment.gate >= 0))) return;
    const x = corner.x + (isReversed ? upperX(segment) : lowerX(segment));
    const y = corner.y + (isReversed ? startY(cluster, segment) : cluster.tops[end.rank]);
    const { surface } = this;
    surface.beginPath();
    surface.moveTo(x, y);
    for (const side of [-3, 3]) surface.lineTo(x + side, y + (isReversed ? 7 : -7));
    surface.fill();
  }
}
