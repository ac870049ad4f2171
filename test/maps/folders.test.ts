import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, test } from "vitest";
import { walkableAreas } from "../../src/maps/areas.js";
import { portalWarnings } from "../../src/maps/links.js";
import { loadMaps } from "../../src/maps/load.js";
import { fixture, folderOf, object, objectLayer, properties, tileset, tmx } from "./support.js";

describe("a folder", () => {
  test("gives its maps by name, and nothing else", () => {
    const folder = folderOf({
      "d.TXT": fixture("yard.txt"),
      "c.map": fixture("field.map"),
      "b.json": fixture("inn.tmj"),
      "a.tmx": fixture("inn.tmx"),
      "._a.tmx": "\0\x05",
      "a.tsx": tileset({}),
      "a.png": "PNG",
      "c.map.scen": "version 1",
      "tiles.json": '{"type": "tileset", "tilewidth": 16, "tiles": []}',
      "sprites.json": '{"frames": [], "meta": {"layers": [{"name": "body"}]}}',
      "settings.json": "// not even JSON",
      "app.js.map": '{"version": 3}',
      "README.txt": "##########\n# Maps #\n##########",
      "ideas.txt": "Add a swamp.\nMore trees.",
      "old.tmx/e.txt": "#.",
    });
    expect(loadMaps([folder]).map(({ name }) => name)).toEqual(["a", "b", "c", "d"]);
  });

  test.each([
    ["cut.json", fixture("inn.tmj").slice(0, 200), "cut short"],
    ["typo.txt", "####\n#.x#\n####", "unknown character"],
    ["digits.txt", "111\n101\n111", "unknown character"],
  ])("does not pass over the broken map %s", (name, content, cause) => {
    expect(() => loadMaps([folderOf({ "good.txt": "#.", [name]: content })])).toThrow(cause);
  });

  test("with no map is an error", () => {
    expect(() => loadMaps([folderOf({ "LICENSE.txt": "MIT" })])).toThrow(/no map .* in this folder/);
  });

  test("may not hold two maps of one name, though one file may be given twice", () => {
    const folder = folderOf({ "Inn.tmx": fixture("inn.tmx"), "inn.txt": "#." });
    expect(() => loadMaps([folder])).toThrow(/inn\.txt: two maps are named "inn"; the other is .*Inn\.tmx/);
    expect(loadMaps([join(folder, "inn.txt"), join(folder, "inn.txt")])).toHaveLength(1);
  });

  test("needs a named collision layer in only one map", () => {
    const folder = folderOf({ "inn.tmx": fixture("inn.tmx"), "yard.txt": fixture("yard.txt") });
    expect(loadMaps([folder], { collisionLayers: ["markers"] })[0].grid.blocked(5, 1)).toBe(true);
    expect(() => loadMaps([folder], { collisionLayers: ["Roofs"] })).toThrow(
      '1 other map: no layer is named "Roofs"',
    );
  });
});

describe("portals between maps", () => {
  const linked = (values: object) =>
    loadMaps([
      folderOf({
        ...tmx({}, objectLayer("o", object({ type: "portal" }, properties(values)))),
        "inn.tmx": fixture("inn.tmx"),
        "yard.txt": fixture("yard.txt"),
      }),
    ]);

  test("take the target's spelling of its name and spawn", () => {
    const maps = linked({ map: "INN", spawn: "café SPAWN" });
    expect(maps[1].portals).toMatchObject([{ map: "inn", spawn: "Café spawn" }]);
    expect(portalWarnings(maps)).toEqual([]);
  });

  test.each([
    [{ map: "moon" }, 'there is no map "moon"'],
    [{ map: "inn", spawn: "bar" }, '"inn" has no spawn or object "bar"'],
    [{ map: "inn", x: 0, y: 0 }, '(0, 0) is blocked on "inn"'],
    [{ map: "inn", x: 70, y: 0 }, '(70, 0) is outside "inn"'],
  ])("warn of %j", (values, fault) => {
    expect(portalWarnings(linked(values))).toEqual([`map: the portal at (0, 0) leads nowhere: ${fault}`]);
  });
});

describe("the bundled world", () => {
  const world = loadMaps([fileURLToPath(new URL("../../maps", import.meta.url))]);

  test("is three sound maps of one walkable area each", () => {
    expect(world.map(({ name }) => name)).toEqual(["caves", "forest", "town"]);
    expect([...world.flatMap(({ warnings }) => warnings), ...portalWarnings(world)]).toEqual([]);
    expect(world.map(({ grid }) => walkableAreas({ grid }, 1).count)).toEqual([1, 1, 1]);
  });

  test("has swamp on every map, and its outdoor spawns on roads", () => {
    const [caves, ...outdoors] = world;
    expect(caves.terrain.kinds).toEqual([{ name: "swamp", speed: 0.5 }]);
    for (const { terrain, spawns } of outdoors) {
      expect(terrain.kinds.map(({ name }) => name)).toEqual(["road", "swamp"]);
      expect(new Set(spawns.map(({ x, y }) => terrain.nameAt(x, y)))).toEqual(new Set(["road"]));
    }
  });

  test("delivers players beside a way back, never on it", () => {
    for (const map of world) {
      expect(new Set(map.portals.map((portal) => portal.map)).size).toBe(2);
      for (const { map: name, cell = { x: Number.NaN, y: Number.NaN } } of map.portals) {
        const gaps = world
          .flatMap((target) => (target.name === name ? target.portals : []))
          .filter((back) => back.map === map.name)
          .map(({ x, y, width, height }) =>
            Math.max(x - cell.x, cell.x - (x + width - 1), y - cell.y, cell.y - (y + height - 1)),
          );
        expect(Math.min(...gaps)).toBeOneOf([1, 2, 3]);
      }
    }
  });
});
