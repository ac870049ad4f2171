import { GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { paceAt } from "../../shared/movement/motion.js";
import { IN_THE_OPEN } from "../../shared/sight/bushes.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import type { Body } from "../../shared/simulation/body.js";
import { TICK_SECONDS } from "../../shared/time/ticks.js";

/** Each body has its present spot, the spot that it is walking into, and its speed. */
const [X, Y, PATCH, AHEAD, UNITS_PER_TICK, STRIDE] = [0, 1, 2, 3, 6, 7];
/** A walker is looked for this far along its leg, since a sight does not look in every tick. */
const LEAD_TICKS = 1.5;
/** A route's corners fall on whole ticks, so a walker can be this much faster for one. */
const WALK_SLACK = 1.05;

/** A position, with the bush that it is in. */
export class Spot implements Point {
  x = Number.NaN;
  y = Number.NaN;
  patch = IN_THE_OPEN;

  squareTo({ x, y }: Point): number {
    return (x - this.x) * (x - this.x) + (y - this.y) * (y - this.y);
  }

  isHiddenFrom(other: Spot): boolean {
    return this.patch !== IN_THE_OPEN && this.patch !== other.patch;
  }
}

/** Where everybody is, to sight. It is one array, since each place is read by dozens of neighbours. */
export class Scene {
  readonly lines: SightLines;
  #numbers = new Float64Array(0);

  constructor(lines: SightLines) {
    this.lines = lines;
  }

  /** Takes up where the body is now. Returns whether it has only walked since `ticks` ago, no slower and in the same bush. */
  refresh(body: Body, tick: number, ticks: number): boolean {
    const at = body.id * STRIDE;
    if (at >= this.#numbers.length) {
      const grown = new Float64Array(2 * (at + STRIDE));
      grown.set(this.#numbers);
      this.#numbers = grown;
    }
    const numbers = this.#numbers;
    const { rawX: x, rawY: y } = body.mover;
    const patch = this.lines.patchAt(x, y);
    const factor = body.ground.factorAt(Math.floor(x / GRID_SIZE), Math.floor(y / GRID_SIZE));
    const unitsPerTick = plainUnitsPerTick(body, tick) * factor;
    const walked = WALK_SLACK * ticks * unitsPerTick;
    const hasOnlyWalked =
      (x - numbers[at + X]) ** 2 + (y - numbers[at + Y]) ** 2 <= walked * walked &&
      patch === numbers[at + PATCH] &&
      unitsPerTick >= numbers[at + UNITS_PER_TICK];
    numbers[at + X] = x;
    numbers[at + Y] = y;
    numbers[at + PATCH] = patch;
    numbers[at + UNITS_PER_TICK] = unitsPerTick;

    const { toX, toY, endTick } = body.leg;
    const share = endTick > tick ? Math.min(1, LEAD_TICKS / (endTick - tick)) : 0;
    const leadX = (toX - x) * share;
    const leadY = (toY - y) * share;
    const isWalking = leadX * leadX + leadY * leadY <= (WALK_SLACK * LEAD_TICKS * unitsPerTick) ** 2;
    numbers[at + AHEAD + X] = isWalking ? x + leadX : x;
    numbers[at + AHEAD + Y] = isWalking ? y + leadY : y;
    numbers[at + AHEAD + PATCH] = this.lines.patchAt(numbers[at + AHEAD + X], numbers[at + AHEAD + Y]);
    return hasOnlyWalked;
  }

  /** Where it is. Overwrites the spot. */
  read(id: number, spot: Spot): Spot {
    return this.#read(id * STRIDE, spot);
  }

  /** Where to look for it. */
  readAhead(id: number, spot: Spot): Spot {
    return this.#read(id * STRIDE + AHEAD, spot);
  }

  /** The square of the distance to that spot. */
  squareAhead(id: number, { x, y }: Point): number {
    const dx = this.#numbers[id * STRIDE + AHEAD + X] - x;
    const dy = this.#numbers[id * STRIDE + AHEAD + Y] - y;
    return dx * dx + dy * dy;
  }

  /** How far it walks in a tick where it stands. */
  unitsPerTickOf(id: number): number {
    return this.#numbers[id * STRIDE + UNITS_PER_TICK];
  }

  #read(at: number, spot: Spot): Spot {
    const numbers = this.#numbers;
    spot.x = numbers[at + X];
    spot.y = numbers[at + Y];
    spot.patch = numbers[at + PATCH] | 0;
    return spot;
  }
}

export function plainUnitsPerTick({ motion }: Body, tick: number): number {
  const { speed, maxPace = 1 } = motion;
  return speed * TICK_SECONDS * (maxPace > 1 ? Math.max(1, Math.min(paceAt(motion, tick), maxPace)) : 1);
}
