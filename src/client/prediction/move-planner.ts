import type { Portal } from "../../../shared/map/game-map.js";
import { canWalk } from "../../../shared/map/line.js";
import {
  type Cell,
  cellOf,
  directionOf,
  distance,
  dot,
  GRID_SIZE,
  type Point,
} from "../../../shared/math/geometry.js";
import { clampPace, earliestStartTick, gaitOf, paceAt } from "../../../shared/movement/motion.js";
import { FAR_REACH_UNITS } from "../../../shared/movement/move-rule.js";
import { cornersAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePace, encodeRoute } from "../../../shared/protocol/timed-requests.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { TICK_HZ, TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import type { Holders } from "./holders.js";
import type { Intent, SteerIntent } from "./intent.js";
import type { Predictor } from "./predictor.js";
import { type RouteHost, RouteWalker } from "./route-walker.js";
import { steerGoal } from "./steering.js";
import { type Outset, Stepper } from "./stepper.js";

const MAX_REQUESTS_PER_TICK = 2;
/** The rest of the room's rate is for pings and acknowledgements. */
const RATE_SHARE = 2 / 3;
/** What follows a dash or push is sent this long before it ends, so that there is no pause. */
const SEND_AHEAD_TICKS = 2;
const MIN_REACH_UNITS = 20;
/** Short of the limit, so that a request that arrives late is still within it. */
const MAX_REACH_UNITS = FAR_REACH_UNITS - 6 * GRID_SIZE;
const REACH_SECONDS = 0.5;
const SAME_HEADING_COSINE = 0.9999;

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
  #steeredAtTick = -1;
  #pacedAtTick = -1;
  #budget = { tick: Number.NEGATIVE_INFINITY, left: 0 };
  readonly #predictor: Predictor;
  readonly #holders: Holders;
  readonly #routes: RouteWalker;
  readonly #stepper: Stepper;
  readonly #host: PlannerHost;

  constructor(predictor: Predictor, holders: Holders, host: PlannerHost) {
    this.#predictor = predictor;
    this.#holders = holders;
    this.#host = host;
    const routeHost: RouteHost = {
      ...host,
      sendRoute: ({ tick }, corners) =>
        this.#send(MessageType.RouteClaim, encodeRoute({ startTick: tick, corners })),
      arrived: (at, isDone) => {
        if (isDone) this.intent = undefined;
        host.arrived(at);
      },
      gaveUp: (target) => {
        this.intent = { kind: "stop" };
        host.abandoned(cellOf(target));
      },
    };
    this.#routes = new RouteWalker(predictor, holders, routeHost);
    this.#stepper = new Stepper(predictor, holders, routeHost);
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
    return this.#routes.unsentCorners;
  }

  /** The player's own input, which alone can be a press of a key. */
  want(intent: Intent): void {
    if (this.#predictor.ground.steps) this.#stepper.intentChanged(intent, this.#intent);
    this.intent = intent;
  }

  planAgain(): void {
    this.#routes.planAgain();
    this.#steeredAtTick = -1;
  }

  /** The room has put another track in place of the player's own. */
  overruled(): void {
    this.waitUntilTick = 0;
    this.#stepper.forget();
    this.planAgain();
  }

  /** A route that stops short of its target may get there now. */
  cellsOpened(): void {
    if (!this.#routes.reachesTarget) this.planAgain();
  }

  /** Requests start on the whole tick before `ownTick`, so the avatar is already under way on the next frame. */
  update(ownTick: number): void {
    const tick = Math.floor(ownTick);
    const startTick = Math.max(tick, earliestStartTick(this.#predictor.motion), this.waitUntilTick);
    if (this.#budget.tick !== tick) this.#renewBudget(tick);
    if (startTick > tick + SEND_AHEAD_TICKS) return;
    this.#keepPace(startTick);

    const intent = this.#intent;
    const { ground, motion } = this.#predictor;
    if (motion.rooted || motion.speed === 0) {
      this.#stepper.forget();
      return;
    }
    if (!intent || this.#budget.left < 1 || (intent.kind === "steer" && startTick === this.#steeredAtTick))
      return;
    const start = this.#predictor.at(startTick);
    const outset = this.#stepper.outset(start, Math.max(this.#host.drawnTick(ownTick), ownTick));
    this.#holders.look(ground, outset.from);
    if (intent.kind === "route") this.#routes.walkTo(intent.target, start, outset, ownTick);
    else if (intent.kind === "follow") this.#routes.pursue(intent.pursuit, start, outset, ownTick);
    else if (intent.kind === "steer") this.#steer(intent, start, outset, ownTick);
    else {
      const halts = ground.steps ? this.#stepper.halt(start, outset) : this.#halt(start, ownTick);
      if (!halts && !this.#predictor.hasPending) this.intent = undefined;
    }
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

  #steer({ direction, sincePortal }: SteerIntent, start: Waypoint, outset: Outset, ownTick: number): void {
    this.#steeredAtTick = start.tick;
    const { ground, motion } = this.#predictor;
    const avoid = sincePortal?.avoid ?? [];
    if (ground.steps) {
      this.#stepper.steer(direction, avoid, start, outset);
      return;
    }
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
      avoid,
      isHeld: this.#holders.cost && this.#holders.isHeld,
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
    const overshoots = onCourse && this.#holders.cost && distance(start, end) > distance(start, goal) + 1;
    if (!onCourse || overshoots || (distance(start, end) < renewUnits && distance(end, goal) > 1))
      this.#move(start, goal);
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
