import { existsSync, readdirSync } from "node:fs";
import { dirname, isAbsolute, join, parse, resolve } from "node:path";
import type { z } from "zod";
import { checked } from "../fields.js";
import { MapError, type Place } from "../map-error.js";
import { candidatesIn } from "../map-files.js";
import { onDisk, readText } from "../read-text.js";
import { foldName, quote } from "../wording.js";
import { parseJson } from "./parse-json.js";
import { parseXml } from "./parse-xml.js";
import { SCHEMAS } from "./schema.js";
import { xmlToJson } from "./xml-to-json.js";

type Kind = keyof typeof SCHEMAS;
type Document<K extends Kind> = z.output<(typeof SCHEMAS)[K]>;

/** For files too old to state their type: a field that only this kind has. */
const TELLING_FIELDS: Record<Kind, string> = { map: "layers", tileset: "tilewidth", template: "object" };

/** Parses and checks a Tiled file. Its content, not its extension, says whether it is XML or JSON. */
export function parseDocument<K extends Kind>(kind: K, file: string, text: string): Document<K> {
  const start = /\S/.exec(text)?.[0];
  if (start !== "<" && start !== "{") {
    const found =
      start === undefined ? "the file is empty" : `it starts with ${quote(start)}, not "<" or "{"`;
    throw new MapError({ file }, `not a Tiled ${kind}: ${found}`);
  }
  const raw =
    start === "<" ? xmlToJson(parseXml(file, text)) : (parseJson(file, text) as Record<string, unknown>);
  if (typeof raw.type === "string" ? foldName(raw.type) !== kind : !(TELLING_FIELDS[kind] in raw)) {
    const found =
      typeof raw.type === "string" ? `it is a ${quote(raw.type)}` : `it has no "${TELLING_FIELDS[kind]}"`;
    throw new MapError({ file }, `not a Tiled ${kind}: ${found}`);
  }
  return checked(SCHEMAS[kind] as z.ZodType, file, raw) as Document<K>;
}

/** Reads the tilesets and templates that other files name, each once, since the parts of a world share them. */
export class LinkedFiles {
  readonly #documents = new Map<string, unknown>();
  readonly #projects = new Map<string, string[]>();

  /** Tiled's project files in a folder, which may hold thousands of maps. */
  projectsIn(folder: string): string[] {
    try {
      if (!this.#projects.has(folder)) this.#projects.set(folder, candidatesIn(folder, [".tiled-project"]));
    } catch {
      // A folder above the game's may be closed to us.
    }
    return this.#projects.get(folder) ?? [];
  }

  /** A fault names both files. The path is added to `sources`. */
  read<K extends Kind>(
    kind: K,
    from: Place,
    source: string,
    sources?: Set<string>,
  ): { file: string; document: Document<K> } {
    try {
      const file = locate(dirname(from.file), source);
      const key = `${kind} ${resolve(file)}`;
      sources?.add(resolve(file));
      if (!this.#documents.has(key)) this.#documents.set(key, parseDocument(kind, file, readText(file)));
      return { file, document: this.#documents.get(key) as Document<K> };
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      throw new MapError(from, `cannot read the ${kind} ${error.message}`);
    }
  }
}

/** Finds a path as Windows or macOS would, where the map was probably drawn: any slash, any letter case. */
export function locate(folder: string, source: string): string {
  const slashed = source.trim().replaceAll("\\", "/");
  const written = isAbsolute(slashed) ? slashed : join(folder, slashed);
  if (existsSync(written)) return written;
  const { root } = parse(written);
  let found = root || ".";
  for (const part of written.slice(root.length).split(/[\\/]/)) {
    const names = existsSync(join(found, part))
      ? [part]
      : onDisk(written, () => readdirSync(found)).filter((name) => foldName(name) === foldName(part));
    if (names.length === 0) return written;
    if (names.length > 1)
      throw new MapError({ file: written }, `could be any of ${names.map(quote).join(", ")}`);
    found = join(found, names[0]);
  }
  return found;
}
