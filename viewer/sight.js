// Finds what there is to look at, so that the screen is never empty.
import { Shape } from './cluster.js';
import { rankAt, spotOf } from './scene.js';

/** @import { Cluster, Item } from './cluster.js' */
/** @import { Rect, Scene, Spot } from './scene.js' */

/** An operator, or a folded frame that stands for some. @param {Item} item */
const isWorthSeeing = ({ box, opened }) =>
  box !== null && !opened && (box.shape === Shape.operation || box.inner > 0);

/** @type {(rect: Rect, point: {x: number, y: number}) => number} */
const distanceTo = ({ x, y, width, height }, point) =>
  Math.hypot(
    Math.max(x - point.x, 0, point.x - x - width),
    Math.max(y - point.y, 0, point.y - y - height),
  );

/**
 * The nearest such box to a point, by branch and bound.
 * @param {Scene} scene
 * @param {{x: number, y: number}} point
 * @param {(spot: Spot) => boolean} [accepts]
 */
export function nearestSight(scene, point, accepts = () => true) {
  const best = { spot: /** @type {Spot | null} */ (null), distance: Infinity };
  /** @type {(cluster: Cluster, corner: {x: number, y: number}) => void} */
  const search = (cluster, corner) => {
    const y = point.y - corner.y;
    const middle = rankAt(cluster, y);
    for (const step of [1, -1]) {
      for (let rank = middle + Math.min(step, 0); cluster.ranks[rank]; rank += step) {
        if (Math.max(cluster.tops[rank] - y, y - cluster.bottoms[rank]) >= best.distance) break;
        for (const item of cluster.ranks[rank]) {
          if (!item.box) continue;
          const spot = spotOf(cluster, item, corner);
          const distance = distanceTo(spot, point);
          if (distance >= best.distance) continue;
          if (item.opened) search(item.opened, spot);
          else if (isWorthSeeing(item) && accepts(spot)) Object.assign(best, { spot, distance });
        }
      }
    }
  };
  search(scene.arranged(), { x: 0, y: 0 });
  return best.spot;
}

/**
 * The first such box on the picture's main line.
 * @param {Cluster} cluster
 * @returns {Spot | null}
 */
export function firstSight(cluster, corner = { x: 0, y: 0 }) {
  const item = cluster.items.find(
    (each) => each.block === cluster.longestBlock && (each.opened || isWorthSeeing(each)),
  );
  const spot = item ? spotOf(cluster, item, corner) : null;
  return spot && item?.opened ? (firstSight(item.opened, spot) ?? spot) : spot;
}
