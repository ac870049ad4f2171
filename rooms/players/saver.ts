import { type CancelTimer, type Clock, repeat, sleep } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import { asKept, EndedLeases } from "./ended-leases.js";
import { type GroupWrite, groupWriteOf, isNews, type LeaseWrite } from "./group-write.js";
import type { Lease, SettleSave } from "./lease.js";
import type { LiveRecord } from "./live-record.js";
import { DataCheck, DROPS_DATA_MESSAGE } from "./own-store.js";
import { RESTORE, STORE_TIMEOUT_MS, withinStoreTimeout } from "./player-store.js";
import { reclaim } from "./reclaim.js";
import { SaveGroups } from "./save-groups.js";
import type { WatchedStore } from "./watched-store.js";

/** Two batches fit in the 5 s that a crash may lose, so one may be slow. */
const SAVE_INTERVAL_MS = 2000;
/** A crowd is looked at and written in slices, spread over that interval, so that no tick waits for all of it. */
const SLICE_INTERVAL_MS = 70;
const MAX_SLICES = 25;
const MIN_SLICE_LEASES = 60;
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
  /** Called when a lease has nothing more to write. */
  readonly forget: (lease: Lease) => void;
}

export function lostError({ state }: Lease): Error {
  const why =
    state === "lost"
      ? "this session has lost the player"
      : "data that was set together with this belongs to another session now, so none of it counts";
  return new Error(`the save was not confirmed: ${why}`);
}

/**
 * Writes leases' records to the store in batches, off the tick. A write that fails may have been stored or not,
 * which needs no telling apart: its groups stay together, and are written again as they then are.
 */
export class Saver {
  readonly ended: EndedLeases;
  readonly groups = new SaveGroups();
  readonly #options: SaverOptions;
  /** Each lease, with the latest record that the store has accepted. */
  readonly #stored = new Map<Lease, LiveRecord | undefined>();
  /** Those in the next batch. Joins and transfers write only their own player, not the whole crowd. */
  readonly #due = new Set<Lease>();
  readonly #dataCheck: DataCheck;
  readonly #stopInterval: CancelTimer;
  #cancelSlice: CancelTimer | undefined;
  #cancelSoon: CancelTimer | undefined;
  #latest: Promise<boolean> = Promise.resolve(true);
  #waiting: Promise<boolean> | undefined;
  #failing = false;
  #restoreIsDue = false;

  constructor(options: SaverOptions) {
    this.#options = options;
    this.#dataCheck = new DataCheck(options.store, options.clock);
    this.ended = new EndedLeases(options.clock);
    this.#stopInterval = repeat(options.clock, SAVE_INTERVAL_MS, () => this.#startRound(), BACKGROUND);
  }

  get failing(): boolean {
    return this.#failing || this.#dataCheck.dropsData;
  }

  /** Starts saving a lease, or makes sure that one that has ended is saved again. */
  saveSoon(lease: Lease): void {
    if (lease.isLost) return;
    if (lease.isStored && !this.#stored.has(lease)) this.#stored.set(lease, undefined);
    this.#due.add(lease);
    if (!this.#failing)
      this.#cancelSoon ??= this.#options.clock.after(SOON_MS, () => void this.#saveDue(), BACKGROUND);
  }

  /** Resolves to whether the store worked, and never rejects. */
  saveNow(lease: Lease): Promise<boolean> {
    this.saveSoon(lease);
    return this.#saveDue();
  }

  /** Resolves when the lease's record is stored as it is now or later, and with it the rest of its group. */
  confirm(lease: Lease): Promise<void> {
    return new Promise((resolve, reject) => {
      const settle: SettleSave = (error) => {
        cancel();
        lease.pendingSaves.delete(settle);
        if (error) reject(error);
        else resolve();
      };
      const cancel = this.#options.clock.after(CONFIRM_MS, () =>
        settle(new Error("the save was not confirmed: the player store is slow")),
      );
      lease.pendingSaves.add(settle);
      void this.saveNow(lease);
    });
  }

  /** Saves these, or everyone, as they are now or later. Resolves to whether that worked, and never rejects. */
  flush(leases: Iterable<Lease> = this.#stored.keys()): Promise<boolean> {
    for (const lease of leases) {
      if (!this.#stored.has(lease)) continue;
      // A store that has been away may have come back without some of its players.
      if (this.#failing || isNews(lease.record as LiveRecord, this.#stored.get(lease))) this.#due.add(lease);
    }
    for (const lease of this.groups.waiting) this.#due.add(lease);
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

  /** Until those who have left are stored, which may take a few writes, or the store fails. Never rejects. */
  async drain(): Promise<void> {
    for (let left = CLOSE_ATTEMPTS; left > 0; left--)
      if (!(await this.#saveDue()) || this.#due.size === 0) return;
  }

  async close(): Promise<void> {
    this.#stopInterval();
    this.#cancelSlice?.();
    for (let attempt = 1; !(await this.flush()) || this.#due.size > 0; attempt++) {
      if (attempt === CLOSE_ATTEMPTS) {
        throw new Error(
          `the player store failed, so the latest positions and data of ${this.#stored.size} players are lost`,
        );
      }
      if (this.#failing) await sleep(this.#options.clock, CLOSE_RETRY_MS);
    }
  }

  #startRound(): void {
    const leases = [...this.#stored.keys()];
    const size = Math.max(MIN_SLICE_LEASES, Math.ceil(leases.length / MAX_SLICES));
    const saveSlice = (): void => {
      void this.flush(leases.splice(0, this.#failing ? leases.length : size));
      if (leases.length > 0)
        this.#cancelSlice = this.#options.clock.after(SLICE_INTERVAL_MS, saveSlice, BACKGROUND);
    };
    saveSlice();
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
    let page: GroupWrite[] = [];
    let writeCount = 0;
    for (const lease of [...this.#due]) {
      if (!this.#due.has(lease)) continue;
      const members = this.groups.beginWrite(lease);
      for (const member of members) this.#due.delete(member);
      page.push(groupWriteOf(members, page.length, this.#stored));
      writeCount += members.length;
      if (writeCount < MAX_WRITES_AT_ONCE) continue;
      await this.#writePage(page);
      [page, writeCount] = [[], 0];
    }
    await this.#writePage(page);
  }

  async #writePage(page: readonly GroupWrite[]): Promise<void> {
    try {
      const accepted = await this.#write(page);
      for (const { parts } of accepted) for (const part of parts) this.#accepted(part);
      await this.#confirmSaves(accepted);
      const refused = page.filter((group) => !accepted.has(group));
      // No other write may begin before all of these have ended.
      for (const result of await Promise.allSettled(refused.map((group) => this.#refused(group))))
        if (result.status === "rejected") throw result.reason;
    } catch (err) {
      const error = new Error(`the player store failed: ${(err as Error)?.message}`, { cause: err });
      for (const { saves } of page) for (const settle of saves) settle(error);
      this.#writeAgain(page);
      throw err;
    }
  }

  /** Resolves to the groups that the store has accepted. */
  async #write(page: readonly GroupWrite[]): Promise<Set<GroupWrite>> {
    const { store, clock } = this.#options;
    const writes = page.flatMap(({ parts }) => parts.map(({ write }) => write));
    const writing = writes.length > 0 ? store.save(writes) : Promise.resolve([]);
    const accepted = new Set<GroupWrite>();
    try {
      const applied = await withinStoreTimeout(clock, writing);
      let index = 0;
      for (const group of page)
        if (group.parts.map(() => applied[index++]).every(Boolean)) accepted.add(group);
      return accepted;
    } catch (error) {
      // In a game's own store, a write that timed out may yet land on top of a later one.
      writing.then(
        () => this.#writeAgain(page),
        () => {},
      );
      throw error;
    } finally {
      for (const group of page) this.groups.endWrite(group.members, accepted.has(group));
    }
  }

  #writeAgain(page: readonly GroupWrite[]): void {
    for (const { parts } of page)
      for (const { lease } of parts) if (this.#stored.has(lease)) this.#due.add(lease);
  }

  #accepted({ lease, record, write, isLast }: LeaseWrite): void {
    lease.isUnclaimed = false;
    lease.keptRecord = record;
    lease.storedAtMs = record.savedAtMs;
    if (isLast) this.#finish(lease, write.release);
    else this.#stored.set(lease, record);
    if (!isLast && lease.ended) this.saveSoon(lease);
  }

  async #confirmSaves(accepted: ReadonlySet<GroupWrite>): Promise<void> {
    const withNews = [...accepted].flatMap(({ parts, saves }) =>
      parts.map(({ write }) => write).filter(({ dataUnchanged }) => saves.length > 0 || !dataUnchanged),
    );
    const kept = await this.#dataCheck.hasKept(withNews);
    if (!kept) this.#options.log.error({}, DROPS_DATA_MESSAGE);
    for (const { parts, saves } of accepted) {
      const dropped = !kept && parts.some(({ record }) => record.data !== undefined);
      for (const settle of saves) settle(dropped ? new Error(DROPS_DATA_MESSAGE) : undefined);
    }
    for (const { parts } of accepted) {
      // If this fails, the record that stays says that there is no data.
      for (const { lease, write, isLast } of parts)
        if (isLast && lease.isEmptyRoom) await this.#options.store.deleteHeld(write).catch(() => {});
    }
  }

  /** The store names another holder for one of the group, or none. */
  async #refused({ parts }: GroupWrite): Promise<void> {
    const { store, membership, clock, log } = this.#options;
    const leases = parts.map(({ lease }) => lease);
    const isDone = ({ lease, record }: LeaseWrite): boolean =>
      lease.handedOver && !isNews(record, this.#stored.get(lease));
    if (parts.some(isDone)) return this.#lose(leases);
    // A game's own store has to work on without Redis, and a stopping app closes Redis before the store.
    const restored = await withinStoreTimeout(clock, membership.isRestored()).catch(() => true);
    const reclaims = leases.map((lease) => {
      const accepted = this.#stored.get(lease);
      // Whatever has happened in the store, it may no longer have the data.
      if (accepted) this.#stored.set(lease, { ...accepted, data: undefined });
      return reclaim(store, lease, accepted);
    });
    const held = await withinStoreTimeout(clock, Promise.all(reclaims));
    const lost = leases.filter((_, index) => !held[index]);
    // Until every process has restored, the other holder may be one from the past.
    if (lost.length > 0 && restored) return this.#lose(lost);
    for (const lease of leases) this.saveSoon(lease);
    if (lost.length > 0) return;
    if (leases.some(({ isUnclaimed }) => isUnclaimed)) void this.#saveDue();
    else log.warn({}, "the player store had lost recent writes; writing them again");
    for (const lease of leases) lease.isUnclaimed = false;
  }

  /** The rest of their group ends as in a crash: whatever the store has is whole, and they start again from that. */
  #lose(lost: readonly Lease[]): void {
    if (lost[0].isLost) return;
    const members = this.groups.remove(lost[0]);
    if (members.length > 1) {
      const fields = { lost: lost.length, others: members.length - lost.length };
      this.#options.log.warn(
        fields,
        "data was set together with that of a lost session; starting again from the store",
      );
    }
    for (const lease of members) {
      lease.markLost(members.length > 1 ? "rolledBack" : "lost");
      for (const settle of lease.pendingSaves) settle(lostError(lease));
      this.#finish(lease, false);
    }
    // Last, since this runs the game's `onExit`.
    for (const lease of members) lease.evict(lost.includes(lease) ? "replaced" : "rolledBack");
  }

  #finish(lease: Lease, released: boolean): void {
    for (const player of asKept(lease)) this.ended.add(released ? { ...player, holder: undefined } : player);
    this.#stored.delete(lease);
    this.#due.delete(lease);
    this.#options.forget(lease);
  }
}
