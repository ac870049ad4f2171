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
  const { x, y, width, height } = area;
  const first = Math.max(0, shareInto(x, width, from.x, to.x), shareInto(y, height, from.y, to.y));
  const last = Math.min(1, shareOutOf(x, width, from.x, to.x), shareOutOf(y, height, from.y, to.y));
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

/** On one axis: how far along a step it comes between two edges. */
function shareInto(edge: number, size: number, from: number, to: number): number {
  return from === to ? 0 : ((to > from ? edge : edge + size) - from) / (to - from);
}

function shareOutOf(edge: number, size: number, from: number, to: number): number {
  return from === to ? 1 : ((to > from ? edge + size : edge) - from) / (to - from);
}
