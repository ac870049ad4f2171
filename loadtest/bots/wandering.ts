import type { Portal } from "../../shared/map/game-map.js";
import type { Blocker } from "../../shared/map/grid.js";
import type { Ground } from "../../shared/map/ground.js";
import { canWalk, cellLineBlocked, pointBlocked } from "../../shared/map/line.js";
import { afterSteps, nearestStep, unitsOf } from "../../shared/map/steps.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  GRID_SIZE,
  type Point,
  samePlace,
} from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { timeClaim } from "../../shared/movement/claims.js";
import { gaitOf, type Motion } from "../../shared/movement/motion.js";
import { MAX_REQUEST_DISTANCE } from "../../shared/movement/mover.js";
import type { Waypoint } from "../../shared/movement/track.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { encodeRoute } from "../../shared/protocol/timed-requests.js";
import type { RequestType } from "../../shared/simulation/requests.js";
import { TICK_MS } from "../../shared/time/ticks.js";

const ROUTE_SECONDS = 5;
const ROUTE_LEGS = 4;
const MAX_ROUTE_LEGS = 24;
/** How many random directions are tried. The second half of them are for a shorter way, which a tight spot needs. */
export const ATTEMPTS = 24;

export interface WalkRequest {
  readonly type: RequestType;
  readonly payload: Uint8Array;
}

/** What a bot's next request is planned from. */
export interface Outset {
  readonly ground: Ground;
  readonly motion: Motion;
  /** Where and when the request takes over. */
  readonly start: Waypoint;
  /** The ground's walls, and portals. */
  readonly obstacles: Blocker;
  readonly random: Random;
}

/** A MoveReq 12 to 24 units away, or nearer once that has failed often. */
export function randomClick({ ground, start, random }: Outset, attempt: number): WalkRequest {
  const units = (MAX_REQUEST_DISTANCE * (1 + random())) / (attempt < ATTEMPTS / 2 ? 2 : 6);
  const step = ground.steps && nearestStep(ground.steps, somewhere({ x: 0, y: 0 }, 1, random));
  const goal = step
    ? afterSteps(start, step, Math.round(units / unitsOf(step)))
    : somewhere(start, units, random);
  return { type: MessageType.MoveReq, payload: encodeMoveReq(goal, start.tick * TICK_MS) };
}

/** A claim of several segments that lasts about 5 s, or any time up to that if `cutShort`. */
export function randomRoute(outset: Outset, cutShort: boolean): WalkRequest | undefined {
  const { ground, motion, start } = outset;
  const cells = randomCorners(outset, cutShort);
  if (cells.length < 2) return undefined;
  // A PathClaim has times, which hold only on plain ground at full speed.
  if (ground.uniform && ground.radius === 0 && !ground.hasTerrainWalls && gaitOf(ground, motion).pace === 1) {
    const pathId = ((motion.lastPathId ?? 0) + 1) >>> 0;
    const packet = timeClaim(ground.grid, { start, corners: cells, speed: motion.speed, pathId });
    return packet && { type: MessageType.PathClaim, payload: encodePathPacket(packet) };
  }
  return routeClaim(start, cells.slice(1).map(centerOf));
}

export function routeClaim(start: Waypoint, corners: readonly Point[]): WalkRequest {
  return { type: MessageType.RouteClaim, payload: encodeRoute({ startTick: start.tick, corners }) };
}

export function somewhere(from: Point, away: number, random: Random): Point {
  const angle = random() * 2 * Math.PI;
  return { x: from.x + Math.cos(angle) * away, y: from.y + Math.sin(angle) * away };
}

/** Walls, and portals so that the load stays on one map. A bot may leave a portal that it stands on. */
export function obstaclesFrom(ground: Ground, portals: readonly Portal[], start: Point): Blocker {
  const avoided = portals.filter(
    (portal) => !pointBlocked({ blocked: (x, y) => covers(portal, x, y) }, start),
  );
  if (avoided.length === 0) return ground;
  return { blocked: (x, y) => ground.blocked(x, y) || avoided.some((portal) => covers(portal, x, y)) };
}

function randomCorners({ ground, motion, start, obstacles, random }: Outset, cutShort: boolean): Cell[] {
  const routeCells = (motion.speed * ROUTE_SECONDS) / GRID_SIZE;
  const legCells = Math.max(routeCells / ROUTE_LEGS, 1);
  let cellsLeft = cutShort ? Math.max(routeCells * random(), legCells) : routeCells;
  const corners: Cell[] = [cellOf(start)];
  for (let misses = 0; misses < ATTEMPTS && corners.length <= MAX_ROUTE_LEGS; ) {
    const from = corners[corners.length - 1];
    const reach = misses < ATTEMPTS / 2 ? legCells * (0.5 + random()) : 1;
    const { x, y } = somewhere(from, reach, random);
    const to = { x: Math.round(x), y: Math.round(y) };
    const tooNarrow =
      ground.radius > 0 && !canWalk(ground, corners.length > 1 ? centerOf(from) : start, centerOf(to));
    if (samePlace(from, to) || tooNarrow || cellLineBlocked(obstacles, from, to)) {
      misses++;
      continue;
    }
    misses = 0;
    corners.push(to);
    cellsLeft -= distance(from, to);
    if (cellsLeft < legCells / 2) break;
  }
  return corners;
}

function centerOf({ x, y }: Cell): Point {
  return cellCenter(x, y);
}

function covers(portal: Portal, x: number, y: number): boolean {
  return x >= portal.x && y >= portal.y && x < portal.x + portal.width && y < portal.y + portal.height;
}
