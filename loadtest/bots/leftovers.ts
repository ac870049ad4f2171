import type { ChildProcess } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";

// Child processes and temporary folders that must not outlive this process, however it ends.

const children = new Set<ChildProcess>();
const folders = new Set<string>();

process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  for (const folder of folders) removeFolder(folder);
});

/** Node skips its exit handlers when a signal ends it. `softer` may take a signal and return true. */
export function exitOnSignals(softer?: () => boolean): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
    process.on(signal, () => softer?.() || process.exit(128 + constants.signals[signal]));
  }
}

/** Returns a function that ends the child sooner, and resolves when it has gone. */
export function killAtExit(child: ChildProcess): () => Promise<void> {
  children.add(child);
  const gone = new Promise<void>((resolve) => {
    child.once("exit", () => resolve()).on("error", () => child.pid === undefined && resolve());
  }).then(() => void children.delete(child));
  return () => {
    child.kill("SIGKILL");
    return gone;
  };
}

export function temporaryFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "truestep-load-"));
  folders.add(folder);
  return folder;
}

export function removeFolder(folder: string): void {
  rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  folders.delete(folder);
}
