import type { Point } from "../../shared/math/geometry.js";

/** Followers choose nearest first, so those who may cross have chosen lately. */
const REMEMBERED_MOVES = 16;

/** The straight moves of one round. They begin together and end together, so two of them meet only if they cross. */
export class Moves {
  /** Four numbers each: from and to. */
  readonly #ends: number[] = [];

  add(from: Point, to: Point): void {
    this.#ends.push(from.x, from.y, to.x, to.y);
  }

  /** Whether this move would bring its walker nearer than `gapUnits` to another, and nearer than they are now. */
  crosses(from: Point, to: Point, gapUnits: number): boolean {
    const ends = this.#ends;
    for (let at = Math.max(0, ends.length - 4 * REMEMBERED_MOVES); at < ends.length; at += 4) {
      const startX = from.x - ends[at];
      const startY = from.y - ends[at + 1];
      const changeX = to.x - ends[at + 2] - startX;
      const changeY = to.y - ends[at + 3] - startY;
      const closing = -(startX * changeX + startY * changeY);
      if (closing <= 0) continue;
      const share = Math.min(closing / (changeX * changeX + changeY * changeY), 1);
      const x = startX + changeX * share;
      const y = startY + changeY * share;
      if (x * x + y * y < gapUnits * gapUnits) return true;
    }
    return false;
  }
}
