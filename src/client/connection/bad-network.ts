import type { Random } from "../../../shared/math/random.js";
import type { Clock } from "../../../shared/time/clock.js";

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

const PERFECT: NetworkConditions = { roundTripMs: 0, jitterMs: 0 };

/** A DelayLine that delivers its messages by itself, on a clock. */
export class DelayedStream<Message> {
  readonly #line: DelayLine<Message>;
  readonly #clock: Clock;
  readonly #deliver: (message: Message) => void;

  constructor(clock: Clock, random: Random, deliver: (message: Message) => void) {
    this.#line = new DelayLine(PERFECT, random);
    this.#clock = clock;
    this.#deliver = deliver;
  }

  /** Without conditions, a message waits only for those before it. */
  push(message: Message, conditions: NetworkConditions | undefined): void {
    const idle = this.#line.nextDueMs === undefined;
    this.#line.conditions = conditions ?? PERFECT;
    this.#line.push(message, this.#clock.nowMs());
    if (idle) this.#drain();
  }

  #drain(): void {
    const due = this.#line.takeDue(this.#clock.nowMs());
    const { nextDueMs } = this.#line;
    if (nextDueMs !== undefined)
      this.#clock.after(Math.max(1, nextDueMs - this.#clock.nowMs()), () => this.#drain());
    for (const message of due) this.#deliver(message);
  }
}
