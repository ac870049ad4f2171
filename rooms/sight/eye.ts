import { lineBlocked } from "../../shared/map/line.js";
import { GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { paceAt } from "../../shared/movement/motion.js";
import { IN_THE_OPEN } from "../../shared/sight/bushes.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import type { Body } from "../../shared/simulation/body.js";
import { TICK_SECONDS } from "../../shared/time/ticks.js";

/**
 * A player's avatar is drawn a round trip ahead of the patch that their screen has, so the room also looks from
 * where this many ticks of walking could take them.
 */
const LOOK_AHEAD_TICKS = 6.5;
const DIAGONAL = Math.SQRT1_2;
const DIRECTIONS: readonly Point[] = [
  { x: 1, y: 0 },
  { x: DIAGONAL, y: DIAGONAL },
  { x: 0, y: 1 },
  { x: -DIAGONAL, y: DIAGONAL },
].flatMap(({ x, y }) => [
  { x, y },
  { x: -x, y: -y },
]);

/** A position, with the bush that it is in. */
export class Spot implements Point {
  x = Number.NaN;
  y = Number.NaN;
  patch = IN_THE_OPEN;

  copy({ x, y, patch }: Spot): void {
    this.x = x;
    this.y = y;
    this.patch = patch;
  }

  squareTo({ x, y }: Point): number {
    return (x - this.x) * (x - this.x) + (y - this.y) * (y - this.y);
  }
}

/** Where a body is, to sight, and what it can see from there. */
export class Eye extends Spot {
  /** How far it walks in a tick where it stands. */
  unitsPerTick = 0;
  readonly #body: Body;
  readonly #looksAhead: boolean;
  /** Where it could soon be. They are worked out when first needed. */
  #peeks: Spot[] | undefined;
  #peekCount = -1;
  #unitsPerTickOnPlain = 0;

  constructor(body: Body, looksAhead: boolean) {
    super();
    this.#body = body;
    this.#looksAhead = looksAhead;
  }

  /** Takes up where the body is now. */
  refresh(lines: SightLines, tick: number): void {
    const { mover, motion, ground } = this.#body;
    const { rawX: x, rawY: y } = mover;
    const pace =
      motion.maxPace === undefined ? 1 : Math.max(1, Math.min(paceAt(motion, tick), motion.maxPace));
    this.x = x;
    this.y = y;
    this.patch = lines.patchAt(x, y);
    this.#unitsPerTickOnPlain = motion.speed * pace * TICK_SECONDS;
    this.unitsPerTick =
      this.#unitsPerTickOnPlain * ground.factorAt(Math.floor(x / GRID_SIZE), Math.floor(y / GRID_SIZE));
    this.#peekCount = -1;
  }

  /** The spot from which it sees the target, now or soon, if there is one. */
  lookAt(target: Spot, range: number, lines: SightLines): Spot | undefined {
    if (sees(this, range, target, lines)) return this;
    if (!this.#looksAhead) return undefined;
    if (this.#peekCount < 0) this.#findPeeks(lines);
    // Round one obstacle, the furthest to either side see the most. Otherwise it is the nearest that counts.
    const dx = target.x - this.x;
    const dy = target.y - this.y;
    let left: Spot | undefined;
    let right: Spot | undefined;
    let nearest: Spot | undefined;
    let mostLeft = Number.NEGATIVE_INFINITY;
    let mostRight = Number.POSITIVE_INFINITY;
    let leastSquare = Number.POSITIVE_INFINITY;
    for (let index = 0; index < this.#peekCount; index++) {
      const peek = (this.#peeks as Spot[])[index];
      const square = peek.squareTo(target);
      if (square > range * range || (target.patch !== IN_THE_OPEN && target.patch !== peek.patch)) continue;
      const aside = (peek.x - this.x) * dy - (peek.y - this.y) * dx;
      if (aside > mostLeft) [mostLeft, left] = [aside, peek];
      if (aside < mostRight) [mostRight, right] = [aside, peek];
      if (square < leastSquare) [leastSquare, nearest] = [square, peek];
    }
    if (!left || !right || !nearest) return undefined;
    if (lines.isClear(left, target)) return left;
    if (right !== left && lines.isClear(right, target)) return right;
    const wasTooFar = this.squareTo(target) > range * range;
    return wasTooFar && lines.isClear(nearest, target) ? nearest : undefined;
  }

  /** No further than this does `lookAt` find anybody. */
  reachOf(range: number): number {
    return range + (this.#looksAhead ? LOOK_AHEAD_TICKS * this.unitsPerTick : 0);
  }

  /** Whether it could walk straight to the spot in that time. */
  canReach(spot: Spot, ticks: number): boolean {
    const { ground } = this.#body;
    if (this.squareTo(spot) === 0) return true;
    return !lineBlocked(ground, this, spot) && ground.cost(this, spot) <= ticks * this.#unitsPerTickOnPlain;
  }

  #findPeeks(lines: SightLines): void {
    this.#peeks ??= DIRECTIONS.map(() => new Spot());
    this.#peekCount = 0;
    if (this.#body.motion.rooted || this.unitsPerTick === 0) return;
    for (const direction of DIRECTIONS) {
      const peek = this.#peeks[this.#peekCount];
      // Where a wall or slow ground is in the way, half the way may do.
      for (let share = 1; share >= 0.5; share /= 2) {
        peek.x = this.x + direction.x * share * LOOK_AHEAD_TICKS * this.unitsPerTick;
        peek.y = this.y + direction.y * share * LOOK_AHEAD_TICKS * this.unitsPerTick;
        if (!this.canReach(peek, LOOK_AHEAD_TICKS + 0.5)) continue;
        peek.patch = lines.patchAt(peek.x, peek.y);
        this.#peekCount++;
        break;
      }
    }
  }
}

/** `SightLines.canSee`, for spots whose bushes are known. */
export function sees(from: Spot, range: number, to: Spot, lines: SightLines): boolean {
  const isConcealed = to.patch !== IN_THE_OPEN && to.patch !== from.patch;
  return !isConcealed && from.squareTo(to) <= range * range && lines.isClear(from, to);
}
