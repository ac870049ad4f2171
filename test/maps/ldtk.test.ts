import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { decodeChunk, FLIPPED_ACROSS } from "../../shared/art/chunk.js";
import { cellCenter, cellOf } from "../../shared/index.js";
import { MapWatcher } from "../../src/cli/watch-maps.js";
import { readArt } from "../../src/maps/art/read.js";
import { portalWarnings } from "../../src/maps/links.js";
import { loadMaps } from "../../src/maps/load.js";
import { BLUE, GREEN, RED, sheetOf } from "../support/art-maps.js";
import { LAG, openWorld } from "../support/world.js";
import { entity, field, level, mapsOf, project, projectFiles, reference, tile } from "./ldtk-support.js";
import { folderOf, refusal } from "./support.js";

const one = (rows, more?, options?) => mapsOf(project([level("A", rows, more)]), options)[0];
const outline = (maps) => maps.map(({ name, parts }) => [name, ...parts.map((part) => part.name)].join(" "));

describe("levels", () => {
  const [a, b] = [level("A", ["..1"], { at: [-3, 0] }), level("B", [".1"], { at: [0, 1] })];
  const cellar = level("C", [".1"], { worldDepth: -1 });

  test("of one depth are the parts of one map", () => {
    const maps = mapsOf(project([a, b, cellar]));
    expect(outline(maps)).toEqual(["game A B", "game_depth_-1 C"]);
    expect(maps[0]).toMatchObject({ format: "LDtk", warnings: [], grid: { origin: { x: -3, y: 0 } } });
    expect(maps[0].grid.toRows()).toEqual(["..###", "###.#"]);
  });

  test("are maps of their own in a linear layout, and several worlds keep theirs apart", () => {
    const worlds = [
      { identifier: "Up", worldLayout: "GridVania", levels: [a, b] },
      { identifier: "Down", worldLayout: "LinearVertical", levels: [{ ...a, iid: "other" }, cellar] },
    ];
    const maps = mapsOf(project([], { worlds, worldLayout: null }));
    expect(outline(maps)).toEqual(["Up Up_A B", "Down_A", "C"]);
    expect(maps[1].grid.origin).toEqual({ x: 0, y: 0 });
  });

  test("may be in files of their own, which are watched", () => {
    const listed = { ...a, layerInstances: null, externalRelPath: "game\\a.ldtkl" };
    const [map] = mapsOf(project([listed]), {}, { "game/A.ldtkl": JSON.stringify(a) });
    expect([map.grid.toRows(), map.sources.at(-1)]).toEqual([["..#"], expect.stringMatching(/A\.ldtkl$/)]);
  });

  test("of one file are reloaded together, and a new map among them is said", async () => {
    const paths = [join(folderOf(projectFiles(project([a, cellar]))), "game.ldtk")];
    const heard = [];
    const watcher = new MapWatcher({
      ...{ paths, maps: loadMaps(paths), loadOptions: {}, readAtUnixMs: Date.now() + 1 },
      clock: { nowMs: () => 0, unixMs: () => Date.now() + 1 },
      reloadMap: async (map) => void heard.push(...outline([map])),
      print: (line) => heard.push(line),
    });
    await watcher.poll();
    writeFileSync(paths[0], JSON.stringify(project([a, b, cellar, level("D", [".1"], { worldDepth: 1 })])));
    await watcher.poll();
    await watcher.poll();
    expect(heard).toEqual([
      expect.stringContaining('"game_depth_1" is a new map'),
      ...["game A B", "game_depth_-1 C", `reloaded ${paths[0]}`],
    ]);
  });

  test("that have no spawn are entered where players can come from the others", () => {
    const home = level("A", ["..", "11", "11"], { entities: [entity("Player", 0, 0)] });
    const [map] = mapsOf(project([home, level("B", [".1..", "11..", "...."], { at: [2, 0] })]));
    expect(map.spawns[1]).toMatchObject({ x: 2, y: 0, part: "B", arrivalOnly: true });
  });

  const broken = (more) => projectFiles(project([a, level("B", ["11"], more)]));
  test.each([
    [broken({ land: { intGridCsv: [1] } }), /part "B": layer "Land": it has 1 values, but 2x1 needs 2/],
    [broken({ land: { intGridCsv: [1, -1] } }), /row 1, column 2: -1 is not an IntGrid value/],
    [broken({ land: { intGridCsv: undefined } }), /open the project in LDtk 1.0 or later/],
    [broken({ land: { __gridSize: 0 } }), /level "B", layerInstance "Land", __gridSize: expected/],
    [broken({ pxWid: 1e9 }), /part "B": the map is 62500000x1 cells; the limit/],
    [broken({ at: [5000, 0] }), /"A" and "B" are 5,003 cells apart/],
    [broken({ layerInstances: null, externalRelPath: "b.ldtkl" }), /part "B": b.ldtkl: no such file/],
    [projectFiles(project([a, a])), /two maps are named "A"/],
    [projectFiles(project([a, cellar])), /it holds 2 maps, so read it with loadMaps/],
    [projectFiles(project([])), /the project has no level/],
  ])("are refused with the file and the cause: %#", (files, message) => {
    expect(refusal(files)).toMatch(message);
  });
});

describe("IntGrid", () => {
  test("values block by their own name or their group's, and other named ones are terrain", () => {
    const map = one([".1234"]);
    expect([map.grid.toRows(), map.warnings]).toEqual([[".#.#."], []]);
    expect([map.terrain.kinds, map.terrain.nameAt(2, 0)]).toEqual([[{ name: "swamp", speed: 1 }], "swamp"]);
    expect(map.tileProperties({ x: 4, y: 0 })).toEqual({ value: 4 });
  });

  test("values take properties from the option, and can be named as collision layers", () => {
    const intGrid = { Swamp: { speed: 0.4, conceals: true }, cliff: { speed: 0 } };
    const map = one([".1234"], {}, { intGrid, collisionLayers: ["Land_4"] });
    expect(map.grid.toRows()).toEqual([".#..#"]);
    expect(map.terrain.kinds).toEqual([
      { name: "swamp", speed: 0.4, conceals: true },
      { name: "cliff", speed: 0 },
    ]);
  });

  test("that the option names and the project lacks are said", () => {
    expect(one([".1"], {}, { intGrid: { swmap: { speed: 0.4 }, Cliff: {} } }).warnings).toEqual([
      'the option intGrid names "swmap", but the IntGrid values are "swamp", "walls", "cliff", "Land_4"',
    ]);
  });

  test("on a collision layer all block, which is said, but the tiles that rules paint there do not", () => {
    const land = { __identifier: "Collisions", __tilesetDefUid: 9, autoLayerTiles: [tile(0, 0, 0)] };
    const map = one([".12"], { land });
    expect([map.grid.toRows(), map.terrain]).toEqual([[".##"], undefined]);
    expect(map.warnings).toEqual([expect.stringContaining('all its values are walls, "swamp" too')]);
  });

  test("on a coarser grid or with an offset lie where they are drawn", () => {
    const land = { __gridSize: 32, __cWid: 2, __cHei: 1, intGridCsv: [1, 0], __pxTotalOffsetX: 16 };
    expect(one(["....", "...."], { land }).grid.toRows()).toEqual([".##.", ".##."]);
    expect(one([".1."], { land: { __pxTotalOffsetX: 3 } }).warnings).toEqual([
      expect.stringContaining("value at its middle"),
    ]);
  });

  test("and tiles are given to wallFrom, and tiles' tags and data are their properties", () => {
    const tiles = [tile(0, 0, 0), tile(1, 16, 0), tile(2, 32, 0)];
    const asked = [];
    const map = one(["2.."], { tiles }, { wallFrom: (stack) => void asked.push(stack) });
    expect(asked[0].map((each) => [each.layer.name, each.class])).toEqual([
      ["Paint", ""],
      ["Land", "swamp"],
    ]);
    expect([map.grid.toRows(), map.terrain.kinds[0]]).toEqual([
      [".#."],
      { name: "bush", speed: 1, conceals: true },
    ]);
  });
});

describe("entities", () => {
  test("are objects with their fields, in the world's units", () => {
    const fields = [
      field("name", "String", "rat king"),
      field("loot", "Array<LocalEnum.Item>", ["Gold", null]),
      field("patrol", "Array<Point>", [{ cx: 2, cy: 0 }]),
      field("key", "LocalEnum.Item", null),
      reference("home", "A", "Nest"),
    ];
    const entities = [entity("Enemy", 1, 0, fields), entity("Nest", 2, 0)];
    const map = one(["...1"], { at: [10, 0], entities, fieldInstances: [field("music", "String", "drums")] });
    expect(map.objects[0]).toMatchObject({
      ...{
        id: 1,
        iid: "Enemy",
        tags: ["thing"],
        class: "Enemy",
        name: "rat king",
        layer: "Things",
        part: "A",
      },
      ...{ x: 88, y: 0, width: 8, height: 8 },
    });
    expect(map.objects[0].properties).toEqual({
      name: "rat king",
      loot: ["Gold"],
      patrol: [cellCenter(12, 0)],
      home: { id: 2, class: "Nest", map: "A", cell: { x: 2, y: 0 } },
    });
    expect(map.objects[2]).toMatchObject({
      class: "Level",
      x: 80,
      width: 32,
      properties: { music: "drums" },
    });
    expect([map.portals, map.warnings]).toEqual([[], []]);
  });

  test("that are exits lead to those they refer to, and back", async () => {
    const upper = [
      entity("PlayerStart", 0, 0),
      entity("Stairs", 2, 0, [reference("other", "B", "down")], "up"),
    ];
    const lower = [entity("CaveStairs", 1, 0, [reference("other", "A", "up")], "down")];
    const maps = mapsOf(
      project([
        level("A", ["...1"], { entities: upper }),
        level("B", ["...1"], { entities: lower, at: [7, 7], worldDepth: 1 }),
      ]),
    );
    expect(portalWarnings(maps)).toEqual([]);
    const world = await openWorld({ maps });
    const ada = await world.join({ network: LAG });
    const places = [];
    for (const [x, y] of [
      [2, 0],
      [7, 7],
      [8, 7],
    ]) {
      ada.moveTo(cellCenter(x, y));
      await world.step(40);
      places.push(`${ada.map.name} ${Object.values(cellOf(ada.position))}`);
    }
    expect(places).toEqual(["game_depth_1 8,7", "game_depth_1 7,7", "game 2,0"]);
  });

  test.each([
    [[reference("openedBy", "A", "Button")], "looks like an exit"],
    [[reference("target", "A", "Button"), field("locked", "Bool", true)], "looks like an exit"],
    [[reference("target", "A", "gone")], 'its field "target" refers to an entity that is gone'],
  ])("a door in doubt is no portal, and is said: %#", (fields, warning) => {
    const map = one(["..1"], { entities: [entity("Door", 0, 0, fields), entity("Button", 1, 0)] });
    expect([map.portals, map.warnings]).toEqual([[], [expect.stringContaining(warning)]]);
  });

  test("portalFrom may return a reference", () => {
    const entities = [entity("Well", 0, 0, [reference("bottom", "A", "Pool")]), entity("Pool", 1, 0)];
    const map = one(["..1"], { entities }, { portalFrom: ({ properties }) => properties.bottom });
    expect(map.portals).toEqual([{ x: 0, y: 0, width: 1, height: 1, map: "A", cell: { x: 1, y: 0 } }]);
  });
});

test("the picture keeps the order of stacked, shifted and see-through tiles, over the level's colour", () => {
  const tiles = [tile(0, 0, 0), tile(2, 0, 0, { f: 1 }), tile(0, 20, 0, { a: 0.5 }), tile(2, 32, 0)];
  const [map] = mapsOf(
    project([level("A", ["...1"], { tiles })]),
    {},
    { "sheet.png": sheetOf([RED, GREEN, BLUE]) },
  );
  const { art, warnings } = readArt(map);
  const chunk = decodeChunk(art.chunks.get("0_0"));
  expect([art.manifest.layers.map(({ kind }) => kind).join(), warnings]).toEqual([
    "objects,tiles,tiles,objects,tiles",
    [],
  ]);
  expect([...chunk.tiles.values()].map((row) => [...row.slice(0, 4)])).toEqual([
    [2, 0, 0, 0],
    [3 + FLIPPED_ACROSS, 0, 0, 0],
    [0, 0, 0, 4],
  ]);
  expect(chunk.objects).toMatchObject([
    { layer: 0, x: 0, width: 64, height: 16 },
    { layer: 3, x: 20, opacity: 0.5, order: 0 },
    { layer: 3, x: 32, opacity: 1, order: 1 },
  ]);
});
