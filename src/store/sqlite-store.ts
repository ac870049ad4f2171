import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import type { PlayerStore, PlayerWrite, StoredPlayer } from "../../rooms/players/player-store.js";
import { packagePath } from "../package-root.js";
import type { WorkerAnswer, WorkerCall } from "./sqlite-worker.js";

/** Opens, or creates, `players.db` in a folder. */
export async function openSqliteStore(folder: string): Promise<PlayerStore> {
  const file = join(folder, "players.db");
  let store: SqliteStore | undefined;
  try {
    await mkdir(folder, { recursive: true });
    store = new SqliteStore(file);
    await store.call({ method: "open" });
    return store;
  } catch (error) {
    await store?.terminate();
    throw new Error(`cannot open the player store ${file}: ${(error as Error).message}`);
  }
}

/** Talks to the database in a worker thread, so that a slow disk never holds up a tick. */
class SqliteStore implements PlayerStore {
  readonly #file: string;
  readonly #waiting: ((answer: WorkerAnswer) => void)[] = [];
  #worker: Worker | undefined;
  #closed = false;

  constructor(file: string) {
    this.#file = file;
  }

  load(playerId: string): Promise<StoredPlayer> {
    return this.call({ method: "load", playerId });
  }

  claim(playerId: string, holder: string, onlyFrom?: string): Promise<StoredPlayer> {
    return this.call({ method: "claim", playerId, holder, onlyFrom });
  }

  save(writes: readonly PlayerWrite[]): Promise<boolean[]> {
    return this.call({ method: "save", writes });
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    await this.call({ method: "close" }).finally(() => this.terminate());
  }

  async terminate(): Promise<void> {
    this.#closed = true;
    await this.#worker?.terminate();
  }

  call<T>(call: WorkerCall): Promise<T> {
    if (this.#closed) return Promise.reject(new Error("the player store is closed"));
    return new Promise((resolve, reject) => {
      this.#waiting.push((answer) =>
        "error" in answer ? reject(new Error(answer.error)) : resolve(answer.result as T),
      );
      this.#worker ??= this.#startWorker();
      this.#worker.postMessage(call);
    });
  }

  /** If the worker dies, its calls fail and the next call starts another. */
  #startWorker(): Worker {
    const worker = new Worker(packagePath("dist/src/store/sqlite-worker.js"), {
      workerData: this.#file,
      execArgv: [],
    });
    let cause = "the store's thread ended";
    worker.on("message", (answer: WorkerAnswer) => this.#waiting.shift()?.(answer));
    worker.on("error", (error: Error) => {
      cause = error.message;
    });
    worker.on("exit", () => {
      this.#worker = undefined;
      for (const settle of this.#waiting.splice(0)) settle({ error: cause });
    });
    return worker;
  }
}
