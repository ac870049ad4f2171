import type { Lease } from "./lease.js";
import { hasLaterData, isOlder, type LiveRecord } from "./live-record.js";
import { isClaimable, type PlayerStore } from "./player-store.js";
import { isDeleter } from "./removal.js";

const RECLAIM_ATTEMPTS = 5;

/**
 * Whether a lease whose write was refused still has its player. It claims them again if the store has lost its
 * claim and nobody else has logged in. A room that had no record makes its first claim this way.
 */
export async function reclaim(
  store: Pick<PlayerStore, "load" | "claim" | "save">,
  lease: Lease,
  accepted: LiveRecord | undefined,
): Promise<boolean> {
  const playerId = lease.playerId as string;
  for (let left = RECLAIM_ATTEMPTS; left > 0; left--) {
    const { record, holder = "" } = await store.load(playerId);
    if (lease.handedOver || lease.deleted || isDeleter(holder) || lease.data.isOvertakenBy(record))
      return false;
    if (holder === lease.holder) return true;
    const savedAtMs = record?.savedAtMs ?? 0;
    // A store that has less than it once accepted was restarted from an older copy.
    const wentBack = accepted ? isOlder(record, accepted) : savedAtMs < lease.storedAtMs;
    // A later login would hold the player, or have left a later record.
    const isVacant =
      holder === "" &&
      savedAtMs <= (lease.keptRecord?.savedAtMs ?? 0) &&
      !hasLaterData(record, lease.keptRecord);
    if (!wentBack && !isVacant && !lease.earlierHolders.includes(holder)) return false;
    const before = await store.claim(playerId, lease.holder, holder);
    if (!isClaimable(before, holder)) continue;
    if (!before.record || !hasLaterData(before.record, record)) return true;
    // A claim also takes a player whom nobody holds, as when another session has come and gone just now.
    await store.save([{ playerId, holder: lease.holder, record: before.record, release: true }]);
  }
  return false;
}
