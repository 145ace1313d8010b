// The course of a segment: down from its start, a curve between two bands, and down to its end.
import { STRAIGHT_END } from './arrange.js';
import { lowerX, upperX } from './compaction.js';
import { ItemKind, Stroke } from './cluster.js';
import { rankAt } from './scene.js';

/** @import { Cluster, Segment } from './cluster.js' */

/**
 * @param {Cluster} cluster
 * @param {Segment} segment
 */
export function startY(cluster, { upper }) {
  return upper.kind === ItemKind.entry ? 0 : cluster.tops[upper.rank] + upper.height;
}

/**
 * @param {import('./paint.js').Surface} surface
 * @param {Cluster} cluster
 * @param {Segment} segment
 * @param {{x: number, y: number}} corner
 */
export function traceSegment(surface, cluster, segment, { x, y }) {
  const { rank } = segment.upper;
  const [from, to] = [x + upperX(segment), x + lowerX(segment)];
  const end = y + cluster.tops[rank + 1];
  surface.moveTo(from, y + startY(cluster, segment));
  if (from !== to) {
    const [top, bottom] = [y + cluster.bottoms[rank], end - STRAIGHT_END];
    const third = (bottom - top) / 3;
    surface.lineTo(from, top);
    surface.bezierCurveTo(from, top + third, to, bottom - third, to, bottom);
  }
  surface.lineTo(to, end);
}

/**
 * The value whose line passes nearest to a point of a cluster, or -1.
 * @param {Cluster} cluster
 * @param {number} x
 * @param {number} y
 * @param {number} reach
 */
export function valueAt(cluster, x, y, reach) {
  const STEPS = 48;
  const rank = rankAt(cluster, y);
  const [top, bottom] = [cluster.bottoms[rank], cluster.tops[rank + 1] - STRAIGHT_END];
  let found = -1;
  for (const segment of (cluster.ranks[rank] ?? []).flatMap((item) => item.segments)) {
    if (segment.stroke === Stroke.unseen || y < startY(cluster, segment)) continue;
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
