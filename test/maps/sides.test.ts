import { join } from "node:path";
import { expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { loadMap } from "../../src/maps/load.js";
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
