import type { Cell, Point } from "../../shared/math/geometry.js";
import { clampPace, isWalkedRootedAt, paceAt } from "../../shared/movement/motion.js";
import { lastWaypoint } from "../../shared/movement/track.js";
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
    const { dashOrPush } = this.body.motion;
    return dashOrPush?.kind === "push" && dashOrPush.endTick > this.#simulation.tick;
  }

  markRemoved(): void {
    this.present = false;
    this.removedAtTick = this.#simulation.tick;
  }
}
