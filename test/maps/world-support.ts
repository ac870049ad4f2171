import { join } from "node:path";
import { loadMap } from "../../src/maps/load.js";
import { csvLayer, folderOf, object, objectLayer, properties, tileset, tmx } from "./support.js";

/** A map of 10 px tiles from rows, in which `#` is a wall and `S` a start. */
export function mapText(rows: string[], ...more: string[]) {
  const cells = [...rows.join("")];
  const where = (character) => cells.map((cell) => Number(cell === character));
  const size = { width: rows[0].length, height: rows.length };
  return tmx(size, tileset({}), csvLayer("collision", where("#")), csvLayer("start", where("S")), ...more)[
    "map.tmx"
  ];
}

/** An object of one tile. */
export const marker = (x, y, attributes, values = {}) =>
  objectLayer(
    "things",
    object({ x: 10 * x, y: 10 * y, width: 10, height: 10, ...attributes }, properties(values)),
  );

/** Places are in tiles, by the name of a `.tmx` file. */
export const worldText = (places: Record<string, number[]>) =>
  JSON.stringify({
    type: "world",
    maps: Object.entries(places).map(([name, [x, y]]) => ({ fileName: `${name}.tmx`, x: 10 * x, y: 10 * y })),
  });

/** `land.world` and its maps, from `{ name: [x, y, text] }`. */
export const worldFiles = (parts) => ({
  "land.world": worldText(parts),
  ...Object.fromEntries(Object.entries(parts).map(([name, [, , text]]) => [`${name}.tmx`, text])),
});

export const worldOf = (parts, options?) => loadMap(join(folderOf(worldFiles(parts)), "land.world"), options);
