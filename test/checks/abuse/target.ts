import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { exitOnSignals, temporaryFolder } from "../../../loadtest/bots/leftovers.js";
import { launchServer, TRUESTEP_SCRIPT } from "../../../loadtest/bots/server-process.js";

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
  exitOnSignals();
  const folder = temporaryFolder();
  writeFileSync(join(folder, `${MAP_NAME}.txt`), fieldText(sideCells));
  const args = ["serve", `${MAP_NAME}.txt`, "--port", "0"];
  const env = { TRUESTEP_MONITOR_PASSWORD: "", JWT_SECRET: "" };
  const { child, output, listening, stop } = launchServer(TRUESTEP_SCRIPT, args, { cwd: folder, env });
  const url = await listening;
  return {
    url,
    stderr: () => output.stderr,
    running: () => child.exitCode === null && child.signalCode === null,
    async metrics() {
      const lines = (await (await fetch(`${url}/metrics`)).text()).split("\n");
      return (...parts) =>
        lines
          .filter((line) => !line.startsWith("#") && parts.every((part) => line.includes(part)))
          .reduce((sum, line) => sum + Number(line.slice(line.lastIndexOf(" "))), 0);
    },
    stop: async () => (await stop()).code,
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
