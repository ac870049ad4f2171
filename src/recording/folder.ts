import { randomBytes } from "node:crypto";
import { constants } from "node:fs";
import { access, type FileHandle, mkdir, open, readdir, rm } from "node:fs/promises";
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

/** Keeps the recordings in a folder within a number of bytes. Its calls must not overlap. */
export class RecordingFolder {
  readonly #path: string;
  readonly #maxBytes: number;
  /** Sizes by name, in the order in which the files were finished. */
  readonly #finished = new Map<string, number>();
  readonly #writing = new Map<string, { readonly handle: FileHandle; bytes: number }>();
  #usedBytes = 0;

  private constructor(path: string, maxBytes: number) {
    this.#path = path;
    this.#maxBytes = maxBytes;
  }

  /** Counts the recordings of earlier runs. */
  static async open(path: string, maxBytes: number): Promise<RecordingFolder> {
    await mkdir(path, { recursive: true });
    await access(path, constants.W_OK);
    const folder = new RecordingFolder(path, maxBytes);
    const entries = await readdir(path, { withFileTypes: true });
    const names = entries
      .filter((entry) => entry.isFile() && OWN_NAME.test(entry.name))
      .map(({ name }) => name);
    const found: { name: string; bytes: number; writtenMs: number }[] = [];
    for (const name of names.sort()) {
      const recording = await inspect(join(path, name)).catch(() => undefined);
      if (recording) found.push({ name, ...recording });
    }
    for (const { name, bytes } of found.sort((a, b) => a.writtenMs - b.writtenMs)) {
      folder.#finished.set(name, bytes);
      folder.#usedBytes += bytes;
    }
    return folder;
  }

  /** Creates the file at the first call. */
  async append(name: string, bytes: Uint8Array): Promise<void> {
    await this.#makeRoom(bytes.length);
    const file = this.#writing.get(name) ?? (await this.#create(name));
    // Writing to a deleted file succeeds, and would lose everything until the next one.
    if ((await file.handle.stat()).nlink === 0) throw new Error("the file was deleted while in use");
    file.bytes += bytes.length;
    this.#usedBytes += bytes.length;
    await file.handle.appendFile(bytes);
  }

  /** From now on the file may be deleted to make room. */
  async finish(name: string): Promise<void> {
    const file = this.#writing.get(name);
    if (!file) return;
    this.#writing.delete(name);
    // A failed write was counted in full.
    const { size } = await file.handle.stat().catch(() => ({ size: file.bytes }));
    this.#usedBytes += size - file.bytes;
    this.#finished.set(name, size);
    await file.handle.close();
    if (size === 0) await this.#delete(name);
  }

  async #create(name: string): Promise<{ readonly handle: FileHandle; bytes: number }> {
    await mkdir(this.#path, { recursive: true });
    const file = { handle: await open(join(this.#path, name), "ax", 0o640), bytes: 0 };
    this.#writing.set(name, file);
    return file;
  }

  async #makeRoom(bytes: number): Promise<void> {
    const inUseBytes = [...this.#writing.values()].reduce((sum, file) => sum + file.bytes, 0);
    if (inUseBytes + bytes > this.#maxBytes)
      throw new Error(`the limit of ${this.#maxBytes} bytes is too small for the rooms being recorded`);
    for (const name of this.#finished.keys()) {
      if (this.#usedBytes + bytes <= this.#maxBytes) return;
      await this.#delete(name);
    }
  }

  async #delete(name: string): Promise<void> {
    await rm(join(this.#path, name), { force: true });
    this.#usedBytes -= this.#finished.get(name) ?? 0;
    this.#finished.delete(name);
  }
}

/** Gives nothing for a file that only has a recording's name. */
async function inspect(path: string): Promise<{ bytes: number; writtenMs: number } | undefined> {
  const handle = await open(path, "r");
  try {
    const { buffer, bytesRead } = await handle.read(Buffer.alloc(MAGIC.length), 0, MAGIC.length, 0);
    const { size, mtimeMs } = await handle.stat();
    return buffer.compare(MAGIC, 0, bytesRead, 0, bytesRead) === 0
      ? { bytes: size, writtenMs: mtimeMs }
      : undefined;
  } finally {
    await handle.close();
  }
}
