import { randomUUID } from "node:crypto";
import { type CancelTimer, type Clock, repeat, withDeadline } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import { GUEST_PREFIX, type PlayerStore, type StoredPlayer, withinStoreTimeout } from "./player-store.js";
import { formatHolder, parseHolder } from "./ticket.js";

export const DELETER = "deleted";
const DELETE_ATTEMPTS = 5;
/** Time to find that the player's process is frozen, and then for the store. */
const TAKEOVER_TIMEOUT_MS = 12_000;
const SWEEP_INTERVAL_MS = 60 * 60 * 1000;
const DAY_MS = 24 * SWEEP_INTERVAL_MS;
/** Players who are online are saved much more often than this. */
const SHORTEST_EXPIRY_MS = 60_000;

export const DELETED_MESSAGE = "this player has been deleted";

/** Whether this holder has taken the player in order to delete them. */
export function isDeleter(holder: string): boolean {
  return parseHolder(holder).processId === DELETER;
}

/** Takes a player as a login would, so that no session can write them again, and then removes their record. */
export async function deletePlayer(
  playerId: string,
  store: PlayerStore,
  clock: Clock,
  takeOver: (holder: string) => Promise<StoredPlayer>,
): Promise<boolean> {
  if (
    !(typeof playerId === "string" && (playerId.startsWith(GUEST_PREFIX) || playerId.startsWith("account:")))
  )
    throw new TypeError(
      `deletePlayer needs a playerId, such as "account:7"; got ${JSON.stringify(playerId)}`,
    );
  if (!store.deleteHeld)
    throw new Error("the player store cannot delete players: give it a deleteHeld method");
  // A login of its own keeps the player's client from coming back by itself.
  const holder = formatHolder({ processId: DELETER, sessionId: "", login: randomUUID() });
  let existed = false;
  for (let left = DELETE_ATTEMPTS; left > 0; left--) {
    const before = await withDeadline(clock, takeOver(holder), TAKEOVER_TIMEOUT_MS, "the player store");
    existed ||= Boolean(before.record || (before.holder && !isDeleter(before.holder)));
    if (await withinStoreTimeout(clock, store.deleteHeld(playerId, holder))) return existed;
  }
  throw new Error("the player was not deleted, because they kept logging in");
}

export function checkCanExpire(store: PlayerStore, days: number): void {
  if (days > 0 && !store.expireGuests)
    throw new TypeError("the limit guestExpiryDays needs a player store with an expireGuests method");
}

/** Removes the guests who have been away for so many days, now and every hour. 0 days is never. */
export function startExpiringGuests(store: PlayerStore, days: number, clock: Clock, log: Log): CancelTimer {
  if (days === 0) return () => {};
  let stopped = false;
  const sweep = async (): Promise<void> => {
    try {
      const guests = await store.expireGuests?.(clock.unixMs() - Math.max(days * DAY_MS, SHORTEST_EXPIRY_MS));
      if (guests) log.info({ guests, days }, "guests who had stayed away were removed");
    } catch (err) {
      if (!stopped) log.error({ err }, "expiring guests failed; trying again in an hour");
    }
  };
  void sweep();
  const cancel = repeat(clock, SWEEP_INTERVAL_MS, () => void sweep(), { background: true });
  return () => {
    stopped = true;
    cancel();
  };
}
