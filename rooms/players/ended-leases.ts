import type { Clock } from "../../shared/time/clock.js";
import type { Lease } from "./lease.js";
import { isOlder, toStored } from "./live-record.js";
import type { RestoredPlayer } from "./player-store.js";

/** How long an ended lease is remembered: as long as the client library tries to come back. */
export const REMEMBER_MS = 60_000;

/** What to put back for a lease if the store loses it. */
export function asKept({ playerId, holder, keptRecord, isStored, deleted }: Lease): RestoredPlayer[] {
  return keptRecord && isStored && !deleted
    ? [{ playerId: playerId as string, holder, record: toStored(keptRecord) }]
    : [];
}

/** What the store had of the leases that ended lately. Their players may be between two connections when it loses that. */
export class EndedLeases {
  readonly #clock: Clock;
  /** Oldest first. */
  readonly #byPlayer = new Map<string, { player: RestoredPlayer; endedAtMs: number }>();

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  add(player: RestoredPlayer): void {
    const known = this.#byPlayer.get(player.playerId)?.player;
    if (known && isOlder(player.record, known.record)) return;
    this.#byPlayer.delete(player.playerId);
    this.#byPlayer.set(player.playerId, { player, endedAtMs: this.#clock.nowMs() });
    this.#expire();
  }

  forget(playerId: string): void {
    this.#byPlayer.delete(playerId);
  }

  list(): RestoredPlayer[] {
    this.#expire();
    return [...this.#byPlayer.values()].map(({ player }) => player);
  }

  #expire(): void {
    for (const [playerId, { endedAtMs }] of this.#byPlayer) {
      if (this.#clock.nowMs() - endedAtMs < REMEMBER_MS) return;
      this.#byPlayer.delete(playerId);
    }
  }
}
