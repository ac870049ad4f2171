import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
import { decodeBuffer } from "encoding-sniffer";
import { MAX_FILE_BYTES } from "./limits.js";
import { MapError } from "./map-error.js";

const FILE_FAULTS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "no such file or folder",
  EACCES: "permission denied",
};

/** Runs a file system call, and reports its failure as a fault of that file. */
export function onDisk<T>(file: string, call: () => T): T {
  try {
    return call();
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    throw new MapError({ file }, FILE_FAULTS[code ?? ""] ?? `cannot be read (${code ?? message})`);
  }
}

/** A file's text, in whichever encoding an editor saved it, without a byte-order mark. */
export function readText(file: string): string {
  const stats = onDisk(file, () => statSync(file));
  if (!stats.isFile())
    throw new MapError({ file }, stats.isDirectory() ? "is a folder" : "is not a regular file");
  if (stats.size > MAX_FILE_BYTES) {
    const mebibytes = Math.ceil(stats.size / 2 ** 20);
    throw new MapError(
      { file },
      `the file is ${mebibytes} MiB; the limit is ${MAX_FILE_BYTES / 2 ** 20} MiB`,
    );
  }
  const bytes = onDisk(file, () => readFileSync(file));
  // Every format starts with ASCII, half of which is zeros in UTF-16. A text editor leaves XML's declaration as it was.
  const userEncoding =
    ["utf-16be", "utf-16le"][bytes.indexOf(0)] ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
  const text = decodeBuffer(bytes, { userEncoding });
  // DOS tools end a file with Ctrl-Z, and some tools add a second byte-order mark.
  return (text.endsWith("\x1a") ? text.slice(0, -1) : text).replace(/^\uFEFF+/, "");
}
