import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { cellCenter, cellOf } from "../../shared/index.js";
import { mapOptionsOf } from "../../src/cli/arguments.js";
import { portalWarnings } from "../../src/maps/links.js";
import { loadMap, loadMaps } from "../../src/maps/load.js";
import { openWorld } from "../support/world.js";
import {
  csvLayer,
  element,
  fixturePath,
  folderOf,
  load,
  properties,
  refusal,
  rowsOf,
  tileset,
  tmx,
} from "./support.js";
import { mapText, marker } from "./world-support.js";

const input = (name: string) => fixturePath(`inputs/${name}`);
const rows = (map) => map.grid.toRows().join(" ");
const rulesOf = (text: string, flags = {}) =>
  mapOptionsOf({ rules: join(folderOf({ "rules.mjs": text }), "rules.mjs"), ...flags });

async function placeAfter(maps, from: string, x: number, y: number) {
  const world = await openWorld({ maps });
  const ada = await world.join({ map: from });
  ada.moveTo(cellCenter(x, y));
  await world.step(60);
  return [ada.map.name, cellOf(ada.position)];
}

describe("what other games' conventions give", () => {
  test.each([
    ["overlay-layer-false.tmj", "..#.. ..... ..#..", []],
    ["bridge-over-water.tmj", "..#.. ..#.. ..#..", [/false flag lies over a wall at \(2, 1\).*wallFrom/]],
    ["raised-tile.tmj", "....# ..... .....", [/^layer "Canopy": by "z" it is on an upper floor/]],
    ["two-floors.tmj", "....# ..... .....", [/^layer "collision_upper": by "layer_index"/]],
    ["no-ground.tmj", "..#.# ..#.. ..#..", []],
    ["monster-spawn.tmj", "....# ..... .....", [/"spawngroup", so it may be a spawn of monsters.*spawnFrom/]],
    ["project-classes/t.tmx", "...", [/no walls/]],
  ])("%s", (name, expected, warnings) => {
    const map = loadMap(input(name));
    expect([rows(map), map.warnings]).toEqual([
      expected,
      warnings.map((each) => expect.stringMatching(each)),
    ]);
    expect(map.spawns).not.toContainEqual(expect.objectContaining({ x: 3, y: 1 }));
  });

  test("without ge_collide, walking off what is drawn is a warning", () => {
    const map = load({
      "a.tmj": readFileSync(input("no-ground.tmj"), "utf8").replace("ge_collide", "solid"),
    });
    expect(map.warnings).toEqual([expect.stringContaining("walk off what is drawn, as at (2, 0)")]);
  });

  const solid = tileset({}, element("tile", { id: 0 }, properties({ solid: true })));
  const layers = (...values) =>
    tmx(
      { height: 1 },
      solid,
      ...values.map((each, at) =>
        csvLayer(
          "l",
          [0, 1, 2].map((x) => (each.bare || x !== at ? 0 : 1)),
          properties(each),
        ),
      ),
    );
  test.each([
    [[{ z: 0, bare: true }, { z: 1 }, { z: 1 }], ".##"],
    [[{ z: -1, bare: true }, {}, { z: 2 }], ".#."],
    [[{ ge_charLayer: "ground" }, {}, { ge_charLayer: "bridge", bare: true }], "#.."],
    [[{ ge_charLayer: "ground" }, {}], "##."],
  ])("the lowest floor with walls is walked: %j", (values, row) => {
    expect(rowsOf(layers(...values))).toEqual([row]);
  });

  test.each([
    ["types.xml", readFileSync(input("project-classes/objecttypes.xml"))],
    ["types.json", '[{"name":"Rock","properties":[{"name":"solid","type":"bool","value":true}]}]'],
  ])("a project's %s gives defaults", (name, content) => {
    const project = JSON.stringify({ objectTypesFile: name });
    const map = readFileSync(input("project-classes/t.tmx"));
    expect(rowsOf({ "t.tmx": map, "p.tiled-project": project, [name]: content })).toEqual([".#."]);
  });

  test("a portal may name any object of the other map", async () => {
    const maps = loadMaps([input("named-warp")]);
    expect([...maps.flatMap((map) => map.warnings), ...portalWarnings(maps)]).toEqual([]);
    expect(await placeAfter(maps, "yard", 3, 1)).toEqual(["vault", { x: 3, y: 2 }]);
    expect(portalWarnings([maps[0]])).toEqual([
      expect.stringContaining('"ladder foot" has no "map" property'),
    ]);
  });

  test("a portal's destination that is not read is said", () => {
    const text = mapText(["S.#"], marker(1, 0, { type: "warp" }, { dest_map: "inn", dest_anchor: "bar" }));
    expect(load({ "a.tmx": text }).warnings).toEqual([expect.stringContaining('"dest_anchor" is not read')]);
  });
});

describe("wallFrom", () => {
  test.each([1, 2])("frees a bridge, at %i cells a tile", (cellsPerTile) => {
    const wallFrom = (tiles) => tiles.at(-1)?.properties.collision;
    const { grid, warnings } = loadMap(input("bridge-over-water.tmj"), { wallFrom, cellsPerTile });
    const column = [0, 1, 2].map((y) => grid.blocked(3 * cellsPerTile - 1, y * cellsPerTile));
    expect([column, warnings]).toEqual([[true, false, true], []]);
  });

  test("is asked about every spot, with its tiles from the bottom up", () => {
    const asked = new Map();
    const wallFrom = (tiles, { x, y }, map) => {
      asked.set(`${map} ${x},${y}`, tiles);
      return x === 1 ? true : undefined;
    };
    const map = loadMap(input("raised-tile.tmj"), { wallFrom });
    expect([rows(map), asked.size, map.blockedBy.at(-1)]).toEqual([
      ".#..# .#... .#...",
      15,
      { rule: "wallFrom", cells: 3 },
    ]);
    expect(asked.get("raised-tile 2,1")).toEqual([
      { class: "", properties: {}, layer: { name: "Ground", properties: {} } },
      { class: "", properties: { collision: true }, layer: { name: "Canopy", properties: { z: 1 } } },
    ]);
  });
});

test("spawnFrom makes and unmakes spawns, and leaves the rest", () => {
  const objects = [{ name: "bed" }, { name: "start" }, { name: "mat" }, { name: "door", type: "arrival" }];
  const text = mapText(["....#"], ...objects.map((each, x) => marker(x, 0, each)));
  const answers = { bed: true, start: false, mat: { name: "porch", arrivalOnly: true } };
  expect(load({ "a.tmx": text }, { spawnFrom: ({ name }) => answers[name] }).spawns).toEqual([
    { name: "bed", x: 0, y: 0 },
    { name: "porch", x: 2, y: 0, arrivalOnly: true },
    { name: "door", x: 3, y: 0, arrivalOnly: true },
  ]);
});

test.each(["wallFrom", "spawnFrom"])("an answer of %s that means nothing is refused", (option) => {
  const files = { "a.tmx": mapText(["..#"], marker(0, 0, {})) };
  for (const rule of [() => "yes", async () => true])
    expect(refusal(files, { [option]: rule })).toContain(`${option} must return true, false`);
});

describe("--rules", () => {
  test("makes both portals of paired exits", async () => {
    const options = await rulesOf(`export default {
      portalFrom: ({ class: kind, properties }) =>
        kind === "mapchange" ? { map: properties.map, spawn: properties.place } : undefined,
    };`);
    const maps = loadMaps([input("paired-exits")], options);
    expect([...maps.flatMap((map) => map.warnings), ...portalWarnings(maps)]).toEqual([]);
    expect(await placeAfter(maps, "yard", 4, 1)).toEqual(["lane", { x: 0, y: 2 }]);
    expect(await placeAfter(maps, "lane", 0, 1)).toEqual(["yard", { x: 4, y: 2 }]);
  });

  test("gives way to flags", async () => {
    const text = 'export default { collisionLayers: ["a"], cellsPerTile: 2 };';
    expect(await rulesOf(text, { collisionLayer: ["b"], cellsPerTile: 4 })).toMatchObject({
      collisionLayers: ["a", "b"],
      cellsPerTile: 4,
    });
  });

  test.each([
    ["export const wallFrom = () => true;", "its default export must be load options"],
    ["export default { wallsFrom() {} };", '"wallsFrom" is no load option'],
    ["export default { wallFrom: true };", "wallFrom must be a function"],
    ["export default { wallFrom: (tiles) => tiles[9].class };", "wallFrom: Cannot read properties"],
  ])("names its file and the mistake in %s", async (text, cause) => {
    const loading = rulesOf(text).then((options) => loadMap(input("no-ground.tmj"), options));
    await expect(loading).rejects.toThrow(`rules.mjs: ${cause}`);
  });
});

test("a misspelt option, one path for a list, and a portal's bare x and y are said", () => {
  const files = { "map.tmx": mapText(["S.#"], marker(1, 0, { type: "gate" })) };
  expect(() => load(files, { wallfrom: () => true })).toThrow('"wallfrom" is no load option');
  expect(() => loadMaps("maps")).toThrow("loadMaps() needs a list of paths");
  expect(load(files, { portalFrom: () => ({ map: "inn", x: 1, y: 2 }) }).warnings).toEqual([
    expect.stringContaining("the x and y that portalFrom returned are not read"),
  ]);
});
