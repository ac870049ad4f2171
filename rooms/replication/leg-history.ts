import { GRID_SIZE, length, type Point } from "../../shared/math/geometry.js";
import { type Leg, legPosition } from "../../shared/movement/leg.js";
import type { Replica } from "./replica.js";
import { LEG_INDEX, valuesOf } from "./state.js";

/** A replaced leg's six numbers, the tick at which it was replaced, and the entry of the leg before it. */
const ENTRY_NUMBERS = 8;
const REPLACED_AT = 6;
const EARLIER = 7;
const FIRST_CAPACITY = 16;
/** Anyone who may have come further than this within the history is listed in `farMovers`. */
export const USUAL_TRAVEL_UNITS = 12 * GRID_SIZE;

/**
 * The legs that clients were sent lately, from which any entity's drawn position can be worked out again. All
 * share one ring of numbers, which a tick writes from front to back, and an entity's entries are chained.
 */
export class LegHistory {
  /** Those who were teleported or very fast, each with the tick until which that matters. */
  readonly farMovers = new Map<Replica, number>();
  readonly #keptTicks: number;
  #numbers = new Float64Array(FIRST_CAPACITY * ENTRY_NUMBERS);
  /** Entries are numbered without end. Those from `#first` up to `#next` are still there. */
  #first = 0;
  #next = 0;

  constructor(keptTicks: number) {
    this.#keptTicks = keptTicks;
  }

  /** Call just before the replica shows `next`. */
  noteReplaced(replica: Replica, next: Leg, tick: number): void {
    const values = valuesOf(replica.entity);
    if (this.#next - this.#first === this.#numbers.length / ENTRY_NUMBERS) this.#makeRoom(tick);
    const numbers = this.#numbers;
    const at = this.#offsetOf(this.#next);
    for (let field = 0; field < REPLACED_AT; field++)
      numbers[at + field] = values[LEG_INDEX + field] as number;
    numbers[at + REPLACED_AT] = tick;
    numbers[at + EARLIER] = replica.lastHistoryEntry;
    replica.lastHistoryEntry = this.#next++;
    const units = length(next.toX - next.fromX, next.toY - next.fromY);
    if (units * this.#keptTicks > USUAL_TRAVEL_UNITS * (next.endTick - next.startTick))
      this.noteFarMove(replica, next.endTick);
  }

  noteFarMove(replica: Replica, endTick: number): void {
    this.farMovers.set(replica, Math.max(this.farMovers.get(replica) ?? 0, endTick + this.#keptTicks));
  }

  /** Call once a tick. */
  forgetFarMovers(tick: number): void {
    for (const [replica, untilTick] of this.farMovers)
      if (untilTick < tick || replica.nextBlock === null) this.farMovers.delete(replica);
  }

  /** Where clients drew the entity at a tick. Before its first leg, that is where it appeared. */
  positionAt(replica: Replica, tick: number): Point {
    let leg: Leg = replica.entity;
    for (let entry = replica.lastHistoryEntry; leg.startTick > tick && entry >= this.#first; ) {
      const at = this.#offsetOf(entry);
      const [fromX, fromY, toX, toY, startTick, endTick] = this.#numbers.subarray(at, at + REPLACED_AT);
      leg = { fromX, fromY, toX, toY, startTick, endTick };
      entry = this.#numbers[at + EARLIER];
    }
    return legPosition(leg, tick);
  }

  #offsetOf(entry: number): number {
    return (entry % (this.#numbers.length / ENTRY_NUMBERS)) * ENTRY_NUMBERS;
  }

  /** Drops the entries that are too old, or grows the ring if there are none. */
  #makeRoom(tick: number): void {
    const full = this.#numbers;
    const capacity = full.length / ENTRY_NUMBERS;
    while (
      this.#first < this.#next &&
      full[this.#offsetOf(this.#first) + REPLACED_AT] < tick - this.#keptTicks
    )
      this.#first++;
    if (this.#next - this.#first < capacity) return;
    // With a copy in each half, every entry is where the larger ring looks for it.
    this.#numbers = new Float64Array(2 * full.length);
    this.#numbers.set(full);
    this.#numbers.set(full, full.length);
  }
}
