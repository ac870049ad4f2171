import type { Portal } from "../../../shared/map/game-map.js";
import { canWalk } from "../../../shared/map/line.js";
import {
  type Cell,
  cellCenter,
  cellOf,
  directionOf,
  distance,
  dot,
  GRID_SIZE,
  type Point,
  samePlace,
} from "../../../shared/math/geometry.js";
import { clampPace, earliestStartTick, gaitOf, paceAt } from "../../../shared/movement/motion.js";
import { FAR_REACH_UNITS } from "../../../shared/movement/move-rule.js";
import { cornersAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import { planWalk } from "../../../shared/pathfinding/plan-walk.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePace, encodeRoute } from "../../../shared/protocol/timed-requests.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { TICK_HZ, TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import type { Intent, SteerIntent } from "./intent.js";
import type { Predictor } from "./predictor.js";
import type { Pursuit } from "./pursuit.js";
import { firstPiece } from "./route-pieces.js";
import { steerGoal } from "./steering.js";

const MAX_REQUESTS_PER_TICK = 2;
/** The rest of the room's rate is for pings and acknowledgements. */
const RATE_SHARE = 2 / 3;
/** What follows a dash or push is sent this long before it ends, so that there is no pause. */
const SEND_AHEAD_TICKS = 2;
/** How long before a piece of a long route ends the next is sent: enough to ride out a stall. */
const RENEW_TICKS = 5 * TICK_HZ;
const MIN_REACH_UNITS = 20;
/** Short of the limit, so that a request that arrives late is still within it. */
const MAX_REACH_UNITS = FAR_REACH_UNITS - 6 * GRID_SIZE;
const REACH_SECONDS = 0.5;
const SAME_HEADING_COSINE = 0.9999;

/** The part of a route that has been sent. */
interface Piece {
  readonly end: Point;
  /** The rest of the route. Empty in its last piece. */
  readonly unsent: readonly Point[];
  /** Whether the route leads to its target, and not only as near as it can. */
  readonly reached: boolean;
  readonly renewTicks: number;
}

/** What a planner needs of its avatar. */
export interface PlannerHost {
  portals(): readonly Portal[];
  messagesPerSecond(): number;
  /** Where someone else is drawn, while they are in view. */
  positionOf(id: string): Point | undefined;
  /** The tick of the track that is on the screen. */
  drawnTick(ownTick: number): number;
  send(type: RequestType, payload: Uint8Array, tick: number): void;
  /** A key is held against something. */
  bumped(direction: Point): void;
  arrived(at: Point): void;
  abandoned(target: Cell): void;
}

/** Turns the intent into requests, again whenever the predicted motion no longer serves it. */
export class MovePlanner {
  /** The pace that the player has asked for. The game may allow less. */
  wantedPace = 1;
  /** No request starts before this. */
  waitUntilTick = 0;
  #intent: Intent | undefined;
  #piece: Piece | undefined;
  #steeredAtTick = -1;
  #pacedAtTick = -1;
  #budget = { tick: Number.NEGATIVE_INFINITY, left: 0 };
  readonly #predictor: Predictor;
  readonly #host: PlannerHost;

  constructor(predictor: Predictor, host: PlannerHost) {
    this.#predictor = predictor;
    this.#host = host;
  }

  get intent(): Intent | undefined {
    return this.#intent;
  }

  set intent(intent: Intent | undefined) {
    this.#intent = intent;
    this.planAgain();
  }

  /** What is planned beyond the piece that is being walked. */
  get unsentCorners(): readonly Point[] {
    return this.#piece?.unsent ?? [];
  }

  planAgain(): void {
    this.#piece = undefined;
    this.#steeredAtTick = -1;
  }

  /** A route that stops short of its target may get there now. */
  cellsOpened(): void {
    if (!this.#piece?.reached) this.planAgain();
  }

  /** Requests start on the whole tick before `ownTick`, so the avatar is already under way on the next frame. */
  update(ownTick: number): void {
    const tick = Math.floor(ownTick);
    const startTick = Math.max(tick, earliestStartTick(this.#predictor.motion), this.waitUntilTick);
    if (this.#budget.tick !== tick) this.#renewBudget(tick);
    if (startTick > tick + SEND_AHEAD_TICKS) return;
    this.#keepPace(startTick);

    const intent = this.#intent;
    const { rooted, speed } = this.#predictor.motion;
    if (!intent || rooted || speed === 0 || this.#budget.left < 1) return;
    const start = this.#predictor.at(startTick);
    if (intent.kind === "route") this.#walkTo(intent.target, start, ownTick);
    else if (intent.kind === "follow") this.#pursue(intent.pursuit, start, ownTick);
    else if (intent.kind === "steer") this.#steer(intent, start, ownTick);
    else if (!this.#halt(start, ownTick) && !this.#predictor.hasPending) this.intent = undefined;
  }

  /** Takes one message from this tick's budget, if that leaves `spare` more. */
  spend(tick: number, spare: number): boolean {
    if (this.#budget.tick !== tick) this.#renewBudget(tick);
    if (this.#budget.left < 1 + spare) return false;
    this.#budget.left--;
    return true;
  }

  #renewBudget(tick: number): void {
    const perTick = Math.min(MAX_REQUESTS_PER_TICK, (RATE_SHARE * this.#host.messagesPerSecond()) / TICK_HZ);
    const earned = perTick * Math.abs(tick - this.#budget.tick);
    this.#budget = { tick, left: Math.min(Math.ceil(perTick), this.#budget.left + earned) };
  }

  #keepPace(startTick: number): void {
    const { motion } = this.#predictor;
    const pace = clampPace(motion, this.wantedPace);
    const maySend = this.#budget.left >= 1 && startTick !== this.#pacedAtTick;
    if (!maySend || pace === paceAt(motion, startTick)) return;
    this.#pacedAtTick = startTick;
    this.#send(MessageType.Pace, encodePace({ startTick, pace }));
  }

  #walkTo(target: Cell, start: Waypoint, ownTick: number): void {
    const piece = this.#piece;
    if (!piece || this.#needsNextPiece(piece, ownTick)) {
      this.#plan(start, cellCenter(target.x, target.y));
    } else if (
      piece.unsent.length === 0 &&
      ownTick >= lastWaypoint(this.#predictor.motion.track).tick &&
      !this.#predictor.hasPending
    ) {
      this.intent = undefined;
      this.#host.arrived(piece.end);
    }
  }

  #pursue(pursuit: Pursuit, start: Waypoint, ownTick: number): void {
    const target = this.#host.positionOf(pursuit.id);
    if (!target) {
      this.#giveUp(pursuit.target);
      return;
    }
    pursuit.target = target;
    const { ground, motion } = this.#predictor;
    const piece = this.#piece;
    if (!piece || this.#needsNextPiece(piece, ownTick) || pursuit.needsPlan(ground, piece.end, start.tick))
      this.#plan(start, target, pursuit);
    const { x, y } = this.#predictor.at(this.#host.drawnTick(ownTick));
    if (pursuit.arrives(ground, { x, y }, lastWaypoint(motion.track).tick > ownTick))
      this.#host.arrived({ x, y });
  }

  /** Also when the room has changed the route, so that it no longer ends where it was sent to. */
  #needsNextPiece({ end, unsent, renewTicks }: Piece, ownTick: number): boolean {
    const last = lastWaypoint(this.#predictor.motion.track);
    return !samePlace(end, last) || (unsent.length > 0 && ownTick >= last.tick - renewTicks);
  }

  #giveUp(target: Point): void {
    this.intent = { kind: "stop" };
    this.#host.abandoned(cellOf(target));
  }

  #plan(start: Waypoint, target: Point, pursuit?: Pursuit): void {
    const { ground } = this.#predictor;
    const route = planWalk(ground, start, target, {
      avoid: this.#host.portals(),
      exact: pursuit !== undefined,
    });
    if (!route.ok) {
      // NoPath means that a door has closed on the predicted position; the room is about to move it.
      if (route.reason !== "NoPath") this.#giveUp(target);
      return;
    }
    const { reached } = route;
    const corners = pursuit?.shorten(ground, start, route.corners) ?? route.corners;
    const sent = firstPiece(ground, start, corners);
    this.#send(MessageType.RouteClaim, encodeRoute({ startTick: start.tick, corners: sent }));
    const { x, y, tick } = lastWaypoint(this.#predictor.motion.track);
    const isLast = samePlace({ x, y }, corners[corners.length - 1]);
    // A piece may end partway along a leg, and then that leg's corner is still to come.
    const lastSent = Math.max(0, sent.length - 1);
    const firstUnsent = samePlace({ x, y }, corners[lastSent]) ? lastSent + 1 : lastSent;
    this.#piece = {
      end: { x, y },
      unsent: isLast ? [] : corners.slice(firstUnsent),
      reached,
      renewTicks: Math.min(RENEW_TICKS, (tick - start.tick) / 2),
    };
  }

  #steer({ direction, sincePortal }: SteerIntent, start: Waypoint, ownTick: number): void {
    if (start.tick === this.#steeredAtTick) return;
    this.#steeredAtTick = start.tick;
    const { ground, motion } = this.#predictor;
    const { speed, pace } = gaitOf(ground, motion);
    const topSpeed = speed * pace * ground.maxFactor;
    // The goal has to lie beyond where the avatar is drawn, or that would stop there.
    const leadUnits = distance(
      this.#predictor.at(ownTick),
      this.#predictor.at(Math.max(this.#host.drawnTick(ownTick), ownTick)),
    );
    const aheadUnits = Math.max(MIN_REACH_UNITS, topSpeed * REACH_SECONDS);
    const reachUnits = Math.min(aheadUnits + leadUnits, MAX_REACH_UNITS);
    const unitsPerTick = topSpeed * TICK_SECONDS;
    const goal = steerGoal({
      ground,
      from: start,
      direction,
      unitsPerTick,
      reachUnits,
      avoid: sincePortal?.avoid ?? [],
    });
    if (!goal) {
      this.#halt(start, ownTick);
      this.#host.bumped(direction);
      return;
    }
    const [end, ...later] = cornersAfter(motion.track, start.tick);
    const onCourse =
      end &&
      later.length === 0 &&
      dot(directionOf(start, goal), directionOf(start, end)) > SAME_HEADING_COSINE;
    const renewUnits = leadUnits + Math.max((reachUnits - leadUnits) / 2, 2 * unitsPerTick);
    if (!onCourse || (distance(start, end) < renewUnits && distance(end, goal) > 1)) this.#move(start, goal);
  }

  /** Stops just where the avatar is drawn. Returns whether it had further to go. */
  #halt(start: Waypoint, ownTick: number): boolean {
    const { ground, motion } = this.#predictor;
    const drawnTick = Math.max(this.#host.drawnTick(ownTick), ownTick, start.tick);
    if (lastWaypoint(motion.track).tick <= drawnTick + 1e-6) return false;
    const drawn = this.#predictor.at(drawnTick);
    if (
      distance(drawn, lastWaypoint(motion.track)) < 1e-6 &&
      cornersAfter(motion.track, drawnTick).length === 1
    )
      return false;
    this.#move(
      start,
      distance(start, drawn) <= MAX_REACH_UNITS && canWalk(ground, start, drawn) ? drawn : start,
    );
    return true;
  }

  #move(start: Waypoint, goal: Point): void {
    this.#send(MessageType.FarMoveReq, encodeMoveReq(goal, start.tick * TICK_MS));
  }

  #send(type: RequestType, payload: Uint8Array): void {
    this.#budget.left--;
    this.#host.send(type, payload, this.#budget.tick);
  }
}
