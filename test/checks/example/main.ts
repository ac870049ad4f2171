import assert from "node:assert/strict";
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Command } from "commander";
import { packagePath } from "../../../rooms/base/package-root.js";
import { runProgram } from "../../../src/cli/run.js";
import { hasPidNamespaces, stopAsFirstProcess } from "../../support/first-process.js";
import { expectOneColyseus, npm, pack } from "../package/commands.js";
import { play } from "./play.js";

/** What running the example in place leaves behind. */
const LEFTOVERS = /^(node_modules|dist|truestep-data|package-lock\.json|.*\.tgz)$/;

async function check({ screenshots }: { screenshots?: string }): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "truestep-example-"));
  try {
    const filter = (path: string): boolean => !LEFTOVERS.test(basename(path));
    cpSync(packagePath("examples/phaser-rpg"), folder, { recursive: true, filter });
    pack(folder);
    npm(folder, "install");
    expectOneColyseus(folder);
    npm(folder, "test");
    npm(folder, "run", "build");
    console.log("installed from the tarball: the types compile, its tests pass, and its page builds");
    await play(folder, screenshots);
    if (!hasPidNamespaces())
      return console.log("SKIPPED SIGTERM, because unshare cannot make a pid namespace");
    assert.equal(await stopAsFirstProcess(folder, "npm start", join(folder, "volume")), 0);
    console.log("as a container's first process, npm start saved on SIGTERM and exited with 0");
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-example")
    .description("install the Phaser example outside the repository, test it, and play it in Chromium")
    .option("--screenshots <folder>", "where to leave pictures of the pages")
    .action(check),
);
