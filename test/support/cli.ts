import { spawnSync } from "node:child_process";
import { inject, onTestFinished } from "vitest";
import { launchServer, TRUESTEP_SCRIPT } from "../../loadtest/bots/server-process.js";
import { tempFolder } from "./temp.js";

/** The built command, or under `npm test` its bundle. */
export const SCRIPT = inject("truestepScript") ?? TRUESTEP_SCRIPT;

/** Runs the built command to its end. */
export function truestep(args, options = {}) {
  return spawnSync(process.execPath, [SCRIPT, ...args], {
    encoding: "utf8",
    timeout: 50_000,
    cwd: tempFolder(),
    ...options,
  });
}

/** Runs the built `truestep serve` on a free port, and kills it when the test ends. */
export async function serveProcess(args = [], { env = {}, cwd = tempFolder() } = {}) {
  const server = launchServer(SCRIPT, ["serve", "--port", "0", ...args], { cwd, env });
  onTestFinished(() => server.stop("SIGKILL"));
  return { ...server, url: await server.listening };
}

/** What a server has logged, but for its start and the warning that any busy machine brings about. */
export const complaintsOf = ({ output }) =>
  output.stderr.replace(/.*("started;|the patch rate changed with the load).*\n/g, "");
