import type { Grid } from "../../../shared/map/grid.js";
import type { Cell } from "../../../shared/math/geometry.js";
import type { Random } from "../../../shared/math/random.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";

const ATTEMPTS = 2000;

export interface Stage {
  readonly to: Cell;
  readonly lengthCells: number;
}

/** The length of the route that a client would walk, if it reaches that very cell. */
export function routeLength(grid: Grid, from: Cell, to: Cell): number | undefined {
  const route = grid.blocked(to.x, to.y) ? undefined : planRoute(grid, from, to);
  if (!route?.ok) return undefined;
  let here = from;
  let length = 0;
  for (const corner of route.corners) {
    length += Math.hypot(corner.x - here.x, corner.y - here.y);
    here = corner;
  }
  return here.x === to.x && here.y === to.y ? length : undefined;
}

/** Random reachable points, each within `stageCells` of walking from the last, until they make `totalCells`. */
export function randomItinerary(
  grid: Grid,
  start: Cell,
  stageCells: readonly [shortest: number, longest: number],
  totalCells: number,
  random: Random,
): Stage[] {
  const [shortest, longest] = stageCells;
  const near = (centre: number): number => centre + Math.round((2 * random() - 1) * longest);
  const stages: Stage[] = [];
  for (let from = start, total = 0, misses = 0; total < totalCells; ) {
    const to = { x: near(from.x), y: near(from.y) };
    const lengthCells = routeLength(grid, from, to) ?? 0;
    if (lengthCells >= shortest && lengthCells <= longest) {
      stages.push({ to, lengthCells });
      from = to;
      total += lengthCells;
      misses = 0;
    } else if (++misses === ATTEMPTS) {
      throw new Error(`no point is ${shortest} to ${longest} cells from (${from.x}, ${from.y})`);
    }
  }
  return stages;
}
