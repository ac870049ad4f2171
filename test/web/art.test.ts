import { rmSync } from "node:fs";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import { expect, test } from "vitest";
import { loadMap } from "../../src/index.js";
import { terrainColor } from "../../src/web/scene/terrain-colors.js";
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
import { serveProcess } from "../support/cli.js";
import { pngOf } from "../support/png.js";
import { testServer } from "../support/server.js";
import { tempFolder } from "../support/temp.js";
import { colorAt, describeInChromium, eventually, openWindow, play } from "./browser.js";

/** `npm run check:watch` runs one test with nothing beside it, so that it can be timed. */
const ALONE = import.meta.env.MODE === "alone";
const SMALL = { viewport: { width: 640, height: 480 } };
const TILES = [GREEN, RED, BLUE, WHITE];
const spawnAt = (x, y) => ({ type: "objectgroup", objects: [{ type: "spawn", point: true, x, y }] });

/** The pixels of this colour that are furthest left and right on the canvas. */
function find(tab, color) {
  return tab.page.locator("#world").evaluate((canvas, [red, green, blue]) => {
    const { data, width } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const found = [];
    for (let at = 0; at < data.length; at += 4) {
      if (data[at] === red && data[at + 1] === green && data[at + 2] === blue)
        found.push({ x: (at / 4) % width, y: Math.floor(at / 4 / width) });
    }
    found.sort((a, b) => a.x - b.x);
    return found.length > 0 ? { left: found[0], right: found.at(-1) } : undefined;
  }, color);
}

describeInChromium("the page's art", () => {
  test("a click lands on the tile under the pointer", async () => {
    const folder = tempFolder();
    const diamond = (x, y) => Math.abs((x % 32) - 15.5) / 16 + Math.abs(y - 7.5) / 8 <= 1;
    // Only the tile at (7, 3) is red.
    const layers = (tileHeightPx) => [
      tileLayer("ground", 12, (x, y) => (x === 7 && y === 3 ? 2 : 1)),
      spawnAt(5.5 * 16, 5.5 * tileHeightPx),
    ];
    const diamonds = [tilesetOf("diamonds.png", 1, { tilewidth: 32 })];
    const isometric = artMap(12, diamonds, layers(16), { orientation: "isometric", tilewidth: 32 });
    writeFiles(folder, {
      "diamonds.png": pngOf(64, 16, (x, y) => (diamond(x, y) ? TILES[x >> 5] : [0, 0, 0, 0])),
      "tiles.png": sheetOf(TILES),
      "oblong.tmj": artMap(12, [tilesetOf("tiles.png", 1, { tileheight: 12 })], layers(12), {
        tileheight: 12,
      }),
      "isometric.tmj": isometric,
      "fine.tmj": isometric,
    });
    const load = (name, options = {}) => loadMap(join(folder, `${name}.tmj`), options);
    const maps = [load("oblong"), load("isometric"), load("fine", { cellsPerTile: 2 })];
    const server = await testServer({ maps, realTime: true, speed: 200 });

    // The left and right ends of a diamond are where a wrong projection would show first.
    for (const [map, end, cell] of [
      ["oblong", "right", "7, 3"],
      ["isometric", "left", "7, 3"],
      ["fine", "right", "15, 6"],
    ]) {
      const tab = await play(await openWindow(server.url, { device: SMALL }), { map });
      await eventually(() => find(tab, RED)).toBeDefined();
      const { x, y } = (await find(tab, RED))[end];
      await tab.page.mouse.click(x + (end === "left" ? 3 : -2), y);
      await eventually(tab.cell).toBe(cell);
      await tab.page.close();
    }
  });

  test("of a large map, only what is near is sent; it has a minimap, animation and doors", async () => {
    const folder = tempFolder();
    const side = 2048;
    const gids = new Uint32Array(side * side).fill(1).fill(3, 0, (side * side) / 4);
    gids[1026 * side + 1021] = 2;
    const animation = [1, 3].map((tileid) => ({ tileid, duration: 130 }));
    const data = deflateSync(gids, { level: 1 }).toString("base64");
    const ground = { type: "tilelayer", name: "ground", encoding: "base64", compression: "zlib", data };
    writeFiles(folder, {
      "tiles.png": sheetOf(TILES),
      "large.tmj": artMap(
        side,
        [tilesetOf("tiles.png", 1, { tiles: [{ id: 1, animation }] })],
        [ground, spawnAt(16 * 1024, 16 * 1024)],
      ),
    });
    const server = await testServer({ maps: [loadMap(join(folder, "large.tmj"))], realTime: true });
    const door = [{ x: 1027, y: 1022 }];
    server.room().closeCells(door);
    const window = await openWindow(server.url);
    const chunks = [];
    window.on("request", (request) =>
      chunks.push(...(/chunks\/\w+\/(.*)/.exec(request.url())?.slice(1) ?? [])),
    );
    const tab = await play(window);
    await eventually(() => colorAt(tab, 3, 2)).toEqual(GREEN);
    expect(chunks.sort()).toEqual(["15_15", "15_16", "16_15", "16_16", "overview"]);
    const north = await tab.page.locator("#minimap").evaluate((canvas) => [
      ...canvas
        .getContext("2d")
        .getImageData(canvas.width / 2, 12, 1, 1)
        .data.slice(0, 3),
    ]);
    expect(north).toEqual(BLUE);

    for (const color of [RED, WHITE]) await eventually(() => colorAt(tab, -3, 2)).toEqual(color);
    expect(await colorAt(tab, 3, -2)).not.toEqual(GREEN);
    server.room().openCells(door);
    await eventually(() => colorAt(tab, 3, -2)).toEqual(GREEN);
  });

  test("under --watch, each kind of edit shows, with nobody disconnected or in a wall", async () => {
    const folder = tempFolder();
    const save = (files) => writeFiles(folder, files);
    const tileset = (more) => JSON.stringify({ type: "tileset", ...tilesetOf("tiles.png", 1, more) });
    const water = tileLayer("water", 12, (x) => Number(x > 7), {
      visible: false,
      properties: { terrain: "water" },
    });
    const town = ({ gid = 1, layers = [] }) =>
      artMap(
        12,
        [{ firstgid: 1, source: "tiles.tsj" }],
        [tileLayer("ground", 12, () => gid), water, ...layers, spawnAt(88, 88)],
      );
    save({
      "tiles.png": sheetOf(TILES),
      "tiles.tsj": tileset(),
      "town.tmj": town({}),
    });
    const server = await serveProcess([join(folder, "town.tmj"), "--watch"]);
    const window = await openWindow(server.url, { device: SMALL });
    let sockets = 0;
    window.on("page", (page) => page.on("websocket", () => sockets++));
    const tab = await play(window);
    const shows = (color, right = 3, down = 2) => eventually(() => colorAt(tab, right, down)).toEqual(color);
    await shows(GREEN);

    // A corner of the blue tile, scaled to fill the cell.
    const tiles = [{ id: 0, image: "tiles.png", x: 32, y: 0, width: 4, height: 4 }];
    const collection = tileset({ image: undefined, tilerendersize: "grid", tiles });
    const timesMs = [];
    for (const [edited, original, color] of [
      [{ "town.tmj": town({ gid: 2 }) }, { "town.tmj": town({}) }, RED],
      [{ "tiles.png": sheetOf([WHITE]) }, { "tiles.png": sheetOf(TILES) }, WHITE],
      [{ "tiles.tsj": collection }, { "tiles.tsj": tileset() }, BLUE],
    ]) {
      for (const [files, shown] of [
        [edited, color],
        [original, GREEN],
      ]) {
        const savedAtMs = performance.now();
        save(files);
        await shows(shown);
        timesMs.push(Math.round(performance.now() - savedAtMs));
      }
    }
    if (ALONE) {
      console.log(`the edits showed after ${timesMs.join(", ")} ms`);
      expect(Math.max(...timesMs)).toBeLessThan(2000);
    }

    const wall = tileLayer("collision", 12, (x) => (x <= 5 ? 3 : 0));
    const roof = (rows) => tileLayer("Roof", 12, (x, y) => (x === 6 && y < rows ? 4 : 0));
    const head = () => colorAt(tab, 0, -0.9);
    expect(await head()).not.toEqual(GREEN);
    save({ "town.tmj": town({ layers: [wall, roof(5)] }) });
    await eventually(tab.cell).toBe("6, 5");
    await shows(BLUE, -1, 2);
    await eventually(head).toEqual(WHITE);
    // A roof over the avatar's feet too gets a window.
    save({ "town.tmj": town({ layers: [wall, roof(12)] }) });
    await eventually(head).not.toEqual(WHITE);

    await tab.page.locator("#debug-toggle").evaluate((button) => button.click());
    await eventually(() => colorAt(tab, -1, 2)).not.toEqual(BLUE);
    await shows(GREEN, 1, 3);

    const note = () => tab.page.locator("#art-note").textContent();
    rmSync(join(folder, "tiles.png"));
    await eventually(note).toMatch(/"tiles.png" cannot be shown: no such file/);
    await shows(terrainColor({ name: "water", speed: 1 }));
    save({ "tiles.png": sheetOf(TILES).subarray(0, 60) });
    await eventually(note).toMatch(/damaged/);
    await eventually(() => server.output.stderr).toMatch(/error: .*tiles.png: the image is damaged.*\n$/);
    save({ "tiles.png": sheetOf(TILES) });
    await shows(GREEN, 1, 3);
    await eventually(note).toBe("");
    expect([sockets, await tab.status()]).toEqual([1, "Connected"]);
  });
});
