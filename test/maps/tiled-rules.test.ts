import { describe, expect, test } from "vitest";
import {
  csvLayer,
  element,
  fixture,
  load,
  object,
  objectLayer,
  properties,
  refusal,
  rowsOf,
  tileset,
  tmj,
  tmx,
} from "./support.js";

const CORNER = [1, 0, 0, 0, 0, 0];
const WALLED = ["#..", "..."];
const OPEN = ["...", "..."];
const cornerBox = object({ width: 10, height: 10 });

test.each(["inn.tmx", "inn.tmj"])("%s gives its walls, spawn and portal", (name) => {
  const map = load({ [name]: fixture(name) });
  expect(map.grid.toRows()).toEqual(["#######", "#...#.#", "#.#...#", "#######"]);
  expect(map.spawns).toEqual([{ name: "Café spawn", x: 1, y: 1 }]);
  expect(map.portals).toEqual([{ x: 5, y: 1, width: 1, height: 2, map: "yard", cell: { x: 3, y: 1 } }]);
  expect(map.warnings).toEqual([]);
});

describe("collision layers", () => {
  test.each([
    ["a name containing collision", csvLayer("house-COLLISIONS-low", CORNER), WALLED],
    ["a true flag", csvLayer("a", CORNER, properties({ Solid: "True" })), WALLED],
    ["not a false flag", csvLayer("a", CORNER, properties({ solid: "false", blocked: 0 })), OPEN],
    ["objects named wall", objectLayer("Wall", cornerBox), WALLED],
    ["objects named walls", objectLayer("walls", cornerBox), WALLED],
    ["not tiles named walls", csvLayer("walls", CORNER), OPEN],
    ["not other objects", objectLayer("wallpaper", cornerBox), OPEN],
    [
      "a group's name",
      element("group", { name: "Collision" }, element("group", {}, csvLayer("a", CORNER))),
      WALLED,
    ],
    ["a group's flag", element("group", {}, properties({ blocked: 1 }), objectLayer("a", cornerBox)), WALLED],
  ])("by %s", (_, layer, rows) => {
    expect(rowsOf(tmx({}, tileset({}), layer))).toEqual(rows);
  });

  test("by option, which must name a layer", () => {
    const files = tmx({}, tileset({}), csvLayer("Trees", CORNER));
    expect(rowsOf(files, { collisionLayers: ["trees"] })).toEqual(WALLED);
    expect(refusal(files, { collisionLayers: ["Tree"] })).toBe(
      'map.tmx: no layer is named "Tree"; layers: "Trees"',
    );
    expect(load(files).warnings).toEqual([expect.stringMatching(/no walls.*--collision-layer: "Trees"/)]);
  });

  test("each rule counts a cell once, and rules may share cells", () => {
    const set = tileset({}, element("tile", { id: 1 }, properties({ collides: true })));
    const layers = [csvLayer("Collision", [1, 2, 0, 0, 0, 0]), csvLayer("Ground", [0, 2, 2, 0, 0, 0])];
    expect(load(tmx({}, set, ...layers, objectLayer("walls", cornerBox, cornerBox))).blockedBy).toEqual([
      { rule: 'layer "Collision" (its name contains "collision")', cells: 2 },
      { rule: 'layer "walls" (by that name)', cells: 1 },
      { rule: "tiles with a true flag property", cells: 2 },
    ]);
  });
});

describe("tiles", () => {
  test.each([
    ...["collides", "collision", "solid", "BLOCKED"].map((name) => [properties({ [name]: true }), WALLED]),
    [properties({ collides: false }), OPEN],
    [objectLayer("", object({ x: 1, y: 1, width: 2, height: 2 })), WALLED],
    [objectLayer("", object({ x: 1, y: 1 }, "<point/>")), OPEN],
  ] as [string, string[]][])("with %s", (content, rows) => {
    expect(rowsOf(tmx({}, tileset({}, element("tile", { id: 0 }, content)), csvLayer("a", CORNER)))).toEqual(
      rows,
    );
  });

  test("belong to the last tileset that starts at or before them", () => {
    const stale = element("tile", { id: 4 }, properties({ solid: true }));
    const second = tileset({ firstgid: 5 }, element("tile", { id: 1 }, properties({ solid: true })));
    expect(rowsOf(tmx({}, tileset({}, stale), second, csvLayer("a", [6, 5, 2, 0, 0, 0])))).toEqual(WALLED);
  });

  test("and layers are read from the older JSON", () => {
    const set = {
      firstgid: 1,
      tileproperties: { 0: { collides: "true" }, 1: { collides: "false" } },
      tiles: { 2: { objectgroup: { objects: [{ width: 4, height: 4 }] } } },
    };
    const layers = [
      { type: "tilelayer", name: "a", data: [1, 2, 3, 0, 0, 0] },
      { type: "tilelayer", name: "b", data: [0, 0, 0, 0, 2, 0], properties: { solid: true } },
    ];
    expect(rowsOf(tmj({ tilesets: [set], layers }))).toEqual(["#.#", ".#."]);
  });
});

test.each([
  [
    csvLayer("a", CORNER, properties({ solid: "top" })),
    'layer "a": the property "solid" is "top", neither true nor',
  ],
  [csvLayer("a", CORNER), "some tiles belong to no tileset"],
  [element("group", { offsetx: 20 }, csvLayer("Collision", CORNER)), "it is drawn offset by (20, 0) px"],
])("what may be a missed wall is a warning: %#", (layer, warning) => {
  expect(load(tmx({}, layer)).warnings.join("\n")).toContain(warning);
});

describe("templates", () => {
  const crate = { "t/crate.tx": element("template", {}, object({ width: 10, height: 20 })) };

  test("supply what an object leaves out", () => {
    const objects = [
      object({ template: "t/crate.tx" }),
      object({ template: "t/crate.tx", x: 20, height: 10 }),
    ];
    expect(rowsOf({ ...tmx({}, objectLayer("walls", ...objects)), ...crate })).toEqual(["#.#", "#.."]);
  });

  test("find their own tileset beside them", () => {
    const template = element(
      "template",
      {},
      element("tileset", { firstgid: 1, source: "s.tsx" }),
      object({ gid: 1 }),
    );
    const map = tmx({}, objectLayer("walls", object({ template: "t/rock.tx" })));
    expect(
      rowsOf({ ...map, "t/rock.tx": template, "t/s.tsx": tileset({ objectalignment: "topleft" }) }),
    ).toEqual(WALLED);
  });

  test("merge class and properties, from JSON too", () => {
    const door = JSON.stringify({
      type: "template",
      object: { type: "warp", properties: { map: "a", spawn: "b" } },
    });
    const map = tmx({}, objectLayer("o", object({ template: "door.tj" }, properties({ spawn: "c" }))));
    expect(load({ ...map, "door.tj": door }).portals).toMatchObject([{ map: "a", spawn: "c" }]);
  });

  test("that are missing are an error on any layer, since they may hold a wall, a spawn or a portal", () => {
    const on = (name: string) => tmx({}, objectLayer(name, object({ template: "gone.tx" })));
    expect(refusal(on("walls"))).toBe(
      'map.tmx: layer "walls": cannot read the template gone.tx: no such file or folder',
    );
    expect(refusal(on("loot"))).toEqual(expect.stringMatching(/layer "loot": .*gone\.tx/));
  });
});

describe("spawns", () => {
  test("come from names, classes, a tile's class and the start layer", () => {
    const objects = objectLayer(
      "o",
      object({ name: "Player Spawn", x: 10, y: 0 }),
      object({ name: "gate", class: "SpawnPoint", width: 30, height: 20 }),
      object({ gid: 2, x: 20, y: 20 }),
      object({ name: "chest" }),
    );
    const set = tileset({}, element("tile", { id: 1, type: "spawn" }));
    expect(load(tmx({}, set, objects, csvLayer("Start", CORNER))).spawns).toEqual([
      { name: "Player Spawn", x: 1, y: 0 },
      { name: "gate", x: 1, y: 1, arrivalOnly: true },
      { name: "", x: 2, y: 1, arrivalOnly: true },
      { name: "", x: 0, y: 0 },
    ]);
  });

  test("in a wall move to the nearest free cell, or are dropped when none is near", () => {
    const objects = objectLayer("o", object({ name: "spawn" }), object({ type: "spawn", x: 900 }));
    const map = load(tmx({}, tileset({}), csvLayer("Collision", [1, 1, 0, 0, 0, 0]), objects));
    expect(map.spawns).toEqual([{ name: "spawn", x: 0, y: 1 }]);
    expect(map.warnings).toEqual([
      'spawn "spawn" at (0, 0) is in a wall; moved to (0, 1)',
      "the spawn at (90, 0) is outside the map; dropped",
    ]);
  });
});

describe("portals", () => {
  const withPortal = (values: object, attributes = {}) => {
    const portal = object(
      { id: 7, name: "to spawn", type: "Warp", x: 10, ...attributes },
      properties(values),
    );
    return load(tmx({}, objectLayer("walls", cornerBox), objectLayer("o", portal)));
  };

  test.each([
    [{ map: "cave" }, { map: "cave" }],
    [
      { map: "..\\maps\\cave.TMX", spawn: "mouth" },
      { map: "cave", spawn: "mouth" },
    ],
    [
      { dest_map: "009-2", dest_x: 0, dest_y: -3 },
      { map: "009-2", cell: { x: 0, y: -3 } },
    ],
  ])("lead where %j says", (values, destination) => {
    const map = withPortal(values);
    expect(map.portals).toEqual([{ x: 1, y: 0, width: 1, height: 1, ...destination }]);
    expect(map.spawns.map(({ name }) => name)).toEqual([""]);
  });

  test("cover their cells within the map", () => {
    expect(withPortal({ map: "a" }, { width: 90, height: 19 }).portals).toMatchObject([
      { x: 1, y: 0, width: 2, height: 2 },
    ]);
  });

  test.each([
    [{ spawn: "a" }, {}, 'layer "o", object 7 "to spawn": it has no "map" property'],
    [{ map: "a", x: 3 }, {}, 'x and y must both be whole cells, but are "3" and ""'],
    [{ map: "a", x: 3, y: 1.5 }, {}, "must both be whole cells"],
    [{ map: "a" }, { x: -50 }, "it lies outside the map"],
  ])("that are unclear are ignored with a warning: %j %j", (values, attributes, warning) => {
    expect(withPortal(values, attributes)).toMatchObject({
      portals: [],
      warnings: [expect.stringContaining(warning)],
    });
  });

  test("in a wall get a warning", () => {
    expect(withPortal({ map: "a" }, { x: 0 }).warnings).toEqual([
      expect.stringContaining("(0, 0) is in a wall"),
    ]);
  });
});

test("an object with a true flag blocks on any layer, unless it is a spawn or a portal", () => {
  const at = (x, fields, flags) => object({ x, y: 0, width: 10, height: 10, ...fields }, properties(flags));
  const things = [
    at(0, {}, { solid: true }),
    at(10, {}, { solid: false }),
    at(20, { type: "portal" }, { solid: true, map: "cave" }),
  ];
  const { grid, warnings } = load(tmx({}, objectLayer("things", ...things)));
  expect([grid.toRows(), warnings]).toEqual([["#..", "..."], []]);
});
