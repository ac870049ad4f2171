import { type CancelTimer, type Clock, repeat, sleep } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { Lease, LiveRecord } from "./lease.js";
import {
  isClaimable,
  type PlayerRecord,
  type PlayerStore,
  type PlayerWrite,
  withinStoreTimeout,
} from "./player-store.js";
import { isRestorer, RecentLeavers } from "./recent-leavers.js";

/** Two batches fit in the 5 s that a crash may lose, so one may be slow. */
const SAVE_INTERVAL_MS = 2000;
/** Players who stand still are written too now and then, which reveals a holder lost unnoticed. */
const REFRESH_MS = 10_000;
/** How long a record that another login's claim kept out of the store waits to be asked for. */
const HANDOVER_MS = 30_000;
const SOON_MS = 25;
const CLOSE_ATTEMPTS = 5;
const CLOSE_RETRY_MS = 500;
const RESTORE_ATTEMPTS = 20;
const RESTORE_RETRY_MS = 100;
const RECLAIM_ATTEMPTS = 5;
const BACKGROUND = { background: true };

export interface SaverOptions {
  readonly store: Omit<PlayerStore, "close">;
  readonly clock: Clock;
  readonly log: Log;
  /** Called when a lease's last record needs keeping no longer. */
  readonly forget: (lease: Lease) => void;
}

/** Writes the records of claimed leases to the store in batches, off the tick, and keeps what fails for the next. */
export class Saver {
  readonly #options: SaverOptions;
  /** Each lease, with the latest record that the store has accepted. */
  readonly #stored = new Map<Lease, PlayerRecord | undefined>();
  /** Those in the next batch. Joins and transfers write only their own player, not the whole crowd. */
  readonly #due = new Set<Lease>();
  readonly #leavers: RecentLeavers;
  readonly #stopInterval: CancelTimer;
  #cancelSoon: CancelTimer | undefined;
  #latest: Promise<boolean> = Promise.resolve(true);
  #waiting: Promise<boolean> | undefined;
  #failing = false;

  constructor(options: SaverOptions) {
    this.#options = options;
    this.#leavers = new RecentLeavers(options.store, options.clock);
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

  /** Saves everyone as they are now or later. Resolves to whether that worked, and never rejects. */
  flush(): Promise<boolean> {
    for (const [lease, stored] of this.#stored) {
      // A store that has been away may have come back without some of its players.
      if (this.#failing || isNews(lease.record as PlayerRecord, stored)) this.#due.add(lease);
    }
    return this.#saveDue();
  }

  /** The next room may never get the record, and then this process is the only one that could write it again. */
  noteHandover(lease: Lease): void {
    const { playerId, record } = writeOf(lease);
    this.#leavers.add(playerId, record);
  }

  /** Writes everyone again, after the store may have lost data. */
  async restore(): Promise<void> {
    for (const lease of this.#stored.keys()) this.#due.add(lease);
    for (let left = RESTORE_ATTEMPTS; !(await this.#saveDue()); left--) {
      if (left === 1) throw new Error("the player store is failing");
      await sleep(this.#options.clock, RESTORE_RETRY_MS);
    }
    // That batch only claimed again those whom the store had lost.
    await this.#saveDue();
    await this.#leavers.restore();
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

  async #saveBatch(): Promise<boolean> {
    const { store, clock, log } = this.#options;
    this.#cancelSoon?.();
    this.#cancelSoon = undefined;
    const leases = [...this.#due];
    const writes = leases.map(writeOf);
    this.#due.clear();
    if (leases.length === 0) return true;
    try {
      const applied = await withinStoreTimeout(clock, store.save(writes));
      for (const [index, lease] of leases.entries()) if (applied[index]) this.#accepted(lease, writes[index]);
      await Promise.all(leases.filter((_, index) => !applied[index]).map((lease) => this.#refused(lease)));
    } catch (err) {
      for (const lease of leases) if (this.#stored.has(lease)) this.#due.add(lease);
      this.#failing = true;
      log.error({ err, players: leases.length }, "saving players failed; trying again");
      return false;
    }
    if (this.#failing) log.info({}, "saving players works again");
    this.#failing = false;
    return true;
  }

  #accepted(lease: Lease, write: PlayerWrite): void {
    if (write.release) {
      this.#leavers.add(write.playerId, write.record);
      this.#stopSaving(lease);
      this.#options.forget(lease);
    } else {
      this.#stored.set(lease, write.record);
    }
  }

  /** The store names another holder. */
  async #refused(lease: Lease): Promise<void> {
    const { clock, log, forget } = this.#options;
    // That may be the transfer's own claim, and however the transfer ends, it saves the lease again.
    if (lease.transferring) return;
    if (lease.state !== "superseded" && (await withinStoreTimeout(clock, this.#reclaim(lease)))) {
      log.warn({}, "the player store had lost recent writes; writing them again");
      this.saveSoon(lease);
      return;
    }
    lease.supersede("Replaced");
    this.#stopSaving(lease);
    clock.after(HANDOVER_MS, () => forget(lease), BACKGROUND);
  }

  /** Takes the player back if nobody else has logged in. */
  async #reclaim(lease: Lease): Promise<boolean> {
    const { store } = this.#options;
    const playerId = lease.playerId as string;
    const acceptedAtMs = this.#stored.get(lease)?.savedAtMs;
    for (let left = RECLAIM_ATTEMPTS; left > 0; left--) {
      const { record, holder = "" } = await store.load(playerId);
      const savedAtMs = record?.savedAtMs ?? 0;
      // A store that has less than it once accepted was restarted from an older copy.
      const rolledBack = savedAtMs < (acceptedAtMs ?? lease.storedAtClaimMs);
      // A later login would hold the player, or have left a later record.
      const claimWasLost =
        (holder === "" || isRestorer(holder)) && savedAtMs <= (acceptedAtMs ?? lease.inheritedAtMs);
      if (!rolledBack && !claimWasLost && !lease.voidHolders.has(holder)) return false;
      if (isClaimable(await store.claim(playerId, lease.holder, holder), holder)) return true;
    }
    return false;
  }

  #stopSaving(lease: Lease): void {
    this.#stored.delete(lease);
    this.#due.delete(lease);
  }
}

function writeOf({ playerId, holder, record, ended }: Lease): PlayerWrite {
  const { sinceDashMs: _notStored, ...stored } = record as LiveRecord;
  return { playerId: playerId as string, holder, record: stored, release: ended };
}

function isNews(record: PlayerRecord, stored: PlayerRecord | undefined): boolean {
  return (
    !stored ||
    record.x !== stored.x ||
    record.y !== stored.y ||
    record.savedAtMs - stored.savedAtMs > REFRESH_MS
  );
}
