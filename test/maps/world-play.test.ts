import { join } from "node:path";
import { expect, test } from "vitest";
import { cellCenter, cellOf, distance } from "../../shared/index.js";
import { loadMaps } from "../../src/maps/load.js";
import { replayFile } from "../../src/recording/replay.js";
import { memoryStore } from "../../src/store/memory-store.js";
import { recording } from "../recording/support.js";
import { mapOf } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";
import { guestKey } from "../world/support.js";
import { fixturePath, folderOf } from "./support.js";
import { mapText, marker, worldFiles } from "./world-support.js";

const FIELD = ["............", "............", "...........#"];
const WEST = mapText(["S...........", ...FIELD], marker(3, 3, { name: "gate", type: "arrival" }));
const EAST = mapText(
  ["............", ...FIELD],
  marker(3, 3, { name: "gate", type: "arrival" }),
  marker(8, 3, { name: "well" }),
  marker(11, 0, { type: "portal" }, { map: "inn" }),
);
const INN = mapText(["S.#"], marker(1, 0, { type: "portal" }, { map: "east", x: 10, y: 1 }));

function mapsWith(east = [12, 0]) {
  const folder = folderOf({ ...worldFiles({ west: [0, 0, WEST], east: [...east, EAST] }), "inn.tmx": INN });
  return { folder, maps: loadMaps([join(folder, "land.world"), folder]) };
}

const placeOf = (player) => [player.map.name, ...Object.values(cellOf(player.position))];

test("at 150 ms a player crosses a seam with no correction or pause, sees beyond it, and is chased across", async () => {
  const world = await openWorld({ maps: mapsWith().maps });
  const ada = await world.join({ network: LAG });
  const corrections = [];
  ada.on("correction", (correction) => corrections.push(correction));
  const beyond = world.room().spawnNpc({ at: cellCenter(14, 2) });
  const wolf = world.room().spawnNpc({ at: cellCenter(0, 2) });
  wolf.follow(world.actorOf(ada));
  await world.step(10);
  expect([ada.map.partAt(cellOf(ada.position)).name, ada.others.has(beyond.id)]).toEqual(["west", true]);

  ada.moveTo(cellCenter(21, 0));
  await world.step(2);
  const strides = [];
  while (cellOf(ada.position).x < 20) {
    const before = { ...ada.position };
    await world.step(1 / 3);
    strides.push(distance(before, ada.position));
    expect(strides.at(-1)).toBeGreaterThan(0.9 * (32 / 60));
  }
  await world.step(40);
  expect([corrections, ada.map.partAt(cellOf(ada.position)).name]).toEqual([[], "east"]);
  expect(world.room().map.partAt(cellOf(wolf.position)).name).toBe("east");
  expect(distance(wolf.position, ada.position)).toBeLessThan(24);
});

test("portals and travel lead to a part, by its own cells and names", async () => {
  const world = await openWorld({ maps: mapsWith().maps, entries: ["inn"] });
  const ada = await world.join({ network: LAG });
  ada.moveTo(cellCenter(1, 0));
  await world.step(40);
  expect(placeOf(ada)).toEqual(["land", 22, 1]);
  for (const [to, place] of [
    [{ map: "west", spawn: "gate" }, ["land", 3, 3]],
    [{ map: "east", spawn: "gate" }, ["land", 15, 3]],
    [{ map: "east", spawn: "Well" }, ["land", 20, 3]],
    [{ map: "east", cell: { x: 1, y: 1 } }, ["land", 13, 1]],
    [{ map: "land", cell: { x: 1, y: 1 } }, ["land", 1, 1]],
    [{ map: "inn" }, ["inn", 0, 0]],
    [{ map: "east" }, ["land", 15, 3]],
    [{ map: "east", instance: "mine", cell: { x: 2, y: 2 } }, ["land", 14, 2]],
  ]) {
    void world.room(ada.map.name).travel(world.actorOf(ada), to);
    await world.step(30);
    expect(placeOf(ada)).toEqual(place);
  }
  const room = world.room("land", "mine");
  expect(() => room.travel(room.actors.get(ada.id), { map: "west", cell: { x: 12, y: 0 } })).toThrow(
    '(12, 0) is not a cell of the map "west"',
  );
});

test("a part can be asked for, and be the entry", async () => {
  const world = await openWorld({ maps: mapsWith().maps, entries: ["east"] });
  expect(placeOf(await world.join({ map: "west" }))).toEqual(["land", 15, 3]);
});

test("a saved player is in the same place after their map joins a world, moves in it, and leaves it", async () => {
  const store = memoryStore();
  const visit = async (maps, walkTo?) => {
    const world = await openWorld({ maps, store: Object.assign(store, { close: async () => {} }) });
    const ada = await world.join({ guestKey });
    if (walkTo) ada.moveTo(walkTo);
    await world.step(60);
    const place = [ada.map.name, ada.position.x, ada.position.y];
    await world.close();
    return place;
  };
  const alone = loadMaps([join(mapsWith().folder, "east.tmx")]);
  expect(await visit(alone, cellCenter(5, 1))).toEqual(["east", 44, 12]);
  expect(await visit(mapsWith().maps)).toEqual(["land", 44 + 96, 12]);
  expect(await visit(mapsWith([-40, 7]).maps)).toEqual(["land", 44 - 320, 12 + 56]);
  expect(await visit(alone)).toEqual(["east", 44, 12]);
});

test("a reload that moves a part takes its actors and doors along, and the recordings replay", async () => {
  const { recorder, files } = await recording();
  const world = await openWorld({ maps: mapsWith().maps, observers: [recorder] });
  const [ada, bob] = [await world.join({ network: LAG }), await world.join()];
  world.room().closeCells([{ x: 18, y: 2 }]);
  ada.moveTo(cellCenter(14, 1));
  await world.step(90);
  await world.reloadMap(mapsWith([0, 4]).maps[0]);
  await world.step(20);
  expect([placeOf(ada), placeOf(bob)]).toEqual([
    ["land", 2, 5],
    ["land", 0, 0],
  ]);
  expect([ada.map.parts[1].y, ada.map.grid.blocked(6, 6)]).toEqual([4, true]);
  await world.close();
  await recorder.close();
  expect(files().length).toBeGreaterThan(0);
  for (const file of files()) expect(replayFile(file).outcome.kind).toBe("ended");
});

test("a map made in code may have parts, whose names are its own", async () => {
  const parts = ["left", "right"].map((name, index) => ({ name, x: 3 * index, y: 0, width: 3, height: 1 }));
  const strip = { ...mapOf("strip", ["S....."]), parts };
  await expect(openWorld({ maps: [strip, mapOf("left", ["S"])] })).rejects.toThrow(
    'two maps are named "left"',
  );
  await expect(openWorld({ maps: [strip], entries: ["rigth"] })).rejects.toThrow("maps: strip, left, right");
  const misplaced = { ...strip, parts: [{ ...parts[0], x: 0.5 }] };
  await expect(openWorld({ maps: [misplaced] })).rejects.toThrow('"strip" cannot be used: parts.0.x');
  const world = await openWorld({ maps: [strip], entries: ["right"] });
  expect(placeOf(await world.join())).toEqual(["strip", 4, 0]);
  expect(world.room().map.partAt({ x: 4, y: 0 })).toBe(parts[1]);
  expect(world.room().map.partAt({ x: Number.NaN, y: 0 })).toBeUndefined();
});

test("maps of one file name in two folders are served together", async () => {
  const maps = loadMaps(["north", "south"].map((folder) => fixturePath(`inputs/subfolders/${folder}`)));
  expect(maps.map(({ name, portals }) => [name, portals[0].map])).toEqual([
    ["north/main", "south/main"],
    ["south/main", "north/main"],
  ]);
  const world = await openWorld({ maps });
  const ada = await world.join({ map: "north/main" });
  ada.moveTo(cellCenter(maps[0].portals[0].x, maps[0].portals[0].y));
  await world.step(60);
  expect(ada.map.name).toBe("south/main");
});
