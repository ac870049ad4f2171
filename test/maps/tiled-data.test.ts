import { deflateSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { csvLayer, element, load, properties, refusal, rowsOf, tileset, tmj, tmx } from "./support.js";

const GIDS = [1, 0, 0, 0, 0x80000002, 1];
const ROWS = ["#..", ".##"];
// Node 20 cannot write zstd, so these come from the zstd program: GIDS from a file and from a pipe,
// which get different headers, and a million zero bytes.
const ZSTD_SIZED = "KLUv/SQYhQAAUAEAAgAAgAEAAAABADLAAmTEGPU=";
const ZSTD_STREAMED = "KLUv/QRYhQAAUAEAAgAAgAEAAAABADLAAmTEGPU=";
const ZSTD_MEGABYTE = "KLUv/QRYVAAAEAAAAQD7/znAAgIAEAACABAAAgAQAAIAEAACABAAAgAQAAMSCgDMrso5";

const bytesOf = (gids: number[]) => Buffer.from(new Uint32Array(gids).buffer);
const base64 = (bytes: Buffer) => bytes.toString("base64");
const xmlMap = (attributes: object, data: string) =>
  tmx({}, tileset({}), element("layer", { name: "Collision" }, element("data", attributes, data)));
const jsonMap = (layer: object, map = {}) =>
  tmj({ layers: [{ type: "tilelayer", name: "Collision", ...layer }], ...map });
const packed = (compression: string, data: string) => xmlMap({ encoding: "base64", compression }, data);

describe("encodings", () => {
  test.each([
    ["", base64(bytesOf(GIDS))],
    ["zlib", base64(deflateSync(bytesOf(GIDS)))],
    ["gzip", base64(gzipSync(bytesOf(GIDS)))],
    ["zstd", ZSTD_SIZED],
    ["zstd", ZSTD_STREAMED],
  ])("base64 with compression %j, in XML and JSON", (compression, data) => {
    expect(rowsOf(packed(compression, `\n  ${data}\n `))).toEqual(ROWS);
    expect(rowsOf(jsonMap({ encoding: "base64", compression, data }))).toEqual(ROWS);
  });

  test("CSV, tile elements and a JSON array agree on any tiles", () => {
    const gid = fc.oneof(fc.constant(0), fc.integer({ min: 0, max: 0xffffffff }));
    fc.assert(
      fc.property(fc.array(gid, { minLength: 5, maxLength: 5 }), (some) => {
        const gids = [...some, 0];
        const cells = gids.map((id) => (id % 2 ** 28 ? "#" : ".")).join("");
        const elements = gids.map((id) => element("tile", id ? { gid: id } : {})).join("\n");
        for (const files of [
          xmlMap({ encoding: "csv" }, gids.join(",\n")),
          xmlMap({}, elements),
          jsonMap({ data: gids }),
        ]) {
          expect(rowsOf(files).join("")).toBe(cells);
        }
      }),
      { numRuns: 30 },
    );
  });

  test.each([
    [xmlMap({ encoding: "csv" }, "1,0,0,0,1"), "the data has 5 tiles, but 3x2 needs 6"],
    [xmlMap({ encoding: "csv" }, "1,0,0,0,1,0,0"), "the data has 7 tiles"],
    [xmlMap({ encoding: "csv" }, "1,0,0,0,x,0"), 'row 2, column 2: "x" is not a tile id'],
    [xmlMap({ encoding: "csv" }, "1,,0,0,1,0"), 'row 1, column 2: "" is not a tile id'],
    [xmlMap({ encoding: "csv" }, "1,0,0,0,0,4294967296"), '"4294967296" is not a tile id'],
    [xmlMap({ encoding: "hex" }, "00"), 'unknown encoding "hex"'],
    [jsonMap({ data: [1, 0, 0, 0, null, 0] }), 'row 2, column 2: "null" is not a tile id'],
    [jsonMap({ data: [1, 0, 0, 0, -1, 0] }), '"-1" is not a tile id'],
    [jsonMap({}), "the layer has no tile data"],
    [jsonMap({ width: 6, height: 1, data: GIDS }), "does not fit the map's 3x2"],
    [packed("", "AAA*"), '"*" does not belong in base64'],
    [packed("", "AAAA"), "the data has 3 bytes"],
  ])("broken data names the layer and the cause: %#", (files, cause) => {
    const message = refusal(files);
    expect(message).toMatch(/^map\.tm.: layer "Collision": /);
    expect(message).toContain(cause);
  });
});

describe("faults reported against other loaders", () => {
  test("an infinite map's bounds come from its chunks, negative ones too", () => {
    const chunks = [
      { x: -4, y: -2, width: 2, height: 2, data: [1, 0, 0, 0] },
      { x: 0, y: 0, width: 2, height: 1, data: [0, 1] },
    ];
    const xmlChunks = chunks.map(({ data, ...box }) => element("chunk", box, data.join(",")));
    const layer = (name: string, ...content: string[]) =>
      element("layer", { name }, element("data", { encoding: "csv" }, ...content));
    const xml = tmx({ infinite: 1 }, tileset({}), layer("Collision", ...xmlChunks), layer("Empty"));
    for (const files of [xml, jsonMap({ chunks }, { infinite: true })]) {
      const { grid } = load(files);
      expect(grid.origin).toEqual({ x: -4, y: -2 });
      expect(grid.toRows()).toEqual(["#.....", "......", ".....#"]);
    }
  });

  const wallTile = element("tile", { id: 1 }, properties({ collides: true }));
  const external = (source: string) =>
    tmx({}, element("tileset", { firstgid: 10, source }), csvLayer("Ground", [11, 10, 10, 10, 11, 11]));

  test("an external tileset is loaded, as XML or JSON", () => {
    const json = JSON.stringify({
      type: "tileset",
      tiles: [{ id: 1, properties: [{ name: "solid", value: true }] }],
    });
    expect(rowsOf({ ...external("sets/a.tsx"), "sets/a.tsx": tileset({}, wallTile) })).toEqual(ROWS);
    expect(rowsOf({ ...external("a.tsj"), "a.tsj": json })).toEqual(ROWS);
  });

  test("a missing or broken tileset is named", () => {
    expect(refusal(external("sets/a.tsx"))).toBe(
      "map.tmx: cannot read the tileset sets/a.tsx: no such file or folder",
    );
    expect(refusal({ ...external("a.tsx"), "a.tsx": "<tileset>\n<tile" })).toContain(
      "a.tsx: line 2: the file is cut",
    );
    expect(refusal(external("map.tmx"))).toContain('not a Tiled tileset: it is a "map"');
  });

  test.each([
    ["zlib", base64(deflateSync(bytesOf(GIDS)).subarray(0, 12)), "broken zlib data"],
    ["gzip", base64(deflateSync(bytesOf(GIDS))), "broken gzip data"],
    ["zstd", ZSTD_SIZED.slice(0, 20), "broken zstd data: cut short"],
    ["zstd", base64(Buffer.concat([1, 2].map(() => Buffer.from(ZSTD_SIZED, "base64")))), "more follows"],
    ["zlib", base64(deflateSync(bytesOf([1, 0]))), "the data has 2 tiles"],
    ["lz4", "AAAA", 'unknown compression "lz4"'],
    ["zlib", base64(deflateSync(Buffer.alloc(1e6))), "expands past the 24 bytes"],
    ["gzip", base64(gzipSync(Buffer.alloc(1e6))), "expands past the 24 bytes"],
    ["zstd", ZSTD_MEGABYTE, "expands past the 24 bytes"],
    ["zstd", base64(Buffer.from("28b52ffd00a0c3000000", "hex")), "expands past the 24 bytes"],
  ])("a bad %s layer is never read as empty: %#", (compression, data, cause) => {
    expect(refusal(packed(compression, data))).toContain(cause);
  });

  test("all four flag bits are masked", () => {
    const gids = [0x80000002, 0x40000002, 0x20000002, 0x10000002, 0xf0000002, 0xf0000001];
    expect(rowsOf(tmx({}, tileset({}, wallTile), csvLayer("Ground", gids)))).toEqual(["###", "##."]);
  });

  test("a layer inside groups is read", () => {
    const inner = element("group", { name: "Inner" }, csvLayer("Collision", GIDS));
    expect(rowsOf(tmx({}, element("group", { name: "Outer" }, inner)))).toEqual(ROWS);
    const group = { type: "group", layers: [{ type: "tilelayer", name: "Collision", data: GIDS }] };
    expect(rowsOf(tmj({ layers: [{ type: "group", layers: [group] }] }))).toEqual(ROWS);
  });
});
