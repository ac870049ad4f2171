import { isUtf8 } from "node:buffer";
import { readFileSync, statSync } from "node:fs";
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
  // DOS tools end a file with Ctrl-Z, and some tools add a second byte-order mark.
  const text = new TextDecoder(encodingOf(bytes)).decode(bytes).replace(/^\uFEFF+/, "");
  return text.endsWith("\x1a") ? text.slice(0, -1) : text;
}

function encodingOf(bytes: Buffer): string {
  // Every format starts with ASCII, so a zero byte gives away UTF-16 that has no mark.
  if ((bytes[0] === 0xff && bytes[1] === 0xfe) || (bytes[0] !== 0 && bytes[1] === 0)) return "utf-16le";
  if ((bytes[0] === 0xfe && bytes[1] === 0xff) || (bytes[0] === 0 && bytes[1] !== 0)) return "utf-16be";
  if (isUtf8(bytes)) return "utf-8";
  const declared = /<\?xml[^>]*encoding=["']([\w-]+)/.exec(bytes.toString("latin1", 0, 200))?.[1];
  try {
    const { encoding } = new TextDecoder(declared);
    return encoding.startsWith("utf-") ? "windows-1252" : encoding;
  } catch {
    return "windows-1252";
  }
}
