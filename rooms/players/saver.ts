import { type CancelTimer, type Clock, repeat, sleep } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import { DataCheck, type SaveResult } from "./data-check.js";
import { EndedLeases, REMEMBER_MS } from "./ended-leases.js";
import { type Lease, type LiveRecord, type SettleSave, storedPartOf } from "./lease.js";
import {
  type PlayerRecord,
  type PlayerWrite,
  RESTORE,
  type RestoredPlayer,
  STORE_TIMEOUT_MS,
  withinStoreTimeout,
} from "./player-store.js";
import { reclaim } from "./reclaim.js";
import type { WatchedStore } from "./watched-store.js";

/** Two batches fit in the 5 s that a crash may lose, so one may be slow. */
const SAVE_INTERVAL_MS = 2000;
/** Players who stand still are written too now and then, which reveals a holder lost unnoticed. */
const REFRESH_MS = 10_000;
/** Preparing more at once would hold up a tick. */
const MAX_WRITES_AT_ONCE = 1000;
const SOON_MS = 25;
const CLOSE_ATTEMPTS = 5;
const CLOSE_RETRY_MS = 500;
const RESTORE_ATTEMPTS = 20;
const RESTORE_RETRY_MS = 100;
/** A little more than the store gets, so that its own failure is what `save()` reports. */
const CONFIRM_MS = STORE_TIMEOUT_MS + 1000;
const BACKGROUND = { background: true };

export interface SaverOptions {
  readonly store: WatchedStore;
  readonly membership: Pick<Membership, "isRestored">;
  readonly clock: Clock;
  readonly log: Log;
  /** Called when a lease's last record needs keeping no longer. */
  readonly forget: (lease: Lease) => void;
}

/** Writes the records of claimed leases to the store in batches, off the tick, and keeps what fails for the next. */
export class Saver {
  readonly ended: EndedLeases;
  readonly #options: SaverOptions;
  /** Each lease, with the latest record that the store has accepted. */
  readonly #stored = new Map<Lease, PlayerRecord | undefined>();
  /** Those in the next batch. Joins and transfers write only their own player, not the whole crowd. */
  readonly #due = new Set<Lease>();
  readonly #dataCheck: DataCheck;
  readonly #stopInterval: CancelTimer;
  #cancelSoon: CancelTimer | undefined;
  #latest: Promise<boolean> = Promise.resolve(true);
  #waiting: Promise<boolean> | undefined;
  #failing = false;
  #restoreIsDue = false;

  constructor(options: SaverOptions) {
    this.#options = options;
    this.#dataCheck = new DataCheck(options.store, options.clock, options.log);
    this.ended = new EndedLeases(options.clock);
    this.#stopInterval = repeat(options.clock, SAVE_INTERVAL_MS, () => void this.flush(), BACKGROUND);
  }

  get failing(): boolean {
    return this.#failing;
  }

  /** Starts saving a lease, or makes sure that one that has ended is saved again. */
  saveSoon(lease: Lease): void {
    if (!this.#stored.has(lease)) this.#stored.set(lease, undefined);
    this.#due.add(lease);
    if (!this.#failing)
      this.#cancelSoon ??= this.#options.clock.after(SOON_MS, () => void this.#saveDue(), BACKGROUND);
  }

  /** Resolves to whether the store worked, and never rejects. */
  saveNow(lease: Lease): Promise<boolean> {
    this.saveSoon(lease);
    return this.#saveDue();
  }

  /** Resolves when the lease's record is stored as it is now or later, by this lease or by the one that takes it over. */
  confirm(lease: Lease): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle: SettleSave = (error) => {
        cancel();
        lease.pendingSaves.delete(settle);
        if (error) reject(error);
        else resolve();
      };
      const cancel = this.#options.clock.after(CONFIRM_MS, () => {
        const why =
          lease.state === "superseded" ? "this session has lost the player" : "the player store is slow";
        settle(new Error(`the save was not confirmed: ${why}`));
      });
      lease.pendingSaves.add(settle);
      void this.saveNow(lease);
    });
  }

  /** Saves everyone as they are now or later. Resolves to whether that worked, and never rejects. */
  flush(): Promise<boolean> {
    for (const [lease, stored] of this.#stored) {
      // A store that has been away may have come back without some of its players.
      if (this.#failing || isNews(lease.record as PlayerRecord, stored)) this.#due.add(lease);
    }
    return this.#saveDue();
  }

  /** Writes everyone again, after the store may have lost data. If this rejects, later batches go on trying. */
  async restore(): Promise<void> {
    this.#restoreIsDue = true;
    // The store's own connection may come back later than the one that noticed the loss.
    for (let left = RESTORE_ATTEMPTS; !(await this.#saveDue()); left--) {
      if (left === 1) throw new Error("the player store is failing");
      await sleep(this.#options.clock, RESTORE_RETRY_MS);
    }
  }

  async close(): Promise<void> {
    this.#stopInterval();
    for (let attempt = 1; !(await this.flush()) || this.#due.size > 0; attempt++) {
      if (attempt === CLOSE_ATTEMPTS) {
        throw new Error(
          `the player store failed, so the latest positions of ${this.#stored.size} players are lost`,
        );
      }
      await sleep(this.#options.clock, CLOSE_RETRY_MS);
    }
  }

  #saveDue(): Promise<boolean> {
    this.#waiting ??= this.#latest.then(() => {
      this.#waiting = undefined;
      return this.#saveBatch();
    });
    this.#latest = this.#waiting;
    return this.#waiting;
  }

  /** Only what the store has had before, since a stale session's present record would pass for the latest. */
  async #putBack(): Promise<void> {
    const { store, clock } = this.#options;
    this.#restoreIsDue = false;
    const leases = [...this.#stored.keys()];
    try {
      await withinStoreTimeout(clock, store[RESTORE]([...this.ended.list(), ...leases.flatMap(asKept)]));
    } catch (error) {
      this.#restoreIsDue = true;
      throw error;
    }
    for (const lease of leases) this.#due.add(lease);
  }

  async #saveBatch(): Promise<boolean> {
    const { log } = this.#options;
    this.#cancelSoon?.();
    this.#cancelSoon = undefined;
    try {
      if (this.#restoreIsDue) await this.#putBack();
      else if (this.#due.size === 0) return true;
      await this.#writeDue();
    } catch (err) {
      this.#failing = true;
      log.error({ err, players: this.#due.size }, "saving players failed; trying again");
      return false;
    }
    if (this.#failing) log.info({}, "saving players works again");
    this.#failing = false;
    return true;
  }

  async #writeDue(): Promise<void> {
    const due = [...this.#due];
    for (let first = 0; first < due.length; first += MAX_WRITES_AT_ONCE)
      await this.#writeTogether(due.slice(first, first + MAX_WRITES_AT_ONCE));
  }

  async #writeTogether(leases: readonly Lease[]): Promise<void> {
    const wanted = leases.map((lease) => writeOf(lease, this.#stored.get(lease)));
    const saves = leases.map(({ pendingSaves }) => [...pendingSaves]);
    for (const lease of leases) this.#due.delete(lease);
    try {
      const { applied, writes } = await this.#write(leases, wanted);
      for (const [index, lease] of leases.entries()) if (applied[index]) this.#accepted(lease, writes[index]);
      const accepted = wanted
        .map((write, index) => ({ write, saves: saves[index] }))
        .filter((_, index) => applied[index]);
      await Promise.all([
        this.#dataCheck.settle(accepted, writes !== wanted),
        ...leases.filter((_, index) => !applied[index]).map((lease) => this.#refused(lease)),
      ]);
    } catch (err) {
      const error = new Error(`the player store failed: ${(err as Error)?.message}`, { cause: err });
      for (const settle of saves.flat()) settle(error);
      for (const lease of leases) if (this.#stored.has(lease)) this.#due.add(lease);
      throw err;
    }
  }

  async #write(leases: readonly Lease[], writes: readonly PlayerWrite[]): Promise<SaveResult> {
    const writing = this.#dataCheck.save(writes);
    try {
      return await withinStoreTimeout(this.#options.clock, writing);
    } catch (error) {
      // In a game's own store, a write that timed out may yet land on top of a later one.
      const writeAgain = (): void => {
        for (const lease of leases) if (this.#stored.has(lease)) this.saveSoon(lease);
      };
      writing.then(writeAgain, () => {});
      throw error;
    }
  }

  #accepted(lease: Lease, write: PlayerWrite): void {
    lease.keptRecord = write.record;
    if (write.release) {
      if (!lease.deleted) this.ended.add({ playerId: write.playerId, record: write.record });
      this.#stopSaving(lease);
      this.#options.forget(lease);
    } else {
      this.#stored.set(lease, write.record);
    }
  }

  /** The store names another holder. */
  async #refused(lease: Lease): Promise<void> {
    const { store, membership, clock, log, forget } = this.#options;
    // That may be the transfer's own claim, and however the transfer ends, it saves the lease again.
    if (lease.transferring) return;
    const accepted = this.#stored.get(lease);
    // Whatever has happened in the store, it may no longer have the data.
    if (accepted) this.#stored.set(lease, { ...accepted, data: undefined });
    if (lease.state !== "superseded") {
      // A game's own store has to work on without Redis, and a stopping app closes Redis before the store.
      const restored = await withinStoreTimeout(clock, membership.isRestored()).catch(() => true);
      const reclaimed = await withinStoreTimeout(clock, reclaim(store, lease, accepted));
      if (reclaimed) log.warn({}, "the player store had lost recent writes; writing them again");
      // Until every process has restored, the other holder may be one from the past.
      if (reclaimed || !restored) return this.saveSoon(lease);
    }
    lease.supersede("Replaced");
    this.#stopSaving(lease);
    // Its successor may never store the last record. Whoever then finds this holder in the store asks for it.
    for (const player of asKept(lease)) this.ended.add(player);
    clock.after(REMEMBER_MS, () => forget(lease), BACKGROUND);
  }

  #stopSaving(lease: Lease): void {
    this.#stored.delete(lease);
    this.#due.delete(lease);
  }
}

function writeOf(
  { playerId, holder, record: live, ended }: Lease,
  stored: PlayerRecord | undefined,
): PlayerWrite {
  const record = storedPartOf(live as LiveRecord);
  const dataUnchanged = stored?.data !== undefined && stored.dataVersion === record.dataVersion;
  return {
    playerId: playerId as string,
    holder,
    record,
    release: ended,
    ...(dataUnchanged && { dataUnchanged }),
  };
}

function asKept({ playerId, holder, keptRecord: record, deleted }: Lease): RestoredPlayer[] {
  return record && !deleted ? [{ playerId: playerId as string, holder, record }] : [];
}

function isNews(record: PlayerRecord, stored: PlayerRecord | undefined): boolean {
  return (
    !stored ||
    record.data !== stored.data ||
    record.x !== stored.x ||
    record.y !== stored.y ||
    record.instance?.x !== stored.instance?.x ||
    record.instance?.y !== stored.instance?.y ||
    record.savedAtMs - stored.savedAtMs > REFRESH_MS
  );
}
