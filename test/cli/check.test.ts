import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test, vi } from "vitest";
import { checkCommand } from "../../src/cli/check.js";
import { MapError } from "../../src/maps/map-error.js";
import { type Files, fixture, fixturePath, folderOf, tmj } from "../maps/support.js";

function check(...args: string[]) {
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  try {
    checkCommand()
      .exitOverride()
      .configureOutput({ writeErr: () => {} })
      .parse(args, { from: "user" });
    return log.mock.calls.join("\n");
  } finally {
    log.mockRestore();
  }
}

const checkFirst = (files: Files, ...args: string[]) =>
  check(join(folderOf(files), Object.keys(files)[0]), ...args);

test("shows how the map was read, and draws it", () => {
  expect(
    check(fixturePath("inn.tmx")),
  ).toBe(`inn: Tiled map, 7x4 cells from (0, 0), orthogonal tiles of 16x16 px
Blocked: 20 cells (71%)
  2 cells: layer "Collisions" (its name contains "collision")
  7 cells: layer "Walls" (an object layer of that name)
  11 cells: tiles with a true flag property
Walkable areas: 1
  8 cells, starting at (1, 1)
Spawns: 1
  (1, 1) "Café spawn": its name contains "spawn"
Portals: 1
  (5, 1) 1x2 to "yard" at (3, 1)

#######
#S..#P#
#.#..P#
#######
# blocked   . free   S spawn   P portal

No warnings.`);
});

test("--json prints only the map", () => {
  expect(JSON.parse(check(fixturePath("yard.txt"), "--json"))).toEqual({
    name: "yard",
    width: 7,
    height: 4,
    origin: [0, 0],
    rows: ["#######", "#...#.#", "#.#...#", "#######"],
    spawns: [{ name: "", x: 1, y: 1 }],
    portals: [],
  });
});

test("--collision-layer repeats, and a map with no free cell can still be looked at", () => {
  const layers = [
    { type: "tilelayer", name: "top", data: [1, 1, 1, 0, 0, 0] },
    { type: "tilelayer", name: "low", data: [0, 0, 0, 1, 1, 1] },
  ];
  const both = ["--collision-layer", "top", "--collision-layer", "low"];
  expect(JSON.parse(checkFirst(tmj({ layers }), "--json", ...both))).toMatchObject({
    rows: ["###", "###"],
    spawns: [],
  });
  expect(checkFirst(tmj({ layers }), ...both)).toContain("warning: every cell is blocked");
  expect(() => checkFirst(tmj({ layers }), "--collision-layer", "mid")).toThrow(MapError);
});

test.each([
  [{ "other.txt": "#?" }, 'leads nowhere: there is no map "yard"'],
  [{ "Yard.txt": "....\n...#" }, 'leads nowhere: (3, 1) is blocked on "Yard"'],
  [{ "yard.txt": "#?" }, "a portal's map cannot be read"],
])("judges a portal by the sibling files %j", (siblings, warning) => {
  expect(checkFirst({ "inn.tmx": fixture("inn.tmx"), ...siblings })).toContain(warning);
});

test("a map too wide for the terminal points to --image", () => {
  expect(checkFirst({ "a.txt": "#.".repeat(500) })).toMatch(/Walkable areas: 500.*and 495 more.*--image/s);
});

test("--image gives walls, floor, spawns and portals each a colour", () => {
  const file = join(folderOf({}), "inn.png");
  check(fixturePath("inn.tmx"), "--image", file);
  const { width, height, data } = PNG.sync.read(readFileSync(file));
  const colours = Array.from({ length: 7 }, (_, x) => data.readUInt32BE((48 * width + x * 32 + 16) * 4));
  expect([width, height]).toEqual([7 * 32, 4 * 32]);
  // The row is #S..#P#.
  expect(colours.map((colour) => colours.indexOf(colour))).toEqual([0, 1, 2, 2, 0, 5, 0]);
});

test("--image refuses another extension, and a missing folder", () => {
  const folder = folderOf({});
  expect(() => check(fixturePath("yard.txt"), "--image", join(folder, "a.tmx"))).toThrow("must end in .png");
  expect(() => check(fixturePath("yard.txt"), "--image", join(folder, "no/a.png"))).toThrow("no such folder");
});

test("names from the file cannot steer the terminal", () => {
  const name = "spawn\x1b[2J\x9b\n";
  const files = tmj({ layers: [{ type: "objectgroup", name, objects: [{ name: `${name}x` }] }] });
  for (const output of [checkFirst(files), checkFirst(files, "--json")]) {
    expect(output).toContain("spawn\\u001b[2J\\u009b");
    expect(output.replaceAll("\n", "")).not.toMatch(/\p{Cc}/u);
  }
});

test("lists and draws terrain", () => {
  const image = join(folderOf({}), "marsh.png");
  const text = check(fixturePath("marsh.tmx"), "--image", image);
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

  const { terrain } = JSON.parse(check(fixturePath("marsh.tmx"), "--json"));
  expect(terrain.kinds[0]).toEqual({ name: "swamp", speed: 0.4 });
  expect(terrain.rows[2]).toEqual([3, 3, 3, 3, 3, 3, 3, 4, 0, 0]);
});
