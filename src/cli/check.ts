import { dirname } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { deadPortals, linkPortals, unreachablePortals } from "../maps/links.js";
import {
  batchOf,
  distinctMapFiles,
  joined,
  type LoadedMap,
  type LoadMapOptions,
  worldHints,
} from "../maps/load.js";
import { MapError } from "../maps/map-error.js";
import { candidatesIn, looksLikeMap, mapNameOf } from "../maps/map-files.js";
import { readMaps } from "../maps/read-map.js";
import { condensed } from "../maps/warnings.js";
import { counted, foldName, printable } from "../maps/wording.js";
import { collect, type MapFlags, mapOptionsOf, withMapFlags } from "./arguments.js";
import { drawnLayersOf, howToChangeLayers } from "./check-layers.js";
import { colourLegend, drawInTerminal, writeImage } from "./check-picture.js";
import { describeMap, summaryOf } from "./check-report.js";

interface CheckFlags extends MapFlags {
  readonly json?: boolean;
  readonly image?: string;
  readonly strict?: boolean;
  readonly ignore?: string[];
  readonly verbose?: boolean;
}

const PIPED_COLUMNS = 120;

export function checkCommand(): Command {
  return withMapFlags(new Command("check"))
    .description("show how maps are read: their walls, terrain, spawns, portals and warnings")
    .argument(
      "<maps...>",
      "Tiled (.tmx, .tmj, .json, .world), LDtk (.ldtk), MovingAI (.map) or text (.txt) files, or folders of maps",
    )
    .option("--strict", "fail if there is a warning")
    .option("--ignore <text>", "leave out the warnings that contain this (repeatable)", collect)
    .option("--verbose", "list every warning, however many are alike")
    .option("--json", "print only the maps, as a line of JSON each")
    .option("--image <file.png>", "write a picture of the map", pngPath)
    .action(check);
}

/** Also keeps a slip such as `--image town.tmx` from overwriting a map. */
function pngPath(path: string): string {
  if (!/\.png$/i.test(path)) throw new InvalidArgumentError("The name must end in .png.");
  return path;
}

async function check(paths: string[], flags: CheckFlags): Promise<void> {
  const [path] = paths;
  const options = await mapOptionsOf(flags);
  const files = distinctMapFiles(paths);
  const batch = batchOf(files, options, true);
  const isOneFile = paths.length === 1 && files[0] === path;
  // A broken map among others is reported, and the others are still checked.
  const { maps, errors } = isOneFile
    ? { maps: readMaps(path, batch), errors: [] }
    : readEach(files, (file) => readMaps(file, batch));
  const warnings =
    isOneFile && maps.length === 1
      ? checkOne(maps[0], options, flags)
      : checkMany(maps, errors, options, flags);
  for (const hint of worldHints(paths)) console.error(`hint: ${hint}`);
  if (errors.length > 0 || (flags.strict && warnings > 0)) process.exitCode = 1;
}

/** Returns the number of warnings. */
function checkOne(read: LoadedMap, options: LoadMapOptions, flags: CheckFlags): number {
  const [alone] = joined([read], options);
  const neighbours = readEach(neighboursOf(alone), (other) =>
    looksLikeMap(other) ? readMaps(other, batchOf([other], options)) : [],
  );
  const linked = linkPortals([alone, ...neighbours.maps]);
  const [map] = linked;
  const unreadable = neighbours.errors.map((error) => `a portal's map cannot be read: ${error}`);
  const warnings = warningsOf(map, linked, flags, unreadable);
  if (flags.image) writeImage(map, flags.image);
  if (flags.json) printJson(map, warnings, flags);
  else {
    const lines = [
      ...describeMap(map),
      "",
      ...drawInTerminal(map, process.stdout.columns || PIPED_COLUMNS),
      ...(flags.image ? [`Wrote ${printable(flags.image)}`, ...colourLegend(map)] : []),
      "",
      ...(warnings.length > 0 ? warningLines(warnings, flags) : ["No warnings."]),
    ];
    console.log(lines.join("\n"));
  }
  return warnings.length;
}

function checkMany(read: LoadedMap[], errors: string[], options: LoadMapOptions, flags: CheckFlags): number {
  if (flags.image)
    throw new MapError({ file: flags.image }, "--image draws one map, so give a file that holds one");
  for (const error of errors) console.error(`error: ${error}`);
  // The layer that a flag names may be on a map that could not be read.
  const maps = errors.length > 0 ? linkPortals(read) : joined(read, options);
  let warnings = 0;
  const hints = new Set<string>();
  for (const map of maps) {
    const found = warningsOf(map, maps, flags);
    warnings += found.length;
    if (flags.json) {
      printJson(map, found, flags);
      continue;
    }
    const above = [...(drawnLayersOf(map)?.above.keys() ?? [])];
    if (above.length > 0) hints.add(howToChangeLayers(map));
    const roofs = above.length > 0 ? [`drawn above the players: ${above.join(", ")}`] : [];
    const lines = [...roofs, ...warningLines(found, flags)];
    console.log([summaryOf(map), ...lines.map((line) => `  ${line}`)].join("\n"));
  }
  if (!flags.json) {
    for (const hint of hints) console.log(`\nSome layers are drawn above the players. ${hint}`);
    const unread = errors.length > 0 ? `; ${counted(errors.length, "file")} could not be read` : "";
    console.log(`\n${counted(maps.length, "map")}, ${counted(warnings, "warning")}${unread}.`);
  }
  return warnings;
}

function warningsOf(
  map: LoadedMap,
  served: readonly LoadedMap[],
  { ignore = [] }: CheckFlags,
  more: readonly string[] = [],
): string[] {
  return [...map.warnings, ...more, ...deadPortals(map, served), ...unreachablePortals(map, served)].filter(
    (warning) => !ignore.some((text) => warning.includes(text)),
  );
}

function warningLines(warnings: readonly string[], { verbose }: CheckFlags): string[] {
  return (verbose ? warnings : condensed(warnings)).map((warning) => `warning: ${warning}`);
}

/** The files in the same folder that this map's portals name. */
function neighboursOf(map: LoadedMap): string[] {
  const wanted = new Set(map.portals.map((portal) => foldName(portal.map)));
  for (const { name } of [map, ...map.parts]) wanted.delete(foldName(name));
  if (wanted.size === 0) return [];
  return candidatesIn(dirname(map.file)).filter((file) => wanted.has(foldName(mapNameOf(file))));
}

function readEach(
  files: readonly string[],
  read: (file: string) => LoadedMap[],
): { maps: LoadedMap[]; errors: string[] } {
  const errors: string[] = [];
  const maps = files.flatMap((file) => {
    try {
      return read(file);
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      errors.push(error.message);
      return [];
    }
  });
  return { maps, errors };
}

/** The warnings that fail a strict check go to stderr, so that stdout stays JSON. */
function printJson(map: LoadedMap, warnings: readonly string[], flags: CheckFlags): void {
  console.log(toJson(map));
  if (flags.strict)
    for (const line of warningLines(warnings, flags)) console.error(`${printable(map.name)}: ${line}`);
}

function toJson({ name, grid, terrain, spawns, portals, parts, cellsPerTile }: LoadedMap): string {
  const { width, height, origin } = grid;
  // JSON leaves some control characters bare; spelled out, they parse to the same text.
  return printable(
    JSON.stringify({
      name,
      width,
      height,
      origin: [origin.x, origin.y],
      cellsPerTile,
      rows: grid.toRows(),
      terrain: terrain && {
        kinds: terrain.kinds,
        rows: Array.from({ length: height }, (_, row) => [
          ...terrain.cells.subarray(row * width, (row + 1) * width),
        ]),
      },
      spawns,
      portals,
      parts: parts.length > 0 ? parts.map(({ ceded, ...part }) => part) : undefined,
    }),
  );
}
