import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { pngOf } from "./png.js";

export const RED = [200, 30, 30];
export const GREEN = [30, 160, 60];
export const BLUE = [40, 60, 220];
export const WHITE = [240, 240, 240];

/** A row of square tiles, 16 pixels wide, each of one colour. */
export const sheetOf = (colors) => pngOf(16 * colors.length, 16, (x) => colors[x >> 4]);

export const tilesetOf = (image, firstgid = 1, more = {}) => ({
  firstgid,
  name: "tiles",
  image,
  tilewidth: 16,
  tileheight: 16,
  ...more,
});

export function tileLayer(name, side, gidAt, more = {}) {
  const data = Array.from({ length: side * side }, (_, at) => gidAt(at % side, Math.floor(at / side)));
  return { type: "tilelayer", name, width: side, height: side, data, ...more };
}

/** A square Tiled map as JSON. */
export function artMap(side, tilesets, layers, more = {}) {
  const size = { width: side, height: side, tilewidth: 16, tileheight: 16 };
  return JSON.stringify({ type: "map", orientation: "orthogonal", ...size, tilesets, layers, ...more });
}

export function writeFiles(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
}
