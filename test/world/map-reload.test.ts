import fc from "fast-check";
import { expect, test } from "vitest";
import { socketlessZone } from "../../loadtest/bench/offline/socketless-zone.js";
import { runTick } from "../../rooms/engine/tick.js";
import { cellCenter, Terrain } from "../../shared/index.js";
import { lineBlocked, pointBlocked } from "../../shared/map/line.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { MapRoom } from "../../src/index.js";
import { replayFile } from "../../src/recording/replay.js";
import { recording } from "../recording/support.js";
import { mapOf, openMap, randomGrid, rectangle, terrainMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { guestKey } from "./support.js";

class Game extends MapRoom {
  heard = [];
  onAreaEnter(_actor, { name }) {
    this.heard.push(`+${name}`);
  }
  onAreaLeave(_actor, { name }) {
    this.heard.push(`-${name}`);
  }
  onMapReload(previous) {
    this.heard.push(`${previous.grid.width} to ${this.map.grid.width}`);
  }
  onReach() {
    this.heard.push("reach");
  }
  onRefusal(_player, { reason, excused }) {
    if (!excused) this.heard.push(reason);
  }
}

const yard = (...rows) => terrainMap("yard", rows);
const OPEN = yard("S.........", "..........", "..........");

function eventsOf(player, ...names) {
  const events = [];
  for (const name of names) player.on(name, () => events.push(name));
  return events;
}

test("a walker goes round a new wall and on over new ground, on the same connection and with no correction", async () => {
  const world = await openWorld({ maps: [OPEN], room: Game });
  const [ada, bob] = [await world.join({ network: LAG }), await world.join({ network: LAG })];
  await world.step(5);
  const events = eventsOf(ada, "map", "status", "cells", "leave", "abandon");
  ada.moveTo(cellCenter(9, 0));
  await world.step(6);
  await world.reloadMap(yard("S.....#...~~..", "......#...~~..", "..........~~.."));
  await world.step(90);
  expect([ada.position, world.actorOf(ada).position]).toEqual([cellCenter(9, 0), cellCenter(9, 0)]);
  expect([events, world.room().heard]).toEqual([["map"], ["10 to 14"]]);

  const corrections = eventsOf(ada, "correction", "refusal");
  ada.moveTo(cellCenter(13, 0));
  await world.step(60);
  expect([bob.others.get(ada.id).position, corrections]).toEqual([cellCenter(13, 0), []]);
  expect([ada.map.terrain.nameAt(10, 0), world.room().state.mapVersion]).toEqual([
    "swamp",
    ada.map.grid.version,
  ]);
});

test("every channel and instance takes it up, and whoever is in a new wall or off the map is put out", async () => {
  const world = await openWorld({
    maps: [OPEN, openMap("other", 5, 5)],
    room: Game,
    limits: { roomSize: 1 },
  });
  const players = [];
  for (let count = 0; count < 3; count++) players.push(await world.join({ map: "yard" }));
  void world
    .room("yard", 3)
    .travel(world.room("yard", 3).actors.get(players[2].id), { map: "yard", instance: "x" });
  await world.step(20);
  const rooms = [1, 2, "x"].map((which) => world.room("yard", which));
  const places = [cellCenter(3, 0), cellCenter(5, 0), cellCenter(9, 2)];
  for (const [index, room] of rooms.entries()) room.actors.get(players[index].id).teleport(places[index]);
  const boat = rooms[0].spawnNpc({ name: "Boat", at: cellCenter(5, 0), terrainSpeeds: { water: 1 } });
  const edited = yard("..##.ww", ".S#####");
  await world.reloadMap(edited);
  await world.step(10);
  expect(rooms.map(({ map }) => map === edited)).toEqual([true, true, true]);
  expect(players.map(({ position }) => position)).toEqual([
    cellCenter(4, 0),
    cellCenter(4, 0),
    cellCenter(1, 1),
  ]);
  expect([boat.position, world.room("other").heard]).toEqual([cellCenter(5, 0), []]);
  expect((await world.join({ map: "yard" })).position).toEqual(cellCenter(1, 1));
});

test("whoever is deep inside a new wall goes to a spawn", async () => {
  const world = await openWorld({ maps: [yard(`S${".".repeat(99)}`)] });
  const npcs = [33, 34].map((x) => world.room().spawnNpc({ name: "", at: cellCenter(x, 0) }));
  await world.reloadMap(yard(`S.${"#".repeat(98)}`));
  expect(npcs.map(({ cell }) => cell.x)).toEqual([1, 0]);
});

test("doors stay as the game set them through any edit, until it sets them again", async () => {
  const rows = ["S..#......"];
  const world = await openWorld({ maps: [yard(...rows)] });
  const room = world.room();
  room.openCells([{ x: 3, y: 0 }]);
  room.closeCells([5, 9].map((x) => ({ x, y: 0 })));
  const ada = await world.join();
  world.actorOf(ada).teleport(cellCenter(3, 0));
  const after = async (row) => {
    await world.reloadMap(yard(row));
    await world.step(3);
    const late = await world.join();
    expect([late.map.grid.toRows(), ada.position]).toEqual([ada.map.grid.toRows(), cellCenter(3, 0)]);
    return ada.map.grid.toRows()[0];
  };
  expect(await after("S#.#......")).toBe(".#...#...#");
  expect(await after("S....#.")).toBe(".....#.");
  expect(await after(rows[0])).toBe(".....#...#");
  room.openCells([{ x: 5, y: 0 }]);
  expect(await after("S..#.#....")).toBe(".....#...#");
  expect(await after(rows[0])).toBe(".........#");
});

test("new portals and objects count at once, but not a portal under someone's feet", async () => {
  const world = await openWorld({
    maps: [{ ...OPEN, objects: [rectangle("old", 0, 0, 80, 24)] }, openMap("cave", 5, 5)],
    room: Game,
  });
  const ada = await world.join({ map: "yard" });
  const portals = [0, 4].map((x) => ({ x, y: 0, width: 2, height: 3, map: "cave" }));
  await world.step();
  await world.reloadMap({ ...OPEN, portals, objects: [rectangle("new", 0, 0, 8, 24)] });
  ada.moveTo(cellCenter(2, 0));
  await world.step(30);
  expect([ada.map.name, ada.map.portals]).toEqual(["yard", portals]);
  expect(world.room().heard).toEqual(["+old", "10 to 10", "-old", "+new", "-new"]);
  ada.moveTo(cellCenter(4, 0));
  await world.stepUntil(() => ada.map.name === "cave");
});

test("a map that the game has edited in place is taken up too", async () => {
  const map = { ...yard("S...."), objects: [] };
  const world = await openWorld({ maps: [map], room: Game });
  const ada = await world.join();
  map.objects.push(rectangle("rug", 0, 0, 8, 8));
  map.portals.push({ x: 4, y: 0, width: 1, height: 1, map: "yard" });
  await world.reloadMap(map);
  await world.step(3);
  expect([ada.map.portals, world.room().heard]).toEqual([map.portals, ["5 to 5", "+rug"]]);
  map.grid.setBlocked(0, 0, true);
  map.spawns[0].x = 3;
  await world.reloadMap(map);
  await world.step(3);
  expect([ada.map.grid.toRows(), ada.position]).toEqual([["#...."], cellCenter(1, 0)]);
});

test("a chase goes on round the new walls, and whoever was in range does not reach again", async () => {
  const world = await openWorld({ maps: [OPEN], room: Game });
  const room = world.room();
  const [prey, near, far] = [9, 8, 0].map((x) => room.spawnNpc({ name: "", at: cellCenter(x, 0) }));
  for (const hunter of [near, far]) hunter.follow(prey, { range: 10 });
  await world.step(3);
  await world.reloadMap(yard("S...#.....", "....#.....", ".........."));
  await world.step(100);
  expect([room.heard, far.following]).toEqual([["reach", "10 to 10", "reach"], prey]);
});

test("a map that cannot be taken up is refused with its cause, and no room changes", async () => {
  const generators = { cave: () => OPEN };
  const world = await openWorld({ maps: [OPEN], generators, limits: { roomSize: 1 } });
  await world.join();
  await world.join();
  world.room("yard", 2).spawnNpc({ name: "Ogre", radius: 6 });
  for (const [map, message] of [
    ["yard.tmx", "needs a map"],
    [{ ...OPEN, name: "new" }, '"new" was not reloaded: no map of that name is served'],
    [{ ...OPEN, name: "cave" }, "it is generated"],
    [{ ...OPEN, cellsPerTile: 2 }, "takes a restart"],
    [{ ...OPEN, spawns: [] }, "at least one spawn"],
    [{ ...OPEN, portals: undefined }, "needs portals"],
    [{ ...OPEN, objects: [{ x: 0, y: 0, width: 1, height: 1 }] }, "objects.0.contains"],
    [{ ...OPEN, terrain: yard("S").terrain }, "1x1"],
    [yard("S........."), "radius 6 would fit nowhere"],
  ])
    await expect(world.reloadMap(map)).rejects.toThrow(message);
  expect([world.room().map, world.room().walls.blocked(0, 2), world.host.maps.get("yard")]).toEqual([
    OPEN,
    false,
    OPEN,
  ]);
});

test("a reload at any moment of a join, a travel or a reconnection leaves the client with the new map", async () => {
  const wide = openMap("town", 10, 3, { spawn: { x: 9, y: 0 } });
  const world = await openWorld({ maps: [OPEN, wide] });
  const edits = [yard("S#########", "..........", ".........."), yard("#S", "##", ".."), OPEN];
  let count = 0;
  const reloadAfter = (delayMs) =>
    world.clock.after(delayMs, () => world.reloadMap(edits[count++ % edits.length]));
  for (let delayMs = 0; delayMs < 1000; delayMs += 125) {
    const check = async (player) => {
      await world.step(30);
      const { grid } = world.room().map;
      expect([player.status, player.map.name, player.map.grid.toRows()]).toEqual([
        "connected",
        "yard",
        grid.toRows(),
      ]);
      expect(player.position).toEqual(world.actorOf(player).position);
      expect(pointBlocked(grid, player.position)).toBe(false);
    };
    reloadAfter(delayMs);
    const ada = await world.join({ map: "yard", guestKey, network: LAG });
    await check(ada);
    reloadAfter(delayMs);
    world.cut(ada);
    await check(ada);
    await ada.leave();
    const bob = await world.join({ map: "town", network: LAG });
    reloadAfter(delayMs);
    void world.room("town").travel(world.actorOf(bob), { map: "yard", cell: { x: 1, y: 0 } });
    await check(bob);
    await bob.leave();
  }
});

test("a hook may reload, and a room that is still getting ready hears of it afterwards", async () => {
  class Editor extends Game {
    async onReady() {
      if (this.instance) await world.reloadMap(yard("S.."));
      this.heard.push("ready");
    }
    onCellChange() {
      void world.reloadMap(yard("S...."));
      this.heard.push(`still ${this.map.grid.width}`);
    }
  }
  const world = await openWorld({ maps: [OPEN], room: Editor });
  const ada = await world.join();
  ada.moveTo(cellCenter(1, 0));
  await world.step(20);
  expect(world.room().heard).toEqual(["ready", "still 10", "10 to 5"]);
  void world.room().travel(world.actorOf(ada), { map: "yard", instance: "x" });
  await world.step(20);
  expect([world.room("yard", "x").heard, ada.map.grid.width]).toEqual([["ready", "5 to 3"], 3]);
});

test("a room in which nothing has happened for long takes it up as well", async () => {
  const world = await openWorld({ maps: [OPEN], room: Game });
  const rat = world.room().spawnNpc({ name: "Rat", at: cellCenter(5, 0) });
  await world.step(200);
  await world.reloadMap({ ...yard("S....#...."), objects: [rectangle("rug", 0, 0, 80, 8)] });
  await world.step(2);
  expect([world.room().heard, rat.cell.x, rat.entity.toX]).toEqual([["10 to 10", "+rug"], 4, 36]);
});

test("through random edits nobody touches a wall, and the recordings replay exactly", async () => {
  const { recorder, files } = await recording();
  let reloads = 0;
  fc.assert(
    fc.property(fc.integer(), (seed) => {
      const random = seededRandom(seed);
      const between = (least, most) => least + Math.floor(random() * (most - least));
      const randomMap = () => {
        const origin = { x: -between(0, 6), y: -between(0, 6) };
        const [width, height] = [between(10, 45), between(10, 20)];
        const grid = randomGrid(random, width, height, 0.15, origin);
        const cells = Uint8Array.from(grid.cells, () => pick([0, 0, 0, 0, 0, 0, 1, 2], random));
        for (let index = 0; index < 9; index++) {
          const at = (Math.floor(index / 3) - origin.y) * width + (index % 3) - origin.x;
          grid.cells[at] = cells[at] = 0;
        }
        const kinds = [
          { name: "water", speed: 0 },
          { name: "swamp", speed: pick([0.3, 2], random) },
        ];
        const terrain = random() < 0.7 ? new Terrain(width, height, kinds, cells, origin) : undefined;
        return { ...mapOf("yard", ["S"]), grid, terrain };
      };
      const served = socketlessZone({ map: randomMap(), random });
      const { zone } = served;
      const room = Object.defineProperty({ roomId: "room", channel: 1, zone }, "map", {
        get: () => zone.map,
      });
      recorder.opened(room);
      const actors = Array.from({ length: 8 }, (_, index) => {
        const profile = {
          radius: pick([0, 0, 2, 5], random),
          terrainSpeeds: pick([{}, { water: 1 }], random),
        };
        const at = cellCenter(1, 1);
        return zone.add({ key: `${index}`, name: "", isPlayer: false, at, speed: 70, allowance: 0, profile });
      });
      for (const hunter of actors.slice(4)) hunter.follow(pick(actors.slice(0, 4), random));
      for (let tick = 0; tick < 100; tick++) {
        const actor = pick(actors.slice(0, 4), random);
        const door = { x: between(3, 5), y: between(0, 5) };
        const roll = random();
        if (roll < 0.3) actor.walkTo({ x: between(-40, 320), y: between(-40, 160) });
        else if (roll < 0.4) actor.push({ x: between(-60, 60), y: between(-60, 60) }, 300);
        else if (roll < 0.5) zone.setCells([door], random() < 0.5);
        if (tick % 25 === 12) {
          const reload = served.planReload(randomMap());
          recorder.reloading(room);
          reload();
          recorder.reloaded(room);
          reloads++;
        }
        const before = actors.map(({ position }) => position);
        runTick({ zone });
        for (const [index, { body, position }] of actors.entries()) {
          if (body.ground.grid !== zone.simulation.grid) return false;
          if (
            pointBlocked(body.ground, position) ||
            lineBlocked(zone.simulation.grid, before[index], position)
          )
            return false;
        }
      }
      recorder.closed(room);
      return true;
    }),
    { numRuns: 6 },
  );
  await recorder.close();
  const reports = files().map((file) => replayFile(file));
  expect(reports.filter(({ outcome }) => outcome.kind !== "ended")).toEqual([]);
  expect(reports.filter(({ outcome }) => outcome.reason === "continued")).toHaveLength(reloads);
  expect(reports.reduce((sum, { first, last }) => sum + last.tick - first.tick, 0)).toBe(600);
});
