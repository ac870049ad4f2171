import type { GameMap, Portal } from "../../shared/map/game-map.js";
import type { Blocker } from "../../shared/map/grid.js";
import { Ground } from "../../shared/map/ground.js";
import { cellLineBlocked, pointBlocked } from "../../shared/map/line.js";
import { type Cell, cellOf, distance, GRID_SIZE, type Point, samePlace } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import type { Admission, Situation } from "../../shared/movement/admission.js";
import { admitClaim } from "../../shared/movement/claim-rule.js";
import { timeClaim } from "../../shared/movement/claims.js";
import { type Motion, standpoint } from "../../shared/movement/motion.js";
import { admitMove } from "../../shared/movement/move-rule.js";
import { MAX_REQUEST_DISTANCE } from "../../shared/movement/mover.js";
import { crossesWall, indexAfter, lastWaypoint, type Waypoint } from "../../shared/movement/track.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import type { RequestType } from "../../shared/simulation/requests.js";
import { TICK_HZ, TICK_MS } from "../../shared/time/ticks.js";

export const GAITS = ["mixed", "clicks", "routes"] as const;
export type Gait = (typeof GAITS)[number];
export type Terrain = Pick<GameMap, "grid" | "portals">;

export interface WalkRequest {
  readonly type: RequestType;
  readonly payload: Uint8Array;
}

interface Plan extends WalkRequest {
  readonly admission: Admission;
}

/** A request goes out this long before the move that it follows ends, so that the bot never waits for it. */
const LEAD_TICKS = 2;
const ROUTE_SECONDS = 5;
const ROUTE_LEGS = 4;
const MAX_ROUTE_LEGS = 24;
/** A route lasts as long as nine clicks, so this splits a mixed gait's time about evenly. */
const MIXED_ROUTE_SHARE = 0.1;
const ATTEMPTS = 24;

/** Decides where one bot goes next. It runs the room's own admission, and so asks only for what is allowed. */
export class Walker {
  /** When to call `next`. */
  dueTick = 0;
  readonly #terrain: Terrain;
  readonly #ground: Ground;
  readonly #gait: Gait;
  readonly #random: Random;
  #motion: Motion;
  #hasWalked = false;

  constructor(terrain: Terrain, gait: Gait, random: Random, motion: Motion) {
    this.#terrain = terrain;
    this.#ground = new Ground(terrain.grid);
    this.#gait = gait;
    this.#random = random;
    this.#motion = motion;
  }

  /** Takes on a motion that it planned, or that the room says it has. */
  follow(motion: Motion): void {
    this.#motion = motion;
    // The random part spreads requests over the tick, as players' are.
    this.dueTick = Math.ceil(lastWaypoint(motion.track).tick) - LEAD_TICKS - this.#random();
  }

  /** Undefined for a tick before its track begins. */
  positionAt(tick: number): Point | undefined {
    return tick < this.#motion.track[0].tick ? undefined : standpoint(this.#terrain.grid, this.#motion, tick);
  }

  movingAt(tick: number): boolean {
    const { track } = this.#motion;
    const next = indexAfter(track, tick);
    return next > 0 && next < track.length && !samePlace(track[next - 1], track[next]);
  }

  /** The request that continues its walk, sent to reach the room at `tick`. None if it cannot move. */
  next(tick: number): WalkRequest | undefined {
    const { grid } = this.#terrain;
    const motion = this.#motion;
    const now = standpoint(grid, motion, Math.max(Math.floor(tick), motion.track[0].tick));
    const startTick = Math.max(Math.ceil(lastWaypoint(motion.track).tick), now.tick + LEAD_TICKS);
    const start = standpoint(grid, motion, startTick);
    const obstacles = obstaclesFrom(this.#terrain, start);
    const byRoute = this.#gait === "routes" || (this.#gait === "mixed" && this.#random() < MIXED_ROUTE_SHARE);

    for (let attempt = 0; attempt < ATTEMPTS && !motion.rooted && motion.speed > 0; attempt++) {
      const plan = byRoute ? this.#route(now, start, obstacles) : this.#click(now, start, attempt);
      if (!plan?.admission.ok) continue;
      const planned = plan.admission.motion;
      const added = planned.track.filter((waypoint) => waypoint.tick >= startTick);
      if (obstacles !== grid && crossesWall(obstacles, added)) continue;
      this.follow(planned);
      this.#hasWalked = true;
      return plan;
    }
    this.dueTick = tick + TICK_HZ / 4;
    return undefined;
  }

  /** 12 to 24 units away, or nearer once that has failed often, as it does in a tight spot. */
  #click(now: Waypoint, start: Waypoint, attempt: number): Plan {
    const units = (MAX_REQUEST_DISTANCE * (1 + this.#random())) / (attempt < ATTEMPTS / 2 ? 2 : 6);
    const goal = this.#somewhere(start, units);
    return {
      type: MessageType.MoveReq,
      payload: encodeMoveReq(goal, start.tick * TICK_MS),
      admission: admitMove(this.#situation(now), goal, start.tick),
    };
  }

  #route(now: Waypoint, start: Waypoint, obstacles: Blocker): Plan | undefined {
    const { grid } = this.#terrain;
    const { speed, lastPathId } = this.#motion;
    const routeCells = (speed * ROUTE_SECONDS) / GRID_SIZE;
    const legCells = Math.max(routeCells / ROUTE_LEGS, 1);
    // The first route is of any length, or bots that start together would claim together ever after.
    let cellsLeft = this.#hasWalked ? routeCells : Math.max(routeCells * this.#random(), legCells);
    const corners: Cell[] = [cellOf(start)];
    for (let misses = 0; misses < ATTEMPTS && corners.length <= MAX_ROUTE_LEGS; ) {
      const from = corners[corners.length - 1];
      const reach = misses < ATTEMPTS / 2 ? legCells * (0.5 + this.#random()) : 1;
      const { x, y } = this.#somewhere(from, reach);
      const to = { x: Math.round(x), y: Math.round(y) };
      if (samePlace(from, to) || cellLineBlocked(obstacles, from, to)) {
        misses++;
        continue;
      }
      misses = 0;
      corners.push(to);
      cellsLeft -= distance(from, to);
      if (cellsLeft < legCells / 2) break;
    }
    const pathId = ((lastPathId ?? 0) + 1) >>> 0;
    const packet = corners.length > 1 ? timeClaim(grid, { start, corners, speed, pathId }) : undefined;
    if (!packet) return undefined;
    const admission = admitClaim(this.#situation(now), packet);
    return { type: MessageType.PathClaim, payload: encodePathPacket(packet), admission };
  }

  #situation(now: Waypoint): Situation {
    return { ground: this.#ground, motion: this.#motion, now, timed: true };
  }

  #somewhere(from: Point, away: number): Point {
    const angle = this.#random() * 2 * Math.PI;
    return { x: from.x + Math.cos(angle) * away, y: from.y + Math.sin(angle) * away };
  }
}

/** Walls, and portals so that the load stays on one map. A bot may leave a portal that it stands on. */
function obstaclesFrom({ grid, portals }: Terrain, start: Point): Blocker {
  const avoided = portals.filter(
    (portal) => !pointBlocked({ blocked: (x, y) => covers(portal, x, y) }, start),
  );
  if (avoided.length === 0) return grid;
  return { blocked: (x, y) => grid.blocked(x, y) || avoided.some((portal) => covers(portal, x, y)) };
}

function covers(portal: Portal, x: number, y: number): boolean {
  return x >= portal.x && y >= portal.y && x < portal.x + portal.width && y < portal.y + portal.height;
}
