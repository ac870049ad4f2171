import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Command } from "commander";
import { launchServer } from "../../../loadtest/bots/server-process.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import { runProgram } from "../../../src/cli/run.js";
import { GAME_TSC_FLAGS } from "../../support/doc-examples.js";
import { runTsc } from "../../support/tsc.js";
import { expectOneColyseus, npm, pack, run } from "./commands.js";
import { mountInTemplateApp } from "./template-app.js";

/** Older than the one in the lock file, so that a second copy would show. */
const GAMES_OWN_SDK = "@colyseus/sdk@0.18.3";

const WALKING_BOT = `
import { loadMap, MapRoom, startServer } from "truestep";
import { connect } from "truestep/client";
import { cellCenter, cellOf, distance, findPath } from "truestep/shared";

export class Game extends MapRoom {}
export const serve = (file: string) => startServer({ maps: [loadMap(file)], room: Game });

const player = await connect({ url: process.argv[2] });
const from = cellOf(player.position);
const path = [-3, 3].map((dx) => findPath(player.map.grid, from, { x: from.x + dx, y: from.y })).find(({ ok }) => ok);
if (!path?.ok) throw new Error("there is nowhere to walk");
const { x, y } = path.cells[path.cells.length - 1];
player.moveTo(cellCenter(x, y));
await new Promise((resolve) => player.on("arrive", resolve));
await new Promise((resolve) => setTimeout(resolve, 500));
if (distance(player.debug.serverPosition, cellCenter(x, y)) > 0.1) throw new Error("the server has the bot elsewhere");
await player.leave();
`;

const SIMULATED_TEST = `
import assert from "node:assert/strict";
import { loadMaps, MapRoom } from "truestep";
import { testWorld } from "truestep/testing";

class Game extends MapRoom {
  arrivals = 0;
  override onArrive(): void {
    this.arrivals++;
  }
}
const world = await testWorld({ maps: loadMaps(["node_modules/truestep/maps"]), room: Game });
const ada = await world.join({ map: "town", network: { roundTripMs: 150, jitterMs: 30 } });
const start = ada.position;
ada.moveTo({ x: start.x + 16, y: start.y });
await world.step(60);
assert.notDeepEqual(ada.position, start);
assert.deepEqual(world.room("town").actors.get(ada.id)?.position, ada.position);
assert.ok(world.room("town").arrivals > 0);
await world.close();
`;

/** Does in an empty folder what a user would. `ownPackages` are installed first, as a game's own. */
async function useAsInstalled(folder: string, source: string, ownPackages: readonly string[]): Promise<void> {
  mkdirSync(folder);
  writeFileSync(join(folder, "package.json"), '{"type": "module", "private": true}');
  if (ownPackages.length > 0) npm(folder, "install", "--save-exact", ...ownPackages);
  npm(folder, "install", source);
  expectOneColyseus(folder);
  writeFileSync(join(folder, "bot.ts"), WALKING_BOT);
  writeFileSync(join(folder, "simulated.ts"), SIMULATED_TEST);
  runTsc(folder, [...GAME_TSC_FLAGS, "bot.ts", "simulated.ts"]);
  run(folder, process.execPath, "simulated.js");
  npm(folder, "exec", "--no", "--", "truestep", "--help");

  const command = join(folder, "node_modules/truestep/dist/src/cli/main.js");
  const server = launchServer(command, ["serve", "--port", "0"], { cwd: folder, showErrors: true });
  try {
    const url = await server.listening;
    const [, script] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text()) ?? [];
    if (!script || !(await fetch(new URL(script, url))).ok) throw new Error("the page is not served");
    run(folder, process.execPath, "bot.js", url);
  } finally {
    await server.stop();
  }
}

async function check({ git }: { git?: boolean }): Promise<void> {
  const scratch = mkdtempSync(join(tmpdir(), "truestep-package-"));
  try {
    const tarball = pack(scratch);
    const strays = run(scratch, "tar", "-tzf", tarball)
      .split("\n")
      .filter((file) => /^package\/(dist\/)?(test|loadtest)\/|\.test\./.test(file));
    if (strays.length > 0) throw new Error(`the tarball holds tests or tools, such as ${strays[0]}`);
    const cases: [string, string, string[]][] = [
      ["from the tarball", tarball, []],
      [
        "beside a game's own Colyseus",
        tarball,
        ["@colyseus/core@0.18", "@colyseus/schema@5.0", GAMES_OWN_SDK],
      ],
    ];
    if (git) cases.push(["from the latest commit, by git URL", `git+${pathToFileURL(packagePath())}`, []]);
    for (const [index, [label, source, ownPackages]] of cases.entries()) {
      await useAsInstalled(join(scratch, `game${index}`), source, ownPackages);
      console.log(
        `installed ${label}: one Colyseus, the types compile, a test world runs, the page is served and a bot walks`,
      );
    }
    await mountInTemplateApp(join(scratch, "template"), tarball);
    console.log(
      "mounted in an app like Colyseus's template: its lobby gives a seat, and its rooms are as before",
    );
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("check-package")
    .description("install Truestep in empty folders and use it there")
    .option("--git", "also install the latest commit by a git URL")
    .action(check),
);
