import { IN_THE_OPEN } from "../../shared/sight/bushes.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import type { Spot } from "./scene.js";

const [FROM_X, FROM_Y, AT_X, AT_Y, SEEN_TICK, SINCE_TICK, STRIDE] = [0, 1, 2, 3, 4, 5, 6];
/** As a check tick. */
export const NEVER = 2 ** 30 - 1;

/**
 * Those who are in a sight, each with the reason: who saw them, and the two spots between which there was a line.
 * It is a few flat arrays, since a room may have fifty for each player and goes through them in every tick.
 */
export class Sightings<M> {
  readonly targets: M[] = [];
  /** A team mate needs nobody. */
  readonly seers: (M | undefined)[] = [];
  /** The tick by which walking may have taken either too far from its spot. */
  readonly checkTicks: number[] = [];
  readonly #numbers: number[] = [];

  /** Returns its index. */
  add(target: M, tick: number): number {
    this.seers.push(undefined);
    this.checkTicks.push(NEVER);
    this.#numbers.push(Number.NaN, Number.NaN, Number.NaN, Number.NaN, tick, tick);
    return this.targets.push(target) - 1;
  }

  /** The last one takes its index. */
  remove(index: number): void {
    for (const list of [this.targets, this.seers, this.checkTicks] as unknown[][]) {
      const last = list.pop();
      if (index < list.length) list[index] = last;
    }
    const numbers = this.#numbers;
    for (let field = STRIDE - 1; field >= 0; field--) {
      const last = numbers.pop() as number;
      if (index < this.targets.length) numbers[index * STRIDE + field] = last;
    }
  }

  note(index: number, seer: M, from: Spot, at: Spot, tick: number): void {
    const numbers = this.#numbers;
    this.seers[index] = seer;
    numbers[index * STRIDE + FROM_X] = from.x;
    numbers[index * STRIDE + FROM_Y] = from.y;
    numbers[index * STRIDE + AT_X] = at.x;
    numbers[index * STRIDE + AT_Y] = at.y;
    numbers[index * STRIDE + SEEN_TICK] = tick;
  }

  /** Overwrites the two spots. */
  read(index: number, from: Spot, at: Spot, lines: SightLines): void {
    const numbers = this.#numbers;
    from.x = numbers[index * STRIDE + FROM_X];
    from.y = numbers[index * STRIDE + FROM_Y];
    at.x = numbers[index * STRIDE + AT_X];
    at.y = numbers[index * STRIDE + AT_Y];
    at.patch = lines.patchAt(at.x, at.y);
    from.patch = at.patch === IN_THE_OPEN ? IN_THE_OPEN : lines.patchAt(from.x, from.y);
  }

  /** When there last was that line. */
  seenTick(index: number): number {
    return this.#numbers[index * STRIDE + SEEN_TICK];
  }

  /** The tick of the patch in which it entered. */
  sinceTick(index: number): number {
    return this.#numbers[index * STRIDE + SINCE_TICK];
  }
}
