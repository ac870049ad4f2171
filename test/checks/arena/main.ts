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
  const folder = mkdtempSync(join(tmpdir(), "truestep-arena-"));
  try {
    const filter = (path: string): boolean => !LEFTOVERS.test(basename(path));
    cpSync(packagePath("examples/arena"), folder, { recursive: true, filter });
    pack(folder);
    npm(folder, "install");
    npm(folder, "run", "build");
    await play(folder, screenshots);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-arena")
    .description("install the arena outside the repository, and play it in Chromium by mouse and by touch")
    .option("--screenshots <folder>", "where to leave pictures of the pages")
    .action(check),
);
