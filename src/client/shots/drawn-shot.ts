import type { Grid } from "../../../shared/map/grid.js";
import { along, dot, lerp, type Point } from "../../../shared/math/geometry.js";
import type { ShotStart, ShotStop } from "../../../shared/protocol/shots.js";
import type { HitBox } from "../../../shared/shots/marks.js";
import { MAX_SHOT_RANGE_UNITS } from "../../../shared/shots/shot-rule.js";
import { firstTouch, isWalledOff, unitsToWall } from "../../../shared/shots/sweep.js";

/** Places travel as float32, which may put the start of a shot on the wall that its shooter leans on. */
export const ROUNDING_UNITS = 1 / 32;
const SHORTEST_CATCH_UP_TICKS = 2;

/** A shot in view. */
export interface Shot {
  /** The same in the room and on every client. */
  readonly id: number;
  readonly kind: string;
  /** The shooter's id, if the player saw them fire it. */
  readonly by: string | undefined;
  /** Where to draw it at this moment, in units. Once it has ended, where that was. */
  readonly position: Point;
  /** A unit vector. */
  readonly direction: Point;
  readonly radius: number;
  /** Whether it is the player's own, or their team's. */
  readonly friendly: boolean;
  /** Set when it has ended. "lost" is a shot that ended out of sight, was refused, or stayed on another map. */
  readonly why: ShotStop["why"] | undefined;
  /** The id of whom it hit, if they are in view. */
  readonly target: string | undefined;
}

/** A body as drawn at the previous look and at this one. */
export interface DrawnBody extends HitBox {
  readonly id: string;
  readonly before: Point;
  readonly now: Point;
}

interface Ending {
  readonly units: number;
  readonly why: ShotStop["why"];
  readonly target?: string | undefined;
}

export interface ShotScene {
  isFriendly(): boolean;
  /** The time that the shot is drawn by. */
  tick(): number;
  /** Brings every shot's prediction up to this moment. */
  look(): void;
}

export class DrawnShot implements Shot {
  readonly id: number;
  readonly kind: string;
  readonly by: string | undefined;
  readonly direction: Point;
  readonly radius: number;
  why: Shot["why"];
  target: string | undefined;
  /** The player's own shot leaves from a predicted place, which the room may put right. */
  from: Point;
  readonly start: ShotStart;
  /** Whether the room has said all that it will. */
  isSettled = false;
  readonly #scene: ShotScene;
  /** Only the shooter knows it. */
  readonly #range: number;
  /** The room's, or else a predicted hit. */
  #ending: Ending | undefined;
  #wall: { readonly grid: Grid; readonly revision: number; readonly from: Point; units: number } | undefined;
  #lookedTick: number;
  /** Another player's shot is heard of when it is well under way. It leaves them all the same, and hurries. */
  #late: { readonly ticks: number; readonly sinceTick: number } | undefined;

  constructor(start: ShotStart, scene: ShotScene, range = Number.POSITIVE_INFINITY) {
    this.id = start.id;
    this.kind = start.kind;
    this.by = start.by;
    this.direction = start.direction;
    this.radius = start.radius;
    this.from = start.from;
    this.start = start;
    this.#scene = scene;
    this.#range = range;
    this.#lookedTick = scene.tick();
  }

  get position(): Point {
    if (!this.why) this.#scene.look();
    return along(this.from, this.direction, this.why ? this.#last.units : this.#units);
  }

  get friendly(): boolean {
    return this.#scene.isFriendly();
  }

  get hasBegun(): boolean {
    return this.#scene.tick() >= this.start.tick;
  }

  /** Whether a hit may still be predicted. */
  get isOpen(): boolean {
    return !this.#ending && !this.why && !this.start.pierces;
  }

  /** Call when it is first drawn. */
  catchUp(): void {
    const tick = this.#scene.tick();
    this.#late = { ticks: tick - this.start.tick, sinceTick: tick };
  }

  followWalls(grid: Grid): void {
    const { from } = this;
    const known = this.#wall;
    if (this.why || (known?.grid === grid && known.revision === grid.revision && known.from === from)) return;
    const start = known?.from === from ? this.#units : 0;
    const units = unitsToWall(grid, this, this.radius, start, Math.min(this.#range, MAX_SHOT_RANGE_UNITS));
    const isDoubtful = units < ROUNDING_UNITS && this.#range === Number.POSITIVE_INFINITY;
    this.#wall = {
      grid,
      revision: grid.revision,
      from,
      units: isDoubtful ? Number.POSITIVE_INFINITY : units,
    };
  }

  /** Sweeps it against the bodies since the previous look, as the room is going to. */
  predictHit(bodies: readonly DrawnBody[]): void {
    const { from, direction, start } = this;
    const [beforeTick, nowTick] = [this.#lookedTick, this.#scene.tick()];
    this.#lookedTick = nowTick;
    const beginTick = Math.max(beforeTick, start.tick);
    const begin = (beginTick - start.tick) * start.unitsPerTick;
    const units = Math.min((nowTick - start.tick) * start.unitsPerTick, this.#last.units) - begin;
    if (!(nowTick > beforeTick && units >= 0)) return;
    const passed = (beginTick - beforeTick) / (nowTick - beforeTick);
    const during = units / start.unitsPerTick / (nowTick - beforeTick);
    for (const { id, radius, teamMark, hidden, before, now } of bodies) {
      if (hidden || (teamMark !== 0 && teamMark === start.teamMark)) continue;
      const share = firstTouch(
        from.x + direction.x * begin - (before.x + (now.x - before.x) * passed),
        from.y + direction.y * begin - (before.y + (now.y - before.y) * passed),
        direction.x * units - (now.x - before.x) * during,
        direction.y * units - (now.y - before.y) * during,
        radius + this.radius,
      );
      const touchUnits = begin + units * share;
      if (!(share <= 1 && touchUnits <= this.#last.units)) continue;
      const center = lerp(before, now, passed + during * share);
      if (!(this.#wall && isWalledOff(this.#wall.grid, this, touchUnits, center)))
        this.#ending = { units: touchUnits, why: "hit", target: id };
    }
  }

  /** The room's word counts, unless the screen has shown another end already. */
  settle({ why, x, y, target }: Omit<ShotStop, "id">): void {
    this.isSettled = true;
    if (this.why) return;
    const units =
      why === "lost" ? this.#units : dot({ x: x - this.from.x, y: y - this.from.y }, this.direction);
    this.#ending = { units: Math.max(units, 0), why, target };
    this.#wall = undefined;
  }

  /** Ends it if the screen has got that far. */
  finish(): boolean {
    const last = this.#last;
    if (this.#units < last.units) return false;
    this.#ending = last;
    this.why = last.why;
    this.target = last.target;
    return true;
  }

  get #last(): Ending {
    if (this.#ending) return this.#ending;
    const wallUnits = this.#wall?.units ?? Number.POSITIVE_INFINITY;
    return wallUnits <= this.#range
      ? { units: wallUnits, why: "wall" }
      : { units: this.#range, why: "range" };
  }

  get #units(): number {
    let tick = this.#scene.tick();
    if (this.#late) {
      const { ticks, sinceTick } = this.#late;
      tick -= ticks * Math.max(0, 1 - (tick - sinceTick) / Math.max(SHORTEST_CATCH_UP_TICKS, ticks / 2));
    }
    return Math.min(Math.max(tick - this.start.tick, 0) * this.start.unitsPerTick, this.#last.units);
  }
}
