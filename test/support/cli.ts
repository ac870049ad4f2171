import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { onTestFinished } from "vitest";
import { packagePath } from "../../src/package-root.js";
import { tempFolder } from "./temp.js";

const MAIN = packagePath("dist/src/cli/main.js");

/** Runs the built command to its end. */
export function truestep(args, options = {}) {
  return spawnSync(process.execPath, [MAIN, ...args], {
    encoding: "utf8",
    timeout: 50_000,
    cwd: tempFolder(),
    ...options,
  });
}

/** Runs the built `truestep serve` on a free port, and kills it when the test ends. */
export async function serveProcess(args = [], { env = {}, cwd = tempFolder() } = {}) {
  const child = spawn(process.execPath, [MAIN, "serve", "--port", "0", ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  const exited = once(child, "close").then(([code, signal]) => ({ code, signal }));
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  onTestFinished(() => stop("SIGKILL"));
  const output = { stdout: "", stderr: "" };
  child.stderr.on("data", (chunk) => {
    output.stderr += chunk;
  });
  const url = await new Promise((resolve, reject) => {
    child.stdout.on("data", (chunk) => {
      output.stdout += chunk;
      const [, found] = /listening on (\S+)\n/.exec(output.stdout) ?? [];
      if (found) resolve(found);
    });
    exited.then(() => reject(new Error(`the server ended: ${output.stderr}`)));
  });
  return { url, child, output, stop, exited };
}
