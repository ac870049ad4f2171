import type { Point } from "../../../shared/math/geometry.js";
import type { Rules } from "./cheat.js";
import { TERRAINS } from "./course.js";
import { walkCost } from "./walk-cost.js";
import { type Build, touchesWall } from "./wall-check.js";

const ROUNDING = 1e-6;

/** Adds up one player's positions, over all its sessions. */
export class Odometer {
  /** Its walk as the distance that takes as long on plain ground at a pace of 1. Dashes and pushes are left out. */
  units = 0;
  seconds = 0;
  /** The most, over every window of ticks, that it travelled beyond its speed. */
  worstLeadUnits = 0;
  wallTouches = 0;
  sessions = 0;
  /** Those that the game was told of, outside the cooldown. Any other counts as walking. */
  dashes = 0;
  pushes = 0;
  bumps = 0;
  /** Dashes inside the cooldown, and steps off the line of a push, off the map's lines, beyond its open rows or at a pace past the maximum. */
  breaches = 0;
  readonly rules: Rules;
  readonly #build: Build;
  readonly #rows: readonly string[];
  readonly #speed: number;
  #last: Point | undefined;
  /** The lead of the best window that ends now. */
  #leadUnits = 0;
  #secondsAway = 0;
  #dashedAtSeconds = Number.NEGATIVE_INFINITY;
  #push: { readonly step: Point; stepsLeft: number } | undefined;

  constructor(rows: readonly string[], speed: number, rules: Rules = {}) {
    const factors = Object.entries(TERRAINS).map(([character, terrain]) => [
      character,
      rules.terrainSpeeds?.[terrain.name] ?? terrain.speed,
    ]);
    this.#build = { radius: rules.radius ?? 0, factors: { ".": 1, ...Object.fromEntries(factors) } };
    this.rules = rules;
    this.#rows = rows;
    this.#speed = speed;
  }

  /** Only a portal may move it. Any other jump between sessions counts as travel in the next step. */
  enter(at: Point, secondsAway: number, byPortal: boolean): void {
    this.sessions++;
    this.#secondsAway += secondsAway;
    // With steps a login takes back the one that was under way, which is no gain.
    if (byPortal || !this.#last || (this.rules.steps && at.x <= this.#last.x)) this.#last = at;
  }

  bumped(): void {
    this.bumps++;
  }

  /** A dash begins with the next step. */
  dashed(): void {
    const atSeconds = this.seconds + this.#secondsAway;
    if (
      !this.rules.dash ||
      atSeconds - this.#dashedAtSeconds < this.rules.dash.cooldownMs / 1000 - ROUNDING
    ) {
      this.breaches++;
      return;
    }
    this.dashes++;
    this.#dashedAtSeconds = atSeconds;
  }

  /** A push that meets no wall begins with the next step. */
  pushed({ x, y }: Point, steps: number): void {
    this.pushes++;
    this.#push = { step: { x: x / steps, y: y / steps }, stepsLeft: steps };
  }

  /** `pace` is what the game reads after the step. */
  step(to: Point, stepSeconds: number, pace = 1): void {
    const from = this.#last ?? to;
    if (pace > (this.rules.maxPace ?? 1)) this.breaches++;
    if (this.#isAstray(to)) this.breaches++;
    const units = this.#walked(from, to, stepSeconds) / pace;
    const seconds = stepSeconds + this.#secondsAway;
    const leadBefore = Math.max(0, this.#leadUnits - this.#speed * this.#secondsAway);
    this.units += units;
    this.seconds += seconds;
    this.#leadUnits = Math.max(0, leadBefore + units - this.#speed * stepSeconds);
    this.worstLeadUnits = Math.max(this.worstLeadUnits, this.#leadUnits);
    if (touchesWall(this.#rows, from, to, this.#build)) this.wallTouches++;
    this.#last = to;
    this.#secondsAway = 0;
  }

  #isAstray({ x, y }: Point): boolean {
    const { steps, openRows: [first, last] = [-Infinity, Infinity] } = this.rules;
    const [offX, offY] = [x, y].map((units) => Math.abs((units % 8) - 4));
    const isOnLine = Math.min(offX, offY, steps === 8 ? Math.abs(offX - offY) : 1) < ROUNDING;
    return (steps && !isOnLine) || Math.floor(y / 8) < first || Math.floor(y / 8) > last;
  }

  #walked(from: Point, to: Point, stepSeconds: number): number {
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    if (this.#push && this.#push.stepsLeft-- > 0) {
      if (Math.hypot(dx - this.#push.step.x, dy - this.#push.step.y) > ROUNDING) this.breaches++;
      return 0;
    }
    const { dash } = this.rules;
    const dashMs = (this.seconds + this.#secondsAway - this.#dashedAtSeconds) * 1000;
    if (dash && dashMs < dash.durationMs - ROUNDING)
      return Math.max(0, Math.hypot(dx, dy) - (dash.distance * stepSeconds * 1000) / dash.durationMs);
    // A wall is counted as a touch, and as plain ground here.
    return walkCost((column, row) => this.#build.factors[this.#rows[row]?.[column]] || 1, from, to);
  }
}
