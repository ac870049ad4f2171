import type { CancelTimer, Clock } from "../../../shared/time/clock.js";
import { Emitter } from "./events.js";

/** Long enough for a scene to load, and too short for a message to go stale. */
const FIRST_LISTENER_WAIT_MS = 5000;
const MAX_WAITING_MESSAGES = 1000;

export interface GameMessage {
  readonly type: string | number;
  readonly payload: unknown;
}

/**
 * Hands the game's own messages to their listeners. A game often adds those a little after it has entered
 * a map, so for a while a message waits if its type has never had one.
 */
export class GameMessages {
  readonly #events = new Emitter();
  readonly #clock: Clock;
  readonly #typesListenedTo = new Set<string>();
  #waiting: GameMessage[] = [];
  #stopWaiting: CancelTimer | undefined;

  constructor(clock: Clock) {
    this.#events.release();
    this.#clock = clock;
  }

  on(type: string | number, listener: (message: never) => void): () => void {
    this.#typesListenedTo.add(String(type));
    // Not at once: the caller has yet to get the function that removes its listener, and may add more.
    if (this.#waiting.length > 0) queueMicrotask(() => this.#deliverWaiting());
    return this.#events.on(String(type), listener);
  }

  /** Call on entering a map. */
  waitForListeners(): void {
    this.#stopWaiting?.();
    this.#stopWaiting = this.#clock.after(FIRST_LISTENER_WAIT_MS, () => this.close());
  }

  receive(message: GameMessage): void {
    const mayWait = this.#stopWaiting && this.#waiting.length < MAX_WAITING_MESSAGES;
    if (mayWait || this.#hasListener(message)) this.#waiting.push(message);
    this.#deliverWaiting();
  }

  close(): void {
    this.#stopWaiting?.();
    this.#stopWaiting = undefined;
    this.#waiting = [];
  }

  #hasListener({ type }: GameMessage): boolean {
    return this.#typesListenedTo.has(String(type));
  }

  #deliverWaiting(): void {
    const due = this.#waiting.filter((message) => this.#hasListener(message));
    this.#waiting = this.#waiting.filter((message) => !this.#hasListener(message));
    for (const { type, payload } of due) this.#events.emit(String(type), payload);
  }
}
