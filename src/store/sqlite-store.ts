import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import {
  type PlayerStore,
  type PlayerWrite,
  type StoredPlayer,
  TAKE_LOCK,
} from "../../rooms/players/player-store.js";
import { WorkerCaller } from "../worker-calls.js";
import type { ExpiredPage } from "./sqlite-database.js";
import { createIfMissing, explain } from "./sqlite-file.js";
import { lockStore } from "./sqlite-lock.js";
import type { WorkerCall } from "./sqlite-worker.js";

/**
 * Opens, or creates, `players.db` in a folder. Any process may read it, but only one may write: the first
 * to do so, until it closes its stores or ends.
 */
export async function openSqliteStore(folder: string): Promise<PlayerStore> {
  const file = resolve(folder, "players.db");
  const store = new SqliteStore(file);
  try {
    await mkdir(folder, { recursive: true });
    if (!existsSync(file)) {
      const unlock = lockStore(file);
      try {
        createIfMissing(file);
      } finally {
        unlock();
      }
    }
    await store.call({ method: "open" });
    return store;
  } catch (error) {
    await store.terminate();
    throw cannotOpen(file, error);
  }
}

function cannotOpen(file: string, cause: unknown): Error {
  return new Error(`cannot open the player store ${file}: ${explain(cause)}`);
}

/** Saves copying it to the worker. */
function withoutUnchangedData(write: PlayerWrite): PlayerWrite {
  return write.dataUnchanged ? { ...write, record: { ...write.record, data: undefined } } : write;
}

/** Talks to the database in a worker thread, so that a slow disk never holds up a tick. */
class SqliteStore implements PlayerStore {
  readonly file: string;
  readonly #worker: WorkerCaller<WorkerCall>;
  #unlock: (() => void) | undefined;
  #closed = false;

  constructor(file: string) {
    this.file = file;
    this.#worker = new WorkerCaller("dist/src/store/sqlite-worker.js", file);
  }

  load(playerId: string): Promise<StoredPlayer> {
    return this.call({ method: "load", playerId });
  }

  claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    return this.#write({ method: "claim", playerId, holder, onlyFrom });
  }

  save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    return this.#write({ method: "save", writes: writes.map(withoutUnchangedData) });
  }

  deleteHeld(playerId: string, holder: string): Promise<boolean> {
    return this.#write({ method: "deleteHeld", playerId, holder });
  }

  async expireGuests(savedBeforeMs: number): Promise<number> {
    let total = 0;
    let afterId: string | undefined;
    do {
      const page: ExpiredPage = await this.#write({ method: "expireGuests", savedBeforeMs, afterId });
      total += page.count;
      afterId = page.lastId;
    } while (afterId !== undefined);
    return total;
  }

  /** For a server, which must learn at its start, and not at the first join, that it cannot write. */
  async [TAKE_LOCK](): Promise<void> {
    try {
      await this.#write({ method: "checkWritable" });
    } catch (error) {
      await this.terminate();
      throw cannotOpen(this.file, error);
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    await this.call({ method: "close" }).finally(() => this.terminate());
  }

  async terminate(): Promise<void> {
    this.#closed = true;
    await this.#worker.terminate();
    this.#unlock?.();
    this.#unlock = undefined;
  }

  /** Throws if another process has the lock. */
  lock(): void {
    if (this.#unlock || this.#closed) return;
    this.#unlock = lockStore(this.file);
    // Whatever makes this call fail makes the next one fail too.
    this.call({ method: "watchLock" }).catch(() => {});
  }

  call<T>(call: WorkerCall): Promise<T> {
    if (this.#closed) return Promise.reject(new Error("the player store is closed"));
    return this.#worker.call(call);
  }

  async #write<T>(call: WorkerCall): Promise<T> {
    this.lock();
    return this.call(call);
  }
}
