import { randomUUID } from "node:crypto";
import type { CancelTimer, Clock } from "../../shared/time/clock.js";
import { PlayerData } from "./player-data.js";
import type { PlayerRecord } from "./player-store.js";

/**
 * - `acquiring`: claiming the player in the store, and waiting for the previous holder to give them up.
 * - `held`: the player is on this room's map.
 * - `offering`: they stand still with a seat on another map. That can still be called off.
 * - `committing`: the other room has asked for them, and the store is being told.
 * - `released`: they have left, and their last record is on its way to the store.
 * - `superseded`: a later session has them. The last record is kept for it to ask for.
 */
export type LeaseState = "acquiring" | "held" | "offering" | "committing" | "released" | "superseded";

const NEXT_STATES: Readonly<Record<LeaseState, readonly LeaseState[]>> = {
  acquiring: ["held", "released", "superseded"],
  held: ["offering", "released", "superseded"],
  offering: ["held", "committing", "released", "superseded"],
  committing: ["held", "released", "superseded"],
  released: ["superseded"],
  superseded: [],
};

/** More than the sessions that can follow each other without one of them saving. */
const VOID_HOLDERS_HANDED_ON = 4;

/** A record with what leases tell each other, and the store does not keep. */
export interface LiveRecord extends PlayerRecord {
  readonly sinceDashMs?: number;
  /** Whether a `save()` waits to hear that this record is stored. A process that knows no data leaves it out. */
  readonly awaitsSave?: boolean;
  /** The latest `voidHolders` of the lease that hands this on. */
  readonly voidHolders?: readonly string[];
}

export function storedPartOf({
  sinceDashMs: _dash,
  awaitsSave: _save,
  voidHolders: _holders,
  ...record
}: LiveRecord): PlayerRecord {
  return record;
}

/** Restoring orders records by their time, so one that follows another must not have the same. */
function justAfter(record: LiveRecord): LiveRecord {
  return { ...record, savedAtMs: record.savedAtMs + 1 };
}

/** Why a lease loses its player. */
export type Ousting = "Replaced" | "Transferred" | "Deleted";

/** Ends one `save()`: with an error, if it failed. */
export type SettleSave = (error?: unknown) => void;

/** The player's entity, as far as its lease deals with it. */
export interface LeasedEntity {
  record(): LiveRecord;
  /** Keeps it still for a transfer, or lets it go. */
  hold(held: boolean): void;
  /** Takes it off its map at once. */
  remove(why: Ousting): void;
}

export interface Transfer {
  readonly id: string;
  /** Resolves to whether the player was handed over. */
  readonly result: Promise<boolean>;
}

interface OpenTransfer extends Transfer {
  readonly settle: (handedOver: boolean) => void;
  readonly cancelTimeout: CancelTimer;
}

/**
 * One session's right to have a player on its map. `holder` is its fencing token: the store takes
 * writes only from the holder that claimed the player last.
 */
export class Lease {
  readonly holder: string;
  readonly playerId: string | undefined;
  /** Whether the store has named this lease as the holder, so that it has a record to write. */
  claimed = false;
  /** Settles when it has left the state `acquiring`, or is about to. */
  acquisition: Promise<void> = Promise.resolve();
  /**
   * Holders who cannot have a later session: the previous ones, and those for whom a transfer's claim failed,
   * or seemed to. If the store names one, the player is still ours.
   */
  voidHolders = new Set<string>();
  /** The latest record that the store has accepted from this lease, or else the one that it began with. */
  keptRecord: PlayerRecord | undefined;
  /** The store may have lost this lease's claim while it was `acquiring`. */
  claimInDoubt = false;
  /** Its player has been deleted, and must not be restored. */
  deleted = false;
  /** The store had a record at least this new when this lease claimed the player. */
  storedAtClaimMs = 0;
  readonly data = new PlayerData();
  readonly pendingSaves = new Set<SettleSave>();
  #state: LeaseState = "acquiring";
  #entity: LeasedEntity | undefined;
  #lastRecord: LiveRecord | undefined;
  #transfer: OpenTransfer | undefined;

  constructor(holder: string, playerId: string | undefined) {
    this.holder = holder;
    this.playerId = playerId;
  }

  get state(): LeaseState {
    return this.#state;
  }

  get ended(): boolean {
    return this.#state === "released" || this.#state === "superseded";
  }

  /** It still is during `onExit`, when the lease may have ended already. */
  get onMap(): boolean {
    return this.#entity !== undefined;
  }

  /** Whether a commit has begun and not ended. The player may have left meanwhile. */
  get transferring(): boolean {
    return this.#transfer !== undefined && this.#state !== "offering";
  }

  /** Where the player is; before they are on the map and afterwards, where they last were. */
  get record(): LiveRecord | undefined {
    // A spread would give each record a hidden class of its own.
    return this.#entity ? Object.assign({}, this.#entity.record(), this.data.fields) : this.#lastRecord;
  }

  /** The record for whoever takes the player over. */
  get recordToHandOn(): LiveRecord | undefined {
    const { record } = this;
    const voidHolders = [...this.voidHolders].slice(-VOID_HOLDERS_HANDED_ON);
    return record && { ...record, awaitsSave: this.pendingSaves.size > 0, voidHolders };
  }

  /** Notes where the player was before this lease. */
  inherit(record: LiveRecord | undefined, unixMs: number): void {
    this.data.begin(record, unixMs);
    this.voidHolders = new Set([...(record?.voidHolders ?? []), ...this.voidHolders]);
    this.#lastRecord = record && { ...justAfter(record), ...this.data.fields };
    // With the version that it came with, or a copy that was read long ago would pass for the latest.
    this.keptRecord = record && storedPartOf(justAfter(record));
  }

  activate(entity: LeasedEntity): void {
    this.#moveTo("held");
    this.#entity = entity;
    this.keptRecord ??= storedPartOf(entity.record());
  }

  /** The entity is leaving its map, or never got there. */
  release(): void {
    if (this.#entity) this.#lastRecord = justAfter(this.record as LiveRecord);
    this.#entity = undefined;
    if (!this.ended) this.#end("released");
  }

  supersede(why: Ousting): void {
    if (why === "Deleted") this.deleted = true;
    if (this.#state !== "superseded") this.#end("superseded");
    this.#entity?.remove(why);
  }

  /** Holds the player still until the transfer is committed, called off or timed out. Nothing if one is open. */
  offerTransfer(clock: Clock, timeoutMs: number): Transfer | undefined {
    if (this.#state !== "held") return undefined;
    this.#moveTo("offering");
    const id = randomUUID();
    let settle!: OpenTransfer["settle"];
    const result = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    this.#transfer = { id, result, settle, cancelTimeout: clock.after(timeoutMs, () => this.callOff(id)) };
    this.#entity?.hold(true);
    return this.#transfer;
  }

  isOffering(transferId: string | undefined): boolean {
    return this.#state === "offering" && this.#transfer?.id === transferId;
  }

  callOff(transferId: string): void {
    if (this.isOffering(transferId)) this.#stay();
  }

  /** From here on only `commit` or `rollBack` settles the transfer, even if the player leaves meanwhile. */
  beginCommit(): void {
    this.#moveTo("committing");
  }

  commit(): void {
    this.#settleTransfer(true);
    this.supersede("Transferred");
  }

  rollBack(): void {
    if (this.#state === "committing") this.#stay();
    else this.#settleTransfer(false);
  }

  #stay(): void {
    this.#moveTo("held");
    this.#entity?.hold(false);
    this.#settleTransfer(false);
  }

  #end(state: "released" | "superseded"): void {
    if (this.#state === "offering") this.#settleTransfer(false);
    this.#moveTo(state);
  }

  #settleTransfer(handedOver: boolean): void {
    this.#transfer?.cancelTimeout();
    this.#transfer?.settle(handedOver);
    this.#transfer = undefined;
  }

  #moveTo(state: LeaseState): void {
    if (!NEXT_STATES[this.#state].includes(state))
      throw new Error(`a lease that is ${this.#state} cannot be ${state}`);
    this.#state = state;
  }
}
