import fc from "fast-check";
import { expect, test } from "vitest";
import { findPath } from "../../shared/index.js";
import { walkableAreas } from "../../src/maps/areas.js";
import { element, load, object, objectLayer, rowsOf, tileset, tmx } from "./support.js";

const SIZE = { width: 5, height: 4 };
const polygon = (points: string) => element("polygon", { points });
const polyline = (points: string) => element("polyline", { points });
const drawn = (...content: string[]) => rowsOf(tmx(SIZE, ...content)).join(" ");
const ISOMETRIC = { ...SIZE, orientation: "isometric", tilewidth: 20 };

test.each([
  ["rectangle", object({ x: 8, y: 4, width: 20, height: 12 }), ".##.. .##.. ..... ....."],
  [
    "rectangle with edges on centres",
    object({ x: 5, y: 5, width: 20, height: 10 }),
    "##... ..... ..... .....",
  ],
  ["rectangle past the edge", object({ x: -90, y: 30, width: 110, height: 90 }), "..... ..... ..... ##..."],
  ["rectangle that barely reaches in", object({ y: -90, width: 50, height: 92 }), "..... ..... ..... ....."],
  [
    "turned rectangle",
    object({ x: 20, y: 10, width: 30, height: 10, rotation: 90 }),
    "..... .#... .#... .#...",
  ],
  ["ellipse", object({ width: 50, height: 40 }, "<ellipse/>"), ".###. ##### ##### .###."],
  ["capsule", object({ width: 50, height: 30 }, "<capsule/>"), "##### ##### ##### ....."],
  ["concave polygon", object({}, polygon("0,0 30,0 30,10 10,10 10,30 0,30")), "###.. #.... #.... ....."],
  [
    "tile object",
    object({ gid: 0x80000001, x: 10, y: 30, width: 20, height: 20 }),
    "..... .##.. .##.. .....",
  ],
  ["turned tile object", object({ gid: 1, x: 10, y: 10, rotation: 180 }), "..... #.... ..... ....."],
  ["polyline", object({ x: 2, y: 2 }, polyline("0,0 20,0 20,20")), "###.. ..#.. ..#.. ....."],
  ["polyline on a grid line", object({ x: 20, y: 10 }, polyline("0,0 0,20")), "..... ..#.. ..#.. ....."],
  ["diagonal polyline", object({}, polyline("0,0 30,30")), "#.... .#... ..#.. ....."],
  ["thin rectangle", object({ x: 18, width: 2, height: 20 }), ".#... .#... ..... ....."],
  ["flat rectangle", object({ y: 10, width: 20 }), "..... ##... ..... ....."],
  ["point", object({ x: 5, y: 5 }, "<point/>") + object({ x: 15, y: 5 }), "..... ..... ..... ....."],
  ["text", object({ width: 30, height: 30 }, "<text>note</text>"), "..... ..... ..... ....."],
])("a %s blocks the right cells", (_, shape, rows) => {
  expect(drawn(tileset({}), objectLayer("walls", shape))).toBe(rows);
});

test("a tile object follows its tileset's alignment and offset", () => {
  const set = tileset({ objectalignment: "center" }, element("tileoffset", { x: 5, y: 0 }));
  const rock = object({ gid: 1, x: 20, y: 20, width: 20, height: 20 });
  expect(drawn(set, objectLayer("walls", rock))).toBe("..... ..##. ..##. .....");
});

test("objects move with the offsets of their layer and groups", () => {
  const layer = element("objectgroup", { name: "walls", offsetx: 10 }, object({ width: 10, height: 10 }));
  expect(drawn(element("group", { offsetx: 10, offsety: 20 }, layer))).toBe("..... ..... ..#.. .....");
});

test("isometric objects are measured in tile heights, and tile objects stand on the screen", () => {
  const shapes = [
    object({ x: 10, width: 20, height: 10 }),
    object({ gid: 1, x: 40, y: 40, width: 18, height: 9 }),
  ];
  const map = load(tmx(ISOMETRIC, tileset({}), objectLayer("walls", ...shapes)));
  expect(map.grid.toRows()).toEqual([".##..", ".....", ".....", "...#."]);
  expect(map.tiles).toEqual({ orientation: "isometric", tileWidthPx: 20, tileHeightPx: 10, originXPx: 40 });
});

test.each([20, 33, 45, 58, 70])("a sliver slanted by %i degrees is a wall without gaps", (rotation) => {
  fc.assert(
    fc.property(fc.integer({ min: 1, max: 30 }), fc.integer({ min: 0, max: 9 }), (height, x) => {
      const sliver = object({ id: 1, x: x - 10, y: -10, width: 500, height, rotation });
      const { grid } = load(tmx({ width: 30, height: 30 }, objectLayer("walls", sliver)));
      expect(findPath(grid, { x: 29, y: 0 }, { x: 0, y: 29 }).ok).toBe(false);
    }),
    { numRuns: 40 },
  );
});

test("a turned rectangle or ellipse blocks exactly the centres inside it", () => {
  const px = (min: number, max: number) => fc.integer({ min, max });
  const boxes = fc.record({
    x: px(0, 120),
    y: px(0, 120),
    width: px(25, 70),
    height: px(25, 70),
    rotation: px(-360, 360),
  });
  fc.assert(
    fc.property(boxes, fc.boolean(), (box, round) => {
      const shape = object(box, round ? "<ellipse/>" : "");
      const { grid } = load(tmx({ width: 12, height: 12 }, objectLayer("walls", shape)));
      const angle = (box.rotation * Math.PI) / 180;
      grid.cells.forEach((blocked, index) => {
        const [dx, dy] = [(index % 12) * 10 + 5 - box.x, Math.floor(index / 12) * 10 + 5 - box.y];
        const u = (2 * (dx * Math.cos(angle) + dy * Math.sin(angle))) / box.width - 1;
        const v = (2 * (dy * Math.cos(angle) - dx * Math.sin(angle))) / box.height - 1;
        const reach = round ? Math.hypot(u, v) : Math.max(Math.abs(u), Math.abs(v));
        if (Math.abs(reach - 1) > 1e-4) expect(blocked === 1).toBe(reach < 1);
      });
    }),
  );
});

test("a polyline from side to side always parts the map", () => {
  // Multiples of 5 px often lie on grid lines and pass through corners.
  const px = fc.integer({ min: 3, max: 16 }).map((steps) => steps * 5);
  fc.assert(
    fc.property(fc.array(px, { minLength: 6, maxLength: 6 }), ([a, b, c, d, e, f]) => {
      const line = object({}, polyline(`0,${a} ${b},${c} ${d},${e} 100,${f}`));
      const { grid } = load(tmx({ width: 10, height: 10 }, objectLayer("walls", line)));
      expect(walkableAreas({ grid }, 1).count).toBeGreaterThan(1);
    }),
    { numRuns: 300 },
  );
});
