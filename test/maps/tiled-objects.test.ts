import { basename } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { cellCenter } from "../../shared/math/geometry.js";
import { csvLayer, element, load, object, objectLayer, properties, tileset, tmj, tmx } from "./support.js";

const property = (name: string, type: string, value: unknown) => element("property", { name, type, value });

describe("map.objects", () => {
  const TYPED = {
    Gold: 12,
    rate: 0.5,
    open: false,
    note: "two\nlines",
    code: "007",
    key: 4,
    loot: { count: 3, item: { rare: true } },
    drops: [1, "axe"],
  };

  test("have their bounds in units and typed properties, from XML", () => {
    const members = (...list: string[]) => element("properties", {}, ...list);
    const values = members(
      property("Gold", "int", 12),
      property("rate", "float", 0.5),
      property("open", "bool", false),
      element("property", { name: "note" }, "two\nlines"),
      element("property", { name: "code", value: "007" }),
      property("key", "object", 4),
      element(
        "property",
        { name: "loot", type: "class" },
        members(
          property("count", "int", 3),
          element("property", { name: "item", type: "class" }, members(property("rare", "bool", true))),
        ),
      ),
      element("property", { name: "drops", type: "list" }, '<item type="int" value="1"/><item value="axe"/>'),
    );
    const chest = object({ id: 3, name: "Chest", type: "loot", x: 5, y: 10, width: 10, height: 5 }, values);
    const group = element("group", { offsetx: 10 }, objectLayer("Things", chest));
    expect(load(tmx({}, group)).objects).toEqual([
      {
        id: 3,
        name: "Chest",
        class: "loot",
        layer: "Things",
        x: 12,
        y: 8,
        width: 8,
        height: 4,
        properties: TYPED,
      },
    ]);
  });

  test("have the same properties from JSON", () => {
    const drops = [
      { type: "int", value: 1 },
      { type: "string", value: "axe" },
    ];
    const list = Object.entries({ ...TYPED, drops }).map(([name, value]) => ({ name, value }));
    const objects = [{ properties: list }, { properties: TYPED }];
    const map = load(tmj({ layers: [{ type: "objectgroup", objects }] }));
    expect(map.objects.map((found) => found.properties)).toEqual([TYPED, TYPED]);
  });

  test("inherit from their class, tile and template, in that order, and name the files", () => {
    const members = ["a", "b", "c", "d"].map((name) => ({ name, type: "string", value: "class" }));
    const project = {
      propertyTypes: [
        { name: "Chest", members: [...members, { name: "lock", propertyType: "Lock", value: { pins: 5 } }] },
        {
          name: "Lock",
          members: Object.entries({ pins: 3, rusty: true }).map(([name, value]) => ({ name, value })),
        },
      ],
    };
    const spare = element("property", { name: "spare", type: "class", propertytype: "Lock" });
    const chest = object(
      { template: "../chest.tx" },
      properties({ d: "own" }),
      element("properties", {}, spare),
    );
    const map = load({
      "maps/map.tmx": tmx({}, objectLayer("o", chest))["map.tmx"],
      "chest.tx": element(
        "template",
        {},
        element("tileset", { firstgid: 1, source: "set.tsx" }),
        object({ gid: 1 }, properties({ c: "template", d: "template" })),
      ),
      "set.tsx": tileset({}, element("tile", { id: 0, type: "Chest" }, properties({ b: "tile", c: "tile" }))),
      "game.tiled-project": JSON.stringify(project),
    });
    expect(map.objects[0].properties).toEqual({
      ...{ a: "class", b: "tile", c: "template", d: "own" },
      lock: { pins: 5, rusty: true },
      spare: { pins: 3, rusty: true },
    });
    expect(map.sources.map((file) => basename(file))).toEqual([
      "map.tmx",
      "chest.tx",
      "set.tsx",
      "game.tiled-project",
    ]);
  });

  test("contain the centres of exactly the cells that they block", () => {
    const px = (min: number, max: number) => fc.integer({ min, max });
    const boxes = fc.record({
      x: px(0, 120),
      y: px(0, 120),
      width: px(40, 70),
      height: px(40, 70),
      rotation: px(0, 359),
    });
    const shapes = fc.constantFrom("", "<ellipse/>", "<capsule/>", '<polygon points="0,0 71,3 33,31 2,67"/>');
    const grids = fc.constantFrom({}, { orientation: "isometric", tilewidth: 20 });
    fc.assert(
      fc.property(boxes, shapes, grids, (box, shape, geometry) => {
        const layer = objectLayer("walls", object(box, shape), object({ x: 0, y: 0 }));
        const { grid, objects } = load(tmx({ width: 20, height: 20, ...geometry }, layer));
        const wrong = [...grid.cells].filter((blocked, index) => {
          const { x, y } = cellCenter(index % 20, Math.floor(index / 20));
          // A centre on the very edge may go either way.
          return [-0.01, 0.01].every((dx) =>
            [-0.01, 0.01].every((dy) => objects[0].contains({ x: x + dx, y: y + dy }) !== (blocked === 1)),
          );
        });
        expect(wrong).toEqual([]);
      }),
      { numRuns: 60, seed: 15 },
    );
  });

  test("that touch share no point, and points and lines contain none", () => {
    const layer = objectLayer(
      "o",
      object({ width: 10, height: 10 }),
      object({ x: 10, width: 10, height: 10 }),
      object({ x: 10, y: 5 }, "<point/>"),
      object({}, '<polyline points="0,0 30,0 30,20 0,20"/>'),
    );
    const { objects } = load(tmx({}, layer));
    expect(objects.map((found) => found.contains({ x: 8, y: 4 }))).toEqual([false, true, false, false]);
  });
});

describe("map.tileProperties", () => {
  test("merges the tiles on a cell, the topmost winning, on an infinite map too", () => {
    const set = tileset(
      {},
      element("tile", { id: 0 }, properties({ step: "grass", dig: "yes" })),
      element("tile", { id: 1 }, properties({ step: "wood" })),
    );
    const layer = (gids: string) =>
      element(
        "layer",
        {},
        element("data", { encoding: "csv" }, element("chunk", { x: -2, y: -1, width: 4, height: 1 }, gids)),
      );
    const map = load(tmx({ infinite: 1 }, set, layer("1,1,0,1"), layer(`0,${0x80000002},0,3`)));
    const grass = { step: "grass", dig: "yes" };
    expect([-3, -2, -1, 0, 1, 2].map((x) => map.tileProperties({ x, y: -1 }))).toEqual([
      ...[{}, grass, { ...grass, step: "wood" }],
      ...[{}, grass, {}],
    ]);
  });

  test("tells apart more stacks than a byte can number", () => {
    const ids = Array.from({ length: 300 }, (_, id) => id);
    const set = tileset({}, ...ids.map((id) => element("tile", { id }, properties({ id }))));
    const map = load(
      tmx(
        { width: 300, height: 1 },
        set,
        csvLayer(
          "a",
          ids.map((id) => id + 1),
        ),
      ),
    );
    expect(ids.map((x) => Number(map.tileProperties({ x, y: 0 }).id))).toEqual(ids);
  });

  test("is empty on a text map, which has no objects", () => {
    const map = load({ "a.txt": "#." });
    expect([map.objects, map.tileProperties({ x: 0, y: 0 })]).toEqual([[], {}]);
  });
});
