import { utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { digestOf } from "../../rooms/cluster/catalog.js";
import { CHUNK_TILES, decodeChunk } from "../../shared/art/chunk.js";
import { cellCenter } from "../../shared/index.js";
import { MapWatcher } from "../../src/cli/watch-maps.js";
import { Reach } from "../../src/maps/areas.js";
import { readArt } from "../../src/maps/art/read.js";
import { portalWarnings } from "../../src/maps/links.js";
import { loadMap, loadMaps, worldHints } from "../../src/maps/load.js";
import { BLUE, RED, sheetOf } from "../support/art-maps.js";
import {
  csvLayer,
  element,
  fixturePath,
  folderOf,
  load,
  properties,
  refusal,
  tileset,
  tmx,
} from "./support.js";
import { mapText, marker, worldFiles, worldOf, worldText } from "./world-support.js";

const ROOM = mapText(["S.#", "..."]);

describe("a Tiled world", () => {
  test("is one map, with each part in its place and walls in the gaps", () => {
    const map = loadMap(fixturePath("inputs/world/pair.world"));
    expect(map).toMatchObject({ name: "pair", warnings: [], grid: { origin: { x: -5, y: 0 } } });
    expect(map.grid.toRows()).toEqual(["....######", ".........#", "..........", "#####....."]);
    expect(map.parts).toEqual([
      { name: "west", x: -5, y: 0, width: 5, height: 3 },
      { name: "east", x: 0, y: 1, width: 5, height: 3 },
    ]);
    expect([-1, 0].map((x) => map.partAt({ x, y: 1 })?.name)).toEqual(["west", "east"]);
    expect(map.partAt({ x: 0, y: 0 })).toBeUndefined();
  });

  test.each([1, 2])("brings objects, terrain and tiles' properties along, at %i cells a tile", (per) => {
    const bush = marker(1, 1, { name: "bush" }, { terrain: "bush", conceals: true });
    const tiles = tileset({ firstgid: 2 }, element("tile", { id: 0 }, properties({ sound: "splash" })));
    const b = mapText(["S.#", "..."], bush, tiles, csvLayer("g", [0, 0, 0, 2, 0, 0]));
    const a = mapText(["S.#", "..."], marker(0, 1, {}, { terrain: "mud", speed: 0.5 }));
    const map = worldOf({ a: [0, 0, a], b: [3, -1, b] }, { cellsPerTile: per });
    expect(map.terrain.kinds).toEqual([
      { name: "mud", speed: 0.5 },
      { name: "bush", speed: 1, conceals: true },
    ]);
    expect([map.terrain.nameAt(0, per), map.terrain.nameAt(4 * per, 0)]).toEqual(["mud", "bush"]);
    expect(map.objects[1]).toMatchObject({ name: "bush", part: "b", x: 32 * per, y: 0, width: 8 * per });
    expect([4, 1].map((x) => map.objects[1].contains(cellCenter(x * per, 0)))).toEqual([true, false]);
    expect([3, 0].map((x) => map.tileProperties({ x: x * per, y: 0 }))).toEqual([{ sound: "splash" }, {}]);
  });

  test("starts new players only on the surest spawns of any part", () => {
    const plain = mapText(["..#"], marker(1, 0, { type: "spawn" }));
    const map = worldOf({
      bare: [0, 0, mapText(["..#"])],
      plain: [0, 1, plain],
      home: [0, 2, mapText(["S.#"])],
    });
    expect(map.spawns.filter((spawn) => !spawn.arrivalOnly)).toMatchObject([{ x: 0, y: 2, part: "home" }]);
    expect(map.spawns.map(({ part }) => part)).toEqual(["bare", "plain", "home"]);
  });

  test("finds maps by a pattern", () => {
    const patterns = [{ regexp: "^p(-?\\d+)_(\\d+)\\.tmx", multiplierX: 30, multiplierY: 20, offsetX: 10 }];
    const files = {
      "a.world": JSON.stringify({ patterns }),
      "p-1_0.tmx": ROOM,
      "p0_1.tmx": ROOM,
      "q.tmx": "",
    };
    expect(load({ ...files, "p0_1.tmx.autosave": "" }).parts).toMatchObject([
      { name: "p-1_0", x: -2, y: 0 },
      { name: "p0_1", x: 1, y: 2 },
    ]);
  });

  test("places isometric maps by their pictures, and infinite ones by their tile (0, 0)", () => {
    const iso = tmx(
      { orientation: "isometric", tilewidth: 20 },
      tileset({}),
      csvLayer("collision", [1, 0, 0, 0, 0, 0]),
    );
    const maps = [
      { fileName: "a.tmx", x: 7, y: 0 },
      { fileName: "b.tmx", x: 37, y: 15 },
    ];
    const world = load({
      "w.world": JSON.stringify({ maps }),
      "a.tmx": iso["map.tmx"],
      "b.tmx": iso["map.tmx"],
    });
    expect(world).toMatchObject({
      warnings: [],
      parts: [
        { x: 0, y: 0 },
        { x: 3, y: 0 },
      ],
    });
    const chunk = element("chunk", { x: -2, y: 1, width: 2, height: 1 }, "1,0");
    const layer = element("layer", { name: "collision" }, element("data", { encoding: "csv" }, chunk));
    expect(worldOf({ a: [5, 5, tmx({ infinite: 1 }, tileset({}), layer)["map.tmx"]] }).parts).toEqual([
      { name: "a", x: 3, y: 6, width: 2, height: 1, origin: { x: -2, y: 1 } },
    ]);
  });

  test("warns of a map that is off the grid or missing", () => {
    const map = load({
      "land.world": worldText({ a: [0, 0], b: [3.3, 0], c: [9, 9] }),
      "a.tmx": ROOM,
      "b.tmx": ROOM,
    });
    expect(map.warnings).toEqual([
      'the map "c.tmx" is missing, and leaves a gap',
      'part "b": at (33, 0) px it is off the grid of tiles, so it is put on tile (3, 0)',
    ]);
  });

  test("gives way to a part that has its name", () => {
    expect(worldOf({ land: [0, 0, ROOM] }).name).toBe("land.world");
  });

  const pattern = (fields) => ({
    "w.world": JSON.stringify({ patterns: [fields] }),
    [`${"a".repeat(40)}.tmx`]: ROOM,
  });
  const mud = (speed) => mapText(["S.#"], marker(1, 0, {}, { terrain: "mud", speed }));
  test.each([
    [
      worldFiles({ a: [0, 0, ROOM], b: [5000, 0, "<broken"] }),
      /^land.world: .*"a" and "b" are 5,000 cells apart/,
    ],
    [
      worldFiles({ a: [0, 0, ROOM], b: [4094, 0, ROOM] }),
      /with part "b": the map is 4097x2 cells; the limit/,
    ],
    [worldFiles({ a: [40000, 0, ROOM] }), /must lie within -32768..32767/],
    [
      worldFiles({ a: [0, 0, ROOM], b: [3, 0, tmx({ tilewidth: 32 })["map.tmx"]] }),
      /"b" has orthogonal tiles of 32x10 px, but "a" has orthogonal tiles of 10x10 px/,
    ],
    [
      worldFiles({ a: [0, 0, ROOM], b: [3, 0, ROOM.slice(0, 90)] }),
      /^land.world: part "b": b.tmx: line \d+: .*cut short/,
    ],
    [worldFiles({ a: [0, 0, mud(2)], b: [3, 0, mud(3)] }), /"mud" has speed 2 on "a", but speed 3 on "b"/],
    [{ "w.world": '{"maps":[{"fileName":"a.tmx","x":"left"}]}' }, /map "a.tmx", x: expected a number/],
    [
      { "w.world": '{"maps":[{"fileName":"a.tmx"},{"fileName":"a.tmx","x":30}]}', "a.tmx": ROOM },
      /in two places/,
    ],
    [{ "w.world": worldText({ a: [0, 0] }) }, /the world has no map: the map "a.tmx" is missing/],
    [pattern({ regexp: "(" }), /pattern #1: Invalid regular expression/],
    [pattern({ regexp: "(a)" }), /must capture two numbers/],
    [pattern({ regexp: "(a)(a)" }), /does not capture two whole numbers/],
  ])("is refused with the file and the cause: %#", (files, message) => {
    expect(refusal(files)).toMatch(message);
  });
});

describe("where parts overlap", () => {
  test("a border does not cover a neighbour's ground, and what both walk on is said", () => {
    const map = worldOf({ a: [0, 0, mapText(["S..##", "##.##"])], b: [2, 0, mapText(["...S#", "#####"])] });
    expect(map.grid.toRows()).toEqual(["......#", "##.####"]);
    expect([1, 2, 3, 4, 5].map((x) => map.partAt({ x, y: 0 }).name).join("")).toBe("aabbb");
    expect(map.warnings).toEqual([expect.stringMatching(/^"a" and "b" overlap on 1 cell .* from \(2, 0\)/)]);
  });

  test("free cells that nobody reaches do not open a neighbour's wall", () => {
    const map = worldOf({ a: [0, 0, mapText(["S#..."])], b: [3, 0, mapText(["#S"])] });
    expect(map.grid.toRows()).toEqual([".#.#."]);
  });

  test("whatever can be walked to on its own map still can, on a part where it is free", () => {
    const row = fc.string({ unit: fc.constantFrom(".", ".", "#"), minLength: 6, maxLength: 6 });
    const part = fc.tuple(
      fc.integer({ min: -5, max: 5 }),
      fc.integer({ min: -4, max: 4 }),
      fc.array(row, { minLength: 4, maxLength: 4 }),
    );
    fc.assert(
      fc.property(fc.array(part, { minLength: 2, maxLength: 4 }), (drawn) => {
        const parts = drawn.map(([x, y, rows], at) => [`p${at}`, [x, y, mapText([...rows, "..S..."])]]);
        const folder = folderOf(worldFiles(Object.fromEntries(parts)));
        const world = loadMap(join(folder, "land.world"));
        const alone = new Map(world.parts.map(({ name }) => [name, loadMap(join(folder, `${name}.tmx`))]));
        for (const { name, x: left, y: top } of world.parts) {
          const reach = new Reach(alone.get(name).grid);
          reach.spreadFrom({ x: 2, y: 4 });
          for (let at = 0; at < 30; at++) {
            const own = { x: at % 6, y: Math.floor(at / 6) };
            const [x, y] = [left + own.x, top + own.y];
            const owner = world.partAt({ x, y });
            expect(owner).toBeDefined();
            if (reach.has(own)) expect(world.grid.blocked(x, y)).toBe(false);
            if (!world.grid.blocked(x, y))
              expect(alone.get(owner.name).grid.blocked(x - owner.x, y - owner.y)).toBe(false);
          }
        }
      }),
      { seed: 1, numRuns: 40 },
    );
  });
});

describe("beside other maps", () => {
  const inn = (values) => mapText(["S.#"], marker(1, 0, { type: "portal" }, values));

  test("a folder alone is read without it, and with it its parts are not served twice", () => {
    const folder = folderOf({
      ...worldFiles({ a: [0, 0, ROOM] }),
      "inn.tmx": inn({ map: "A.tmx", x: 1, y: 1 }),
    });
    const world = join(folder, "land.world");
    expect(loadMaps([folder]).map(({ name }) => name)).toEqual(["a", "inn"]);
    expect([worldHints([folder]), worldHints([folder, world])]).toEqual([
      [expect.stringContaining(world)],
      [],
    ]);
    const maps = loadMaps([folder, world]);
    expect(maps).toMatchObject([
      { name: "inn", portals: [{ map: "a", cell: { x: 1, y: 1 } }] },
      { name: "land" },
    ]);
    expect(portalWarnings(maps)).toEqual([]);
  });

  test.each([
    [{ map: "b", x: 2, y: 0 }, '(2, 0) is blocked on "b"'],
    [{ map: "b", x: -2, y: 0 }, '(-2, 0) is outside "b"'],
    [{ map: "b", spawn: "well" }, '"b" has no spawn or object "well"'],
  ])("a portal with %j is judged by the part", (values, fault) => {
    const a = mapText(["S.#"], marker(1, 0, { name: "well" }));
    const folder = folderOf({ ...worldFiles({ a: [0, 0, a], b: [3, 0, ROOM] }), "inn.tmx": inn(values) });
    expect(portalWarnings(loadMaps([folder, join(folder, "land.world")]))).toEqual([
      expect.stringContaining(fault),
    ]);
  });

  test("a cluster can tell worlds apart that differ only in their parts' names", () => {
    const [one, other] = ["a", "b"].map((name) => digestOf(worldOf({ [name]: [0, 0, ROOM] })));
    expect(one).not.toBe(other);
  });
});

test("the picture has each part's tiles, in shared layers, and no border over a neighbour's ground", () => {
  const art = element("tileset", { firstgid: 2, source: "art.tsx" });
  const drawn = (rows, gid) => mapText(rows, art, csvLayer("ground", Array(rows[0].length).fill(gid)));
  const folder = folderOf({
    ...worldFiles({
      a: [-2, 0, drawn(["S."], 2)],
      b: [0, 0, drawn(["S.#"], 3)],
      c: [1, 0, drawn(["##S"], 2)],
    }),
    "art.tsx": tileset({}, element("image", { source: "art.png" })),
    "art.png": sheetOf([RED, BLUE]),
  });
  const { manifest, chunks } = readArt(loadMap(join(folder, "land.world"))).art;
  const layers = [...decodeChunk(chunks.get("0_0")).tiles.values()].map((tiles) =>
    tiles.slice(0, CHUNK_TILES / 8).join(""),
  );
  expect([manifest.origin, manifest.tilesets.length, manifest.sprites.length]).toEqual([
    { x: -2, y: 0 },
    1,
    2,
  ]);
  expect(layers).toEqual(["11222000", "00001100"]);
});

test("a save of the world, of a part, or of a map that it lacked reloads it", async () => {
  const patterns = [{ regexp: "p(\\d)_(\\d)", multiplierX: 30, multiplierY: 20 }];
  const text = (x) =>
    JSON.stringify({
      patterns,
      maps: [
        { fileName: "a.tmx", x },
        { fileName: "b.tmx", y: 20 },
      ],
    });
  const folder = folderOf({ "land.world": text(0), "a.tmx": ROOM, "p1_1.tmx": ROOM });
  const paths = [join(folder, "land.world")];
  let map;
  const watcher = new MapWatcher({
    paths,
    maps: loadMaps(paths),
    loadOptions: {},
    readAtUnixMs: Date.now() + 1,
    clock: { nowMs: () => 0, unixMs: () => Date.now() + 1 },
    reloadMap: async (next) => {
      map = next;
    },
    print: () => {},
  });
  const save = async (name, content) => {
    await watcher.poll();
    writeFileSync(join(folder, name), content);
    // Two new files within one tick of the file system's clock would leave their folder's time the same.
    if (name.startsWith("p")) utimesSync(folder, 1, 1);
    await watcher.poll();
    await watcher.poll();
    return map.parts.map(({ name, x, width }) => `${name} ${x}+${width}`).join();
  };
  expect(await save("land.world", text(-30))).toBe("a -3+3,p1_1 3+3");
  expect(await save("a.tmx", mapText(["S#"]))).toBe("a -3+2,p1_1 3+3");
  expect(await save("b.tmx", ROOM)).toBe("a -3+2,b 0+3,p1_1 3+3");
  expect(await save("p2_1.tmx", ROOM)).toBe("a -3+2,b 0+3,p1_1 3+3,p2_1 6+3");
});
