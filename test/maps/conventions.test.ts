import { describe, expect, test } from "vitest";
import { cellCenter, cellOf, unitsToPixels } from "../../shared/index.js";
import { walkableAreas } from "../../src/maps/areas.js";
import { loadMap, loadMaps } from "../../src/maps/load.js";
import { openWorld } from "../support/world.js";
import { fixture, fixturePath, folderOf } from "./support.js";

// Each map is drawn after a convention of some game or engine.
const read = (name: string, options?) => loadMap(fixturePath(`conventions/${name}.tmx`), options);
const rows = (name: string, options?) => read(name, options).grid.toRows().join(" ");

describe("walls", () => {
  test.each([
    ["big-tile", "..... .###. .###. .###. ....#"],
    ["big-tile-trunk", "..... ..... ..... ..#.. ....#"],
    ["tile-object-trunk", "..... ..... ..... ..#.. ....."],
    ["tile-object-shape", "..... ..#.. ....#"],
    ["ge-collide", "..... ..#.. ....."],
  ])("%s", (name, expected) => {
    expect([rows(name), read(name).warnings]).toEqual([expected, []]);
  });

  test.each(["door-frame", "edge-line"])("%s is open with finer cells, and says so", (name) => {
    expect(read(name).warnings).toEqual([expect.stringContaining("--cells-per-tile 4")]);
    const fine = read(name, { cellsPerTile: 4 });
    expect([walkableAreas(fine, 1).count, fine.warnings]).toEqual([1, []]);
    expect(unitsToPixels(fine.tiles, { x: 20 * 8, y: 12 * 8 })).toEqual({ x: 80, y: 48 });
  });

  test("furniture-layer names the flag that reads it", () => {
    expect(read("furniture-layer").warnings).toEqual([
      expect.stringMatching(/looks like a collision layer.*--collision-layer "ObjectsOnCollide"/),
    ]);
    expect(rows("furniture-layer", { collisionLayers: ["ObjectsOnCollide"] })).toBe("..... ..#.. ....#");
  });

  test("c-flag-and-door needs its property named", () => {
    expect(read("c-flag-and-door").warnings).toEqual([expect.stringContaining('--collision-property: "c"')]);
    expect(rows("c-flag-and-door", { collisionProperties: ["c"] })).toBe("...#... ...#... ...#...");
    expect(read("ge-collide", { collisionProperties: ["cc"] }).warnings).toEqual([
      'nothing on the map has the collision property "cc"',
    ]);
  });
});

describe("spawns", () => {
  test.each([
    ["start-object", [{ name: "start", x: 0, y: 0 }]],
    ["spawners-layer", [0, 6].map((x) => ({ name: "", x, y: 0 }))],
    ["event-named-spawn", [{ name: "", x: 4, y: 1 }]],
    ["outside-is-largest", [{ name: "", x: 4, y: 3 }]],
  ])("%s", (name, spawns) => {
    expect(read(name)).toMatchObject({ spawns, warnings: [] });
  });
});

describe("exits", () => {
  test("change-points has no targets in the file", () => {
    expect(read("change-points").warnings).toEqual([
      expect.stringContaining(
        'layer "change-points": it looks like exits, but their targets are not in the file',
      ),
    ]);
  });

  test("teleport-event is a warning, until the game reads it", () => {
    expect(read("teleport-event")).toMatchObject({
      portals: [],
      warnings: [expect.stringContaining('it names the map "cellar.tmx", but was not read as a portal')],
    });
    const portalFrom = ({ properties }) => {
      const [map, x, y] = properties.act1.split(" ")[1].split(",");
      return { map, cell: { x: Number(x), y: Number(y) } };
    };
    expect(read("teleport-event", { portalFrom, cellsPerTile: 2 })).toMatchObject({
      portals: [{ x: 0, y: 0, width: 2, height: 2, map: "cellar", cell: { x: 3, y: 3 } }],
      warnings: [],
    });
    expect(() =>
      read("teleport-event", { portalFrom: () => ({ map: "a", cell: { x: "1", y: 1 } }) }),
    ).toThrow('layer "Events", object 1: portalFrom returned a bad cell.x');
  });

  test("named-start-and-exit: players start at the start, and come back to the named arrival", async () => {
    const house = fixture("conventions/named-start-and-exit.tmx");
    const cellar = house
      .replace('"from-cellar"', '"stairs"')
      .replace("cellar.tmx#stairs", "house.tmx#from-cellar");
    const maps = loadMaps([folderOf({ "house.tmx": house, "cellar.tmx": cellar })]);
    expect(maps[1].portals).toEqual([{ x: 6, y: 0, width: 1, height: 1, map: "cellar", spawn: "stairs" }]);
    const world = await openWorld({ maps, entries: ["house"] });
    const players = [];
    for (let count = 0; count < 8; count++) players.push(await world.join({}));
    expect(players.map(({ position }) => cellOf(position))).toEqual(players.map(() => ({ x: 0, y: 0 })));
    const [ada] = players;
    for (const name of ["cellar", "house"]) {
      ada.moveTo(cellCenter(6, 0));
      await world.step(60);
      expect([ada.map.name, cellOf(ada.position)]).toEqual([name, { x: 5, y: 0 }]);
    }
  });

  test.each([1, 4])(
    "c-flag-and-door leads across its own wall, at %i cells per tile",
    async (cellsPerTile) => {
      const map = read("c-flag-and-door", { collisionProperties: ["c"], cellsPerTile });
      const world = await openWorld({ maps: [map] });
      const ada = await world.join({});
      ada.moveTo(cellCenter(2 * cellsPerTile, cellsPerTile));
      await world.step(60);
      const { x, y } = unitsToPixels(ada.map.tiles, ada.position);
      expect([Math.floor(x / 16), Math.floor(y / 16)]).toEqual([5, 1]);
    },
  );
});
