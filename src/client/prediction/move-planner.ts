import type { Grid } from "../../../shared/map/grid.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  normalize,
  type Point,
  samePlace,
} from "../../../shared/math/geometry.js";
import { cornerPoints, timeClaim } from "../../../shared/movement/claims.js";
import { checkMove } from "../../../shared/movement/mover.js";
import { indexAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { TICK_HZ, TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import type { Predictor } from "./predictor.js";
import { along, REACH_UNITS, steerGoal } from "./steering.js";

/** What the player wants. It outlives refusals and reconnections. */
export type Intent =
  | { readonly kind: "route"; readonly target: Cell }
  | { readonly kind: "steer"; readonly direction: Point }
  | { readonly kind: "stop" };

/** 40 a second, which leaves room under the rate limit for pings and the game's own messages. */
const REQUESTS_PER_TICK = 2;
/** How long before a piece of a long route ends the next is sent: enough to ride out a stall. */
const RENEW_TICKS = 5 * TICK_HZ;
/** How long to walk by MoveReq after a claim lost a race with a door. */
const CLAIMLESS_TICKS = 2 * TICK_HZ;
const SAME_HEADING_COSINE = 0.9999;

interface Piece {
  readonly end: Point;
  readonly isLast: boolean;
  readonly renewTicks: number;
}

export interface PlannerOutput {
  send(type: RequestType, payload: Uint8Array, tick: number): void;
  arrived(at: Point): void;
  abandoned(target: Cell): void;
}

/** Turns the intent into requests, again whenever the predicted motion no longer serves it. */
export class MovePlanner {
  #intent: Intent | undefined;
  #piece: Piece | undefined;
  #steeredAtTick = -1;
  #budget = { tick: -1, left: 0 };
  #pathId = 0;
  #claimlessUntilTick = 0;
  readonly #grid: Grid;
  readonly #predictor: Predictor;
  readonly #output: PlannerOutput;

  constructor(grid: Grid, predictor: Predictor, output: PlannerOutput) {
    this.#grid = grid;
    this.#predictor = predictor;
    this.#output = output;
  }

  get intent(): Intent | undefined {
    return this.#intent;
  }

  set intent(intent: Intent | undefined) {
    this.#intent = intent;
    this.planAgain();
  }

  planAgain(): void {
    this.#piece = undefined;
    this.#steeredAtTick = -1;
  }

  /** Where cells change more often than once a round trip, no claim would ever have the right version. */
  avoidClaims(ownTick: number): void {
    this.#claimlessUntilTick = ownTick + CLAIMLESS_TICKS;
  }

  /** Above every id sent or accepted so far. */
  nextPathId(): number {
    const accepted = this.#predictor.motion.lastPathId;
    if (accepted !== null && ((accepted - this.#pathId) | 0) > 0) this.#pathId = accepted;
    this.#pathId = (this.#pathId + 1) >>> 0;
    return this.#pathId;
  }

  /** Requests start on the whole tick before `ownTick`, so the avatar is already under way on the next frame. */
  update(ownTick: number): void {
    const intent = this.#intent;
    const { rooted, speed } = this.#predictor.motion;
    const tick = Math.floor(ownTick);
    if (this.#budget.tick !== tick) this.#budget = { tick, left: REQUESTS_PER_TICK };
    if (!intent || rooted || speed === 0 || this.#budget.left === 0) return;
    if (intent.kind === "route") this.#follow(intent.target, ownTick);
    else if (intent.kind === "steer") this.#steer(intent.direction, ownTick);
    else if (!this.#halt(ownTick) && !this.#predictor.hasPending) this.intent = undefined;
  }

  #follow(target: Cell, ownTick: number): void {
    const piece = this.#piece;
    const end = lastWaypoint(this.#predictor.motion.track);
    if (!piece || !samePlace(piece.end, end) || (!piece.isLast && ownTick >= end.tick - piece.renewTicks)) {
      this.#plan(target, this.#predictor.at(Math.floor(ownTick)));
    } else if (piece.isLast && ownTick >= end.tick && !this.#predictor.hasPending) {
      this.intent = undefined;
      this.#output.arrived(piece.end);
    }
  }

  #plan(target: Cell, start: Waypoint): void {
    const route = planRoute(this.#grid, cellOf(start), target);
    if (!route.ok) {
      // NoPath means that a door has closed on the predicted position; the room is about to move it.
      if (route.reason === "NoPath") return;
      this.intent = { kind: "stop" };
      this.#output.abandoned(target);
      return;
    }
    const { corners } = route;
    const { speed } = this.#predictor.motion;
    const mayClaim = start.tick >= this.#claimlessUntilTick;
    const packet = mayClaim && timeClaim(this.#grid, { start, corners, speed, pathId: this.nextPathId() });
    if (packet) {
      this.#send(MessageType.PathClaim, encodePathPacket(packet), start.tick);
    } else {
      const [corner] = cornerPoints(this.#grid, start, corners);
      const hop =
        distance(start, corner) > REACH_UNITS ? along(start, headingOf(start, corner), REACH_UNITS) : corner;
      if (!samePlace(hop, lastWaypoint(this.#predictor.motion.track))) this.#move(start, hop);
    }
    const { x, y, tick } = lastWaypoint(this.#predictor.motion.track);
    const goal = corners[corners.length - 1];
    const isLast = samePlace({ x, y }, cellCenter(goal.x, goal.y));
    this.#piece = { end: { x, y }, isLast, renewTicks: Math.min(RENEW_TICKS, (tick - start.tick) / 2) };
  }

  #steer(direction: Point, ownTick: number): void {
    const tick = Math.floor(ownTick);
    if (tick === this.#steeredAtTick) return;
    this.#steeredAtTick = tick;
    const { track, speed } = this.#predictor.motion;
    const start = this.#predictor.at(tick);
    const goal = steerGoal(this.#grid, start, direction, speed * TICK_SECONDS);
    if (!goal) {
      this.#halt(ownTick);
      return;
    }
    const end = lastWaypoint(track);
    const wanted = headingOf(start, goal);
    const current = headingOf(start, end);
    const onCourse =
      indexAfter(track, tick) === track.length - 1 &&
      wanted.x * current.x + wanted.y * current.y > SAME_HEADING_COSINE;
    const runningOut =
      distance(start, end) < Math.max(REACH_UNITS / 2, 2 * speed * TICK_SECONDS) && distance(end, goal) > 1;
    if (!onCourse || runningOut) this.#move(start, goal);
  }

  /** Stops just where the avatar is drawn. Returns whether it was moving. */
  #halt(ownTick: number): boolean {
    const { track, speed } = this.#predictor.motion;
    if (lastWaypoint(track).tick <= ownTick + 1e-6) return false;
    const start = this.#predictor.at(Math.floor(ownTick));
    const here = this.#predictor.at(ownTick);
    if (samePlace(here, lastWaypoint(track)) && indexAfter(track, ownTick) === track.length - 1) return false;
    // On a leg that is catching up, the drawn position is more than a tick's walk from the start.
    const inReach = distance(start, here) <= (ownTick - start.tick) * speed * TICK_SECONDS + 1e-9;
    this.#move(start, inReach && checkMove(start, here, speed, this.#grid) === "Ok" ? here : start);
    return true;
  }

  #move(start: Waypoint, goal: Point): void {
    this.#send(MessageType.MoveReq, encodeMoveReq(goal, start.tick * TICK_MS), start.tick);
  }

  #send(type: RequestType, payload: Uint8Array, tick: number): void {
    this.#budget.left--;
    this.#output.send(type, payload, tick);
  }
}

function headingOf(from: Point, to: Point): Point {
  return normalize({ x: to.x - from.x, y: to.y - from.y });
}
