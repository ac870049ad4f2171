import { renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { MapWatcher } from "../../src/cli/watch-maps.js";
import { loadMaps } from "../../src/maps/load.js";
import {
  csvLayer,
  element,
  folderOf,
  object,
  objectLayer,
  properties,
  tileset,
  tmx,
} from "../maps/support.js";

const tiles = (solidId) => tileset({}, element("tile", { id: solidId }, properties({ collides: true })));
const template = (name) => element("template", {}, object({ name, width: 10, height: 10 }));
const town = (gids, source = "art/set.tsx") =>
  tmx(
    {},
    element("tileset", { firstgid: 1, source }),
    csvLayer("ground", gids),
    objectLayer("things", object({ id: 1, template: "art/thing.tx", x: 0, y: 0 })),
  )["map.tmx"];

function watching(options = {}) {
  const folder = folderOf({
    "town.tmx": town([1, 1, 2, 1, 1, 1]),
    "cave.txt": "S.#\n",
    "art/set.tsx": tiles(1),
    "art/thing.tx": template("chest"),
  });
  const save = (name, text) => writeFileSync(join(folder, name), text);
  const [reloaded, lines] = [[], []];
  const clock = { ms: 0, nowMs: () => clock.ms, unixMs: () => Date.now() + 1 };
  const watcher = new MapWatcher({
    paths: [folder],
    maps: loadMaps([folder]),
    loadOptions: {},
    readAtUnixMs: clock.unixMs(),
    clock,
    reloadMap: async (map) => void reloaded.push(map),
    filesOf: ({ name }) => (name === "cave" ? [join(folder, "art/cave.png")] : []),
    print: (line) => lines.push(line.replaceAll(join(folder, "/"), "")),
    ...options,
  });
  /** What two polls reload and print. */
  const settle = async () => {
    await watcher.poll();
    await watcher.poll();
    return [reloaded.splice(0), lines.splice(0)];
  };
  return { folder, save, watcher, clock, settle };
}

const wallsOf = ([maps, lines]) => [maps.map(({ grid }) => grid.toRows().join("/")), lines];

test("a save of a map, a tileset, a template or an image reloads just the map that uses it", async () => {
  const { folder, save, settle } = watching();
  expect(await settle()).toEqual([[], []]);
  save("town.tmx.Xa3f", town([1, 1, 1, 2, 2, 1]));
  renameSync(join(folder, "town.tmx.Xa3f"), join(folder, "town.tmx"));
  expect(wallsOf(await settle())).toEqual([[".../##."], ["reloaded town.tmx"]]);
  save("art/set.tsx", `${tiles(0)}\n`);
  expect(wallsOf(await settle())[0]).toEqual(["###/..#"]);
  save("art/thing.tx", template("barrel"));
  expect((await settle())[0].map(({ objects }) => objects[0].name)).toEqual(["barrel"]);
  save("art/cave.png", "");
  expect((await settle())[1]).toEqual(["reloaded cave.txt"]);
  expect(await settle()).toEqual([[], []]);
});

test("a save that is still going on is not read, and one made during the start is not missed", async () => {
  const { save, watcher, settle } = watching({ readAtUnixMs: 0 });
  expect((await settle())[1]).toEqual(["reloaded cave.txt", "reloaded town.tmx"]);
  save("cave.txt", "");
  await watcher.poll();
  save("cave.txt", "S..#\n");
  expect(wallsOf(await settle())).toEqual([["...#"], ["reloaded cave.txt"]]);
});

test("a broken save is reported once, holds up no other map, and is taken up when anything mends it", async () => {
  const { folder, save, clock, settle } = watching();
  await settle();
  save("town.tmx", town([1, 1, 1, 1, 1, 2], "art/later.tsx"));
  save("cave.txt", "S..#\n");
  const fault = expect.stringMatching(/^error: town.tmx.*later.tsx.*; the map stays as it was$/);
  expect(wallsOf(await settle())).toEqual([["...#"], ["reloaded cave.txt", fault]]);
  clock.ms += 1000;
  expect(await settle()).toEqual([[], []]);
  save("art/later.tsx", tiles(1));
  clock.ms += 1000;
  expect(wallsOf(await settle())[0]).toEqual([".../..#"]);
  rmSync(join(folder, "cave.txt"));
  expect(await settle()).toEqual([[], [expect.stringMatching(/^error: cave.txt/)]]);
});

test("it prints why the server refused a map, new warnings, and that a new map needs a restart", async () => {
  const reloadMap = async ({ grid }) => {
    if (grid.width === 1) throw new Error("too small");
  };
  const { save, settle } = watching({ reloadMap });
  await settle();
  save("cave.txt", "S\n#\n");
  expect((await settle())[1]).toEqual(["error: too small; the map stays as it was"]);
  save("cave.txt", "S...\n");
  save("mine.txt", "S.#\n");
  expect((await settle())[1]).toEqual([
    "reloaded cave.txt",
    "warning: cave.txt: the map has no walls",
    "warning: mine.txt is a new map; restart the server to serve it",
  ]);
});

test("a folder that is gone for a while is taken up when it is back, even with older files", async () => {
  const { folder, save, settle } = watching();
  await settle();
  save("art/set.tsx", tiles(0));
  utimesSync(join(folder, "art/set.tsx"), 1000, 1000);
  renameSync(join(folder, "art"), join(folder, "away"));
  expect((await settle())[0]).toEqual([]);
  renameSync(join(folder, "away"), join(folder, "art"));
  expect(wallsOf(await settle())[0]).toEqual(["##./###"]);
});

test("a save that breaks the art is not called reloaded", async () => {
  const { save, settle } = watching({ artFaultOf: () => "cave.png: the image is damaged or cut short" });
  await settle();
  save("art/cave.png", "");
  expect((await settle())[1]).toEqual([
    "error: cave.png: the image is damaged or cut short; the page cannot show the art of cave.txt",
  ]);
});
