import type { Blocker, Grid } from "../map/grid.js";
import { Ground } from "../map/ground.js";
import { canWalk, cellLineBlocked } from "../map/line.js";
import { type Cell, cellCenter, cellOf, distance, GRID_SIZE, lerp, type Point } from "../math/geometry.js";
import { TICK_MS, TICK_SECONDS } from "../time/ticks.js";
import { MAX_LEAD_TICKS } from "./admission.js";
import { CLAIM_HORIZON_MS, MAX_CLAIM_POINTS } from "./claim-rule.js";
import type { PathPacket, PathPoint } from "./path-packet.js";
import { timeCorners } from "./timing.js";
import { ROUNDING_SLACK, type Waypoint } from "./track.js";
import { DEFAULT_LIMITS } from "./validator.js";

/** Short of the horizon by the lead that a client's clock may have over the room's. */
const MAX_PIECE_TICKS = CLAIM_HORIZON_MS / TICK_MS - 2 * MAX_LEAD_TICKS;
/** How much of the horizon a piece may fill, leaving time to refill the allowance. */
const PIECE_SHARE = 0.9;
/** A piece is longer than planned when it starts off its cell's centre, and when it is cut at one. */
const PIECE_SLACK_CELLS = Math.SQRT2;

export interface ClaimRequest {
  /** Where the entity will be when the claim starts, in the first of `corners`. */
  readonly start: Waypoint;
  /** A smoothed route, as `planRoute` gives it. */
  readonly corners: readonly Cell[];
  /** Units a second. */
  readonly speed: number;
  readonly pathId: number;
}

/** The positions to walk through for a route from `start`, which need not be its cell's centre. */
export function cornerPoints(grid: Blocker, start: Point, corners: readonly Cell[]): Point[] {
  const points = corners.map(({ x, y }) => cellCenter(x, y));
  return points.length > 1 && canWalk(grid, start, points[1]) ? points.slice(1) : points;
}

/**
 * Times a route on plain ground, at full speed, into a claim that a room admits. A route past the horizon or the point
 * limit is cut short: plan the rest while this piece is being walked. There is no claim when the
 * entity is too slow to reach another cell within the horizon.
 */
export function timeClaim(
  grid: Grid,
  { start, corners, speed, pathId }: ClaimRequest,
): PathPacket | undefined {
  const cells = cutToHorizon(grid, corners, speed);
  if (cells.length === 1 && corners.length > 1) return undefined;
  if (cells.length === 1) cells.push(cells[0]);

  const track = timeCorners(start, cornerPoints(grid, start, cells), {
    ground: new Ground(grid),
    speed,
    pace: 1,
  });
  const skipped = track.length - cells.length;
  const points: PathPoint[] = [{ ...cells[0], tick: 0 }];
  let delayTicks = 0;
  for (let index = 1; index < cells.length; index++) {
    const planned = track[index + skipped].tick - start.tick + delayTicks;
    const tick = Math.max(
      planned,
      points[index - 1].tick + fewestTicks(cells[index - 1], cells[index], speed),
    );
    if (tick > MAX_PIECE_TICKS) break;
    delayTicks += tick - planned;
    points.push({ ...cells[index], tick });
  }
  return points.length < 2 ? undefined : { pathId, mapVersion: grid.version, startTick: start.tick, points };
}

/** The shortest duration that the stateless validator accepts for a segment. */
function fewestTicks(from: Cell, to: Cell, speed: number): number {
  const units = (distance(from, to) - DEFAULT_LIMITS.toleranceCells) * GRID_SIZE;
  return Math.max(1, Math.ceil(units / (speed * TICK_SECONDS) + ROUNDING_SLACK));
}

function cutToHorizon(grid: Grid, corners: readonly Cell[], speed: number): Cell[] {
  const cells = [corners[0]];
  let cellsLeft = (MAX_PIECE_TICKS * PIECE_SHARE * speed * TICK_SECONDS) / GRID_SIZE - PIECE_SLACK_CELLS;
  for (const corner of corners.slice(1, MAX_CLAIM_POINTS)) {
    const from = cells[cells.length - 1];
    if (distance(from, corner) > cellsLeft)
      return [...cells, ...lastVisibleOnLine(grid, from, corner, cellsLeft)];
    cellsLeft -= distance(from, corner);
    cells.push(corner);
  }
  return cells;
}

/** A cell's centre is seldom exactly on the line, so the line to it has to be tested anew. */
function lastVisibleOnLine(grid: Grid, from: Cell, to: Cell, maxCells: number): Cell[] {
  for (let cellsAlong = maxCells; cellsAlong >= 1; cellsAlong -= 0.5) {
    const cell = cellOf(
      lerp(cellCenter(from.x, from.y), cellCenter(to.x, to.y), cellsAlong / distance(from, to)),
    );
    if (!cellLineBlocked(grid, from, cell)) return [cell];
  }
  // The line leaves its first cell through this neighbour, which is therefore free.
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const step =
    Math.abs(dx) >= Math.abs(dy)
      ? { x: from.x + Math.sign(dx), y: from.y }
      : { x: from.x, y: from.y + Math.sign(dy) };
  return maxCells >= 1 ? [step] : [];
}
