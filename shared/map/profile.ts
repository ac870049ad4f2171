import { checkTerrainSpeed } from "./terrain.js";

export const MAX_RADIUS = 16;
/** A radius in these steps adds to a cell's edge without rounding, which keeps the line test exact. */
export const RADIUS_STEPS_PER_UNIT = 2 ** 32;

/** An actor's own factors by the terrain's name. Names that a map lacks have no effect on it. */
export type TerrainSpeeds = Readonly<Record<string, number>>;

/** What decides where an actor can go, and how terrain changes its speed. */
export interface MovementProfile {
  /** Half the side of its square body, in units. */
  readonly radius: number;
  readonly terrainSpeeds: TerrainSpeeds;
}

export const DEFAULT_PROFILE: MovementProfile = Object.freeze({
  radius: 0,
  terrainSpeeds: Object.freeze({}),
});

export function checkRadius(radius: unknown): asserts radius is number {
  if (typeof radius === "number" && radius >= 0 && radius <= MAX_RADIUS) return;
  const got = typeof radius === "string" ? `the text "${radius}"` : String(radius);
  throw new RangeError(`radius must be a number from 0 to ${MAX_RADIUS}, got ${got}`);
}

export function checkTerrainSpeeds(speeds: unknown): asserts speeds is TerrainSpeeds {
  // A Map or an array would pass as an object with no factors.
  if (typeof speeds !== "object" || speeds === null || Symbol.iterator in speeds) {
    throw new TypeError("terrain speeds must be a plain object such as { water: 1 }");
  }
  for (const [name, speed] of Object.entries(speeds)) checkTerrainSpeed(name, speed);
}
