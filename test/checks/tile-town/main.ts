import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { Command } from "commander";
import { packagePath } from "../../../rooms/base/package-root.js";
import { runProgram } from "../../../src/cli/run.js";
import { npm, pack } from "../package/commands.js";
import { play } from "./play.js";

/** What running the example in place leaves behind. */
const LEFTOVERS = /^(node_modules|dist|truestep-data|package-lock\.json|.*\.tgz)$/;

async function check({ screenshots }: { screenshots?: string }): Promise<void> {
  const folder = mkdtempSync(join(tmpdir(), "truestep-tile-town-"));
  try {
    const filter = (path: string): boolean => !LEFTOVERS.test(basename(path));
    cpSync(packagePath("examples/tile-town"), folder, { recursive: true, filter });
    pack(folder);
    npm(folder, "install");
    npm(folder, "run", "build");
    await play(folder, screenshots);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-tile-town")
    .description("install the tile game outside the repository, and play it in Chromium by keys and by touch")
    .option("--screenshots <folder>", "keep pictures of both pages there")
    .action(check),
);
