import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packagePath } from "../../../src/package-root.js";

export const MAP_NAME = "field";
const SPAWN_SPACING_CELLS = 8;

/** A server process of our own, on loopback. It is the only thing that these scripts send anything to. */
export interface Target {
  readonly url: string;
  /** All that it has printed to stderr. */
  stderr(): string;
  running(): boolean;
  /** Returns a reader that sums the series whose name and labels contain all of `parts`. */
  metrics(): Promise<(...parts: string[]) => number>;
  /** Resolves to the exit code. */
  stop(): Promise<number | null>;
}

/** Serves a square field with evenly spread spawns and pillars. */
export async function startTarget(sideCells: number): Promise<Target> {
  const folder = mkdtempSync(join(tmpdir(), "truestep-abuse-"));
  writeFileSync(join(folder, `${MAP_NAME}.txt`), fieldText(sideCells));
  const args = [packagePath("dist/src/cli/main.js"), "serve", `${MAP_NAME}.txt`, "--port", "0"];
  const env = { ...process.env, TRUESTEP_MONITOR_PASSWORD: "", JWT_SECRET: "" };
  const child = spawn(process.execPath, args, { cwd: folder, env });
  const exited = once(child, "close");
  process.once("exit", () => {
    child.kill("SIGKILL");
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(1));
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const [firstOutput] = await Promise.race([once(child.stdout, "data"), exited]);
  const url = /listening on (\S+)/.exec(String(firstOutput))?.[1];
  if (!url) throw new Error(`the server did not start: ${stderr}`);
  return {
    url,
    stderr: () => stderr,
    running: () => child.exitCode === null && child.signalCode === null,
    async metrics() {
      const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
      return (...parts) =>
        lines
          .filter((line) => !line.startsWith("#") && parts.every((part) => line.includes(part)))
          .reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(" "))), 0);
    },
    async stop() {
      child.kill("SIGTERM");
      return (await exited)[0];
    },
  };
}

function fieldText(sideCells: number): string {
  const cellAt = (x: number, y: number): string => {
    const [across, down] = [x % SPAWN_SPACING_CELLS, y % SPAWN_SPACING_CELLS];
    return across === 4 && down === 4 ? "S" : across === 0 && down === 0 ? "#" : ".";
  };
  const indices = Array.from({ length: sideCells }, (_, index) => index);
  return indices.map((y) => `${indices.map((x) => cellAt(x, y)).join("")}\n`).join("");
}

/** Prints each check, and ends the process: with 1 if any failed. */
export function finish(checks: Readonly<Record<string, boolean>>): void {
  const lines = Object.entries(checks).map(([what, held]) => `${held ? "ok    " : "FAILED"} ${what}\n`);
  process.stdout.write(lines.join(""), () => process.exit(Object.values(checks).every(Boolean) ? 0 : 1));
}
