import type { ListedRecord, PlayerStore } from "../../rooms/players/player-store.js";
import { isDeleter } from "../../rooms/players/removal.js";

/** A page of records ends at either of these, so that no step takes long or holds much memory. */
export const PAGE_RECORDS = 500;
export const PAGE_DATA_LENGTH = 2 ** 20;

/**
 * How long a deleted record's holder stays, in a store that processes share. One that was frozen would take a
 * missing player for lost, and write them again.
 */
export function tombstoneSeconds(holder: string): number {
  return isDeleter(holder) ? 24 * 60 * 60 : 0;
}

/** What a copy needs of a store, beyond what a world does. */
export interface BuiltInStore extends PlayerStore {
  /** Where it is, for messages. It holds no password. */
  readonly description: string;
  deleteHeld(playerId: string, holder: string): Promise<boolean>;
  list(): AsyncIterable<readonly ListedRecord[]>;
  /** Whether a server or another program is using it. */
  isInUse(): Promise<boolean>;
  /** Adds records that nobody holds. */
  insert(records: readonly ListedRecord[]): Promise<void>;
}

export async function isEmpty(store: BuiltInStore): Promise<boolean> {
  for await (const page of store.list()) if (page.length > 0) return false;
  return true;
}
