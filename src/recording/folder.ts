import { randomBytes } from "node:crypto";
import {
  accessSync,
  appendFileSync,
  closeSync,
  constants,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  rmSync,
} from "node:fs";
import { join } from "node:path";
import { MAGIC } from "./blocks.js";

const OWN_NAME = /^\d{8}T\d{9}Z_[\w-]+_c\d+_t\d+_[0-9a-f]{8}\.tsrec$/;
const MAX_NAME_CHARACTERS = 40;

export interface FileTitle {
  readonly unixMs: number;
  readonly map: string;
  readonly channel: number;
  readonly tick: number;
}

/** Sorts by time. A map's name may hold anything, so only its plain letters and digits are used. */
export function fileNameFor({ unixMs, map, channel, tick }: FileTitle): string {
  const time = new Date(unixMs).toISOString().replace(/[-:.]/g, "");
  const safeMap = map.replace(/[^\w-]+/g, "-").slice(0, MAX_NAME_CHARACTERS) || "-";
  return `${time}_${safeMap}_c${channel}_t${tick}_${randomBytes(4).toString("hex")}.tsrec`;
}

interface OpenFile {
  readonly descriptor: number;
  bytes: number;
}

/** Keeps the recordings in a folder within a number of bytes. Every call blocks, so this runs in a worker thread. */
export class RecordingFolder {
  readonly #path: string;
  readonly #maxBytes: number;
  /** Sizes by name, in the order in which the files were finished. */
  readonly #finished = new Map<string, number>();
  readonly #writing = new Map<string, OpenFile>();
  #usedBytes = 0;

  /** Counts the recordings of earlier runs. */
  constructor(path: string, maxBytes: number) {
    this.#path = path;
    this.#maxBytes = maxBytes;
    mkdirSync(path, { recursive: true });
    accessSync(path, constants.W_OK);
    const entries = readdirSync(path, { withFileTypes: true });
    const names = entries
      .filter((entry) => entry.isFile() && OWN_NAME.test(entry.name))
      .map(({ name }) => name);
    const found: { name: string; bytes: number; writtenMs: number }[] = [];
    for (const name of names.sort()) {
      const recording = inspect(join(path, name));
      if (recording) found.push({ name, ...recording });
    }
    for (const { name, bytes } of found.sort((a, b) => a.writtenMs - b.writtenMs)) {
      this.#finished.set(name, bytes);
      this.#usedBytes += bytes;
    }
  }

  /** Creates the file at the first call. */
  append(name: string, bytes: Uint8Array): void {
    this.#makeRoom(bytes.length);
    const file = this.#writing.get(name) ?? this.#create(name);
    // Writing to a deleted file succeeds, and would lose everything until the next one.
    if (fstatSync(file.descriptor).nlink === 0) throw new Error("the file was deleted while in use");
    file.bytes += bytes.length;
    this.#usedBytes += bytes.length;
    appendFileSync(file.descriptor, bytes);
  }

  /** From now on the file may be deleted to make room. */
  finish(name: string): void {
    const file = this.#writing.get(name);
    if (!file) return;
    this.#writing.delete(name);
    this.#finished.set(name, file.bytes);
    try {
      // A failed write was counted in full.
      const { size } = fstatSync(file.descriptor);
      this.#usedBytes += size - file.bytes;
      this.#finished.set(name, size);
    } finally {
      closeSync(file.descriptor);
    }
    if (this.#finished.get(name) === 0) this.#delete(name);
  }

  #create(name: string): OpenFile {
    mkdirSync(this.#path, { recursive: true });
    const file = { descriptor: openSync(join(this.#path, name), "ax", 0o640), bytes: 0 };
    this.#writing.set(name, file);
    return file;
  }

  #makeRoom(bytes: number): void {
    const inUseBytes = [...this.#writing.values()].reduce((sum, file) => sum + file.bytes, 0);
    if (inUseBytes + bytes > this.#maxBytes)
      throw new Error(`the limit of ${this.#maxBytes} bytes is too small for the rooms being recorded`);
    for (const name of this.#finished.keys()) {
      if (this.#usedBytes + bytes <= this.#maxBytes) return;
      this.#delete(name);
    }
  }

  #delete(name: string): void {
    rmSync(join(this.#path, name), { force: true });
    this.#usedBytes -= this.#finished.get(name) ?? 0;
    this.#finished.delete(name);
  }
}

/** Gives nothing for a file that cannot be read, or only has a recording's name. */
function inspect(path: string): { bytes: number; writtenMs: number } | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const start = Buffer.alloc(MAGIC.length);
    const bytesRead = readSync(descriptor, start);
    const { size, mtimeMs } = fstatSync(descriptor);
    return start.compare(MAGIC, 0, bytesRead, 0, bytesRead) === 0
      ? { bytes: size, writtenMs: mtimeMs }
      : undefined;
  } catch {
    return undefined;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
