import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished } from "vitest";
import { type LoadMapOptions, loadMap } from "../../src/maps/load.js";
import { MapError } from "../../src/maps/map-error.js";

export type Files = Record<string, string | Uint8Array>;

export const fixturePath = (name: string) =>
  fileURLToPath(new URL(`../fixtures/maps/${name}`, import.meta.url));
export const fixture = (name: string) => readFileSync(fixturePath(name), "utf8");

/** A folder of these files, removed after the test. */
export function folderOf(files: Files) {
  const folder = mkdtempSync(join(tmpdir(), "truestep-maps-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

/** Loads the first of the files. */
export function load(files: Files, options?: LoadMapOptions) {
  return loadMap(join(folderOf(files), Object.keys(files)[0]), options);
}

export const rowsOf = (files: Files, options?: LoadMapOptions) => load(files, options).grid.toRows();

/** The message of the `MapError` that loading the first file gives, without the folder. */
export function refusal(files: Files, options?: LoadMapOptions) {
  try {
    load(files, options);
  } catch (error) {
    expect(error).toBeInstanceOf(MapError);
    const { message, file } = error as MapError;
    return message.replaceAll(`${dirname(file)}/`, "");
  }
  throw new Error("the map loaded");
}

const attributesText = (attributes: object) =>
  Object.entries(attributes)
    .map(([name, value]) => ` ${name}="${value}"`)
    .join("");

export const element = (tag: string, attributes: object, ...content: string[]) =>
  `<${tag}${attributesText(attributes)}>${content.join("\n")}</${tag}>`;

export const properties = (values: object) =>
  element(
    "properties",
    {},
    ...Object.entries(values).map(([name, value]) => element("property", { name, value })),
  );

export const tileset = (attributes: object, ...tiles: string[]) =>
  element("tileset", { firstgid: 1, name: "set", tilewidth: 10, tileheight: 10, ...attributes }, ...tiles);

export const csvLayer = (name: string, gids: unknown[], ...content: string[]) =>
  element("layer", { name }, ...content, element("data", { encoding: "csv" }, gids.join(",")));

export const objectLayer = (name: string, ...objects: string[]) =>
  element("objectgroup", { name }, ...objects);

export const object = (attributes: object, ...content: string[]) => element("object", attributes, ...content);

const MAP = { orientation: "orthogonal", width: 3, height: 2, tilewidth: 10, tileheight: 10 };

/** `map.tmx`: 3x2 cells of 10 px unless told otherwise. */
export const tmx = (attributes: object, ...content: string[]) => ({
  "map.tmx": element("map", { ...MAP, ...attributes }, ...content),
});

/** `map.tmj`, with the same defaults. */
export const tmj = (fields: object) => ({
  "map.tmj": JSON.stringify({ ...MAP, tilesets: [{ firstgid: 1 }], layers: [], ...fields }),
});
