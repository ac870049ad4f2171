import { join } from "node:path";
import { expect, test } from "vitest";
import { loadMap, loadMaps } from "../../src/index.js";
import {
  artMap,
  BLUE,
  GREEN,
  RED,
  sheetOf,
  tileLayer,
  tilesetOf,
  WHITE,
  writeFiles,
} from "../support/art-maps.js";
import { pngOf } from "../support/png.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { colorAt, describeInChromium, eventually, nextFrame, openWindow, play } from "./browser.js";

const CLEAR = [0, 0, 0, 0];
const SMALL = { viewport: { width: 400, height: 400 }, reducedMotion: "reduce" };
const [GRASS, TRUNK, ROOF, TREE, RUG] = [1, 2, 4, 5, 6];
const IMAGES = {
  "tiles.png": sheetOf([GREEN, BLUE, BLUE, WHITE]),
  // Three tiles wide and four high, with a trunk in the middle of the lowest row.
  "tree.png": pngOf(48, 64, (x, y) => (y < 48 || (x >= 16 && x < 32) ? RED : CLEAR)),
  "rug.png": pngOf(48, 48, (x, y) => (Math.hypot(x - 23.5, y - 23.5) < 24 ? RED : CLEAR)),
};
const TILESETS = [
  tilesetOf("tiles.png"),
  tilesetOf("tree.png", TREE, { tilewidth: 48, tileheight: 64 }),
  tilesetOf("rug.png", RUG, { tilewidth: 48, tileheight: 48 }),
];
const only = (name, gid, [atX, atY], more) =>
  tileLayer(name, 12, (x, y) => (x === atX && y === atY ? gid : 0), more);
const objects = (...objects) => ({ type: "objectgroup", name: "things", objects });
const GROUND = tileLayer("ground", 12, () => GRASS);
/** Every tree has its trunk here. */
const WALL = only("collision", TRUNK, [5, 6], { visible: false });
const townOf = (...layers) => artMap(12, TILESETS, [GROUND, WALL, ...layers]);

/** Serves maps, and gives a way to stand the page's avatar anywhere on them, in tiles. */
async function visit(maps) {
  const server = await testServer({ maps, realTime: true });
  const window = await openWindow(server.url, { device: SMALL });
  return async (map) => {
    for (const page of window.pages()) await page.close();
    const tab = await play(window, { map, name: map });
    const actor = [...server.room(map).actors.values()].find(({ isPlayer }) => isPlayer);
    const unitsPerTile = 8 * (server.room(map).map.cellsPerTile ?? 1);
    const standAt = async (x, y) => {
      actor.teleport({ x: x * unitsPerTile, y: y * unitsPerTile });
      await eventually(tab.cell).toBe(`${actor.cell.x}, ${actor.cell.y}`);
    };
    /** Whether the figure's hair and both sides of its coat have the colour of the scenery, and not their own. */
    const covered = (color) =>
      Promise.all(
        [
          [0, -1.1],
          [-0.17, -0.48],
          [0.17, -0.48],
        ].map(async (spot) => String(await colorAt(tab, ...spot)) === String(color)),
      );
    const expectAt = async (x, y, hidden, color = RED) => {
      await standAt(x, y);
      // The veil of arrival has the colour of nothing, so it has to have gone first.
      await eventually(() => colorAt(tab, 0, 2.2)).toBeOneOf([GREEN, RED, BLUE, WHITE]);
      await nextFrame(tab);
      await eventually(() => covered(color)).toEqual([hidden, hidden, hidden]);
    };
    return { tab, room: server.room(map), standAt, expectAt };
  };
}

describeInChromium("depth on the page", () => {
  test("a tree hides whoever is behind it and nobody in front: as a tile, an object, in a world and in LDtk", async () => {
    const folder = tempFolder();
    const part = (fileName, x) => ({ fileName, x, y: 0, width: 192, height: 192 });
    writeFiles(folder, {
      ...IMAGES,
      "tile.tmj": townOf(only("trees", TREE, [4, 6])),
      "object.tmj": townOf(objects({ gid: TREE, x: 64, y: 112 })),
      "west.tmj": townOf(),
      "east.tmj": townOf(objects({ gid: TREE, x: 64, y: 112 })),
      "joined.world": JSON.stringify({ type: "world", maps: [part("west.tmj", 0), part("east.tmj", 192)] }),
      "levels.ldtk": JSON.stringify(ldtkProject()),
    });
    const files = ["object.tmj", "joined.world", "levels.ldtk"].map((file) => join(folder, file));
    const maps = [loadMap(join(folder, "tile.tmj"), { cellsPerTile: 2 }), ...loadMaps(files)];
    const open = await visit(maps);
    for (const { name } of maps) {
      const { expectAt } = await open(name);
      const x = name === "joined" ? 17.5 : 5.5;
      await expectAt(x, 5.5, true);
      await expectAt(x, 7.05, false);
    }
  });

  test("others are sorted too; a rug and a flat layer hide nobody; a tree on a roof layer spares those in front", async () => {
    const folder = tempFolder();
    writeFiles(folder, {
      ...IMAGES,
      "rug.tmj": townOf(only("trees", TREE, [4, 6]), objects({ gid: RUG, x: 128, y: 112 })),
      "flat.tmj": townOf(only("trees", TREE, [4, 6], { properties: { flat: true } })),
      "roof.tmj": townOf(only("Treetops", TREE, [4, 6])),
    });
    const open = await visit(["rug", "flat", "roof"].map((name) => loadMap(join(folder, `${name}.tmj`))));
    const { tab, room, expectAt } = await open("rug");
    await expectAt(9.5, 5.75, false);
    const npc = room.spawnNpc({ name: "", at: { x: 5.5 * 8, y: 7.05 * 8 } });
    await eventually(() => colorAt(tab, -4, 1.3 - 0.5)).not.toEqual(RED);
    npc.teleport({ x: 5.5 * 8, y: 5.5 * 8 });
    await eventually(() => colorAt(tab, -4, 1.3 - 0.5)).toEqual(RED);
    for (let frames = 0; frames < 4; frames++) await nextFrame(tab);
    expect(await colorAt(tab, -4, -0.25 - 0.5)).toEqual(RED);

    await (await open("flat")).expectAt(5.5, 5.5, false);
    await (await open("roof")).expectAt(5.5, 7.05, false);
  });

  test("along an isometric wall, only the side counts", async () => {
    const folder = tempFolder();
    const inDiamond = (x, y) => Math.abs(x - 15.5) / 16 + Math.abs(y - 7.5) / 8 <= 1.1;
    // The floor is in a box as tall as the wall's.
    const sheet = pngOf(64, 64, (x, y) => {
      if (x < 32) return inDiamond(x, y - 48) ? GREEN : CLEAR;
      return (y >= 8 && y < 56) || inDiamond(x - 32, y) || inDiamond(x - 32, y - 48) ? RED : CLEAR;
    });
    const tiles = [{ id: 1, properties: [{ name: "collides", type: "bool", value: true }] }];
    const tileset = tilesetOf("sheet.png", 1, { tilewidth: 32, tileheight: 64, tiles });
    const layers = [tileLayer("all", 12, (x, y) => (y === 6 && x > 1 && x < 10 ? 2 : 1))];
    writeFiles(folder, {
      "sheet.png": sheet,
      "keep.tmj": artMap(12, [tileset], layers, { orientation: "isometric", tilewidth: 32 }),
    });
    const { expectAt } = await (await visit([loadMap(join(folder, "keep.tmj"))]))("keep");
    await expectAt(5.1, 5.95, true);
    await expectAt(5.95, 7.02, false);
    await expectAt(5.9, 5.5, true);
    await expectAt(5.5, 7.02, false);
  });

  test("under a roof the avatar shows, a trunk that only the roof draws stays, and so does a portal's label", async () => {
    const folder = tempFolder();
    const crown = tileLayer("Over", 12, (x, y) => (x === 5 && y === 6 ? TRUNK : y < 9 ? ROOF : 0));
    writeFiles(folder, { ...IMAGES, "wood.tmj": townOf(crown) });
    const portals = [{ x: 3, y: 9, width: 1, height: 1, map: "wood" }];
    const open = await visit([{ ...loadMap(join(folder, "wood.tmj")), portals }]);
    const { tab, standAt } = await open("wood");
    await standAt(5.5, 11.5);
    await eventually(() => colorAt(tab, 2, -4)).toEqual(WHITE);
    expect(await colorAt(tab, -2, -2.5 - 22 / 32)).not.toEqual(WHITE);

    await standAt(5.5, 4.5);
    await eventually(async () => (await colorAt(tab, 2, 0))[0]).toBeLessThan(100);
    await eventually(() => colorAt(tab, 0, 2)).toEqual(BLUE);
    // The figure's dark outline.
    await eventually(async () => Math.max(...(await colorAt(tab, 0, 0.01 - 1.2)))).toBeLessThan(130);
  });
});

/** The same town, with the tree as an entity and the grass as the level's background. */
function ldtkProject() {
  const layer = (__identifier, __type, layerDefUid, more) => ({
    ...{ __identifier, __type, layerDefUid, __cWid: 12, __cHei: 12, __gridSize: 16 },
    ...more,
  });
  const __tile = { tilesetUid: 3, x: 0, y: 0, w: 48, h: 64 };
  const tree = { __identifier: "Tree", __tile, px: [64, 48], width: 48, height: 64 };
  const intGridCsv = Array.from({ length: 144 }, (_, at) => Number(at === 6 * 12 + 5 || at >= 11 * 12));
  const layerInstances = [
    layer("Things", "Entities", 1, { entityInstances: [tree] }),
    layer("Collisions", "IntGrid", 2, { intGridCsv, visible: false }),
  ];
  const __bgColor = `#${Buffer.from(GREEN).toString("hex")}`;
  return {
    worldLayout: "Free",
    defs: {
      layers: [
        { uid: 1, identifier: "Things", __type: "Entities", gridSize: 16 },
        { uid: 2, identifier: "Collisions", __type: "IntGrid", gridSize: 16, intGridValues: [{ value: 1 }] },
      ],
      tilesets: [{ uid: 3, identifier: "Tree", relPath: "tree.png", pxWid: 48, pxHei: 64, tileGridSize: 16 }],
    },
    levels: [{ identifier: "Level", pxWid: 192, pxHei: 192, __bgColor, layerInstances }],
  };
}
