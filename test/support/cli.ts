import { spawnSync } from "node:child_process";
import { onTestFinished } from "vitest";
import { launchServer, TRUESTEP_SCRIPT } from "../../loadtest/bots/server-process.js";
import { tempFolder } from "./temp.js";

/** Runs the built command to its end. */
export function truestep(args, options = {}) {
  return spawnSync(process.execPath, [TRUESTEP_SCRIPT, ...args], {
    encoding: "utf8",
    timeout: 50_000,
    cwd: tempFolder(),
    ...options,
  });
}

/** Runs the built `truestep serve` on a free port, and kills it when the test ends. */
export async function serveProcess(args = [], { env = {}, cwd = tempFolder() } = {}) {
  const server = launchServer(TRUESTEP_SCRIPT, ["serve", "--port", "0", ...args], { cwd, env });
  onTestFinished(() => server.stop("SIGKILL"));
  return { ...server, url: await server.listening };
}
