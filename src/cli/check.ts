import { dirname } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { deadPortals, linkPortals } from "../maps/links.js";
import { inspectMap, type LoadedMap, readMap } from "../maps/load.js";
import { MapError } from "../maps/map-error.js";
import { candidatesIn, looksLikeMap, mapNameOf } from "../maps/map-files.js";
import { foldName, printable } from "../maps/wording.js";
import { collect } from "./arguments.js";
import { colourLegend, drawInTerminal, writeImage } from "./check-picture.js";
import { describeMap } from "./check-report.js";

interface CheckOptions {
  readonly collisionLayer?: string[];
  readonly json?: boolean;
  readonly image?: string;
}

const PIPED_COLUMNS = 120;

export function checkCommand(): Command {
  return new Command("check")
    .description("show how a map is read: its walls, terrain, spawns, portals and warnings")
    .argument("<map>", "a Tiled (.tmx, .tmj, .json), MovingAI (.map) or text (.txt) map")
    .option("--collision-layer <name>", "treat this Tiled layer as walls (repeatable)", collect)
    .option("--json", "print only the map, as JSON")
    .option("--image <file.png>", "write a picture of the map", pngPath)
    .action(check);
}

/** Also keeps a slip such as `--image town.tmx` from overwriting a map. */
function pngPath(path: string): string {
  if (!/\.png$/i.test(path)) throw new InvalidArgumentError("The name must end in .png.");
  return path;
}

function check(file: string, options: CheckOptions): void {
  const collisionLayers = options.collisionLayer ?? [];
  const alone = inspectMap(file, { collisionLayers });
  const neighbours = loadNeighbours(alone, collisionLayers);
  const linked = linkPortals([alone, ...neighbours.maps]);
  const [map] = linked;
  if (options.image) writeImage(map, options.image);
  if (options.json) {
    console.log(toJson(map));
    return;
  }
  const warnings = [...map.warnings, ...neighbours.warnings, ...deadPortals(map, linked)];
  const lines = [
    ...describeMap(map),
    "",
    ...drawInTerminal(map, process.stdout.columns || PIPED_COLUMNS),
    ...(options.image ? [`Wrote ${printable(options.image)}`, ...colourLegend(map)] : []),
    "",
    ...(warnings.length > 0 ? warnings.map((warning) => `warning: ${warning}`) : ["No warnings."]),
  ];
  console.log(lines.join("\n"));
}

/** The maps in the same folder that this one's portals name. A broken one must not fail this check. */
function loadNeighbours(
  map: LoadedMap,
  collisionLayers: readonly string[],
): { maps: LoadedMap[]; warnings: string[] } {
  const wanted = new Set(map.portals.map((portal) => foldName(portal.map)));
  wanted.delete(foldName(map.name));
  const maps: LoadedMap[] = [];
  const warnings: string[] = [];
  for (const file of wanted.size > 0 ? candidatesIn(dirname(map.file)) : []) {
    try {
      if (wanted.has(foldName(mapNameOf(file))) && looksLikeMap(file))
        maps.push(readMap(file, collisionLayers));
    } catch (error) {
      if (!(error instanceof MapError)) throw error;
      warnings.push(`a portal's map cannot be read: ${error.message}`);
    }
  }
  return { maps, warnings };
}

function toJson({ name, grid, terrain, spawns, portals }: LoadedMap): string {
  const { width, height, origin } = grid;
  // JSON leaves some control characters bare; spelled out, they parse to the same text.
  return printable(
    JSON.stringify({
      name,
      width,
      height,
      origin: [origin.x, origin.y],
      rows: grid.toRows(),
      terrain: terrain && {
        kinds: terrain.kinds,
        rows: Array.from({ length: height }, (_, row) => [
          ...terrain.cells.subarray(row * width, (row + 1) * width),
        ]),
      },
      spawns,
      portals,
    }),
  );
}
