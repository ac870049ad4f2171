import { statSync } from "node:fs";
import { checkLength } from "./sqlite-file.js";

/**
 * Notices what is done to a database's files behind SQLite's back. It would go on reading from its cache
 * and writing to deleted files, and report success. The files are never opened here, because on POSIX
 * closing any descriptor of a file ends the process's locks on it.
 */
export class SqliteFileWatch {
  readonly #file: string;
  readonly #checkIntegrity: () => void;
  readonly #inodes = new Map<string, bigint | undefined>();
  /** The main file's size and time when it was last known to be sound. */
  #soundStamp: string;

  constructor(file: string, checkIntegrity: () => void) {
    this.#file = file;
    this.#checkIntegrity = checkIntegrity;
    this.#soundStamp = this.#stamp();
    this.include(file);
    this.include(`${file}-wal`);
  }

  /** From now on, this path must lead to the file that it leads to now. */
  include(path: string): void {
    this.#inodes.set(path, inodeOf(path));
  }

  /** Does `work`, or throws if the files are not those that were opened. */
  guard<T>(work: () => T): T {
    for (const [path, inode] of this.#inodes) {
      if (inodeOf(path) !== inode)
        throw new Error(`${path} was removed or replaced while in use. Put it back, or restart the server`);
    }
    // Another connection's checkpoint changes the file too, so a change alone is no fault.
    if (this.#stamp() !== this.#soundStamp) this.#checkIntegrity();
    try {
      return work();
    } finally {
      this.#soundStamp = this.#stamp();
    }
  }

  #stamp(): string {
    const { size, mtimeNs } = statSync(this.#file, { bigint: true });
    checkLength(Number(size));
    return `${size} ${mtimeNs}`;
  }
}

function inodeOf(path: string): bigint | undefined {
  return statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
}
