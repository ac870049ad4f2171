import type { MapObject } from "../../shared/map/map-object.js";
import { distance, lerp, type Point } from "../../shared/math/geometry.js";
import { STANDING_UNITS } from "../../shared/movement/track.js";

/** A shape is known only by its `contains`. Within its bounds, a step is tested at least this closely. */
const SAMPLE_UNITS = 0.5;

/** A place at which a step goes into an area or out of it. */
export interface Crossing {
  readonly area: MapObject;
  /** How far along the step, from 0 to 1. */
  readonly share: number;
  readonly inwards: boolean;
}

function covers(area: MapObject, point: Point): boolean {
  const { x, y, width, height } = area;
  return (
    point.x >= x &&
    point.y >= y &&
    point.x <= x + width &&
    point.y <= y + height &&
    Boolean(area.contains(point))
  );
}

/** Adds the crossings of a straight step. However thin the area's bounds, a step through them is tested inside them. */
export function addCrossings(
  crossings: Crossing[],
  area: MapObject,
  wasInside: boolean,
  from: Point,
  to: Point,
): void {
  const [stepX, stepY] = [to.x - from.x, to.y - from.y];
  const [left, top] = [area.x - from.x, area.y - from.y];
  const [right, bottom] = [area.x + area.width - from.x, area.y + area.height - from.y];
  const first = Math.max(
    0,
    shareAt(stepX < 0 ? right : left, stepX, 0),
    shareAt(stepY < 0 ? bottom : top, stepY, 0),
  );
  const last = Math.min(
    1,
    shareAt(stepX < 0 ? left : right, stepX, 1),
    shareAt(stepY < 0 ? top : bottom, stepY, 1),
  );
  const units = (last - first) * distance(from, to);
  const samples = units > STANDING_UNITS ? Math.ceil(units / SAMPLE_UNITS) : 0;
  const slice = (last - first) / samples;
  let inside = wasInside;
  for (let sample = 0; sample < samples; sample++) {
    if (covers(area, lerp(from, to, first + (sample + 0.5) * slice)) === inside) continue;
    inside = !inside;
    crossings.push({ area, share: first + sample * slice, inwards: inside });
  }
  if (covers(area, to) !== inside) crossings.push({ area, share: last, inwards: !inside });
}

/** A step along an edge never reaches it. */
function shareAt(edgeOffset: number, step: number, ifParallel: number): number {
  return step === 0 ? ifParallel : edgeOffset / step;
}
