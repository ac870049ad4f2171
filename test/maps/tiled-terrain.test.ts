import { expect, test } from "vitest";
import { portalWarnings } from "../../src/maps/links.js";
import {
  csvLayer,
  element,
  fixture,
  load,
  object,
  objectLayer,
  properties,
  refusal,
  tileset,
  tmj,
  tmx,
} from "./support.js";

const tile = (id, values, ...content) => element("tile", { id }, properties(values), ...content);
const box = (x, width, values, attributes = {}) =>
  object({ id: 1, x: x * 10, y: 0, width: width * 10, height: 10, ...attributes }, properties(values));
/** Tile 1 is plain, 2 a wall, 3 water and 4 swamp. */
const TILES = tileset(
  {},
  tile(1, { collides: true }),
  tile(2, { terrain: "water", solid: true, speed: 0.5 }),
  tile(3, { Terrain: " swamp ", SPEED: 0.4 }),
);
const strip = (...content) => tmx({ width: 4, height: 1 }, TILES, ...content);

/** Walls as `#`, and terrain as its first letter. */
function drawn({ grid, terrain }) {
  return grid
    .toRows()
    .map((row, y) =>
      row.replace(/\./g, (free, x) => terrain?.nameAt(grid.origin.x + x, grid.origin.y + y)?.[0] ?? free),
    );
}

test("reads terrain from tiles, tile layers and objects", () => {
  const map = load({ "marsh.tmx": fixture("marsh.tmx") });
  expect(drawn(map)).toEqual(["..ssww.#..", ".sssww.#..", "rrrrrrrr..", "...sww.#..", "...www.#.."]);
  expect(map.terrain.kinds).toEqual([
    { name: "swamp", speed: 0.4 },
    { name: "water", speed: 0 },
    { name: "road", speed: 1.5 },
    { name: "red door", speed: 0 },
  ]);
  expect(map.warnings).toEqual([]);
});

test("reads an infinite JSON map, with flipped tiles", () => {
  const mud = [
    { name: "terrain", value: "mud" },
    { name: "speed", value: 0.25 },
  ];
  const map = load(
    tmj({
      infinite: true,
      tilesets: [{ firstgid: 1, tiles: [{ id: 0, properties: mud }] }],
      layers: [
        {
          type: "tilelayer",
          chunks: [{ x: -2, y: -1, width: 3, height: 2, data: [1, 0, 0, 0, 2, 0x80000001] }],
        },
        {
          type: "objectgroup",
          objects: [{ x: -10, y: -10, width: 10, height: 20, properties: { terrain: "ice" } }],
        },
      ],
    }),
  );
  expect(drawn(map)).toEqual(["mi.", ".im"]);
  expect(map.terrain.kinds.map(({ speed }) => speed)).toEqual([0.25, 1]);
});

test("the topmost terrain counts, and a tile's own before its layer's", () => {
  const ground = csvLayer("ground", [3, 3, 3, 1]);
  const bridge = csvLayer("bridge", [1, 4, 0, 0], properties({ terrain: "bridge" }));
  const lava = objectLayer("things", box(0, 4, { terrain: "lava" }), box(3, 1, { terrain: "ice" }));
  expect(drawn(load(strip(ground, bridge, csvLayer("flowers", [1, 1, 1, 1]))))).toEqual(["bsw."]);
  expect(drawn(load(strip(bridge, ground)))).toEqual(["www."]);
  expect(drawn(load(strip(ground, lava, element("group", {}, bridge))))).toEqual(["bsli"]);
});

test("a wall from any other source wins, over or under", () => {
  const shaped = tile(0, { terrain: "water", speed: 0 }, objectLayer("", object({ width: 5, height: 5 })));
  const map = load(
    strip(
      tileset({ firstgid: 9 }, shaped),
      csvLayer("under", [2, 0, 0, 0]),
      csvLayer("road", [1, 1, 9, 1], properties({ terrain: "road" })),
      csvLayer("collision", [0, 3, 0, 0]),
    ),
  );
  expect(drawn(map)).toEqual(["###r"]);
});

test("a tile object has its tile's terrain and flag", () => {
  const map = load(strip(objectLayer("things", object({ gid: 3, x: 10, y: 10 }))));
  expect([drawn(map), map.terrain.kinds, map.warnings]).toEqual([
    [".w.."],
    [{ name: "water", speed: 0 }],
    [],
  ]);
});

test("speed alone, and Tiled's old terrain attribute, mean nothing", () => {
  const old = element("tile", { id: 0, terrain: "0,0,0,0" }, properties({ speed: -3 }));
  const ground = csvLayer("ground", [1, 1, 1, 1, 1, 1], properties({ speed: 0, terrain: "" }));
  expect(load(tmx({}, tileset({}, old), ground))).not.toHaveProperty("terrain");
  const tilesets = [{ firstgid: 1, terrains: [{ name: "sea" }], tiles: { 0: { terrain: [0, 0, 0, 0] } } }];
  expect(
    load(tmj({ tilesets, layers: [{ type: "tilelayer", data: [1, 1, 1, 1, 1, 1] }] })),
  ).not.toHaveProperty("terrain");
});

test.each([
  [
    { terrain: "swamp", speed: 2 },
    'terrain "swamp" has two speeds: 2 here, and 0.4 on tileset "set", tile 3',
  ],
  [
    { terrain: "water" },
    'terrain "water" has two speeds: 1 (by default) here, and 0 (by its property "solid") on tileset "set", tile 2',
  ],
  [
    { terrain: "ice", speed: -1 },
    'the speed of terrain "ice" must be 0 or a number from 0.001 to 1000, got -1',
  ],
  [
    { terrain: "ice", speed: "0,5" },
    'the speed of terrain "ice" must be 0 or a number from 0.001 to 1000, got the text "0,5"',
  ],
])("refuses %o", (values, cause) => {
  const files = strip(csvLayer("ground", [1, 1, 3, 4]), objectLayer("things", box(0, 1, values)));
  expect(refusal(files)).toBe(`map.tmx: layer "things", object 1: ${cause}`);
});

test("refuses a 256th kind", () => {
  const kinds = (count) =>
    strip(
      objectLayer("things", ...Array.from({ length: count }, (_, id) => box(0, 1, { terrain: `t${id}` }))),
    );
  expect(load(kinds(255)).terrain.nameAt(0, 0)).toBe("t254");
  expect(refusal(kinds(256))).toContain('terrain "t255" is one more than the limit of 255 kinds');
});

test.each([
  [
    element("group", { name: "g" }, properties({ terrain: "ice" })),
    /group "g": its property "terrain" is not read/,
  ],
  [objectLayer("o", object({ x: 5, y: 5 }, properties({ terrain: "ice" }))), /it has no area/],
  [objectLayer("o", box(0, 1, { terrain: "Water" })), /"Water" and "water" count as two terrains/],
  [objectLayer("walls", box(0, 1, { terrain: "door", speed: 0 })), /a collision layer blocks everyone/],
  [
    csvLayer("l", [1, 0, 0, 0], properties({ terrain: "sea", solid: true })),
    /a collision layer blocks everyone/,
  ],
  [
    element("group", { offsetx: 10 }, csvLayer("l", [4, 0, 0, 0])),
    /offset by \(10, 0\) px, but its tiles give terrain/,
  ],
])("warns of terrain that may not do what was meant (%#)", (layer, warning) => {
  expect(load(strip(csvLayer("ground", [1, 1, 1, 3]), layer)).warnings).toEqual([
    expect.stringMatching(warning),
  ]);
});

test("nobody spawns in terrain of speed 0", () => {
  const lake = csvLayer("ground", [3, 3, 3, 4]);
  expect(load(strip(lake)).spawns).toEqual([{ name: "", x: 3, y: 0 }]);
  const moved = load(strip(lake, objectLayer("things", object({ name: "spawn", x: 15, y: 5 }))));
  expect(moved.warnings).toEqual([
    'spawn "spawn" at (1, 0) is in terrain "water" of speed 0; moved to (3, 0)',
  ]);
  expect(refusal(strip(csvLayer("sea", [3, 3, 3, 3])))).toMatch(
    /nowhere to stand; blocked by terrain "water"/,
  );
});

test("a portal may lie in terrain of speed 0, and one that leads into it gets a warning", () => {
  const portal = box(0, 1, { map: "map", x: 1, y: 0 }, { type: "portal" });
  const map = load(strip(csvLayer("ground", [3, 3, 1, 1]), objectLayer("things", portal)));
  expect(map.warnings).toEqual([]);
  expect(portalWarnings([map])).toEqual([expect.stringContaining('leads into terrain "water" of speed 0')]);
});

test("conceals makes a terrain a bush, and is named where it is in doubt", () => {
  const withBoxes = (...values) => strip(objectLayer("plants", ...values.map((each, x) => box(x, 1, each))));
  const bush = { terrain: "bush", conceals: true };
  expect(load(withBoxes(bush, { ...bush, conceals: "Yes" })).terrain.kinds).toEqual([
    { name: "bush", speed: 1, conceals: true },
  ]);
  expect(load(withBoxes({ conceals: true })).warnings.at(-1)).toContain('without a "terrain"');
  expect(refusal(withBoxes(bush, { terrain: "bush" }))).toContain(
    '"bush" does not conceal here, but does on',
  );
  expect(refusal(withBoxes({ ...bush, conceals: "a bit" }))).toContain('"conceals" is "a bit", neither');
});
