import { lerp, type Point } from "../math/geometry.js";

/** The straight stretch that an entity is walking, in units and ticks. It is all that others learn. */
export interface Leg {
  readonly fromX: number;
  readonly fromY: number;
  readonly toX: number;
  readonly toY: number;
  readonly startTick: number;
  readonly endTick: number;
}

export function legPosition(leg: Leg, tick: number): Point {
  const fraction =
    tick >= leg.endTick
      ? 1
      : tick <= leg.startTick
        ? 0
        : (tick - leg.startTick) / (leg.endTick - leg.startTick);
  return lerp({ x: leg.fromX, y: leg.fromY }, { x: leg.toX, y: leg.toY }, fraction);
}
