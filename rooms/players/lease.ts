import type { LiveRecord } from "./live-record.js";
import { ROOM_PREFIX } from "./player-store.js";
import { DELETED_DATA, VersionedData } from "./versioned-data.js";

/**
 * - `acquiring`: waiting for the previous holder to give the player up, and claiming them in the store.
 * - `held`: the player is on this room's map.
 * - `left`: they have left, and their last write clears the holder.
 * - `evicted`: a later session has asked for them. The store names this holder until that one claims them.
 * - `lost`: the store names another holder, so nothing more is written.
 * - `rolledBack`: its data was set together with that of a lost lease. Only what the store has counts.
 */
export type LeaseState = "acquiring" | "held" | "left" | "evicted" | "lost" | "rolledBack";

/** Why a lease takes its player off the map. */
export type RemovalReason = "replaced" | "transferred" | "deleted" | "rolledBack";

/** More than the sessions that can follow each other without one of them saving. */
const EARLIER_HOLDERS_KEPT = 4;

/** What a lease tells the one that follows it. */
export interface Handover {
  readonly record: LiveRecord;
  readonly earlierHolders?: readonly string[];
  readonly storedAtMs?: number;
}

/** Ends one `save()`: with an error, if it failed. */
export type SettleSave = (error?: unknown) => void;

/** The player's entity, or the room, as far as its lease deals with it. */
export interface Leased {
  /** A new object each time. */
  record(): LiveRecord;
  /** Takes the player off the map, or closes the room. */
  remove(why: RemovalReason): void;
  /** Whether the room is out of others' sight, as it is while it closes. It may still set data then. */
  isUnlisted?(): boolean;
}

/**
 * One session's right to have a player on its map, or one room's to its saved data. `holder` is its fencing token:
 * the store takes writes only from the holder that claimed the record last.
 */
export class Lease {
  readonly holder: string;
  readonly playerId: string | undefined;
  readonly data = new VersionedData();
  readonly pendingSaves = new Set<SettleSave>();
  /** Whether it has a record to write. A guest without a key never has. */
  isStored = false;
  /** Its room found no record, and claims one only when it has data to write. */
  isUnclaimed = false;
  /** Settles when it has left the state `acquiring`, or is about to. */
  acquisition: Promise<void> = Promise.resolve();
  /** If the store names one of these, it has lost this lease's claim, and the player is still ours. */
  earlierHolders: readonly string[] = [];
  /** The latest record that the store has accepted from this lease, or else the one that it began with. */
  keptRecord: LiveRecord | undefined;
  /** The store has had a record at least this new. */
  storedAtMs = 0;
  /** The store may have lost this lease's claim while it was `acquiring`. */
  claimInDoubt = false;
  /** The transfer that is on offer, and the holder that has come for it. */
  transfer: { readonly id: string; takenBy?: string } | undefined;
  /** Another session has its last record, so it must not claim the player back. */
  handedOver = false;
  /** Its player has been deleted, and must not be restored. */
  deleted = false;
  /** Whether its latest change of data was made together with another lease's. */
  changedWithOthers = false;
  #state: LeaseState = "acquiring";
  #wasHeld = false;
  #leased: Leased | undefined;
  #lastRecord: LiveRecord | undefined;

  constructor(holder: string, playerId: string | undefined) {
    this.holder = holder;
    this.playerId = playerId;
  }

  get state(): LeaseState {
    return this.#state;
  }

  get ended(): boolean {
    return this.#state !== "acquiring" && this.#state !== "held";
  }

  get isLost(): boolean {
    return this.#state === "lost" || this.#state === "rolledBack";
  }

  /** It still is during `onExit`, when the lease may have ended already. */
  get onMap(): boolean {
    return this.#leased !== undefined;
  }

  get isUnlisted(): boolean {
    return this.#leased?.isUnlisted?.() === true;
  }

  get isRoom(): boolean {
    return this.playerId?.startsWith(ROOM_PREFIX) === true;
  }

  /** A room without data has no reason to stay in the store. */
  get isEmptyRoom(): boolean {
    return this.isRoom && (this.data.fields.data ?? DELETED_DATA) === DELETED_DATA;
  }

  /** Where the player is; before they are on the map and afterwards, where they last were. */
  get record(): LiveRecord | undefined {
    // Until it is held, its data keeps the version that it came with, or an old copy would pass for the latest.
    if (!this.#wasHeld) return this.#lastRecord;
    const place = this.#leased ? this.#leased.record() : this.#lastRecord && { ...this.#lastRecord };
    return place && Object.assign(place, this.data.fields);
  }

  get handover(): Handover | undefined {
    const { record, storedAtMs } = this;
    const earlierHolders = [...this.earlierHolders, this.holder].slice(-EARLIER_HOLDERS_KEPT);
    return record && this.#state !== "rolledBack" ? { record, earlierHolders, storedAtMs } : undefined;
  }

  /** Notes where the player was before this lease. */
  inherit(record: LiveRecord | undefined, unixMs: number): void {
    this.data.begin(record, unixMs);
    this.keptRecord = this.#lastRecord = record && justAfter(record);
  }

  activate(leased: Leased): void {
    if (this.#state !== "acquiring") throw new Error(`a lease that is ${this.#state} cannot be held`);
    this.#state = "held";
    this.#wasHeld = true;
    this.#leased = leased;
    this.keptRecord ??= leased.record();
  }

  /** The entity is leaving its map, or never got there. */
  release(): void {
    if (this.#leased) this.#lastRecord = justAfter(this.#leased.record());
    this.#leased = undefined;
    if (!this.ended) this.#state = "left";
  }

  evict(why: RemovalReason): void {
    if (why === "deleted") this.deleted = true;
    if (!this.ended) this.#state = "evicted";
    this.#leased?.remove(why);
  }

  markLost(state: "lost" | "rolledBack"): void {
    this.#state = state;
  }
}

/** Restoring orders records by their time, so one that follows another must not have the same. */
function justAfter(record: LiveRecord): LiveRecord {
  return { ...record, savedAtMs: record.savedAtMs + 1 };
}
