import { randomUUID } from "node:crypto";
import { type Clock, sleep } from "../../shared/time/clock.js";
import { isOlder } from "./player-data.js";
import { isClaimable, type PlayerRecord, type PlayerStore } from "./player-store.js";

/** As long as the client library tries to come back. */
const KEEP_MS = 60_000;
const RESTORER_PREFIX = "restoring/";
const ATTEMPTS = 5;
const RETRY_MS = 25;

/** Whether this holder is only writing a record again, and has no session. */
export function isRestorer(holder: string): boolean {
  return holder.startsWith(RESTORER_PREFIX);
}

/** The last records of players who have just left. They may be between two connections when the store loses its data. */
export class RecentLeavers {
  readonly #store: Omit<PlayerStore, "close">;
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #byPlayer = new Map<string, { holder: string; record: PlayerRecord; leftAtMs: number }>();

  constructor(store: Omit<PlayerStore, "close">, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  add(playerId: string, holder: string, record: PlayerRecord): void {
    this.#byPlayer.delete(playerId);
    this.#byPlayer.set(playerId, { holder, record, leftAtMs: this.#clock.nowMs() });
    this.#expire();
  }

  forget(playerId: string): void {
    this.#byPlayer.delete(playerId);
  }

  /** Writes those again whose stored record is older, unless someone holds them. */
  async restore(): Promise<void> {
    this.#expire();
    await Promise.all(
      [...this.#byPlayer].map(([id, { holder, record }]) => this.#restoreOne(id, holder, record)),
    );
  }

  async #restoreOne(playerId: string, lastHolder: string, own: PlayerRecord): Promise<void> {
    const isNewer = (stored?: PlayerRecord): boolean => !isOlder(stored, own);
    if (isNewer((await this.#store.load(playerId)).record)) return;
    const holder = RESTORER_PREFIX + randomUUID();
    for (let left = ATTEMPTS; left > 0; left--) {
      const before = await this.#store.claim(playerId, holder, lastHolder);
      if (isClaimable(before, lastHolder)) {
        const record = isNewer(before.record) ? (before.record as PlayerRecord) : own;
        await this.#store.save([{ playerId, holder, record, release: true }]);
        return;
      }
      // Another process, which the player also left lately, may be doing the same.
      if (!isRestorer(before.holder as string)) return;
      await sleep(this.#clock, RETRY_MS);
    }
  }

  #expire(): void {
    for (const [playerId, { leftAtMs }] of this.#byPlayer) {
      if (this.#clock.nowMs() - leftAtMs < KEEP_MS) return;
      this.#byPlayer.delete(playerId);
    }
  }
}
