import { canWalk } from "../../../shared/map/line.js";
import {
  afterSteps,
  atCenter,
  centerOf,
  countSteps,
  nearestStep,
  type Step,
  type Steps,
  stepsBetween,
  stepTowards,
  unitsOf,
} from "../../../shared/map/steps.js";
import { cellOf, distance, dot, GRID_SIZE, type Point, samePlace } from "../../../shared/math/geometry.js";
import { bumpOf } from "../../../shared/movement/bump.js";
import { gaitOf } from "../../../shared/movement/motion.js";
import { stepEndAt, tickAfterUnits } from "../../../shared/movement/stepping.js";
import { cornersAfter, lastWaypoint, type Waypoint } from "../../../shared/movement/track.js";
import { type CellRectangle, entersAny } from "../../../shared/pathfinding/avoid.js";
import type { Holders } from "./holders.js";
import type { Intent } from "./intent.js";
import type { Predictor } from "./predictor.js";

/** A held key asks for this much at a time. */
const REACH_SECONDS = 1.3;
/** It asks again just before others would be sent the leg's next second anyway, or when little of it is left. */
const RENEW_EVERY_TICKS = 18;
const LEAST_LEFT_TICKS = 6;
const MAX_REACH_STEPS = 128;
/** Taps wait their turn while no more than this is still to be walked. */
const MAX_QUEUED_UNITS = 3 * GRID_SIZE;
/** A direction this close to an axis does not try the other one when that is blocked. */
const LEAST_SLIDE_SHARE = 0.38;
const TIE_SLACK = 1e-6;

/** What a new route has to begin with. */
export interface Outset {
  /** The corners that stay. With steps, the last is `from`. */
  readonly kept: readonly Point[];
  /** Where and when the avatar is free to go another way. */
  readonly from: Point & { readonly tick: number };
  readonly units: number;
  /** The track stays as it is until then. */
  readonly keptUntilTick: number;
}

export interface StepperHost {
  sendRoute(start: Waypoint, corners: readonly Point[]): void;
  bumped(direction: Point): void;
}

/** Keys, where there are steps: a press is good for one step, and holding it for a line. */
export class Stepper {
  readonly #predictor: Predictor;
  readonly #holders: Holders;
  readonly #host: StepperHost;
  /** A press that has yet to get its step. */
  #tap: Point | undefined;
  /** The middle of the step that the latest press got. */
  #promisedTick = 0;
  #sentAtTick = 0;
  /** With four steps and two keys down, the later key wins. */
  #prefersVertical = false;

  constructor(predictor: Predictor, holders: Holders, host: StepperHost) {
    this.#predictor = predictor;
    this.#holders = holders;
    this.#host = host;
  }

  intentChanged(intent: Intent | undefined, before: Intent | undefined): void {
    if (intent?.kind !== "steer" && intent?.kind !== "stop") this.forget();
    if (intent?.kind !== "steer") return;
    const held = before?.kind === "steer" ? before.direction : undefined;
    // Fingers never meet or leave two keys at once, so going from one key to two, or back, is no press.
    if (!held || dot(held, intent.direction) <= 0) this.#tap = intent.direction;
    if (held && !isTie(held)) this.#prefersVertical = Math.abs(held.x) > Math.abs(held.y);
  }

  /** The track is no longer the one that the presses were for. */
  forget(): void {
    this.#tap = undefined;
    this.#promisedTick = 0;
  }

  /** A step that the screen has begun is finished, though the request starts a little earlier. */
  outset(start: Waypoint, shownTick: number): Outset {
    const { ground, motion } = this.#predictor;
    if (!ground.steps) return { kept: [], from: start, units: 0, keptUntilTick: start.tick };
    const { track } = motion;
    const keptUntilTick = Math.max(start.tick, shownTick, this.#promisedTick);
    const passed = cornersAfter(track, start.tick).filter(
      (corner) => corner.tick < keptUntilTick && atCenter(corner),
    );
    const end = stepEndAt(track, keptUntilTick);
    const kept = [...passed.map(centerOf), end];
    const units = kept.reduce((sum, corner, index) => sum + distance(kept[index - 1] ?? start, corner), 0);
    const tick = Math.max(tickAfterUnits(track, start, units), start.tick);
    return { kept, from: { ...end, tick }, units, keptUntilTick };
  }

  steer(direction: Point, avoid: readonly CellRectangle[], start: Waypoint, outset: Outset): void {
    const { ground, motion } = this.#predictor;
    const { speed, pace } = gaitOf(ground, motion);
    const { from } = outset;
    const reachUnits = speed * pace * ground.factorAt(cellOf(from).x, cellOf(from).y) * REACH_SECONDS;
    const most = Math.min(Math.max(Math.ceil(reachUnits / GRID_SIZE), 2), MAX_REACH_STEPS);
    const line = this.#line(direction, avoid, from, most);
    if (!line) {
      this.#stopAt(start, outset);
      this.#bump(direction);
      return;
    }
    const { step, count } = line;
    const [end, ...later] = cornersAfter(motion.track, outset.keptUntilTick).filter(
      (corner, index) => index > 0 || !samePlace(corner, from),
    );
    const sent =
      end && later.length === 0 && samePlace(stepTowards(from, end), step) ? stepsBetween(from, end) : 0;
    const leftTicks = lastWaypoint(motion.track).tick - start.tick;
    const isDue = start.tick >= this.#sentAtTick + RENEW_EVERY_TICKS || leftTicks <= LEAST_LEFT_TICKS;
    if (sent === 0 || sent > count || (sent < count && isDue)) {
      this.#sentAtTick = start.tick;
      this.#host.sendRoute(start, [...outset.kept, afterSteps(from, step, count)]);
    }
    this.#promise(start, outset, step);
  }

  /** Returns whether it had further to go, or a press to answer. */
  halt(start: Waypoint, outset: Outset): boolean {
    const tap = this.#tap;
    const line = tap && outset.units <= MAX_QUEUED_UNITS ? this.#line(tap, [], outset.from, 1) : undefined;
    if (line) {
      this.#host.sendRoute(start, [...outset.kept, afterSteps(outset.from, line.step)]);
      this.#promise(start, outset, line.step);
      return true;
    }
    const stops = this.#stopAt(start, outset);
    if (tap) this.#bump(tap);
    return stops;
  }

  #stopAt(start: Waypoint, { kept, from }: Outset): boolean {
    const goesOn = cornersAfter(this.#predictor.motion.track, from.tick).some(
      (corner) => !samePlace(corner, from),
    );
    if (goesOn) this.#host.sendRoute(start, kept);
    return goesOn;
  }

  #promise(start: Waypoint, { units }: Outset, step: Step): void {
    if (this.#tap && units <= MAX_QUEUED_UNITS)
      this.#promisedTick = tickAfterUnits(this.#predictor.motion.track, start, units + unitsOf(step) / 2);
    this.#tap = undefined;
  }

  #bump(direction: Point): void {
    this.#tap = undefined;
    this.#host.bumped(this.#stepsFor(direction)[0]);
  }

  /** The first of the direction's steps that is open, and how often in a row. */
  #line(
    direction: Point,
    avoid: readonly CellRectangle[],
    from: Point,
    most: number,
  ): { step: Step; count: number } | undefined {
    const { ground } = this.#predictor;
    const allows = (one: Point, next: Point): boolean =>
      canWalk(ground, one, next) &&
      !entersAny(avoid, next, next) &&
      !bumpOf(ground, this.#holders.isHeld, one, next);
    for (const step of this.#stepsFor(direction)) {
      const count = countSteps(from, step, most, allows);
      if (count > 0) return { step, count };
    }
    return undefined;
  }

  /** Best first. The others slide along a wall. */
  #stepsFor(direction: Point): Step[] {
    const { x, y } = direction;
    const [across, down] = [nearestStep(4, { x, y: 0 }), nearestStep(4, { x: 0, y })];
    const isVertical = isTie(direction) ? this.#prefersVertical : Math.abs(y) > Math.abs(x);
    const axes = isVertical ? [down, across] : [across, down];
    if (Math.min(Math.abs(x), Math.abs(y)) < LEAST_SLIDE_SHARE) axes.pop();
    const steps = this.#predictor.ground.steps as Steps;
    return steps === 8 ? [nearestStep(steps, direction), ...axes] : axes;
  }
}

function isTie({ x, y }: Point): boolean {
  return Math.abs(Math.abs(x) - Math.abs(y)) < TIE_SLACK;
}
