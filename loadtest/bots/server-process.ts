import { type ChildProcess, spawn } from "node:child_process";
import { packagePath } from "../../rooms/base/package-root.js";
import { systemClock } from "../../rooms/base/system-clock.js";
import { withDeadline } from "../../shared/time/clock.js";
import { killAtExit } from "./leftovers.js";

const START_TIMEOUT_MS = 45_000;

/** The built `truestep` command. */
export const TRUESTEP_SCRIPT = packagePath("dist/src/cli/main.js");

export interface LaunchOptions {
  readonly cwd: string;
  /** Added to this process's environment. `undefined` takes a variable out. */
  readonly env?: NodeJS.ProcessEnv;
  /** Passes its stderr on to ours, instead of keeping it in `output`. */
  readonly showErrors?: boolean;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface ServerProcess {
  readonly child: ChildProcess;
  /** All that it has printed so far. */
  readonly output: { stdout: string; stderr: string };
  /** Resolves to its URL. Rejects if it ends first, or stays silent. */
  readonly listening: Promise<string>;
  readonly exited: Promise<Exit>;
  stop(signal?: NodeJS.Signals): Promise<Exit>;
}

/** Runs a Node script that prints `listening on URL`. It is killed, at the latest, when this process exits. */
export function launchServer(
  script: string,
  args: readonly string[],
  { cwd, env, showErrors }: LaunchOptions,
): ServerProcess {
  const child = spawn(process.execPath, [script, ...args], {
    cwd,
    env: { ...process.env, ...env },
    stdio: ["ignore", "pipe", showErrors ? "inherit" : "pipe"],
  });
  killAtExit(child);
  const output = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    child[stream]?.setEncoding("utf8").on("data", (text: string) => {
      output[stream] += text;
    });
  }
  const exited = new Promise<Exit>((resolve) =>
    child.on("close", (code, signal) => resolve({ code, signal })),
  );
  const announced = new Promise<string>((resolve, reject) => {
    child.stdout?.on("data", () => {
      const [, url] = /^listening on (\S+)\n/m.exec(output.stdout) ?? [];
      if (url) resolve(url);
    });
    child.on("error", reject);
    exited.then(({ code, signal }) =>
      reject(new Error(`the server ended: ${output.stderr || signal || `exit code ${code}`}`)),
    );
  });
  return {
    child,
    output,
    listening: withDeadline(systemClock, announced, START_TIMEOUT_MS, "the starting server"),
    exited,
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
  };
}
