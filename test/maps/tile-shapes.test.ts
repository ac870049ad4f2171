import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { pixelsToUnits } from "../../shared/index.js";
import {
  csvLayer,
  element,
  load,
  object,
  objectLayer,
  properties,
  refusal,
  rowsOf,
  tileset,
  tmx,
} from "./support.js";

const [ACROSS, DOWN, DIAGONAL] = [0x80000000, 0x40000000, 0x20000000];
const shaped = (...shapes: string[]) => element("tile", { id: 0 }, objectLayer("", ...shapes));
const box = (x: number, y: number, width = 10, height = 10) => object({ x, y, width, height });
const SIZE = { width: 4, height: 4 };
/** A 4x4 layer with one tile. */
const placed = (gid: number, x = 0, y = 3) =>
  csvLayer(
    "a",
    Array.from({ length: 16 }, (_, index) => (index === y * 4 + x ? gid : 0)),
  );
const drawn = (attributes: object, ...content: string[]) =>
  rowsOf(tmx({ ...SIZE, ...attributes }, ...content)).join(" ");

describe("a tile's shapes block where Tiled draws them", () => {
  // Two cells wide and three high, with a shape in its top left.
  const tree = (attributes = {}, ...more: string[]) =>
    tileset({ tilewidth: 20, tileheight: 30, ...attributes }, shaped(box(0, 0)), ...more);

  test.each([
    [0, ".... #... .... ...."],
    [ACROSS, ".... .#.. .... ...."],
    [DOWN, ".... .... .... #..."],
    [ACROSS + DOWN, ".... .... .... .#.."],
    [DIAGONAL, ".... .... #... ...."],
    [DIAGONAL + ACROSS, ".... .... ..#. ...."],
    [DIAGONAL + DOWN, ".... .... .... #..."],
    [DIAGONAL + ACROSS + DOWN, ".... .... .... ..#."],
  ])("with the flips %i", (flips, rows) => {
    expect(drawn({}, tree(), placed(flips + 1))).toBe(rows);
  });

  test("with the offsets of its tileset and layer", () => {
    const set = tree({}, element("tileoffset", { x: 20, y: 0 }));
    expect(drawn({}, set, element("group", { offsety: -10 }, placed(1)))).toBe("..#. .... .... ....");
  });

  test("when it is a part of an image, or drawn at the grid's size", () => {
    const image = element("image", { width: 90, height: 90 });
    const part = element(
      "tile",
      { id: 0, x: 40, y: 40, width: 20, height: 20 },
      image,
      objectLayer("", box(10, 0)),
    );
    expect(drawn({}, tileset({}, part), placed(1))).toBe(".... .... .#.. ....");
    expect(drawn({}, tileset({}, part), objectLayer("o", object({ gid: 1, y: 20 })))).toBe(
      ".#.. .... .... ....",
    );
    expect(drawn({}, tree({ tilerendersize: "grid" }), placed(1))).toBe(".... .... .... #...");
  });

  test("in place of its flag or its collision layer", () => {
    const flagged = tree({}, properties({ solid: true }));
    expect(drawn({}, flagged, element("group", { name: "collision" }, placed(1)))).toBe(
      ".... #... .... ....",
    );
  });

  test("from a template", () => {
    const map = tmx(
      SIZE,
      tileset({ tilewidth: 20 }, shaped(object({ template: "trunk.tx", x: 10 }))),
      placed(1),
    );
    expect(rowsOf({ ...map, "trunk.tx": element("template", {}, box(0, 0)) })[3]).toBe(".#..");
  });

  test("on an isometric map, drawn on the image or on the tileset's diamond", () => {
    const isometric = { orientation: "isometric", tilewidth: 20 };
    const tall = { tilewidth: 20, tileheight: 30 };
    const diamond = element("grid", { orientation: "isometric", width: 20, height: 10 });
    expect(drawn(isometric, tileset(tall, shaped(box(0, 20, 20))), placed(1, 2, 2))).toBe(
      ".... .... ..#. ....",
    );
    expect(drawn(isometric, tileset(tall, shaped(box(5, 12, 10, 6))), placed(1, 2, 2))).toBe(
      ".... .#.. .... ....",
    );
    expect(drawn(isometric, tileset(tall, diamond, shaped(box(-10, 0))), placed(1, 2, 2))).toBe(
      ".... .... .#.. ....",
    );
  });

  test.each([
    ["scaled", { gid: 1, y: 30, width: 40, height: 30 }, "##.. .... .... ...."],
    ["flipped", { gid: ACROSS + DOWN + 1, y: 30 }, ".... .... .#.. ...."],
    ["turned", { gid: 1, y: 10, rotation: 90 }, ".... ..#. .... ...."],
    ["half a tile off the grid", { gid: 1, x: 5, y: 35 }, "#... .... .... ...."],
    ["unless it is picked up", { gid: 1, y: 30, type: "Collectable" }, ".... .... .... ...."],
    ["unless it is a start", { gid: 1, y: 30, type: "start" }, ".... .... .... ...."],
  ])("as an object: %s", (_, attributes, rows) => {
    expect(drawn({}, tree(), objectLayer("props", object(attributes)))).toBe(rows);
  });

  test("but not as an object with a false flag", () => {
    const open = object({ gid: 1, y: 30 }, properties({ collides: false }));
    expect(drawn({}, tree(), objectLayer("props", open))).not.toContain("#");
  });

  test("and a shape drawn by hand on an ordinary tile blocks that cell alone", () => {
    const px = fc.integer({ min: -4, max: 14 });
    const corners = fc.uniqueArray(fc.tuple(px, px).map(String), { minLength: 3, maxLength: 5 });
    fc.assert(
      fc.property(corners, fc.constantFrom("polygon", "polyline"), fc.nat(7), (points, tag, flips) => {
        const shape = object({}, element(tag, { points: [...points, "5,5"].join(" ") }));
        expect(drawn({}, tileset({}, shaped(shape)), placed(flips * DIAGONAL + 1, 1, 1))).toBe(
          ".... .#.. .... ....",
        );
      }),
      { numRuns: 100, seed: 15 },
    );
  });
});

describe("cells per tile", () => {
  test("scale walls, terrain, objects, spawns and tile properties alike", () => {
    const set = tileset(
      {},
      element("tile", { id: 0 }, properties({ solid: true })),
      element("tile", { id: 1 }, properties({ terrain: "mud" })),
      element("tile", { id: 2 }, objectLayer("", box(5, 0, 5, 5))),
    );
    const door = object({ type: "portal", x: 22, y: 12 }, properties({ map: "b", x: 2, y: 0 }));
    const layers = [
      csvLayer("a", [1, 2, 3, 0, 0, 0]),
      csvLayer("start", [0, 0, 0, 4, 0, 0]),
      objectLayer("o", door),
    ];
    const map = load(tmx({}, set, ...layers), { cellsPerTile: 2 });
    expect(map.grid.toRows()).toEqual(["##...#", "##....", "......", "......"]);
    expect([1, 2, 3, 4].map((x) => map.terrain.nameAt(x, 1))).toEqual([undefined, "mud", "mud", undefined]);
    expect(map.tileProperties({ x: 3, y: 1 })).toEqual({ terrain: "mud" });
    expect(map.spawns).toEqual([{ name: "", x: 1, y: 3 }]);
    expect(map.portals).toEqual([{ x: 4, y: 2, width: 2, height: 2, map: "b", cell: { x: 5, y: 1 } }]);
    expect(map.objects[0].x).toBeCloseTo(pixelsToUnits(map.tiles, { x: 22, y: 12 }).x);
  });

  test("scale a text map too", () => {
    const map = load({ "a.txt": "#S" }, { cellsPerTile: 2 });
    expect(map.grid.toRows()).toEqual(["##..", "##.."]);
    expect(map).toMatchObject({ cellsPerTile: 2, spawns: [{ x: 3, y: 1 }], tiles: { tileWidthPx: 16 } });
  });

  test("are 1, 2 or 4, and count against the size limit", () => {
    expect(() => load(tmx({}), { cellsPerTile: 3 })).toThrow("cellsPerTile must be 1, 2 or 4, got 3");
    expect(refusal(tmx({ width: 1025 }), { cellsPerTile: 4 })).toBe(
      "map.tmx: at 4 cells per tile: the map is 4100x8 cells; the limit is 4096 a side",
    );
  });

  test("are advised for an exit that a line walls up, and not for a fence", () => {
    const line = (points: string) => objectLayer("walls", object({}, element("polyline", { points })));
    const exit = objectLayer(
      "o",
      object({ type: "portal", width: 10, height: 10 }, properties({ map: "b" })),
    );
    expect(load(tmx({}, line("0,0 10,0"), exit)).warnings).toContainEqual(
      expect.stringContaining("wall up the exit at (0, 0); --cells-per-tile 4"),
    );
    expect(load(tmx({}, line("10,0 10,20"))).warnings).toEqual([]);
  });
});
