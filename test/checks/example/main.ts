import assert from "node:assert/strict";
import { join } from "node:path";
import { Command } from "commander";
import { runProgram } from "../../../src/cli/run.js";
import { hasPidNamespaces, stopAsFirstProcess } from "../../support/first-process.js";
import { expectOneColyseus, npm } from "../package/commands.js";
import { withInstalled } from "./installed.js";
import { play } from "./play.js";

async function check(folder: string, screenshots?: string): Promise<void> {
  expectOneColyseus(folder);
  npm(folder, "test");
  console.log("installed from the tarball: the types compile, its tests pass, and its page builds");
  await play(folder, screenshots);
  if (!hasPidNamespaces()) return console.log("SKIPPED SIGTERM, because unshare cannot make a pid namespace");
  assert.equal(await stopAsFirstProcess(folder, "npm start", join(folder, "volume")), 0);
  console.log("as a container's first process, npm start saved on SIGTERM and exited with 0");
}

await runProgram(
  new Command("check-example")
    .description("install the Phaser example outside the repository, test it, and play it in Chromium")
    .option("--screenshots <folder>", "where to leave pictures of the pages")
    .action(({ screenshots }) => withInstalled("phaser-rpg", (folder) => check(folder, screenshots))),
);
