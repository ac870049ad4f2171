import { spawnSync } from "node:child_process";
import { packagePath } from "../../rooms/base/package-root.js";

/** Throws on any complaint. */
export function runTsc(cwd: string, args: readonly string[]): void {
  const tsc = packagePath("node_modules/typescript/bin/tsc");
  const { status, stdout, stderr, error } = spawnSync(process.execPath, [tsc, ...args], {
    cwd,
    encoding: "utf8",
  });
  if (status !== 0 || stdout !== "") throw new Error(`tsc failed: ${error?.message ?? stdout + stderr}`);
}
