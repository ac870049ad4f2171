import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { createLog } from "../../../rooms/base/log.js";
import type { GameMap, Portal } from "../../../shared/map/game-map.js";
import { cellCenter, cellOf, GRID_SIZE, samePlace } from "../../../shared/math/geometry.js";
import { type Random, seededRandom } from "../../../shared/math/random.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { connect, type Player } from "../../../src/client/index.js";
import { type Actor, loadMaps, MapRoom, type Refusal, startServer } from "../../../src/index.js";
import { randomItinerary, routeLength, type Stage } from "./itinerary.js";

const FILES = [
  "tiled/phaser/examples/post-1/assets/tilemaps/tuxemon-town.json",
  "tiled/excalibur/example/orthogonal-infinite/orthogonal-infinite.tmj",
  "movingai/TheFrozenSea.map",
  "tiled/manaworld/maps/009-1.tmx",
  "tiled/manaworld/maps/009-2.tmx",
];
const CELLS_PER_SECOND = 12;
const WALK_SECONDS = 30;
/** Past the 30 s that one claim may cover, so that the client has to send the route in pieces. */
const LONG_ROUTE_SECONDS = 34;
const SPARE_MS = 15_000;

// The server's own view, by session.
const actors = new Map<string, Actor>();
const portalsTaken = new Map<string, Portal>();
const refusals: string[] = [];

class WatchedRoom extends MapRoom {
  override onEnter(player: Actor): void {
    actors.set(player.id, player);
  }

  override onPortal(player: Actor, portal: Portal): void {
    portalsTaken.set(player.id, portal);
  }

  override onRefusal(_player: Actor, { reason }: Refusal): void {
    refusals.push(`${this.map.name}: a request was refused as ${reason}`);
  }
}

async function waitFor(bot: Player, { to, lengthCells }: Stage, arrived: () => boolean): Promise<void> {
  if (!(await holdsWithin((1000 * lengthCells) / CELLS_PER_SECOND + SPARE_MS, arrived)))
    throw new Error(`${bot.map.name}: a bot did not reach (${to.x}, ${to.y})`);
}

async function walk(bot: Player, stages: readonly Stage[]): Promise<string> {
  for (const stage of stages) {
    const goal = cellCenter(stage.to.x, stage.to.y);
    bot.moveTo(goal);
    await waitFor(bot, stage, () => samePlace((actors.get(bot.id) as Actor).position, goal));
  }
  const cells = stages.reduce((sum, { lengthCells }) => sum + lengthCells, 0);
  const negative = stages.filter(({ to }) => to.x < 0 || to.y < 0).length;
  const routes = stages.length === 1 ? "one route" : `${stages.length} routes`;
  return `${bot.map.name}: ${routes}, ${Math.round(cells)} cells, ${Math.round(cells / CELLS_PER_SECOND)} s${negative ? `, ${negative} of them to negative cells` : ""}`;
}

async function warp(bot: Player, stage: Stage, target: string): Promise<string> {
  const { id, map } = bot;
  bot.moveTo(cellCenter(stage.to.x, stage.to.y));
  await waitFor(bot, stage, () => bot.map.name === target);
  const portal = portalsTaken.get(id) as Portal;
  const { cell } = actors.get(bot.id) as Actor;
  const way = `${map.name} (${portal.x}, ${portal.y}) to ${target} (${cell.x}, ${cell.y})`;
  if (!portal.cell || !samePlace(cell, portal.cell)) throw new Error(`${way} is not where the warp leads`);
  return way;
}

/** Plans everything before anyone walks: the searches would hold up the server, which is in this process. */
async function planWalks(
  maps: readonly GameMap[],
  joinOn: (map: GameMap) => Promise<Player>,
  random: Random,
): Promise<(() => Promise<string>)[]> {
  const [town, infinite, sea, outside, inside] = maps;
  const walks: (() => Promise<string>)[] = [];
  const longCells = LONG_ROUTE_SECONDS * CELLS_PER_SECOND;
  for (const [map, stageCells] of [
    [town, [5, 50]],
    [infinite, [5, 80]],
    [sea, [20, 100]],
    [sea, [longCells, 1.2 * longCells]],
  ] as const) {
    const bot = await joinOn(map);
    const stages = randomItinerary(
      map.grid,
      cellOf(bot.position),
      stageCells,
      WALK_SECONDS * CELLS_PER_SECOND,
      random,
    );
    walks.push(() => walk(bot, stages));
  }
  const walksBefore = walks.length;
  for (const portal of outside.portals.filter(({ map }) => map === inside.name)) {
    const bot = await joinOn(outside);
    const lengthCells = routeLength(outside.grid, cellOf(bot.position), portal);
    if (lengthCells === undefined)
      console.log(`skip  the warp at (${portal.x}, ${portal.y}) cannot be walked to`);
    else walks.push(() => warp(bot, { to: portal, lengthCells }, inside.name));
  }
  if (walks.length === walksBefore) throw new Error(`no warp from ${outside.name} can be walked to`);
  return walks;
}

async function run(folder: string, { seed }: { seed: number }): Promise<void> {
  const maps = loadMaps(FILES.map((file) => join(folder, file)));
  const random = seededRandom(seed);
  const data = await mkdtemp(join(tmpdir(), "truestep-walks-"));
  const speed = CELLS_PER_SECOND * GRID_SIZE;
  const log = createLog("error");
  const server = await startServer({ maps, room: WatchedRoom, speed, port: 0, data, random, log });
  const bots: Player[] = [];
  const joinOn = async (map: GameMap): Promise<Player> => {
    const bot = await connect({ url: server.url, map: map.name });
    bots.push(bot);
    return bot;
  };
  try {
    const walks = await planWalks(maps, joinOn, random);
    await Promise.all(walks.map(async (start) => console.log(`ok    ${await start()}`)));
    if (refusals.length > 0) throw new Error(`${refusals[0]} (${refusals.length} refusals in all)`);
    console.log(`${walks.length} walks, no refusal`);
  } finally {
    await Promise.all(bots.map((bot) => bot.leave()));
    await server.close();
    await rm(data, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("walks")
    .description(
      "Has bots walk on public maps and through their warps, over real sockets. Fails on any refusal.",
    )
    .argument("<folder>", "the folder of public maps, with tiled/ and movingai/ in it")
    .option("--seed <number>", "picks the spawns and the points", wholeNumber(0, 2 ** 31), 1)
    .action(run),
);
