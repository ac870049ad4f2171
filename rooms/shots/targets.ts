import { packHitBox, teamMarkOf } from "../../shared/shots/marks.js";
import type { Fighter } from "./armament.js";
import { BoxIndex } from "./box-index.js";

/** A step is where a body was before a tick's move and after it. A teleport lies between two, so nothing is swept along it. */
export const STEP_NUMBERS = 4;

/** One body's recent steps. Those that it was hidden or absent for are NaN. */
export class Target<A extends Fighter> {
  readonly actor: A;
  readonly steps: Float64Array;
  radius = Number.NaN;
  team: string | undefined = undefined;
  hidden = false;

  constructor(actor: A, keptTicks: number) {
    this.actor = actor;
    this.steps = new Float64Array(keptTicks * STEP_NUMBERS).fill(Number.NaN);
  }

  /** Where in `steps` the one that ends at `tick` is. */
  offsetOf(tick: number): number {
    return (tick * STEP_NUMBERS) % this.steps.length;
  }
}

/** Where everyone was in the recent ticks, as tracks turn only on whole ones. */
export class Targets<A extends Fighter> {
  /** By id, with holes. */
  readonly byId: (Target<A> | undefined)[] = [];
  /** The box round all of each one's steps, as of `index`. */
  readonly boxes = new BoxIndex();
  /** Steps are known from this tick on. */
  sinceTick: number;
  readonly #actors: readonly (A | undefined)[];
  readonly #keptTicks: number;
  readonly #salt: number;
  #latestTick: number;

  constructor(actors: readonly (A | undefined)[], keptTicks: number, tick: number, salt: number) {
    this.#actors = actors;
    this.#keptTicks = keptTicks;
    this.#salt = salt;
    this.sinceTick = this.#latestTick = tick;
  }

  teamMarkOf(team: string | undefined): number {
    return teamMarkOf(team, this.#salt);
  }

  /** Call just before the move that ends at `tick`. */
  beginSteps(tick: number): void {
    // An empty room has slept.
    if (tick !== this.#latestTick + 1) this.sinceTick = tick - 1;
    this.#latestTick = tick;
    for (let id = 0; id < this.#actors.length; id++) {
      const actor = this.#actors[id];
      if (id === this.byId.length || this.byId[id]?.actor !== actor)
        this.byId[id] = actor && new Target(actor, this.#keptTicks);
      const target = this.byId[id];
      if (!target) continue;
      const { body, team, entity, nextHidden: hidden } = target.actor.replica;
      this.#write(target, target.offsetOf(tick));
      if (body.ground.radius === target.radius && team === target.team && hidden === target.hidden) continue;
      target.radius = body.ground.radius;
      target.team = team;
      target.hidden = hidden;
      entity.packedHitBox = packHitBox(target.radius, this.teamMarkOf(team), hidden);
    }
  }

  endSteps(): void {
    for (const target of this.byId) if (target) this.#write(target, target.offsetOf(this.#latestTick) + 2);
  }

  index(): void {
    this.boxes.clear();
    for (let id = 0; id < this.byId.length; id++) {
      const target = this.byId[id];
      if (!target) continue;
      const { steps, radius } = target;
      let left = Number.POSITIVE_INFINITY;
      let top = Number.POSITIVE_INFINITY;
      let right = Number.NEGATIVE_INFINITY;
      let bottom = Number.NEGATIVE_INFINITY;
      for (let at = 0; at < steps.length; at += 2) {
        const x = steps[at];
        const y = steps[at + 1];
        if (x < left) left = x;
        if (x > right) right = x;
        if (y < top) top = y;
        if (y > bottom) bottom = y;
      }
      if (left <= right) this.boxes.add(id, left - radius, top - radius, right + radius, bottom + radius);
    }
  }

  #write({ actor, steps }: Target<A>, at: number): void {
    const { body, nextHidden } = actor.replica;
    steps[at] = nextHidden ? Number.NaN : body.mover.rawX;
    steps[at + 1] = nextHidden ? Number.NaN : body.mover.rawY;
  }
}
