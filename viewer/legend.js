// Draws the legend of a colouring into a saved picture. On the screen it is HTML, from panels.js.
import { DASHES, FONTS, PADDING } from './paint.js';

/** @import { Colouring } from './chunk.js' */
/** @import { Painter, Surface } from './paint.js' */

export const LEGEND_MARGIN = 16;
const LEGEND_LINE_HEIGHT = 16;
const SWATCH = { width: 20, height: 12 };

/**
 * @param {Surface} surface
 * @param {Colouring} colouring
 */
export function legendSize(surface, { title, legend, notes }) {
  /** @type {(text: string, font: string) => number} */
  const widthOf = (text, font) => {
    surface.font = font;
    return Math.ceil(surface.measureText(text).width);
  };
  const widths = [
    widthOf(title, FONTS.title),
    ...legend.map(({ label }) => SWATCH.width + PADDING + widthOf(label, FONTS.text)),
    ...notes.map((note) => widthOf(note, FONTS.text)),
  ];
  return {
    width: Math.max(...widths) + 2 * PADDING,
    height: widths.length * LEGEND_LINE_HEIGHT + 2 * PADDING,
  };
}

/**
 * @param {Painter} painter One that has drawn no text yet.
 * @param {Colouring} colouring
 * @param {number} left
 */
export function paintLegend(painter, colouring, left) {
  const { surface, theme } = painter;
  const border = { x: left, y: LEGEND_MARGIN, ...legendSize(surface, colouring) };
  painter.rect(border, [5], theme.body, theme.frameBorder);
  const x = left + PADDING;
  let baseline = border.y + PADDING + SWATCH.height;
  painter.text(colouring.title, x, baseline, FONTS.title, theme.text);
  for (const entry of colouring.legend) {
    baseline += LEGEND_LINE_HEIGHT;
    surface.setLineDash(entry.isDashed ? DASHES : []);
    painter.rect(
      { x, y: baseline + 2 - SWATCH.height, ...SWATCH },
      [2],
      entry.header,
      entry.border,
    );
    painter.text(entry.label, x + SWATCH.width + PADDING, baseline, FONTS.text, theme.text);
  }
  surface.setLineDash([]);
  for (const note of colouring.notes)
    painter.text(note, x, (baseline += LEGEND_LINE_HEIGHT), FONTS.text, theme.dim);
}
