import { existsSync } from "node:fs";
import { basename, dirname, resolve } from "node:path";
import { Script } from "node:vm";
import { z } from "zod";
import { checked, listOf, real } from "../fields.js";
import { MapError, type Place } from "../map-error.js";
import { candidatesIn, extensionOf, TILED_EXTENSIONS } from "../map-files.js";
import type { MapNames } from "../names.js";
import { readText } from "../read-text.js";
import { foldName, quote } from "../wording.js";
import type { Layout, PartSource } from "../world/layout.js";
import { locate, parseDocument } from "./document.js";
import { parseJson } from "./parse-json.js";

/** A pattern can take for ever on a name that it nearly matches. */
const MAX_MATCHING_MS = 2000;

// Tiled also saves sizes, which go stale. Only each map's own counts.
const pattern = z.object({
  regexp: z.string(),
  multiplierX: real.default(1),
  multiplierY: real.default(1),
  offsetX: real.default(0),
  offsetY: real.default(0),
});
const worldSchema = z.object({
  maps: listOf(z.object({ fileName: z.string().min(1), x: real.default(0), y: real.default(0) })).default([]),
  patterns: listOf(pattern).default([]),
});

type Entry = Pick<PartSource, "file" | "xPx" | "yPx">;

/** The files of a world's maps. None if it cannot be read, which reading it as a map reports. */
export function partFilesOf(file: string): string[] {
  if (extensionOf(file) !== ".world") return [];
  try {
    return listWorld(file, readText(file)).entries.map((entry) => entry.file);
  } catch (error) {
    if (error instanceof MapError) return [];
    throw error;
  }
}

export function layoutOfWorld(file: string, text: string, names: MapNames): Layout {
  const { entries, ...listing } = listWorld(file, text);
  if (entries.length === 0)
    throw new MapError({ file }, ["the world has no map", ...listing.warnings.slice(0, 1)].join(": "));
  const parts = entries.map((entry) => partOf(entry, names.of(entry.file)));
  return { ...listing, format: "Tiled", file, name: names.of(file), parts };
}

function partOf(entry: Entry, name: string): PartSource {
  const open = (): ReturnType<PartSource["document"]> =>
    parseDocument("map", entry.file, readText(entry.file));
  return { ...entry, name, document: open, picture: open };
}

function listWorld(file: string, text: string): Pick<Layout, "sources" | "warnings"> & { entries: Entry[] } {
  const { maps, patterns } = checked(worldSchema, file, parseJson(file, text));
  const folder = dirname(file);
  const warnings: string[] = [];
  // A new file that a pattern matches changes its folder.
  const sources = patterns.length > 0 ? [resolve(folder)] : [];
  const byFile = new Map<string, Entry>();
  for (const { fileName, x, y } of maps) {
    const part = locate(folder, fileName);
    const earlier = byFile.get(resolve(part));
    sources.push(resolve(part));
    if (!existsSync(part)) warnings.push(`the map ${quote(fileName)} is missing, and leaves a gap`);
    else if (earlier && (earlier.xPx !== x || earlier.yPx !== y))
      throw new MapError({ file }, `${quote(fileName)} is listed in two places; a map can be in only one`);
    else byFile.set(resolve(part), { file: part, xPx: x, yPx: y });
  }
  for (const [index, each] of patterns.entries()) {
    const at = `pattern #${index + 1}`;
    const matched = matching({ file, at }, each);
    if (matched.length === 0) warnings.push(`${at}: no map beside the world matches ${quote(each.regexp)}`);
    // As in Tiled, the first place that a file is given counts.
    for (const entry of matched) if (!byFile.has(resolve(entry.file))) byFile.set(resolve(entry.file), entry);
  }
  for (const entry of byFile.values()) sources.push(resolve(entry.file));
  return { entries: [...byFile.values()], warnings, sources };
}

function matching(place: Place, { regexp, ...by }: z.output<typeof pattern>): Entry[] {
  const files = candidatesIn(dirname(place.file), TILED_EXTENSIONS);
  let matches: (RegExpExecArray | null)[];
  let groups: number;
  try {
    const [compiled, names] = [new RegExp(regexp), files.map((file) => basename(file))];
    [groups, matches] = new Script(
      '[new RegExp("|" + compiled.source).exec("").length - 1, names.map((name) => compiled.exec(name))]',
    ).runInNewContext({ compiled, names }, { timeout: MAX_MATCHING_MS });
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const isSlow = code === "ERR_SCRIPT_EXECUTION_TIMEOUT";
    throw new MapError(place, isSlow ? `${quote(regexp)} takes too long to match` : message);
  }
  if (groups !== 2)
    throw new MapError(place, `${quote(regexp)} must capture two numbers, x and y, but has ${groups} groups`);
  if (by.multiplierX === 0 || by.multiplierY === 0) throw new MapError(place, "a multiplier cannot be 0");
  return files.flatMap((file, index) => {
    const [whole, x, y] = matches[index] ?? [];
    if (whole === undefined) return [];
    if (![x, y].every((number) => /^[+-]?\d{1,9}$/.test(foldName(number ?? ""))))
      throw new MapError(place, `it does not capture two whole numbers from ${quote(basename(file))}`);
    return {
      file,
      xPx: Number(x) * by.multiplierX + by.offsetX,
      yPx: Number(y) * by.multiplierY + by.offsetY,
    };
  });
}
