import type { Log } from "../../rooms/base/log.js";
import { BlockPacker, FILE_HEADER } from "./blocks.js";
import type { RecordingFolder } from "./folder.js";

/** Blocks that may wait for the disk, over all rooms. */
const MAX_WAITING_BYTES = 16 * 2 ** 20;
/** What a waiting block holds in memory besides its content. */
const BLOCK_OVERHEAD_BYTES = 1024;

export class SpooledFile {
  readonly name: string;
  readonly packer = new BlockPacker();
  /** On disk so far, apart from the map's cells. */
  recordBytes = 0;
  /** A write failed. Nothing after it is written, so the file reads as cut there. */
  failed = false;

  constructor(name: string) {
    this.name = name;
  }
}

/** Compresses and writes blocks one after another, away from the tick. Its calls return at once and never fail. */
export class Spool {
  readonly #folder: RecordingFolder;
  readonly #log: Log;
  #waitingBytes = 0;
  #last: Promise<void> = Promise.resolve();

  constructor(folder: RecordingFolder, log: Log) {
    this.#folder = folder;
    this.#log = log;
  }

  /** Whoever writes must stop while this holds. */
  get full(): boolean {
    return this.#waitingBytes > MAX_WAITING_BYTES;
  }

  /** `cells` is not copied, and must never change. */
  begin(name: string, cells: Uint8Array): SpooledFile {
    const file = new SpooledFile(name);
    this.#enqueue(file, 0, async () =>
      this.#folder.append(name, Buffer.concat([FILE_HEADER, await file.packer.pack(cells)])),
    );
    return file;
  }

  write(file: SpooledFile, records: Uint8Array): void {
    this.#enqueue(file, records.length, async () => {
      const block = await file.packer.pack(records);
      await this.#folder.append(file.name, block);
      file.recordBytes += block.length;
    });
  }

  finish(file: SpooledFile): void {
    this.#enqueue(file, 0, () => this.#folder.finish(file.name));
  }

  /** Resolves when all that was given so far is written or given up. */
  drained(): Promise<void> {
    return this.#last;
  }

  #enqueue(file: SpooledFile, bytes: number, work: () => Promise<void>): void {
    this.#waitingBytes += bytes + BLOCK_OVERHEAD_BYTES;
    this.#last = this.#last.then(async () => {
      try {
        if (!file.failed) await work();
      } catch (err) {
        file.failed = true;
        this.#log.error({ err, file: file.name }, "a recording could not be written; it will have a gap");
        await this.#folder.finish(file.name).catch(() => {});
      }
      this.#waitingBytes -= bytes + BLOCK_OVERHEAD_BYTES;
    });
  }
}
