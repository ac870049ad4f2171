import { setTimeout as sleep } from "node:timers/promises";
import type { Log } from "../base/log.js";
import {
  isClaimable,
  type PlayerRecord,
  type PlayerStore,
  type PlayerWrite,
  withinStoreTimeout,
} from "./player-store.js";

/** Two batches fit in the 5 s that a crash may lose, so one may be slow. */
const SAVE_INTERVAL_MS = 2000;
/** Players who stand still are written too now and then, which reveals a holder lost unnoticed. */
const REFRESH_MS = 10_000;
/** How long a record that another login's claim kept out of the store waits to be asked for. */
const HANDOVER_MS = 30_000;
const SOON_MS = 25;
const CLOSE_ATTEMPTS = 5;
const CLOSE_RETRY_MS = 500;

/** A player whose position has to reach the store. */
export interface Saveable {
  readonly playerId: string;
  readonly holder: string;
  /** Whether its session is over, so that this record is its last. */
  readonly departed: boolean;
  /** Whether a later session has asked for the player. */
  readonly overtaken: boolean;
  record(): PlayerRecord;
  /** Another login holds the player now. */
  superseded(): void;
  /** Its last record needs keeping no longer. */
  forgotten(): void;
}

interface Entry {
  readonly player: Saveable;
  readonly write: PlayerWrite;
}

/** Writes players to the store in batches, off the tick, and keeps whatever fails for the next batch. */
export class Saver {
  readonly #store: PlayerStore;
  readonly #log: Log;
  /** Each player, with the latest record that the store has accepted. */
  readonly #players = new Map<Saveable, PlayerRecord | undefined>();
  /** Those in the next batch. Joins and transfers write only their own player, not the whole crowd. */
  readonly #due = new Set<Saveable>();
  readonly #interval: NodeJS.Timeout;
  #soon: NodeJS.Timeout | undefined;
  #latest: Promise<boolean> = Promise.resolve(true);
  #waiting: Promise<boolean> | undefined;
  #failing = false;

  constructor(store: PlayerStore, log: Log) {
    this.#store = store;
    this.#log = log;
    this.#interval = setInterval(() => void this.flush(), SAVE_INTERVAL_MS).unref();
  }

  get failing(): boolean {
    return this.#failing;
  }

  /** Starts saving a player, or makes sure that one whose session has ended is saved again. */
  saveSoon(player: Saveable): void {
    if (!this.#players.has(player)) this.#players.set(player, undefined);
    this.#due.add(player);
    if (!this.#failing) this.#soon ??= setTimeout(() => void this.#saveDue(), SOON_MS).unref();
  }

  /** Resolves to whether the store worked, and never rejects. */
  saveNow(player: Saveable): Promise<boolean> {
    this.saveSoon(player);
    return this.#saveDue();
  }

  /** Saves everyone as they are now or later. Resolves to whether that worked, and never rejects. */
  flush(): Promise<boolean> {
    for (const [player, stored] of this.#players) {
      // A store that has been away may have come back without some of its players.
      if (this.#failing || isNews(player.record(), stored)) this.#due.add(player);
    }
    return this.#saveDue();
  }

  async close(): Promise<void> {
    clearInterval(this.#interval);
    for (let attempt = 1; !(await this.flush()) || this.#due.size > 0; attempt++) {
      if (attempt === CLOSE_ATTEMPTS) {
        throw new Error(
          `the player store failed, so the latest positions of ${this.#players.size} players are lost`,
        );
      }
      await sleep(CLOSE_RETRY_MS);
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
    clearTimeout(this.#soon);
    this.#soon = undefined;
    const batch = [...this.#due].map((player): Entry => {
      const { playerId, holder, departed } = player;
      return { player, write: { playerId, holder, record: player.record(), release: departed } };
    });
    this.#due.clear();
    if (batch.length === 0) return true;
    try {
      const applied = await withinStoreTimeout(this.#store.save(batch.map(({ write }) => write)));
      for (const [index, entry] of batch.entries()) if (applied[index]) this.#accepted(entry);
      await Promise.all(
        batch.filter((_, index) => !applied[index]).map(({ player }) => this.#refused(player)),
      );
    } catch (err) {
      for (const { player } of batch) if (this.#players.has(player)) this.#due.add(player);
      this.#failing = true;
      this.#log.error({ err, players: batch.length }, "saving players failed; trying again");
      return false;
    }
    if (this.#failing) this.#log.info({}, "saving players works again");
    this.#failing = false;
    return true;
  }

  #accepted({ player, write }: Entry): void {
    if (write.release) {
      this.#stopSaving(player);
      player.forgotten();
    } else {
      this.#players.set(player, write.record);
    }
  }

  async #refused(player: Saveable): Promise<void> {
    if (!player.overtaken && (await withinStoreTimeout(this.#reclaim(player)))) {
      this.#log.warn({}, "the player store had lost recent writes; writing them again");
      this.saveSoon(player);
      return;
    }
    player.superseded();
    this.#stopSaving(player);
    setTimeout(() => player.forgotten(), HANDOVER_MS).unref();
  }

  /** A store that has less than it once accepted was restarted from an older copy: nobody else logged in. */
  async #reclaim(player: Saveable): Promise<boolean> {
    const { record, holder = "" } = await this.#store.load(player.playerId);
    if ((record?.savedAtMs ?? 0) >= (this.#players.get(player)?.savedAtMs ?? 0)) return false;
    return isClaimable(await this.#store.claim(player.playerId, player.holder, holder), holder);
  }

  #stopSaving(player: Saveable): void {
    this.#players.delete(player);
    this.#due.delete(player);
  }
}

function isNews(record: PlayerRecord, stored: PlayerRecord | undefined): boolean {
  return (
    !stored ||
    record.x !== stored.x ||
    record.y !== stored.y ||
    record.savedAtMs - stored.savedAtMs > REFRESH_MS
  );
}
