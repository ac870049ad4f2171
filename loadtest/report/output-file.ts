import { closeSync, openSync, writeFileSync } from "node:fs";

/** Checks now that a file can be written, rather than after a long run. Returns what writes it. */
export function outputFile(path: string): (text: string) => void {
  try {
    closeSync(openSync(path, "a"));
  } catch (error) {
    throw new Error(`cannot write ${path}: ${(error as Error).message.split(",")[0]}`);
  }
  return (text) => writeFileSync(path, text);
}
