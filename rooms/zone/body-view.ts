import { canWalk } from "../../shared/map/line.js";
import type { Cell, Point } from "../../shared/math/geometry.js";
import { bumpAhead } from "../../shared/movement/bump.js";
import {
  clampPace,
  isWalkedRootedAt,
  type Motion,
  paceAt,
  pushAt,
  standpoint,
} from "../../shared/movement/motion.js";
import { stepEndAt, stepStartAt } from "../../shared/movement/stepping.js";
import { lastWaypoint, type Waypoint } from "../../shared/movement/track.js";
import type { Body } from "../../shared/simulation/body.js";
import type { Simulation } from "../../shared/simulation/simulation.js";

/** The part of an Actor that only reads its body, as of the latest finished tick. */
export class BodyView {
  readonly body: Body;
  readonly addedAtTick: number;
  removedAtTick = Number.POSITIVE_INFINITY;
  present = true;
  readonly #simulation: Simulation;

  constructor(simulation: Simulation, body: Body) {
    this.#simulation = simulation;
    this.body = body;
    this.addedAtTick = simulation.tick;
  }

  get id(): string {
    return this.body.key;
  }

  get playerId(): string | undefined {
    return this.body.playerId;
  }

  get position(): Point {
    return this.body.mover.pos;
  }

  get cell(): Cell {
    return this.body.cell;
  }

  get moving(): boolean {
    return this.present && lastWaypoint(this.body.motion.track).tick > this.#simulation.tick;
  }

  get canMove(): boolean {
    const { rooted, speed, dashOrPush } = this.body.motion;
    return this.present && !rooted && speed > 0 && (dashOrPush?.endTick ?? 0) <= this.#simulation.tick;
  }

  get speed(): number {
    return this.body.motion.speed;
  }

  get heading(): Point {
    return this.body.heading;
  }

  get destination(): Point | undefined {
    const { x, y } = lastWaypoint(this.body.motion.track);
    return this.moving ? { x, y } : undefined;
  }

  get terrain(): string | undefined {
    const { x, y } = this.cell;
    return this.body.ground.terrain?.nameAt(x, y);
  }

  get pace(): number {
    const { motion } = this.body;
    const { tick } = this.#simulation;
    if (isWalkedRootedAt(motion, tick) && motion.track[0].tick < tick) return clampPace(motion, 1);
    // The higher of the two, so that a client that changes its pace every tick hides no sprint from the game.
    return Math.min(Math.max(paceAt(motion, tick - 1), paceAt(motion, tick)), motion.maxPace ?? 1);
  }

  get beingPushed(): boolean {
    return pushAt(this.body.motion, this.#simulation.tick) !== undefined;
  }

  /** Where a motion of its own will have it at a tick to come, unless someone solid stops it sooner. */
  placeAt(tick: number, motion: Motion = this.body.motion): Point {
    const { body } = this;
    const { solids, tick: nowTick } = this.#simulation;
    const bump = solids && bumpAhead(body.ground, solids.heldTestFor(body), motion, nowTick, tick);
    const { x, y } = bump?.at ?? standpoint(body.ground, motion, tick);
    return { x, y };
  }

  /** Where it comes back if it leaves now, and with what allowance. Leaving cuts no push short, and gains no ground. */
  get placeOnLeaving(): Omit<Waypoint, "tick"> {
    const { ground, motion } = this.body;
    const now = this.body.now(this.#simulation.tick);
    const at = ({ x, y }: Point, allowance = now.allowance) => ({ x, y, allowance });
    const push = pushAt(motion, now.tick);
    if (push) return at(this.placeAt(push.endTick));
    if (!ground.steps) return now;
    const [start, end] = [stepStartAt(motion.track, now.tick), stepEndAt(motion.track, now.tick)];
    // A ledge, or a door that has closed behind it, leaves no way back.
    return canWalk(ground, now, start) ? at(start) : at(end, now.allowance - ground.cost(now, end));
  }

  markRemoved(): void {
    this.present = false;
    this.removedAtTick = this.#simulation.tick;
  }
}
