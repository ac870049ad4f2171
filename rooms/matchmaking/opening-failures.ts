import { ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import type { CancelTimer, Clock } from "../../shared/time/clock.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";

const RETRY_MS = 5000;
/** The time for `onReady` doubles this often, so that one that is only slow gets through in the end. */
const MAX_DOUBLINGS = 2;
/** How the failure reads when `onReady` has run out of time. Only its text survives the way between processes. */
const TIMED_OUT = /^onReady did not answer within/;

export interface OpeningFailuresOptions {
  readonly limits: Limits;
  readonly clock: Clock;
  readonly log: Log;
  readonly tryAgain: (map: string) => Promise<void>;
}

interface Failure {
  readonly count: number;
  readonly cause: string;
  readonly cancelRetry: CancelTimer;
}

/** The maps whose latest room failed to open. Each is tried again until it works, with no join needed. */
export class OpeningFailures {
  /** How many openings have failed since the start. */
  total = 0;
  readonly #options: OpeningFailuresOptions;
  readonly #byMap = new Map<string, Failure>();
  #closed = false;

  constructor(options: OpeningFailuresOptions) {
    this.#options = options;
  }

  get maps(): string[] {
    return [...this.#byMap.keys()];
  }

  /** How long the map's next `onReady` may take. */
  readyMs(map: string): number {
    const doublings = Math.min(this.#byMap.get(map)?.count ?? 0, MAX_DOUBLINGS);
    return this.#options.limits.readySeconds * 1000 * 2 ** doublings;
  }

  /** Returns the error for the client. What the game threw is for the operator, not for a stranger. */
  note(map: string, err: Error): ServerError {
    this.#options.log.error({ err, map }, "a room could not be opened");
    this.total++;
    const count = (this.#byMap.get(map)?.count ?? 0) + 1;
    this.clear(map);
    if (!this.#closed)
      this.#byMap.set(map, { count, cause: err.message, cancelRetry: this.#retryLater(map) });
    return new ServerError(JoinErrorCode.TryAgain, `"${map}" could not be opened; try again shortly`);
  }

  clear(map: string): void {
    this.#byMap.get(map)?.cancelRetry();
    this.#byMap.delete(map);
  }

  /** At the start only a timeout is tried again, and the operator gets the cause in one line. */
  async openAtStart(map: string): Promise<void> {
    for (;;) {
      try {
        return await this.#options.tryAgain(map);
      } catch (error) {
        const failure = this.#byMap.get(map);
        if (!failure) throw error;
        if (!TIMED_OUT.test(failure.cause) || failure.count > MAX_DOUBLINGS)
          throw new Error(
            `the map "${map}" could not be opened: ${String(failure.cause).replace(/\s*\n\s*/g, " ")}`,
          );
      }
    }
  }

  close(): void {
    this.#closed = true;
    for (const map of this.maps) this.clear(map);
  }

  #retryLater(map: string): CancelTimer {
    const { clock, tryAgain } = this.#options;
    const retry = (): void => {
      const before = this.#byMap.get(map);
      tryAgain(map).catch(() => {
        // It failed before a room was made, as it does while Redis is away, so nothing has noted it.
        if (before && this.#byMap.get(map) === before)
          this.#byMap.set(map, { ...before, cancelRetry: this.#retryLater(map) });
      });
    };
    return clock.after(RETRY_MS, retry, { background: true });
  }
}
