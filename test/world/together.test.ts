import { readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { cellCenter, distance } from "../../shared/index.js";
import { pointBlocked } from "../../shared/map/line.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { MapRoom } from "../../src/index.js";
import { openRecorder } from "../../src/recording/recorder.js";
import { replayFile } from "../../src/recording/replay.js";
import { terrainMap } from "../support/maps.js";
import { runs } from "../support/runs.js";
import { tempFolder } from "../support/temp.js";
import { LAG, openWorld } from "../support/world.js";

for (const method of ["warn", "info"]) vi.spyOn(console, method).mockImplementation(() => {});

const ROWS = [
  "........#.....~~~...",
  "..S.....#.....~~~...",
  "..======.=====~~~...",
  "........#...........",
  "..www...#...........",
  "..www...............",
  "..www.......##......",
  "........#...##......",
];
const DOOR = [{ x: 8, y: 2 }];
const maps = [
  ["east", "west"],
  ["west", "east"],
].map(([name, map]) => terrainMap(name, ROWS, [{ x: 18, y: 5, width: 2, height: 3, map }]));

class Game extends MapRoom {
  onReady() {
    this.wolves = [0, 2, 5].map((radius) => this.spawnNpc({ name: "Wolf", radius, speed: 24 }));
    this.onMessage("look", (client) => {
      const player = this.actors.get(client.sessionId);
      const seen = this.seenBy(player);
      for (const actor of seen.near(seen.positionOf(player), 24))
        if (!actor.isPlayer) actor.push({ x: 9, y: 3 }, 150);
    });
  }
  onEnter(player) {
    player.setMaxPace(1.75);
    player.allowDash({ distance: 20, durationMs: 150, cooldownMs: 600 });
    for (const wolf of this.wolves) wolf.follow(player);
  }
}

function actionsOf(world, player, random) {
  const anyWay = (units = 1) => ({ x: (2 * random() - 1) * units, y: (2 * random() - 1) * units });
  const anywhere = () => ({ x: random() * 160, y: random() * 64 });
  const room = world.room(player.map.name);
  const byGame = (act) => () => room.actors.has(player.id) && act(world.actorOf(player));
  return [
    () => player.moveTo(anywhere()),
    () => player.moveTo(cellCenter(19, 6)),
    () => player.steer(anyWay()),
    () => player.stop(),
    () => player.setPace(2 * random()),
    () => player.dash(anyWay()),
    () => player.follow(pick(room.wolves, random).id),
    () => player.send("look"),
    () => random() < 0.2 && world.cut(player, 3000 * random()),
    () => room[random() < 0.5 ? "closeCells" : "openCells"](DOOR),
    byGame((actor) => actor.push(anyWay(20), 400 * random())),
    byGame((actor) => actor.setSpeed(pick([12, 32, 32, 90], random))),
    byGame((actor) => actor.setRadius(pick([0, 2, 3.5, 6], random))),
    byGame((actor) => actor.setTerrainSpeeds(pick([{}, { water: 1.2 }, { swamp: 0 }], random))),
    byGame((actor) => actor.walkTo(anywhere(), { exact: true })),
    byGame((actor) => actor.follow(pick(room.wolves, random))),
    byGame((actor) => random() < 0.3 && room.travel(actor, { map: pick(maps, random).name })),
  ];
}

test("every way of moving works with the others, under lag, travel, reconnection and replay", async () => {
  const totals = { maps: 0, files: 0 };
  const property = fc.asyncProperty(fc.nat(), async (seed) => {
    const random = seededRandom(seed);
    const folder = tempFolder();
    const recorder = await openRecorder({ folder, log: console });
    const world = await openWorld({ maps, room: Game, seed, observers: [recorder] });
    const networks = [LAG, { roundTripMs: 400, jitterMs: 100, stallMs: 2000, stallEveryMs: 20_000 }];
    const players = [];
    for (const network of networks)
      players.push(await world.join({ network, guestKey: `a key of ${network.roundTripMs} and more` }));
    for (const player of players) player.on("map", () => totals.maps++);

    for (let tick = 0; tick < 1500; tick++) {
      if (random() < 0.25) pick(actionsOf(world, pick(players, random), random), random)();
      await world.step();
      const actors = maps.flatMap(({ name }) => [...world.room(name).actors.values()]);
      expect(actors.filter(({ body, position }) => pointBlocked(body.ground, position))).toEqual([]);
      expect(players.filter(({ position }) => !Number.isFinite(position.x + position.y))).toEqual([]);
    }

    for (const player of players) world.setNetwork(player, LAG);
    for (const player of players) player.stop();
    await world.step(400);
    for (const player of players) player.moveTo(cellCenter(5, 1));
    await world.step(600);
    for (const player of players) {
      expect(player.status).toBe("connected");
      expect(distance(player.position, cellCenter(5, 1))).toBeLessThan(1e-6);
      expect(world.actorOf(player).position).toEqual(cellCenter(5, 1));
    }
    await world.close();
    await recorder.close();
    expect(world.logs.filter(({ level }) => level === "error")).toEqual([]);
    for (const file of readdirSync(folder)) {
      expect(replayFile(join(folder, file)).outcome).toEqual({ kind: "ended", reason: "closed" });
      totals.files++;
    }
  });
  await fc.assert(property, { numRuns: runs(4, 1 / 4), endOnFailure: true });
  expect(Math.min(totals.maps / 3, totals.files)).toBeGreaterThanOrEqual(runs(8, 1 / 4));
});
