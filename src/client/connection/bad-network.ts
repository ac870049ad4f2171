import type { Random } from "../../../shared/math/random.js";

export interface NetworkConditions {
  /** Added to the round trip, half in each direction. */
  readonly roundTripMs: number;
  /** Each message takes up to this much more or less. */
  readonly jitterMs: number;
  /** Now and then nothing gets through for this long. */
  readonly stallMs?: number;
  /** The mean time between stalls in one direction. */
  readonly stallEveryMs?: number;
}

/** One direction of a bad connection. As with TCP, messages are late but never lost or reordered. */
export class DelayLine<Message> {
  conditions: NetworkConditions;
  readonly #random: Random;
  readonly #queue: { readonly dueMs: number; readonly message: Message }[] = [];
  #stallStartMs: number | undefined;

  constructor(conditions: NetworkConditions, random: Random) {
    this.conditions = conditions;
    this.#random = random;
  }

  /** When the next message comes out. */
  get nextDueMs(): number | undefined {
    return this.#queue[0]?.dueMs;
  }

  push(message: Message, nowMs: number): void {
    const { roundTripMs, jitterMs } = this.conditions;
    const delayMs = Math.max(0, roundTripMs / 2 + (2 * this.#random() - 1) * jitterMs);
    const dueMs = Math.max(this.#afterStall(nowMs) + delayMs, this.#queue.at(-1)?.dueMs ?? 0);
    this.#queue.push({ dueMs, message });
  }

  takeDue(nowMs: number): Message[] {
    const waiting = this.#queue.findIndex(({ dueMs }) => dueMs > nowMs);
    return this.#queue.splice(0, waiting < 0 ? this.#queue.length : waiting).map(({ message }) => message);
  }

  #afterStall(nowMs: number): number {
    const { stallMs, stallEveryMs } = this.conditions;
    if (!stallMs || !stallEveryMs) return nowMs;
    const pauseMs = (): number => stallEveryMs * (0.5 + this.#random());
    this.#stallStartMs ??= nowMs + pauseMs();
    while (nowMs >= this.#stallStartMs + stallMs) this.#stallStartMs += stallMs + pauseMs();
    return nowMs >= this.#stallStartMs ? this.#stallStartMs + stallMs : nowMs;
  }
}
