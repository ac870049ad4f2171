import type { Lease } from "./lease.js";
import { isOlder } from "./player-data.js";
import { isClaimable, type PlayerRecord, type PlayerStore } from "./player-store.js";
import { isDeleter } from "./removal.js";

const RECLAIM_ATTEMPTS = 5;

type Store = Pick<PlayerStore, "load" | "claim" | "save">;

/** Takes a player back for a lease whose write was refused, if nobody else has logged in. */
export async function reclaim(
  store: Store,
  lease: Lease,
  accepted: PlayerRecord | undefined,
): Promise<boolean> {
  for (let left = RECLAIM_ATTEMPTS; left > 0; left--) {
    const { record, holder = "" } = await store.load(lease.playerId as string);
    if (isDeleter(holder) || lease.data.isOvertakenBy(record)) return false;
    if (holder === lease.holder) return true;
    const savedAtMs = record?.savedAtMs ?? 0;
    // A store that has less than it once accepted was restarted from an older copy.
    const rolledBack = accepted ? isOlder(record, accepted) : savedAtMs < lease.storedAtClaimMs;
    // A later login would hold the player, or have left a later record.
    const claimWasLost = holder === "" && savedAtMs <= (lease.keptRecord?.savedAtMs ?? 0);
    if (!rolledBack && !claimWasLost && !lease.voidHolders.has(holder)) return false;
    if (await claimUnlessOvertaken(store, lease, lease.holder, holder)) return true;
  }
  return false;
}

/** A claim also takes a player whom nobody holds, as when a later session has come and gone unnoticed. */
export async function claimUnlessOvertaken(
  store: Store,
  lease: Lease,
  holder: string,
  onlyFrom: string,
): Promise<boolean> {
  const playerId = lease.playerId as string;
  const before = await store.claim(playerId, holder, onlyFrom);
  if (!isClaimable(before, onlyFrom)) return false;
  if (!lease.data.isOvertakenBy(before.record)) return true;
  await store.save([{ playerId, holder, record: before.record as PlayerRecord, release: true }]);
  return false;
}
