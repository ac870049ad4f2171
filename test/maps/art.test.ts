import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CHUNK_TILES, chunkKey, decodeChunk, FLIPS, OVERVIEW_TILES } from "../../shared/art/chunk.js";
import { readArt } from "../../src/maps/art/read.js";
import { loadMap } from "../../src/maps/load.js";
import { artMap, GREEN, sheetOf, tileLayer, tilesetOf, writeFiles } from "../support/art-maps.js";
import { tempFolder } from "../support/temp.js";

const SHEET = sheetOf([GREEN]);

function artOf(layers, { side = 2, tilesets = [tilesetOf("tiles.png")], image = SHEET, ...more } = {}) {
  const folder = tempFolder();
  writeFiles(folder, { "map.tmj": artMap(side, tilesets, layers, more), "tiles.png": image });
  return readArt(loadMap(join(folder, "map.tmj")));
}

const layer = (name, more = {}) => tileLayer(name, 2, () => 1, more);

test("a layer is above the players by its property, else by a word of its name, else as its group is", () => {
  const above = (value) => ({ properties: [{ name: "Above", type: "bool", value }] });
  const roofs = ["Over", "Over2", "Above Player", "over-player", "roofTiles", "ROOFS", "x_foreground"];
  const floors = ["Ground", "Overworld", "clover", "Fringe", "waterproof"];
  const layers = [
    ...roofs.map((name) => layer(name)),
    layer("canopy", above(true)),
    { type: "group", name: "Overhead", layers: [layer("leaves"), layer("trunks", above(false))] },
    layer("Roof garden", above(false)),
    ...floors.map((name) => layer(name)),
  ];
  expect(artOf(layers).art.manifest.layers.map(({ above }) => above)).toEqual([
    ...Array(roofs.length + 2).fill(true),
    ...Array(floors.length + 2).fill(false),
  ]);
});

test("every tile of an infinite map is in its place in a chunk, with its flips", () => {
  const corner = fc.record({
    x: fc.integer({ min: -150, max: 150 }),
    y: fc.integer({ min: -150, max: 150 }),
  });
  const gid = fc.tuple(fc.integer({ min: 1, max: 9 }), fc.nat(7)).map(([id, flips]) => id + flips * 2 ** 29);
  fc.assert(
    fc.property(corner, corner, fc.array(gid, { minLength: 80, maxLength: 80 }), (at, far, data) => {
      const chunks = [{ ...at, width: 40, height: 2, data }];
      const other = [{ ...far, width: 1, height: 1, data: [0] }];
      const layers = [other, chunks].map((chunks) => ({ type: "tilelayer", name: "ground", chunks }));
      const { art } = artOf(layers, { infinite: true });
      const { origin, sprites } = art.manifest;
      const decoded = new Map([...art.chunks].map(([key, bytes]) => [key, decodeChunk(bytes).tiles.get(0)]));
      const found = data.map((_, index) => {
        const [x, y] = [at.x + (index % 40) - origin.x, at.y + Math.floor(index / 40) - origin.y];
        const tiles = decoded.get(
          chunkKey({ x: Math.floor(x / CHUNK_TILES), y: Math.floor(y / CHUNK_TILES) }),
        );
        const tile = tiles[(y % CHUNK_TILES) * CHUNK_TILES + (x % CHUNK_TILES)];
        return ((sprites[(tile & ~FLIPS) - 1].frames[0].tile + 1) | (tile & FLIPS)) >>> 0;
      });
      expect(found).toEqual(data);
      expect(decoded.get("overview")).toHaveLength(OVERVIEW_TILES ** 2);
    }),
    { seed: 1, numRuns: 15 },
  );
});

test("an object belongs to the chunk that it stands on, or the nearest, unless it is huge", () => {
  const objects = [
    { gid: 1, x: 70 * 16, y: 16 },
    { gid: 1, x: -500, y: 9000 },
    { gid: 1, x: 0, y: 0, width: 2000, height: 2000 },
  ];
  const { art } = artOf([{ type: "objectgroup", objects }], { side: 100 });
  const xs = (key) => decodeChunk(art.chunks.get(key)).objects.map(({ x }) => x);
  expect([xs("1_0"), xs("0_1"), art.manifest.largeObjects.length]).toEqual([[70 * 16], [-500], 1]);
});

test.each([
  ["image/jpeg", "ffd8ffe000104a46494600"],
  ["image/gif", "47494638396110001000800000"],
  ["image/gif", "47494638396110001000f7ff00"],
  ["image/webp", "524946461a000000574542505650384c"],
  ["image/bmp", "424d3a000000000000003600000028000000"],
])("%s is known by its content, whatever its name", (type, start) => {
  const { art } = artOf([layer("ground")], { image: Buffer.from(start, "hex") });
  expect([...art.images.values()].map((image) => image.type)).toEqual([type]);
});

test("says what it does not draw", () => {
  const layers = [
    layer("clouds", { parallaxx: 0.5, mode: "multiply" }),
    { type: "objectgroup", name: "signs", objects: [{ text: { text: "Inn" } }] },
    tileLayer("marks", 2, () => 101),
  ];
  expect(artOf(layers, { tilesets: [tilesetOf("tiles.png"), tilesetOf(undefined, 101)] }).warnings).toEqual([
    'layer "clouds": its parallax is not drawn',
    'layer "clouds": its blend mode is not drawn',
    'layer "signs": its text is not drawn',
    "some visible tiles have no image, and are not drawn",
  ]);
  expect(artOf([layer("ground", { visible: false })])).toEqual({
    why: "none of its visible layers has an image",
    warnings: [],
    files: [],
  });
});

test("a bad value in the picture's fields counts as none", () => {
  const { art } = artOf([layer("ground", { opacity: "half", tintcolor: 7, visible: "maybe" })]);
  expect(art.manifest.layers).toMatchObject([{ opacity: 1, tint: undefined }]);
});

test("an image that is cut short, damaged or none is a fault that names its file", () => {
  const faultOf = (image) => artOf([layer("ground")], { image }).fault;
  const flipped = Buffer.from(SHEET);
  flipped[flipped.indexOf("IDAT") + 6] ^= 1;
  for (const image of [SHEET.subarray(0, -14), flipped, "text"])
    expect(faultOf(image)).toMatch(/tiles\.png: /);
  expect(faultOf(Buffer.concat([SHEET, Buffer.from("more")]))).toBeUndefined();
});
