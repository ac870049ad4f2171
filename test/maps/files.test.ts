import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { loadMap } from "../../src/maps/load.js";
import { MapError } from "../../src/maps/map-error.js";
import {
  csvLayer,
  element,
  fixture,
  folderOf,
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

const SAMPLES = ["yard.txt", "field.map", "inn.tmx", "inn.tmj"];

const SAVED_AS: Record<string, (text: string) => string | Buffer> = {
  CRLF: (text) => text.replaceAll("\n", "\r\n"),
  CR: (text) => text.replaceAll("\n", "\r"),
  "a byte-order mark": (text) => `\uFEFF${text}`,
  "UTF-16 LE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le"),
  "UTF-16 BE": (text) => Buffer.from(`\uFEFF${text}`, "utf16le").swap16(),
  "UTF-16 with no mark": (text) => Buffer.from(text, "utf16le"),
  "Windows-1252": (text) => Buffer.from(text, "latin1"),
  "trailing spaces": (text) => text.replaceAll("\n", " \t\n"),
  "blank lines": (text) => `\n${text.replaceAll("\n", "\n\n")}\n`,
  indentation: (text) => text.replace(/^/gm, "  "),
};

describe.each(SAMPLES)("%s", (name) => {
  const read = (content: string | Buffer, as = name) => {
    const { grid, spawns, portals, warnings } = load({ [as]: content });
    expect([spawns, portals, warnings].map(Array.isArray)).toEqual([true, true, true]);
    return { rows: grid.toRows(), spawns, portals, warnings };
  };

  test.each(Object.keys(SAVED_AS))("reads the same with %s", (form) => {
    expect(read(SAVED_AS[form](fixture(name)))).toEqual(read(fixture(name)));
  });

  test("reads the same with its name in capitals", () => {
    expect(read(fixture(name), name.toUpperCase())).toEqual(read(fixture(name)));
  });

  test("when damaged, loads with free spawns or gives a one-line MapError", () => {
    const text = fixture(name);
    const file = join(folderOf({}), name);
    const junk = fc.constantFrom("", "-", "9999", "e99", '"', "<", "{", "[", ",", "null", "\n", "\x1b", "\\");
    fc.assert(
      fc.property(fc.nat(text.length), fc.nat(6), junk, (at, dropped, inserted) => {
        writeFileSync(file, text.slice(0, at) + inserted + text.slice(at + dropped));
        try {
          const { grid, spawns } = loadMap(file);
          expect(new Set(spawns.map(({ x, y }) => grid.blocked(x, y)))).toEqual(new Set([false]));
        } catch (error) {
          if (!(error instanceof MapError)) throw error;
          expect(error.message).not.toMatch(/\p{Cc}/u);
        }
      }),
      { numRuns: 300 },
    );
  });
});

test("a name keeps its spaces and accents, composed", () => {
  expect(load({ "Cafe\u0301 du 森.v2.TXT": "#." }).name).toBe("Café du 森.v2");
});

test("a tileset is found by a Windows path in another letter case", () => {
  const map = tmx(
    {},
    element("tileset", { firstgid: 1, source: "..\\TILES\\Forêt Set.TSX" }),
    csvLayer("a", [1, 0, 0, 0, 0, 0]),
  );
  const set = tileset({}, element("tile", { id: 0 }, properties({ solid: "yes" })));
  expect(rowsOf({ "maps/a.tmx": map["map.tmx"], "tiles/forêt set.tsx": set })).toEqual(["#..", "..."]);
});

test("JSON may have a layer's type in capitals, null for a name, and numbers as strings", () => {
  const objects = [{ name: null, x: "10", width: 10, height: 10 }];
  expect(rowsOf(tmj({ layers: [{ type: "ObjectGroup ", name: "walls", objects }] }))).toEqual([".#.", "..."]);
});

describe("broken files", () => {
  test.each(["inn.tmx", "inn.tmj"])("%s cut anywhere says so", (name) => {
    const text = fixture(name).trimEnd();
    for (let length = 1; length < text.length; length += 37) {
      expect(refusal({ [name]: text.slice(0, length) })).toMatch(
        /^inn\.tm.: line \d+: the file is cut short/,
      );
    }
  });

  test.each([
    [tmx({ orientation: "hexagonal" }), 'map.tmx: orientation: "hexagonal" maps are not supported'],
    [tmj({ orientation: "staggered" }), 'map.tmj: orientation: "staggered" maps are not supported'],
    [tmx({ tilewidth: 0 }), 'tilewidth: expected a number, 1 or more, found "0"'],
    [
      tmx({}, objectLayer("a", object({ id: 4, x: "1,5" }))),
      'layer "a", object 4, x: expected a number, found "1,5"',
    ],
    [{ "a.tmx": "<map>\n<layer></map>" }, "a.tmx: line 2: bad XML"],
    [{ "a.json": '{\n"layers": [1,\n\n oops, 2, 3, 4, 5]}' }, "a.json: line 4: bad JSON"],
    [{ "a.json": '{"name": "game"}' }, 'a.json: not a Tiled map: it has no "layers"'],
    [{ "a.tmx": tileset({}) }, 'a.tmx: not a Tiled map: it is a "tileset"'],
    [{ "a.png": "PNG" }, "a.png: not a map: the extension must be one of"],
  ])("get the file, the place and the cause: %#", (files, message) => {
    expect(refusal(files)).toContain(message);
  });

  test("half a million faults are reported as the first", () => {
    const layers = [{ type: "objectgroup", name: "a", objects: Array(500_000).fill(0) }];
    expect(refusal(tmj({ layers }))).toContain('layer "a", object #1: Invalid input: expected object');
  });

  test("a missing file is named", () => {
    expect(() => loadMap("no/such.tmx")).toThrow("no/such.tmx: no such file or folder");
  });
});

describe("limits", () => {
  const chunksAt = (...xs: number[]) => {
    const chunks = xs.map((x) => ({ x, y: 0, width: 1, height: 1, data: [0] }));
    return tmj({ infinite: true, layers: [{ type: "tilelayer", chunks }] });
  };
  const largest = { width: 4096, height: 4096 };

  test.each([
    ["columns", { "a.txt": ".".repeat(4097) }, "the limit is 4096 a side"],
    ["rows", { "a.txt": ".\n".repeat(4097) }, "line 4097: too many rows"],
    [
      "a header",
      { "a.map": "type octile\nheight 90000\nwidth 90000\nmap\n" },
      "90000x90000 cells; the limit",
    ],
    ["a Tiled size", tmx({ width: 1e6, height: 1e6 }), "the limit is 4096 a side"],
    ["chunks far apart", chunksAt(-3000, 3000), "the map is 6001x1 cells"],
    ["cells past i16", chunksAt(32767, 32768), "must lie within -32768..32767"],
    ["cells before i16", chunksAt(-32769), "must lie within -32768..32767"],
    // The layers are empty, so decoding any of them first would give another message.
    ["tiles in all", tmx(largest, csvLayer("a", []).repeat(17)), "tiles in all; the limit is"],
    ["XML nesting", tmx({}, "<group>".repeat(200)), "nested deeper than the limit of 128"],
    ["JSON nesting", { "a.tmj": `{"layers":${"[".repeat(200)}` }, "nested deeper than the limit of 128"],
    ["elements", { "a.tmj": `{"layers":[${"[],".repeat(1e6)}` }, "more than the limit of 1000000 elements"],
    ["spawns", { "a.txt": `${"S".repeat(300)}\n`.repeat(300) }, "more than the limit of 65536 spawns"],
    [
      "shapes",
      tmx(
        largest,
        objectLayer(
          "o",
          object({ type: "portal", width: 1e5, height: 1e5 }, properties({ map: "a" })).repeat(17),
        ),
      ),
      "shapes together span more than the limit",
    ],
  ])("refuse too many: %s", (_, files, message) => {
    expect(refusal(files)).toContain(message);
  });

  test("allow a map at the limit", () => {
    expect(load({ "a.txt": ".".repeat(4096) }).grid.width).toBe(4096);
    expect(load(chunksAt(-32768)).spawns).toEqual([{ name: "", x: -32768, y: 0 }]);
  });

  test("refuse a large file by its size", () => {
    const file = join(folderOf({ "a.tmx": "" }), "a.tmx");
    truncateSync(file, 129 * 2 ** 20);
    expect(() => loadMap(file)).toThrow("the file is 129 MiB; the limit is 128 MiB");
  });
});

test("the quotes, dashes and euro sign of Windows-1252 are read as themselves", () => {
  const [text] = Object.values(tmx({}, objectLayer("things", object({ id: 1, name: "\x92\x96\x80" }))));
  expect(load({ "a.tmx": Buffer.from(text, "latin1") }).objects[0].name).toBe("’–€");
});
