import { readdirSync, statSync } from "node:fs";
import { basename, extname, join } from "node:path";
import { onDisk, readText } from "./read-text.js";

export const TILED_EXTENSIONS = [".tmx", ".tmj", ".json"];
export const MAP_EXTENSIONS = [...TILED_EXTENSIONS, ".map", ".txt"];
/** These are read only by name, and not with their folder. */
export const WORLD_EXTENSIONS = [".world", ".ldtk"];

const DOCUMENT_NAME = /^(read[-_ ]?me|licen[cs]es?|copying|credits|authors|changelog|notice)(\b|_)/i;
const SNIFFED_CHARACTERS = 16_384;

export function extensionOf(file: string): string {
  return extname(file).toLowerCase();
}

/** A map's name is its file's name without the extension. */
export function mapNameOf(file: string): string {
  const isKnown = [...MAP_EXTENSIONS, ...WORLD_EXTENSIONS].includes(extensionOf(file));
  const name = isKnown ? basename(file, extname(file)) : basename(file);
  // macOS stores accents decomposed, while people type them composed.
  return name.normalize("NFC");
}

/** The files directly in a folder that have a map's extension, sorted by name. */
export function candidatesIn(folder: string, extensions = MAP_EXTENSIONS): string[] {
  return onDisk(folder, () => readdirSync(folder))
    .filter((name) => !name.startsWith(".") && extensions.includes(extensionOf(name)))
    .sort()
    .map((name) => join(folder, name));
}

/** Judges by looks, not by parsing, so that a broken map is reported and not passed over. */
export function looksLikeMap(file: string): boolean {
  if (onDisk(file, () => statSync(file)).isDirectory()) return false;
  switch (extensionOf(file)) {
    case ".json":
      return looksLikeTiledJson(readText(file));
    case ".txt":
      return looksLikeRows(file, readText(file).slice(0, SNIFFED_CHARACTERS));
    case ".map":
      // JavaScript's source maps share the extension.
      return !readText(file).trimStart().startsWith("{");
    default:
      return true;
  }
}

function looksLikeTiledJson(text: string): boolean {
  if (/"compressionlevel"\s*:|"type"\s*:\s*"tilelayer"/.test(text)) return true;
  return /"layers"\s*:\s*\[/.test(text) && /"(tilewidth|infinite)"\s*:|"data"\s*:\s*\[\s*\d/.test(text);
}

function looksLikeRows(file: string, text: string): boolean {
  const visible = text.replace(/\s/g, "");
  const foreign = visible.replace(/[#.S]/g, "");
  if (DOCUMENT_NAME.test(basename(file))) return visible !== "" && foreign === "";
  if (foreign.length * 2 <= visible.length) return true;
  // A block of equal rows is a map in someone else's characters, which deserves its error.
  const rows = text.trim().split(/\s*[\r\n]\s*/, 4);
  return rows.length > 2 && rows.every((row) => row.length === rows[0].length && !row.includes(" "));
}
