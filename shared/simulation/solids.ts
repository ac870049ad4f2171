import { cellKey, cellsUnder, type HeldTest } from "../map/held-cells.js";
import { canWalk, pointBlocked } from "../map/line.js";
import { afterSteps } from "../map/steps.js";
import { type Cell, cellOf, GRID_SIZE, length, type Point, samePlace } from "../math/geometry.js";
import { type Bump, bumpOf } from "../movement/bump.js";
import type { Motion } from "../movement/motion.js";
import { redirected } from "../movement/retime.js";
import { outsetAt, stepEndAt } from "../movement/stepping.js";
import { ROUNDING_SLACK } from "../movement/track.js";
import { NPC_KEY_PREFIX } from "../protocol/entity.js";
import type { Body } from "./body.js";

export interface Blocked extends Bump {
  readonly body: Body;
  readonly by: Body;
}

export interface SolidsHost {
  readonly bodies: readonly (Body | undefined)[];
  /** Ends the body's motion at the bump. */
  stopAt(body: Body, bump: Bump, by: Body): void;
}

const NEVER = Number.POSITIVE_INFINITY;
const NO_KEYS: readonly number[] = [];
/** How far ahead in a queue walkers are let go first. It bounds the depth of the calls. */
const MAX_QUEUE = 200;
const AXES = [
  { x: 0, y: 1 },
  { x: 1, y: 0 },
  { x: -1, y: 0 },
  { x: 0, y: -1 },
];

/**
 * The cells that solid bodies hold: a layer above the grid, which requests are not judged by. A move is stopped only in
 * the tick in which it would enter one, so no verdict tells of a holder. It all follows from the bodies' motions.
 */
export class Solids {
  readonly #host: SolidsHost;
  /** By `cellKey`. With steps a cell has several only while there is no free one to put a newcomer on. */
  readonly #holders = new Map<number, Body[]>();
  // By id.
  readonly #heldKeys: (readonly number[])[] = [];
  /** With steps, the centre that it stands on or has been let step to. */
  readonly #centers: (Point | undefined)[] = [];
  /** When its move has to be looked at next. */
  readonly #dueTicks: number[] = [];

  constructor(host: SolidsHost) {
    this.#host = host;
  }

  holderAt(x: number, y: number, except?: Body): Body | undefined {
    const holders = this.#holders.get(cellKey(x, y));
    return holders && (holders[0] === except ? holders[1] : holders[0]);
  }

  heldTestFor(walker: Body): HeldTest {
    return (x, y) => this.holderAt(x, y, walker) !== undefined;
  }

  /** Takes in a body just as it is. */
  add(body: Body, tick: number): void {
    while (this.#dueTicks.length <= body.id) {
      this.#dueTicks.push(NEVER);
      this.#heldKeys.push(NO_KEYS);
      this.#centers.push(undefined);
    }
    if (body.ground.steps) this.#stepTo(body, stepEndAt(body.motion.track, tick));
    this.legBegan(body, tick);
  }

  remove(body: Body): void {
    this.#hold(body, []);
    this.#dueTicks[body.id] = NEVER;
  }

  legBegan(body: Body, tick: number): void {
    const { id, mover, ground, solid } = body;
    this.#dueTicks[id] = mover.moving ? tick : NEVER;
    if (!ground.steps) this.#hold(body, solid && !mover.moving ? cellsUnder(mover.pos, ground.radius) : []);
  }

  /** The motion that a body gets in place of this one. If it has been put on a held cell, that is on the nearest free one. */
  admit(body: Body, motion: Motion, tick: number, isPlaced: boolean): Motion {
    const { ground } = body;
    if (!ground.steps) return motion;
    const [wanted, had] = [stepEndAt(motion.track, tick), this.#centers[body.id] as Point];
    if (!isPlaced && samePlace(wanted, had)) return motion;
    const isTaken = (body.solid || !isPlaced) && this.#holderOn(wanted, body) !== undefined;
    // Otherwise only rounding, at the very start of a step, can make the two differ.
    const mayStay = !isPlaced && !pointBlocked(ground, had);
    const free = isTaken ? (mayStay ? had : this.#nearestFree(body, wanted)) : undefined;
    this.#stepTo(body, free ?? wanted);
    return free ? redirected(motion, [{ ...free, tick, allowance: motion.track[0].allowance }]) : motion;
  }

  /** Call before the step from `tick`. */
  stopBlocked(tick: number): void {
    const dueTicks = this.#dueTicks;
    for (let id = 0; id < dueTicks.length; id++)
      if (dueTicks[id] <= tick) this.#look(this.#host.bodies[id] as Body, tick, 0);
  }

  #look(body: Body, tick: number, depth: number): void {
    const { id, ground, motion } = body;
    this.#dueTicks[id] = tick + 1;
    if (!ground.steps && !this.#isNearHeld(body)) return;
    const from = this.#centers[id] ?? outsetAt(ground, motion, tick);
    const to = outsetAt(ground, motion, tick + 1);
    const bump = this.#bumpOf(body, from, to, tick, depth);
    if (ground.steps && !samePlace(from, to)) this.#stepTo(body, bump?.at ?? to);
    if (bump) this.#host.stopAt(body, bump, this.holderAt(bump.held.x, bump.held.y, body) as Body);
    const nextTick = ground.steps ? Math.floor(tickAt(body, bump?.at ?? to) + ROUNDING_SLACK) : 0;
    this.#dueTicks[id] = body.mover.moving ? Math.max(nextTick, tick + 1) : NEVER;
  }

  /** Whoever is about to step off a cell in the way goes first, so that a queue moves as one. */
  #bumpOf(walker: Body, from: Point, to: Point, tick: number, depth: number): Bump | undefined {
    const isHeld = this.heldTestFor(walker);
    for (;;) {
      // The whole way is looked at again, since they may have stepped onto another part of it.
      const bump = bumpOf(walker.ground, isHeld, from, to);
      const holder = bump && this.holderAt(bump.held.x, bump.held.y, walker);
      if (!holder || this.#dueTicks[holder.id] > tick || depth === MAX_QUEUE) return bump;
      this.#look(holder, tick, depth + 1);
    }
  }

  #isNearHeld({ mover: { rawX, rawY }, leg, ground }: Body): boolean {
    const legUnits = length(leg.toX - leg.fromX, leg.toY - leg.fromY);
    const reach = ground.bodyRadius + legUnits / Math.max(leg.endTick - leg.startTick, 1) + 1e-3;
    if (reach > 4 * GRID_SIZE) return true;
    for (let y = Math.floor((rawY - reach) / GRID_SIZE); y * GRID_SIZE <= rawY + reach; y++)
      for (let x = Math.floor((rawX - reach) / GRID_SIZE); x * GRID_SIZE <= rawX + reach; x++)
        if (this.#holders.has(cellKey(x, y))) return true;
    return false;
  }

  /** By a way that it could walk. It leads past an NPC only if there is no other, so that logging in passes no guard. */
  #nearestFree(body: Body, start: Point): Point | undefined {
    const keyOf = (center: Point): number => cellKey(cellOf(center).x, cellOf(center).y);
    const seen = new Set([keyOf(start)]);
    const [open, behindNpcs]: Point[][] = [[start], []];
    for (let from = open.shift(); from; from = open.shift() ?? behindNpcs.shift()) {
      for (const step of AXES) {
        const to = afterSteps(from, step);
        if (seen.has(keyOf(to)) || !canWalk(body.ground, from, to)) continue;
        seen.add(keyOf(to));
        const holder = this.#holderOn(to, body);
        if (!holder) return to;
        (holder.key.startsWith(NPC_KEY_PREFIX) ? behindNpcs : open).push(to);
      }
    }
    return undefined;
  }

  #holderOn(center: Point, except: Body): Body | undefined {
    const { x, y } = cellOf(center);
    return this.holderAt(x, y, except);
  }

  #stepTo(body: Body, center: Point): void {
    this.#centers[body.id] = center;
    this.#hold(body, body.solid ? [cellOf(center)] : []);
  }

  #hold(body: Body, cells: readonly Cell[]): void {
    const all = this.#holders;
    for (const key of this.#heldKeys[body.id]) {
      const holders = all.get(key) as Body[];
      if (holders.length === 1) all.delete(key);
      else holders.splice(holders.indexOf(body), 1);
    }
    const keys = cells.length > 0 ? cells.map(({ x, y }) => cellKey(x, y)) : NO_KEYS;
    this.#heldKeys[body.id] = keys;
    for (const key of keys) {
      const holders = all.get(key);
      if (holders) holders.push(body);
      else all.set(key, [body]);
    }
  }
}

/** When the body's present leg, or its line beyond its end, comes to a point of it. */
function tickAt({ leg }: Body, { x, y }: Point): number {
  const share = length(x - leg.fromX, y - leg.fromY) / length(leg.toX - leg.fromX, leg.toY - leg.fromY);
  return leg.startTick + share * (leg.endTick - leg.startTick);
}
