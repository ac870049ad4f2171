import { join } from "node:path";
import { expect, test } from "vitest";
import { cellCenter, Grid, Sides } from "../../shared/index.js";
import { pick, seededRandom } from "../../shared/math/random.js";
import { cellNearMiddle, Reach, walkableAreas } from "../../src/maps/areas.js";
import { loadMap } from "../../src/maps/load.js";
import { LEDGES } from "../tiles/support.js";
import { csvLayer, element, folderOf, load, properties, refusal, tileset, tmx } from "./support.js";

const WAYS = { up: [0, -1], down: [0, 1], left: [-1, 0], right: [1, 0] };

/** Three by three tiles, with one of these on each layer in the middle. */
const mapWith = (tiles, own = {}) =>
  tmx(
    { width: 3, height: 3 },
    properties(own),
    tileset({}, ...tiles.map((values, id) => element("tile", { id }, properties(values)))),
    ...tiles.map((_, id) => csvLayer(`layer ${id}`, [0, 0, 0, 0, id + 1, 0, 0, 0, 0])),
  );

function openSides({ sides }, x = 1, y = 1) {
  const open = (isIn) =>
    Object.keys(WAYS).filter((side) => {
      const line = [cellCenter(x, y), cellCenter(x + WAYS[side][0], y + WAYS[side][1])];
      return !sides?.stop(...(isIn ? line.reverse() : line));
    });
  return [open(true).join(" "), open(false).join(" ")];
}

test.each([
  [[{ ge_collide_right: true, ge_collide_up: false }], "up down left", "up down left right"],
  [
    [{ ge_collide_up: true }, { ge_collide_left: true, "ge_collide_up-left": true }],
    "down right",
    "up down left right",
  ],
  [[{ enter_from: "Up, left", exit_from: "down" }], "up left", "down"],
  [[{ enter_from: "down" }], "down", "up down left right"],
  [[{ exit_from: "down" }], "up left right", "down"],
  [[{ enter_from: "" }, { enter_from: "up,down", exit_from: "up,down" }], "up down", "up down"],
])("tiles with %j are entered from %s and left by %s", (tiles, entered, left) => {
  const map = load(mapWith(tiles));
  expect([...openSides(map), map.grid.blocked(1, 1)]).toEqual([entered, left, false]);
  expect(map.warnings.join()).not.toMatch(/tiles with the property/);
});

test("an empty enter_from alone is a wall", () => {
  const map = load(mapWith([{ enter_from: "" }]));
  expect([map.grid.toRows(), map.sides]).toEqual([["...", ".#.", "..."], undefined]);
});

test("with finer cells, the sides stay on the tile's border", () => {
  const map = load(mapWith([{ enter_from: "up", exit_from: "down" }]), { cellsPerTile: 2 });
  expect([openSides(map, 2, 2), openSides(map, 3, 3)]).toEqual([
    ["up down right", "down right"],
    ["up left", "up down left"],
  ]);
});

test("a side or a number of steps that does not exist is an error that says where it is", () => {
  expect(load(mapWith([{}], { steps: 8 })).steps).toBe(8);
  expect(refusal(mapWith([{}], { steps: 6 }))).toBe(
    'map.tmx: the map\'s property "steps": it must be 4 or 8, but is "6"',
  );
  expect(refusal(mapWith([{}, { exit_from: "up,north" }]))).toBe(
    'map.tmx: tileset "set", tile 1: the property "exit_from" names the side "north", but the sides are up, down, left, right',
  );
  expect(refusal(mapWith([{ ge_collide_top: true }]))).toMatch(
    /tile 0: the property "ge_collide_top" names the side "top"/,
  );
});

test("a world has its parts' sides and steps", () => {
  const worldOf = (westSteps, eastSteps) => {
    const maps = [
      { fileName: "west.tmx", x: -30, y: 0 },
      { fileName: "east.tmx", x: 0, y: 10 },
    ];
    const folder = folderOf({
      "land.world": JSON.stringify({ type: "world", maps }),
      "west.tmx": mapWith([{}], westSteps)["map.tmx"],
      "east.tmx": mapWith([{ enter_from: "up", exit_from: "down" }], eastSteps)["map.tmx"],
    });
    return loadMap(join(folder, "land.world"));
  };
  const world = worldOf({ steps: 4 }, {});
  expect([world.steps, openSides(world, 1, 2)]).toEqual([4, ["up", "down"]]);
  expect(() => worldOf({ steps: 4 }, { steps: 8 })).toThrow('"steps" is 4 on "west", but 8 on "east"');
});

test.each([{ enter_from: ["up"] }, ["up"], "up", null])(
  "a legend's %j is an error, and no open cell",
  (v) => {
    expect(() => Sides.fromRows(["v"], { v })).toThrow('"v" in the legend: expected { enterFrom, exitFrom }');
  },
);

/** `o` is ground, `#` a wall, `v` a ledge, `+` a tile that nobody enters, and `.` has no tile. */
const drawn = (rows, ...more) =>
  tmx(
    { width: rows[0].length, height: rows.length },
    tileset(
      {},
      element("tile", { id: 1 }, properties({ collides: true })),
      element("tile", { id: 2 }, properties({ enter_from: "up", exit_from: "down" })),
      element(
        "tile",
        { id: 3 },
        properties(Object.fromEntries(Object.keys(WAYS).map((side) => [`ge_collide_${side}`, true]))),
      ),
    ),
    csvLayer(
      "ground",
      [...rows.join("")].map((cell) => ".o#v+".indexOf(cell)),
    ),
    ...more,
  );

test("an invented spawn is in the largest area, and on no ledge", () => {
  const spawnOn = (...rows) => load(drawn(rows)).spawns.map(({ x, y }) => [x, y]);
  expect(spawnOn("#o#", "#o#", "#o#", "#v#", "#+#", "#o#", "#o#")).toEqual([[1, 1]]);
  expect(spawnOn("#v#")).toEqual([[1, 0]]);
});

test("nobody is said to walk off what is drawn where a ledge keeps them in", () => {
  const warningsOn = (fence) => load(drawn(["...", fence, "ooo", "ooo", "###"])).warnings.length;
  expect([warningsOn("vvv"), warningsOn("vov")]).toEqual([0, 1]);
});

test("scenery behind a ledge does not cover a neighbour's ground", () => {
  const maps = [
    { fileName: "low.tmx", x: 0, y: 0 },
    { fileName: "high.tmx", x: 0, y: 0 },
  ];
  const folder = folderOf({
    "land.world": JSON.stringify({ maps }),
    "low.tmx": drawn(["ooo", "vvv", "ooo", "ooo", "###"])["map.tmx"],
    "high.tmx": drawn(["oo#"])["map.tmx"],
  });
  const world = loadMap(join(folder, "land.world"));
  expect([world.grid.toRows()[0], world.partAt({ x: 0, y: 0 }).name, world.warnings]).toEqual([
    "..#",
    "high",
    [],
  ]);
});

test("an area's cells are those that can be walked to and back from", () => {
  const random = seededRandom(1);
  const cells = Array.from({ length: 36 }, (_, index) => ({ x: (index % 6) - 2, y: Math.floor(index / 6) }));
  for (let game = 0; game < 40; game++) {
    const rows = Array.from({ length: 6 }, () =>
      Array.from({ length: 6 }, () => pick([..."........#v^<>"], random)).join(""),
    );
    const grid = Grid.fromRows(
      rows.map((row) => row.replace(/[^#]/g, ".")),
      cells[0],
    );
    const sides = Sides.fromRows(rows, LEDGES, cells[0]);
    const reaches = cells.map((cell) => {
      const reach = new Reach(grid, sides);
      reach.spreadFrom(cell);
      return reach;
    });
    const areaOf = (index) =>
      cells.filter((cell, other) => reaches[index].has(cell) && reaches[other].has(cells[index]));
    const expected = cells
      .map((_, index) => areaOf(index))
      .filter((area, index) => area[0] === cells[index] && area.some(({ x, y }) => rows[y][x + 2] === "."));
    const { count, largest } = walkableAreas({ grid, sides }, 36);
    expect(count).toBe(expected.length);
    for (const area of expected) {
      const found = largest.find(({ first }) => first.x === area[0].x && first.y === area[0].y);
      expect(found.cells).toBe(area.length);
      expect(area).toContainEqual(cellNearMiddle({ grid, sides }, found));
    }
  }
});
