import { describe, expect, test } from "vitest";
import { csvLayer, element, load, object, objectLayer, properties, rowsOf, tileset, tmx } from "./support.js";

const CORNER = [1, 0, 0, 0, 0, 0];
const WALLED = ["#..", "..."];
const OPEN = ["...", "..."];
const tile = (attributes: object, values = {}) =>
  element("tile", { id: 0, ...attributes }, properties(values));
const classed = (name: string) =>
  element("layer", { name: "a", class: name }, element("data", { encoding: "csv" }, CORNER.join()));
/** With one wall elsewhere, so that "no walls" is not among them. */
const withWall = (...content: string[]) =>
  load(tmx({}, ...content, objectLayer("collision", object({ x: 20, y: 10, width: 10, height: 10 }))));

describe("walls", () => {
  const project = JSON.stringify({
    propertyTypes: [{ name: "Rock", type: "class", members: [{ name: "solid", type: "bool", value: true }] }],
  });

  test.each([
    ["a tileset's flag", [tileset({}, properties({ collides: true })), csvLayer("a", CORNER)], WALLED],
    [
      "not where a tile's own flag is false",
      [tileset({}, properties({ collides: true }), tile({}, { solid: false })), csvLayer("a", CORNER)],
      OPEN,
    ],
    ["a tile's class default", [tileset({}, tile({ type: "Rock" })), csvLayer("a", CORNER)], WALLED],
    [
      "not one that is overridden",
      [tileset({}, tile({ class: "Rock" }, { solid: false })), csvLayer("a", CORNER)],
      OPEN,
    ],
    ["a tileset's class default", [tileset({ class: "Rock" }), csvLayer("a", CORNER)], WALLED],
    ["a layer's class default", [tileset({}), classed("Rock")], WALLED],
    ["a layer's class", [tileset({}), classed("collision")], WALLED],
    ["not a layer that denies it", [tileset({}), csvLayer("NoCollision", CORNER)], OPEN],
  ])("by %s", (_, content, rows) => {
    expect(rowsOf({ ...tmx({}, ...content), "game.tiled-project": project })).toEqual(rows);
  });

  test("a broken project is a warning", () => {
    expect(
      load({ ...tmx({}, tileset({}), classed("Rock")), "a.tiled-project": "{" }).warnings,
    ).toContainEqual(expect.stringMatching(/defaults of classes are not read.*a\.tiled-project.*cut short/));
  });

  test.each([
    [[tileset({}), csvLayer("Obstacles", CORNER)], '--collision-layer "Obstacles"'],
    [[tileset({}), element("group", { name: "Walls" }, csvLayer("a", CORNER))], '--collision-layer "Walls"'],
    [[tileset({}, tile({}, { isWall: true })), csvLayer("a", CORNER)], '--collision-property "isWall"'],
    [
      [tileset({}, tile({}, { walkable: false })), csvLayer("a", CORNER)],
      'whose property "walkable" is false',
    ],
    [[tileset({}, tile({}, { collides_up: true })), csvLayer("a", CORNER)], "look closed on some sides"],
    [[tileset({}, tile({ type: "wall" })), csvLayer("a", CORNER)], 'tiles of class "wall"'],
    [
      [objectLayer("o", object({ type: "collision", width: 9, height: 9 }))],
      "some of its objects look like walls",
    ],
    [[tileset({ tilewidth: 20 }, tile({}, { solid: true })), csvLayer("a", CORNER)], "wider than the map's"],
  ])("that are not read get a warning: %#", (content, warning) => {
    expect(withWall(...content).warnings).toEqual([expect.stringContaining(warning)]);
  });

  test.each([
    ["other rules block it", csvLayer("Walls", [0, 0, 0, 0, 0, 1])],
    ["it has a false flag", csvLayer("Walls", CORNER, properties({ collides: false }))],
    ["it is only their picture", csvLayer("Wall tops", CORNER) + csvLayer("wallpaper", CORNER)],
  ])("a layer named like walls gets none if %s", (_, layer) => {
    expect(withWall(tileset({}), layer).warnings).toEqual([]);
  });
});

describe("spawns", () => {
  const useOf = (layer: string, attributes: object, values = {}) => {
    const other = objectLayer("o", object({ name: "Spawn Point", x: 10 }));
    const [first, second] = withWall(
      other,
      objectLayer(layer, object(attributes, properties(values))),
    ).spawns;
    if (!second) return "none";
    return first.arrivalOnly ? "first" : second.arrivalOnly ? "arrival" : "equal";
  };

  test.each([
    ["first", "o", { type: "player-start" }],
    ["first", "o", { name: "PlayerSpawn2" }],
    ["first", "o", { name: "Player" }],
    ["first", "o", { name: "start", type: "spawn" }],
    ["first", "Player starts", { name: "north" }],
    ["equal", "o", { name: "gate", type: "spawn" }],
    ["arrival", "o", { name: "boss room", type: "arrival" }],
    ["arrival", "o", { name: "spawn_from_cave" }],
    ["arrival", "o", { name: "cellar", type: "arrival" }],
    ["arrival", "Spawns", {}],
    ["none", "Spawns", { name: "Rat" }],
    ["none", "o", { type: "enemy_spawn" }],
    ["none", "o", { name: "CoinSpawner" }],
    ["none", "Monsters", { name: "rat", type: "spawn" }],
    ["none", "Enemy paths", { name: "start" }],
    ["none", "o", { name: "Player Spawn", type: "event" }],
    ["none", "o", { name: "start", type: "race" }],
    ["none", "o", { name: "despawn" }],
  ])("beside a plain one: %s on %s for %j", (use, layer, attributes) => {
    expect(useOf(layer, attributes)).toBe(use);
  });

  test("that are only for arrivals are starts where there is no other", () => {
    expect(withWall(objectLayer("o", object({ name: "a", type: "arrival" }))).spawns).toEqual([
      { name: "a", x: 0, y: 0 },
    ]);
  });

  test("what looks like one gets a warning only if one is invented", () => {
    const entrance = object({ id: 1, name: "Entrance" });
    expect(withWall(objectLayer("o", entrance)).warnings).toEqual([
      expect.stringContaining("looks like a start"),
    ]);
    expect(withWall(objectLayer("o", entrance, object({ name: "spawn" }))).warnings).toEqual([]);
  });

  test("an invented one is not on a portal", () => {
    const portal = object({ type: "portal", width: 20, height: 20 }, properties({ map: "a" }));
    expect(withWall(objectLayer("o", portal)).spawns).toEqual([{ name: "", x: 2, y: 0 }]);
  });
});

describe("exits", () => {
  const exit = (type: string, values: object) =>
    withWall(objectLayer("o", object({ type }, properties(values))));

  test.each([
    ["door", { targetMap: "inn", targetX: 1, targetY: 2 }, { map: "inn", cell: { x: 1, y: 2 } }],
    ["Exit", { map: "inn", locked: false }, { map: "inn" }],
    ["area", { exitUrl: "../a/inn.json?v=2#bar&amp;moveTo=1" }, { map: "inn", spawn: "bar" }],
    ["area", { exitUrl: "inn.tmj#start" }, { map: "inn" }],
  ])("a %s with %j is a portal", (type, values, target) => {
    const { portals, warnings } = exit(type, values);
    expect([portals, warnings]).toEqual([[{ x: 0, y: 0, width: 1, height: 1, ...target }], []]);
  });

  test.each([
    ["door", { map: "inn", key: "red" }, 'names the map "inn"'],
    ["door", { x: 1, y: 2 }, "looks like an exit"],
    ["", { targetRoom: "inn" }, "looks like an exit"],
    ["portal", { map: "inn", x: 40000, y: 0 }, "a cell that no map can have"],
    ["teleporter", {}, "looks like an exit"],
    ["portal", { map: "inn", spawn_x: 1 }, '"spawn_x" is not read, so the portal leads to any start'],
  ])("a %s with %j gets a warning", (type, values, warning) => {
    expect(exit(type, values).warnings).toEqual([expect.stringContaining(warning)]);
  });

  test("tiles become rectangles that cover them and nothing else", () => {
    const layer = csvLayer("a", [2, 2, 1, 2, 2, 0], properties({ exitUrl: "inn" }));
    expect(withWall(tileset({}, tile({}, { exitUrl: "cave" })), layer).portals).toEqual([
      { x: 0, y: 0, width: 2, height: 2, map: "inn" },
      { x: 2, y: 0, width: 1, height: 1, map: "cave" },
    ]);
  });

  test("many warnings of a kind are one line", () => {
    const events = Array.from({ length: 40 }, (_, id) =>
      object({ id }, properties({ act: `go m${id}.tmx` })),
    );
    expect(withWall(objectLayer("o", ...events)).warnings).toEqual([
      expect.stringMatching(/object 0: it names the map "m0.tmx".*\(and 39 more like it\)$/),
    ]);
  });
});
