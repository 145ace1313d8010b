// The course of a segment: down from its start, a curve between two bands, and down to its end.
import { APPROACH } from './arrange.js';
import { lowerX, upperX } from './columns.js';
import { ItemKind, Stroke } from './level.js';
import { rankAt } from './scene.js';

/** @import { Level, Segment } from './level.js' */

/**
 * @param {Level} level
 * @param {Segment} segment
 */
export function startY(level, { upper }) {
  return upper.kind === ItemKind.entry ? 0 : level.tops[upper.rank] + upper.height;
}

/**
 * @param {import('./paint.js').Surface} surface
 * @param {Level} level
 * @param {Segment} segment
 * @param {{x: number, y: number}} corner
 */
export function traceSegment(surface, level, segment, { x, y }) {
  const { rank } = segment.upper;
  const [from, to] = [x + upperX(segment), x + lowerX(segment)];
  const end = y + level.tops[rank + 1];
  surface.moveTo(from, y + startY(level, segment));
  if (from !== to) {
    const [top, bottom] = [y + level.bottoms[rank], end - APPROACH];
    const third = (bottom - top) / 3;
    surface.lineTo(from, top);
    surface.bezierCurveTo(from, top + third, to, bottom - third, to, bottom);
  }
  surface.lineTo(to, end);
}

/**
 * The value whose line passes nearest to a point of a level, or -1.
 * @param {Level} level
 * @param {number} x
 * @param {number} y
 * @param {number} reach
 */
export function valueAt(level, x, y, reach) {
  const STEPS = 48;
  const rank = rankAt(level, y);
  const [top, bottom] = [level.bottoms[rank], level.tops[rank + 1] - APPROACH];
  let found = -1;
  for (const segment of (level.ranks[rank] ?? []).flatMap((item) => item.segments)) {
    if (segment.stroke === Stroke.unseen || y < startY(level, segment)) continue;
    const [from, to] = [upperX(segment), lowerX(segment)];
    let distance =
      y <= top ? Math.abs(x - from) : y >= bottom || from === to ? Math.abs(x - to) : Infinity;
    for (let t = 0; t <= 1 && from !== to; t += 1 / (STEPS + Math.abs(to - from) / 4)) {
      distance = Math.min(
        distance,
        Math.hypot(from + (to - from) * t * t * (3 - 2 * t) - x, top + (bottom - top) * t - y),
      );
    }
    if (distance < reach) [reach, found] = [distance, segment.wire.subject];
  }
  return found;
}
