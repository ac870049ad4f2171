import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, onTestFinished, test, vi } from "vitest";
import { checkCommand } from "../../src/cli/check.js";
import { MapError } from "../../src/maps/map-error.js";
import {
  type Files,
  fixture,
  fixturePath,
  folderOf,
  object,
  objectLayer,
  properties,
  tmj,
  tmx,
} from "../maps/support.js";
import { artMap, GREEN, sheetOf, tileLayer, tilesetOf, writeFiles } from "../support/art-maps.js";
import { tempFolder } from "../support/temp.js";

async function check(...args: string[]) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    await checkCommand()
      .exitOverride()
      .configureOutput({ writeErr: () => {} })
      .parseAsync(args, { from: "user" });
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

const checkFirst = (files: Files, ...args: string[]) =>
  check(join(folderOf(files), Object.keys(files)[0]), ...args);

test("shows how the map was read, and draws it", async () => {
  expect(
    await check(fixturePath("inn.tmx")),
  ).toBe(`inn: Tiled map, 7x4 cells from (0, 0), orthogonal tiles of 16x16 px
Blocked: 20 cells (71%)
  2 cells: layer "Collisions" (its name contains "collision")
  7 cells: layer "Walls" (by that name)
  11 cells: tiles with a true flag property
Walkable areas: 1
  8 cells, starting at (1, 1)
Spawns: 1
  (1, 1) "Café spawn": its name contains "spawn"
Portals: 1
  (5, 1) 1x2 to "yard" at (3, 1)
Layers drawn above the players: 0
  Not above them: "Ground", "Furniture"
  To change that, give a layer the bool property "above", true or false.

#######
#S..#P#
#.#..P#
#######
# blocked   . free   S spawn   P portal

No warnings.`);
});

test("--json prints only the map", async () => {
  expect(JSON.parse(await check(fixturePath("yard.txt"), "--json"))).toEqual({
    name: "yard",
    width: 7,
    height: 4,
    origin: [0, 0],
    rows: ["#######", "#...#.#", "#.#...#", "#######"],
    spawns: [{ name: "", x: 1, y: 1 }],
    portals: [],
  });
});

test("--collision-layer repeats, and a map with no free cell can still be looked at", async () => {
  const layers = [
    { type: "tilelayer", name: "top", data: [1, 1, 1, 0, 0, 0] },
    { type: "tilelayer", name: "low", data: [0, 0, 0, 1, 1, 1] },
  ];
  const both = ["--collision-layer", "top", "--collision-layer", "low"];
  expect(JSON.parse(await checkFirst(tmj({ layers }), "--json", ...both))).toMatchObject({
    rows: ["###", "###"],
    spawns: [],
  });
  expect(await checkFirst(tmj({ layers }), ...both)).toContain("warning: every cell is blocked");
  await expect(checkFirst(tmj({ layers }), "--collision-layer", "mid")).rejects.toThrow(MapError);
});

test.each([
  [{ "other.txt": "#?" }, 'leads nowhere: there is no map "yard"'],
  [{ "Yard.txt": "....\n...#" }, 'leads nowhere: (3, 1) is blocked on "Yard"'],
  [{ "yard.txt": "#?" }, "a portal's map cannot be read"],
])("judges a portal by the sibling files %j", async (siblings, warning) => {
  expect(await checkFirst({ "inn.tmx": fixture("inn.tmx"), ...siblings })).toContain(warning);
});

test("a map too wide for the terminal points to --image", async () => {
  expect(await checkFirst({ "a.txt": "#.".repeat(500) })).toMatch(
    /Walkable areas: 500.*and 495 more.*--image/s,
  );
});

test("--image gives walls, floor, spawns and portals each a colour", async () => {
  const file = join(folderOf({}), "inn.png");
  await check(fixturePath("inn.tmx"), "--image", file);
  const { width, height, data } = PNG.sync.read(readFileSync(file));
  const colours = Array.from({ length: 7 }, (_, x) => data.readUInt32BE((48 * width + x * 32 + 16) * 4));
  expect([width, height]).toEqual([7 * 32, 4 * 32]);
  // The row is #S..#P#.
  expect(colours.map((colour) => colours.indexOf(colour))).toEqual([0, 1, 2, 2, 0, 5, 0]);
});

test("--image refuses another extension, and a missing folder", async () => {
  const folder = folderOf({});
  await expect(check(fixturePath("yard.txt"), "--image", join(folder, "a.tmx"))).rejects.toThrow(
    "must end in .png",
  );
  await expect(check(fixturePath("yard.txt"), "--image", join(folder, "no/a.png"))).rejects.toThrow(
    "no such folder",
  );
});

test("names from the file cannot steer the terminal", async () => {
  const name = "spawn\x1b[2J\x9b\n";
  const files = tmj({ layers: [{ type: "objectgroup", name, objects: [{ name: `${name}x` }] }] });
  for (const output of [await checkFirst(files), await checkFirst(files, "--json")]) {
    expect(output).toContain("spawn\\u001b[2J\\u009b");
    expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  }
});

test("lists and draws terrain", async () => {
  const image = join(folderOf({}), "marsh.png");
  const text = await check(fixturePath("marsh.tmx"), "--image", image);
  expect(text).toContain(`Terrains: 4
  6 cells: "swamp", speed 0.4
  9 cells: "water", speed 0 (a wall)
  7 cells: "road", speed 1.5
  1 cell: "red door", speed 0 (a wall)
Walkable areas: 2`);
  expect(text).toContain(`rrrrrrre..
...sww.#..
S..www.#..
# blocked   . free   S spawn   P portal
s "swamp"   w "water"   r "road"   e "red door"`);

  const { data, width } = PNG.sync.read(readFileSync(image));
  const colourAt = (x, y) => data.toString("hex", (y * width + x) * 32 * 4, (y * width + x) * 32 * 4 + 3);
  const colours = [colourAt(2, 0), colourAt(4, 0), colourAt(0, 2), colourAt(7, 2)];
  expect(text.match(/(?<=#)\w{6}(?=: ")/g)).toEqual(colours);
  expect(new Set([...colours, colourAt(0, 0), colourAt(7, 0)]).size).toBe(6);

  const { terrain } = JSON.parse(await check(fixturePath("marsh.tmx"), "--json"));
  expect(terrain.kinds[0]).toEqual({ name: "swamp", speed: 0.4 });
  expect(terrain.rows[2]).toEqual([3, 3, 3, 3, 3, 3, 3, 4, 0, 0]);
});

/** What a check prints on both streams, and its exit status. */
async function outcome(...args: string[]) {
  const error = vi.spyOn(console, "error").mockImplementation(() => {});
  onTestFinished(() => error.mockRestore());
  const text = await check(...args);
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { text, errors: error.mock.calls.splice(0).join("\n"), status };
}

test("says which rule found each spawn, which are not for players, and when one is invented", async () => {
  expect(await check(fixturePath("conventions/named-start-and-exit.tmx"))).toContain(`Spawns: 2
  (0, 0): a tile of layer "start"
  (5, 0) "from-cellar": a tile of layer "from-cellar", which has the property "startLayer"; no new player starts here`);
  expect(await check(fixturePath("inputs/monster-spawn.tmj"))).toContain(`Spawns: 1
  (2, 1): invented, because the map has none for players
Spawns that are not for players: 1
  layer "Spawn", object 10 "cellar_rats" (it has the property "spawngroup")`);
});

test("takes the flags that its warnings name", async () => {
  const door = fixturePath("conventions/door-frame.tmx");
  expect(await check(door, "--cells-per-tile", "4")).toMatch(
    /16x16 px and 4x4 cells.*Walkable areas: 1.*No warnings/s,
  );
  await expect(check(door, "--cells-per-tile", "3")).rejects.toThrow("It must be 1, 2 or 4");
  expect(await check(fixturePath("conventions/c-flag-and-door.tmx"), "--collision-property", "c")).toContain(
    "Blocked: 3 cells",
  );
});

test("a portal that nobody can walk to is a warning, unless another portal leads there", async () => {
  const portal = (x: number, values: object) => object({ type: "portal", x, y: 10 }, properties(values));
  const parted = (...portals: string[]) =>
    tmx(
      {},
      objectLayer("walls", object({ x: 10, width: 10, height: 20 })),
      objectLayer("o", object({ name: "start" }), ...portals),
    )["map.tmx"];
  const warningsWith = async (a: string, b: string) =>
    (await check(folderOf({ "a.tmx": a, "b.tmx": b }))).match(/warning: .*/g);
  const farExit = portal(20, { map: "b" });
  expect(await warningsWith(parted(farExit), parted())).toEqual([
    expect.stringContaining('no start can reach the portal at (2, 1) to "b"'),
  ]);
  expect(await warningsWith(parted(farExit), parted(portal(0, { map: "a", x: 2, y: 0 })))).toBeNull();
  expect(await warningsWith(parted(farExit, portal(0, { x: 2, y: 0 })), parted())).toBeNull();
  expect(await warningsWith(parted(portal(20, { x: 2, y: 0 })), parted())).toHaveLength(1);
});

test("a folder gives a line for each map, and a broken one fails it without hiding the others", async () => {
  const folder = folderOf({ "a.txt": "#S", "b.txt": "#?", "c.txt": ".." });
  expect(await outcome(folder)).toEqual({
    text: `a: 2x1, 1 cell (50%) blocked, 1 spawn, 0 portals
c: 2x1, 0 cells (0%) blocked, an invented spawn, 0 portals
  warning: the map has no walls

2 maps, 1 warning; 1 file could not be read.`,
    errors: expect.stringMatching(/^error: .*b\.txt: line 1, column 2/),
    status: 1,
  });
});

test("--strict fails on a warning that is not ignored", async () => {
  const folder = folderOf({ "a.txt": "#S", "c.txt": ".." });
  const flags = [[], ["--strict"], ["--strict", "--ignore", "no walls"]];
  const statuses = [];
  for (const given of flags) statuses.push((await outcome(folder, ...given)).status);
  expect(statuses).toEqual([0, 1, 0]);
  const { text, errors, status } = await outcome(folder, "--strict", "--json");
  expect([text.split("\n").map((line) => JSON.parse(line).name), errors, status]).toEqual([
    ["a", "c"],
    "c: warning: the map has no walls",
    1,
  ]);
});

test("--verbose lists the warnings that are otherwise counted", async () => {
  const portals = [..."abcde"].map((map) => object({ type: "portal" }, properties({ map })));
  const files = tmx({}, objectLayer("o", ...portals));
  expect((await checkFirst(files)).match(/leads nowhere.*/g)).toEqual([
    expect.stringContaining("(and 4 more like it)"),
  ]);
  expect((await checkFirst(files, "--verbose")).match(/leads nowhere/g)).toHaveLength(5);
});

test("lists the layers that are drawn above the players, and how to change that", async () => {
  const above = { properties: { above: true } };
  const layers = ["Ground", "Treetops", "Canopy", "Path over grass"].map((name) =>
    tileLayer(name, 2, () => 1),
  );
  const group = { type: "group", name: "High", layers: [tileLayer("Flags", 2, () => 1)], ...above };
  const town = artMap(2, [tilesetOf("tiles.png")], [...layers, group]);
  const folder = tempFolder();
  writeFiles(folder, { "town.tmj": town, "other.tmj": town, "tiles.png": sheetOf([GREEN]) });
  expect(await check(join(folder, "town.tmj"))).toContain(`Layers drawn above the players: 5
  "Treetops": the word "treetops" in its name
  "Canopy": the word "canopy" in its name
  "Path over grass": the word "over" in its name
  "High": its property "above"
  "Flags": it is in "High"
  Not above them: "Ground"
  To change that, give a layer the bool property "above", true or false.`);
  expect(await check(folder)).toMatch(
    /drawn above the players: "Treetops", "Canopy".*bool property "above"/s,
  );
});

test("marks ledges, and knows what they cut off", async () => {
  // The player starts below a ledge that is only crossed downwards, and the portal is above it.
  const tiles = [{ id: 0, properties: { enter_from: "up", exit_from: "down" } }];
  const objects = [
    { type: "spawn", point: true, x: 8, y: 40 },
    { type: "portal", x: 0, y: 0, width: 16, height: 16, properties: { map: "hill" } },
  ];
  const layers = [tileLayer("ledges", 3, (_x, y) => Number(y === 1)), { type: "objectgroup", objects }];
  const folder = tempFolder();
  writeFiles(folder, { "hill.tmj": artMap(3, [tilesetOf("tiles.png", 1, { tiles })], layers) });
  const image = join(folder, "hill.png");
  const text = await check(join(folder, "hill.tmj"), "--image", image);
  expect(text).toMatch(/Ledges: 3 cells.*\n {2}6 cells cannot be walked to from a spawn/);
  expect(text).toContain("Walkable areas: 2\n  3 cells, starting at (0, 0)\n  3 cells, starting at (0, 2)");
  expect(text).toContain("P..\n↓↓↓\nS..");
  expect(text).toContain("no start can reach the portal at (0, 0)");
  const { data, width } = PNG.sync.read(readFileSync(image));
  const colourAt = (x, y) => data.toString("hex", 4 * (y * width + x), 4 * (y * width + x) + 3);
  expect([colourAt(48, 33), colourAt(48, 62)]).toEqual(["ff82aa", "343a48"]);
});
