import type { Log } from "../../rooms/base/log.js";
import { WorkerCaller } from "../worker-calls.js";
import type { SpoolCall, SpoolSettings } from "./spool-worker.js";

/** Blocks that may wait for the disk, over all rooms. */
const MAX_WAITING_BYTES = 16 * 2 ** 20;
/** What a waiting block holds in memory besides its content. */
const BLOCK_OVERHEAD_BYTES = 1024;

export class SpooledFile {
  readonly name: string;
  /** On disk so far, apart from the map's cells. */
  recordBytes = 0;
  /** A write failed. Nothing after it is written, so the file reads as cut there. */
  failed = false;

  constructor(name: string) {
    this.name = name;
  }
}

/**
 * Hands blocks to a worker thread, which compresses and writes them. Asynchronous calls on this thread would
 * each wait for a turn of its event loop, and fall ever further behind when that is busy.
 */
export class Spool {
  readonly #worker: WorkerCaller<SpoolCall>;
  readonly #log: Log;
  #waitingBytes = 0;
  #last: Promise<void> = Promise.resolve();

  private constructor(settings: SpoolSettings, log: Log) {
    this.#worker = new WorkerCaller("dist/src/recording/spool-worker.js", settings);
    this.#log = log;
  }

  /** Rejects if the folder cannot be used. The calls that write return at once, and never fail. */
  static async open(settings: SpoolSettings, log: Log): Promise<Spool> {
    const spool = new Spool(settings, log);
    await spool.#worker.call({ method: "open" });
    return spool;
  }

  /** Whoever writes must stop while this holds. */
  get full(): boolean {
    return this.#waitingBytes > MAX_WAITING_BYTES;
  }

  /** `layers` are the map's cells, and its terrain's if it has any. */
  begin(name: string, layers: readonly Uint8Array[]): SpooledFile {
    const file = new SpooledFile(name);
    // The cells do not count as waiting, since those of one large map would fill the spool.
    this.#send(file, 0, { method: "begin", name, layers });
    return file;
  }

  write(file: SpooledFile, records: Uint8Array): void {
    // A small Buffer is a view of a larger pool, all of which would be sent.
    this.#send(file, records.length, { method: "write", name: file.name, records: new Uint8Array(records) });
  }

  finish(file: SpooledFile): void {
    this.#send(file, 0, { method: "finish", name: file.name });
  }

  /** Resolves when all that was given so far is written or given up. */
  drained(): Promise<void> {
    return this.#last;
  }

  /** Whatever is still waiting is given up. */
  close(): Promise<void> {
    return this.#worker.terminate();
  }

  #send(file: SpooledFile, bytes: number, call: SpoolCall): void {
    if (file.failed) return;
    this.#waitingBytes += bytes + BLOCK_OVERHEAD_BYTES;
    this.#last = this.#worker
      .call<number>(call)
      .then((recordBytes) => {
        file.recordBytes += recordBytes;
      })
      .catch((err) => {
        if (!file.failed)
          this.#log.error({ err, file: file.name }, "a recording could not be written; it will have a gap");
        file.failed = true;
      })
      .finally(() => {
        this.#waitingBytes -= bytes + BLOCK_OVERHEAD_BYTES;
      });
  }
}
