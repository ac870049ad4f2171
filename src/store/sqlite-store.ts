import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { resolve } from "node:path";
import {
  type ListedRecord,
  type PlayerWrite,
  type StoredPlayer,
  TAKE_LOCK,
} from "../../rooms/players/player-store.js";
import { WorkerCaller } from "../worker-calls.js";
import type { BuiltInStore } from "./built-in-store.js";
import { STORE_FORMAT_VERSION } from "./format.js";
import { createIfMissing, explain } from "./sqlite-file.js";
import { FolderInUse, lockStore } from "./sqlite-lock.js";
import type { SqliteCalls, WorkerCall } from "./sqlite-worker.js";

type Method = keyof SqliteCalls;
type Result<M extends Method> = Promise<ReturnType<SqliteCalls[M]>>;

/** Talks to the database in a worker thread, so that a slow disk never holds up a tick. */
export class SqliteStore implements BuiltInStore {
  readonly savesGroups = true;
  readonly #file: string;
  readonly #worker: WorkerCaller<WorkerCall>;
  #unlock: (() => void) | undefined;
  #closed = false;

  private constructor(file: string) {
    this.#file = file;
    this.#worker = new WorkerCaller("dist/src/store/sqlite-worker.js", file);
  }

  static async open(folder: string, { mustExist = false } = {}): Promise<SqliteStore> {
    const file = resolve(folder, "players.db");
    const store = new SqliteStore(file);
    try {
      if (!existsSync(file)) {
        if (mustExist) throw new Error("there is no such file");
        await mkdir(folder, { recursive: true });
        await whileLocked(file, () => createIfMissing(file));
      }
      // A server that is running on the file would not expect its tables to change.
      if ((await store.#call("format")) < STORE_FORMAT_VERSION)
        await whileLocked(file, () => store.#call("migrate"));
      await store.load("");
      return store;
    } catch (error) {
      throw await store.#giveUp(error);
    }
  }

  get description(): string {
    return this.#file;
  }

  load(playerId: string): Promise<StoredPlayer> {
    return this.#call("load", playerId);
  }

  claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    return this.#write("claim", playerId, holder, onlyFrom);
  }

  save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    return this.#write("save", writes.map(withoutUnchangedData));
  }

  insert(records: readonly ListedRecord[]): Promise<void> {
    return this.#write("insert", records);
  }

  deleteHeld(playerId: string, holder: string): Promise<boolean> {
    return this.#write("deleteHeld", playerId, holder);
  }

  async expireGuests(savedBeforeMs: number): Promise<number> {
    let total = 0;
    let afterId: string | undefined;
    do {
      const page = await this.#write("expireGuests", savedBeforeMs, afterId);
      total += page.count;
      afterId = page.lastId;
    } while (afterId !== undefined);
    return total;
  }

  async *list(): AsyncIterable<ListedRecord[]> {
    let page = await this.#call("listAfter", "");
    while (page.length > 0) {
      yield page;
      page = await this.#call("listAfter", page[page.length - 1].playerId);
    }
  }

  /** Takes the lock if it is free, so the answer holds until the store is closed. */
  async isInUse(): Promise<boolean> {
    try {
      this.#lock();
      return false;
    } catch (error) {
      if (error instanceof FolderInUse) return true;
      throw cannotOpen(this.#file, error);
    }
  }

  /** For a server, which must learn at its start, and not at the first join, that it cannot write. */
  async [TAKE_LOCK](): Promise<void> {
    try {
      await this.#write("checkWritable");
    } catch (error) {
      throw await this.#giveUp(error);
    }
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    await this.#call("close").finally(() => this.#terminate());
  }

  async #giveUp(cause: unknown): Promise<Error> {
    await this.#terminate();
    return cannotOpen(this.#file, cause);
  }

  async #terminate(): Promise<void> {
    this.#closed = true;
    await this.#worker.terminate();
    this.#unlock?.();
    this.#unlock = undefined;
  }

  /** Throws if another process has the lock. */
  #lock(): void {
    if (this.#unlock || this.#closed) return;
    this.#unlock = lockStore(this.#file);
    // Whatever makes this call fail makes the next one fail too.
    this.#call("watchLock").catch(() => {});
  }

  #call<M extends Method>(method: M, ...args: Parameters<SqliteCalls[M]>): Result<M> {
    if (this.#closed) return Promise.reject(new Error("the player store is closed"));
    return this.#worker.call({ method, args });
  }

  async #write<M extends Method>(method: M, ...args: Parameters<SqliteCalls[M]>): Result<M> {
    this.#lock();
    return this.#call(method, ...args);
  }
}

async function whileLocked(file: string, work: () => unknown): Promise<void> {
  const unlock = lockStore(file);
  try {
    await work();
  } finally {
    unlock();
  }
}

function cannotOpen(file: string, cause: unknown): Error {
  return new Error(`cannot open the player store ${file}: ${explain(cause)}`);
}

/** Saves copying it to the worker. */
function withoutUnchangedData(write: PlayerWrite): PlayerWrite {
  return write.dataUnchanged ? { ...write, record: { ...write.record, data: undefined } } : write;
}
