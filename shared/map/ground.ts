import { distance, GRID_SIZE, type Point } from "../math/geometry.js";
import type { Blocker, Grid } from "./grid.js";
import { LruCache } from "./lru-cache.js";
import {
  checkRadius,
  checkTerrainSpeeds,
  DEFAULT_PROFILE,
  type MovementProfile,
  RADIUS_STEPS_PER_UNIT,
} from "./profile.js";
import { checkSidesFit, type Sides } from "./sides.js";
import type { Steps } from "./steps.js";
import { checkTerrainFits, type Terrain } from "./terrain.js";

/** More than rounding can make of a line that only touches a cell. */
const SLIVER_UNITS = 1e-9;
const MAX_SHARED_GROUNDS = 256;

/** A part of a line over which the terrain factor stays the same. */
export interface Stretch {
  readonly units: number;
  readonly factor: number;
}

/** How a map limits the directions of walking. */
export interface Directions {
  readonly steps?: Steps;
  readonly sides?: Sides;
}

/** A map's own steps win over its world's. */
export function directionsOf({ steps, sides }: Directions, worldSteps: Steps | undefined): Directions {
  return { steps: steps ?? worldSteps, sides };
}

/** A map as one movement profile meets it. It reads the live grid, so doors count at once. */
export class Ground implements Blocker {
  readonly grid: Grid;
  readonly terrain: Terrain | undefined;
  readonly steps: Steps | undefined;
  readonly sides: Sides | undefined;
  readonly radius: number;
  /** `radius`, rounded up by less than a billionth of a unit. */
  readonly bodyRadius: number;
  /** The side of the smallest square of free cells that holds the body. */
  readonly bodyCells: number;
  /** By the values of `terrain.cells`. */
  readonly factors: readonly number[];
  /** Whether every cell that can be walked has a factor of 1. */
  readonly uniform: boolean;
  /** Whether some terrain has a factor of 0. */
  readonly hasTerrainWalls: boolean;
  /** No cell has a higher factor. */
  readonly maxFactor: number;

  constructor(
    grid: Grid,
    terrain?: Terrain,
    profile: MovementProfile = DEFAULT_PROFILE,
    { steps, sides }: Directions = {},
  ) {
    if (terrain) checkTerrainFits(terrain, grid);
    if (sides) checkSidesFit(sides, grid);
    this.steps = steps;
    this.sides = sides;
    this.grid = grid;
    this.terrain = terrain;
    this.factors = resolveFactors(terrain, profile);
    this.radius = profile.radius;
    this.bodyRadius = Math.ceil(profile.radius * RADIUS_STEPS_PER_UNIT) / RADIUS_STEPS_PER_UNIT;
    this.bodyCells = Math.floor((2 * this.bodyRadius) / GRID_SIZE) + 1;
    this.uniform = this.factors.every((factor) => factor === 0 || factor === 1);
    this.hasTerrainWalls = this.factors.includes(0);
    this.maxFactor = Math.max(...this.factors.filter((_, number) => terrain?.cellCount(number) !== 0)) || 1;
  }

  blocked(x: number, y: number): boolean {
    return this.grid.blocked(x, y) || (this.hasTerrainWalls && this.factorAt(x, y) === 0);
  }

  /** The factor of a cell's terrain, or 1 if it has none. The grid's walls do not count. */
  factorAt(x: number, y: number): number {
    return this.terrain ? this.factors[this.terrain.numberAt(x, y)] : 1;
  }

  /** The distance on plain ground that takes as long as this line, which should be clear. */
  cost(from: Point, to: Point): number {
    if (this.uniform) return distance(from, to);
    let cost = 0;
    for (const { units, factor } of this.stretches(from, to)) cost += units / factor;
    return cost;
  }

  /** A clear line, split wherever the factor under the body's centre changes. A point has no stretches. */
  stretches(from: Point, to: Point): Stretch[] {
    const total = distance(from, to);
    if (total === 0) return [];
    let x = Math.floor(from.x / GRID_SIZE);
    let y = Math.floor(from.y / GRID_SIZE);
    const lastX = Math.floor(to.x / GRID_SIZE);
    const lastY = Math.floor(to.y / GRID_SIZE);
    if (this.uniform || !this.grid.contains(x, y) || !this.grid.contains(lastX, lastY)) {
      return [{ units: total, factor: 1 }];
    }

    const stepX = lastX > x ? 1 : -1;
    const stepY = lastY > y ? 1 : -1;
    // Most lines cross no border, and an array that is pushed to makes room for many.
    let earlier: Stretch[] | undefined;
    let factor = this.factorAt(x, y);
    // Distances along the line: where the stretch began, and where the line entered the cell.
    let began = 0;
    let entered = 0;
    for (;;) {
      const leaveX = x === lastX ? Infinity : crossing(from.x, to.x, stepX > 0 ? x + 1 : x);
      const leaveY = y === lastY ? Infinity : crossing(from.y, to.y, stepY > 0 ? y + 1 : y);
      const left = Math.min(leaveX, leaveY, 1) * total;
      const here = this.factorAt(x, y);
      if (here !== factor && left - entered > SLIVER_UNITS) {
        if (entered - began > SLIVER_UNITS) {
          earlier ??= [];
          earlier.push({ units: entered - began, factor });
          began = entered;
        }
        factor = here;
      }
      if (x === lastX && y === lastY) break;
      if (leaveX <= leaveY) x += stepX;
      else y += stepY;
      entered = left;
    }
    const last = { units: total - began, factor };
    earlier?.push(last);
    return earlier ?? [last];
  }
}

/** Hands out the grounds of one live grid. Profiles that resolve alike get the same one. */
export class Grounds {
  readonly grid: Grid;
  readonly terrain: Terrain | undefined;
  readonly steps: Steps | undefined;
  readonly sides: Sides | undefined;
  readonly #shared = new LruCache<Ground>(MAX_SHARED_GROUNDS);

  constructor(grid: Grid, terrain?: Terrain, { steps, sides }: Directions = {}) {
    if (terrain) checkTerrainFits(terrain, grid);
    this.steps = steps;
    this.sides = sides;
    this.grid = grid;
    this.terrain = terrain;
  }

  /** A ground stays valid for as long as it is held. */
  for(profile: MovementProfile): Ground {
    const key = `${resolveFactors(this.terrain, profile)} ${profile.radius}`;
    return this.#shared.get(key, () => new Ground(this.grid, this.terrain, profile, this));
  }
}

/** Checks the profile. A kind that no cell has gets 1, so that it tells no two profiles apart. */
function resolveFactors(terrain: Terrain | undefined, { radius, terrainSpeeds }: MovementProfile): number[] {
  checkRadius(radius);
  checkTerrainSpeeds(terrainSpeeds);
  const factors = [1];
  for (const { name, speed } of terrain?.kinds ?? []) {
    const factor = Object.hasOwn(terrainSpeeds, name) ? terrainSpeeds[name] : speed;
    // Adding 0 turns -0 into 0.
    factors.push(terrain?.cellCount(factors.length) ? factor + 0 : 1);
  }
  return factors;
}

/** The share of the way from one coordinate to another at which a line of the grid lies. */
function crossing(from: number, to: number, gridLine: number): number {
  return (gridLine * GRID_SIZE - from) / (to - from);
}
