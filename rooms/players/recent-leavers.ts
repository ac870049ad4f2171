import { randomUUID } from "node:crypto";
import type { Clock } from "../../shared/time/clock.js";
import { isClaimable, type PlayerRecord, type PlayerStore, type StoredPlayer } from "./player-store.js";

/** As long as the client library tries to come back. */
const KEEP_MS = 60_000;
const RESTORER_PREFIX = "restoring/";
const ATTEMPTS = 5;

/** Whether this holder is only writing a record again, and has no session. */
export function isRestorer(holder: string): boolean {
  return holder.startsWith(RESTORER_PREFIX);
}

/** The last records of players who have just left. They may be between two connections when the store loses its data. */
export class RecentLeavers {
  readonly #store: Omit<PlayerStore, "close">;
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #byPlayer = new Map<string, { record: PlayerRecord; leftAtMs: number }>();

  constructor(store: Omit<PlayerStore, "close">, clock: Clock) {
    this.#store = store;
    this.#clock = clock;
  }

  add(playerId: string, record: PlayerRecord): void {
    this.#byPlayer.delete(playerId);
    this.#byPlayer.set(playerId, { record, leftAtMs: this.#clock.nowMs() });
    this.#expire();
  }

  /** Writes those again whose stored record is older. */
  async restore(): Promise<void> {
    this.#expire();
    await Promise.all(
      [...this.#byPlayer].map(([playerId, { record }]) => this.#restoreOne(playerId, record)),
    );
  }

  /** A holder beside an older record is an earlier session, or a later one that will take the player back. */
  async #restoreOne(playerId: string, record: PlayerRecord): Promise<void> {
    const store = this.#store;
    const isUpToDate = (stored: StoredPlayer): boolean => (stored.record?.savedAtMs ?? 0) >= record.savedAtMs;
    const holder = RESTORER_PREFIX + randomUUID();
    // Another process, which the player also left lately, may be doing the same.
    for (let left = ATTEMPTS; left > 0; left--) {
      const stored = await store.load(playerId);
      if (isUpToDate(stored)) return;
      const before = await store.claim(playerId, holder, stored.holder ?? "");
      if (!isClaimable(before, stored.holder ?? "")) continue;
      if (isUpToDate(before)) return void (await store.claim(playerId, before.holder ?? "", holder));
      const [written] = await store.save([{ playerId, holder, record, release: true }]);
      if (written) return;
    }
  }

  #expire(): void {
    for (const [playerId, { leftAtMs }] of this.#byPlayer) {
      if (this.#clock.nowMs() - leftAtMs < KEEP_MS) return;
      this.#byPlayer.delete(playerId);
    }
  }
}
