import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { distance, GRID_SIZE, type Point } from "../../../shared/index.js";
import { runProgram } from "../../../src/cli/run.js";
import { connect, createGuestKey } from "../../../src/client/index.js";
import { npm, pack } from "../package/commands.js";
import { WindowsNode, type WindowsProcess } from "./wine.js";

const SERVE = ["node_modules/truestep/dist/src/cli/main.js", "serve", "--port", "0"];
const PATIENCE_MS = 120_000;
/** Two batches of saves. */
const SAVED_AFTER_MS = 4500;

/** Windows would refuse to remove the folder if a file in it were still open. */
const OPEN_AND_CLOSE = `
import { rmSync } from "node:fs";
import { loadMaps, startServer } from "truestep";

for (let count = 0; count < 3; count++) {
  const server = await startServer({ maps: loadMaps(["node_modules/truestep/maps"]), port: 0, data: "passing" });
  await server.close();
}
rmSync("passing", { recursive: true });
console.log(process.platform, process.version);
`;

async function urlOf(server: WindowsProcess): Promise<string> {
  const url = (): string | undefined => /^listening on (\S+)$/m.exec(server.output())?.[1];
  await holdsWithin(PATIENCE_MS, () => url() !== undefined || server.child.exitCode !== null);
  return url() ?? assert.fail(`the server did not start: ${server.output()}`);
}

/** Joins, expects to be at `from`, walks a cell, and gives where that is. */
async function walk(url: string, guestKey: string, from: Point | undefined): Promise<Point> {
  const player = await connect({ url, guestKey, reconnectMs: 0 });
  const isNear = (place: Point): boolean => distance(player.debug.serverPosition, place) < GRID_SIZE / 4;
  assert(!from || isNear(from), `the player is at ${JSON.stringify(player.position)}, not where they were`);
  const goal = { x: player.position.x + GRID_SIZE, y: player.position.y };
  player.moveTo(goal);
  assert(await holdsWithin(PATIENCE_MS, () => isNear(goal)), "the player did not walk");
  return goal;
}

async function play(node: WindowsNode, game: string): Promise<void> {
  const guestKey = createGuestKey();
  let place: Point | undefined;
  for (const end of ["Ctrl-C", "a crash", "Ctrl-C"]) {
    const server = node.start(game, ...SERVE);
    const url = await urlOf(server);
    assert((await fetch(url)).ok, "the page is not served");
    const found = place ? "found the player where they were" : "made a store";
    place = await walk(url, guestKey, place);
    if (end === "a crash") {
      const second = node.start(game, ...SERVE);
      await second.exited;
      assert.match(second.output(), /another process is using its folder/);
      await sleep(SAVED_AFTER_MS);
    }
    // Wine makes a Ctrl-C of SIGINT.
    server.child.kill(end === "Ctrl-C" ? "SIGINT" : "SIGKILL");
    assert.equal(await server.exited, end === "Ctrl-C" ? 0 : null, server.output());
    console.log(`started, ${found}, walked them, and ended by ${end}`);
  }
}

async function check(options: { node: string }): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "truestep-windows-"));
  let node: WindowsNode | undefined;
  try {
    node = new WindowsNode(scratch, options.node);
    const game = join(scratch, "my game");
    mkdirSync(game);
    writeFileSync(join(game, "package.json"), '{"type": "module", "private": true}');
    npm(game, "install", "--os=win32", "--cpu=x64", "--ignore-scripts", pack(scratch));
    await play(node, game);

    writeFileSync(join(game, "passing.js"), OPEN_AND_CLOSE);
    const passing = node.start(game, "passing.js");
    assert.equal(await passing.exited, 0, passing.output());
    const [host] = /^win32 v.*/m.exec(passing.output()) ?? assert.fail(passing.output());
    console.log(`a program started and closed three servers, and removed their folder, on ${host}`);
  } finally {
    await node?.close();
    rmSync(scratch, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-windows")
    .description("run the packed product on Node for Windows, under Wine; it needs wine64 and micromamba")
    .option("--node <major>", "the version of Node", "22")
    .action(check),
);
