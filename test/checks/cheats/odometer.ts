import type { Point } from "../../../shared/math/geometry.js";
import { touchesWall } from "./wall-check.js";

/** Adds up one player's positions, over all its sessions. */
export class Odometer {
  units = 0;
  seconds = 0;
  /** The most, over every window of ticks, that it travelled beyond its speed. */
  worstLeadUnits = 0;
  wallTouches = 0;
  sessions = 0;
  readonly #rows: readonly string[];
  readonly #speed: number;
  #last: Point | undefined;
  /** The lead of the best window that ends now. */
  #leadUnits = 0;
  #secondsAway = 0;

  constructor(rows: readonly string[], speed: number) {
    this.#rows = rows;
    this.#speed = speed;
  }

  /** Only a portal may move it. Any other jump between sessions counts as travel in the next step. */
  enter(at: Point, secondsAway: number, byPortal: boolean): void {
    this.sessions++;
    this.#secondsAway += secondsAway;
    if (byPortal || !this.#last) this.#last = at;
  }

  step(to: Point, stepSeconds: number): void {
    const from = this.#last ?? to;
    const units = Math.hypot(to.x - from.x, to.y - from.y);
    const seconds = stepSeconds + this.#secondsAway;
    const leadBefore = Math.max(0, this.#leadUnits - this.#speed * this.#secondsAway);
    this.units += units;
    this.seconds += seconds;
    this.#leadUnits = Math.max(0, leadBefore + units - this.#speed * stepSeconds);
    this.worstLeadUnits = Math.max(this.worstLeadUnits, this.#leadUnits);
    if (touchesWall(this.#rows, from, to)) this.wallTouches++;
    this.#last = to;
    this.#secondsAway = 0;
  }
}
