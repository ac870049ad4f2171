import type { Log } from "../log.js";
import { type PlayerRecord, type PlayerStore, withinStoreTimeout } from "./player-store.js";

/** Two batches fit in the 5 s that a crash may lose, so one may be slow. */
export const SAVE_INTERVAL_MS = 2000;
/** Players who stand still are written too now and then, which reveals a holder lost unnoticed. */
const REFRESH_MS = 30_000;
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
  record(): PlayerRecord;
  /** Another login holds the player now. */
  superseded(): void;
  /** Its last record needs keeping no longer. */
  forgotten(): void;
}

/** Writes players to the store in batches, off the tick, and keeps whatever fails for the next batch. */
export class Saver {
  readonly #store: PlayerStore;
  readonly #log: Log;
  /** Each player, with the record that the store is known to have. */
  readonly #players = new Map<Saveable, PlayerRecord | undefined>();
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
    this.#players.set(player, undefined);
    if (this.#failing) return;
    this.#soon ??= setTimeout(() => void this.flush(), SOON_MS).unref();
  }

  /** Saves everything as it is now or later. Resolves to whether that worked, and never rejects. */
  flush(): Promise<boolean> {
    this.#waiting ??= this.#latest.then(() => {
      this.#waiting = undefined;
      return this.#saveBatch();
    });
    this.#latest = this.#waiting;
    return this.#waiting;
  }

  async close(): Promise<void> {
    clearInterval(this.#interval);
    for (let attempt = 1; !(await this.flush()); attempt++) {
      if (attempt === CLOSE_ATTEMPTS) {
        throw new Error(
          `the player store failed, so the latest positions of ${this.#players.size} players are lost`,
        );
      }
      await new Promise((resolve) => setTimeout(resolve, CLOSE_RETRY_MS));
    }
  }

  async #saveBatch(): Promise<boolean> {
    clearTimeout(this.#soon);
    this.#soon = undefined;
    const batch = [];
    for (const [player, stored] of this.#players) {
      const record = player.record();
      const { playerId, holder, departed } = player;
      if (departed || isNews(record, stored))
        batch.push({ player, write: { playerId, holder, record, release: departed } });
    }
    if (batch.length === 0) return true;

    let applied: boolean[];
    try {
      applied = await withinStoreTimeout(this.#store.save(batch.map(({ write }) => write)));
    } catch (err) {
      this.#failing = true;
      this.#log.error({ err, players: batch.length }, "saving players failed; trying again");
      return false;
    }
    if (this.#failing) this.#log.info({}, "saving players works again");
    this.#failing = false;

    batch.forEach(({ player, write }, index) => {
      if (applied[index] && !write.release) {
        this.#players.set(player, write.record);
        return;
      }
      if (applied[index]) {
        player.forgotten();
      } else {
        player.superseded();
        setTimeout(() => player.forgotten(), HANDOVER_MS).unref();
      }
      this.#players.delete(player);
    });
    return true;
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
