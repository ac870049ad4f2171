import type { Portal, Spawn } from "../../shared/map/game-map.js";
import type { MapPart } from "../../shared/map/parts.js";
import { Reach, walkableAreas } from "../maps/areas.js";
import { readArt } from "../maps/art/read.js";
import type { LoadedMap } from "../maps/load.js";
import { gridOnFoot } from "../maps/terrain-walls.js";
import { cellText, counted, printable, quote, quoteAll } from "../maps/wording.js";
import { drawnLayersOf, howToChangeLayers } from "./check-layers.js";

const LISTED_AREAS = 5;
const LISTED_MARKERS = 20;
const LISTED_OTHER_SPAWNS = 3;

/** The facts that `check` prints about a map, a line each. */
export function describeMap(map: LoadedMap): string[] {
  const { grid, tiles, parts, cellsPerTile = 1 } = map;
  const areas = walkableAreas({ grid: gridOnFoot(map), sides: map.sides }, LISTED_AREAS);
  return [
    `${printable(map.name)}: ${map.format} ${parts.length > 0 ? "world" : "map"}, ${grid.width}x${grid.height} cells from ${cellText(grid.origin)}, ` +
      `${tiles.orientation} tiles of ${tiles.tileWidthPx * cellsPerTile}x${tiles.tileHeightPx * cellsPerTile} px` +
      (cellsPerTile > 1 ? ` and ${cellsPerTile}x${cellsPerTile} cells` : ""),
    ...(parts.length > 0
      ? section("Parts", parts.length, parts.slice(0, LISTED_MARKERS).map(describePart))
      : []),
    `Blocked: ${describeBlocked(map)}`,
    ...map.blockedBy.map(({ rule, cells }) => `  ${counted(cells, "cell")}: ${rule}`),
    ...describeLedges(map),
    ...describeTerrain(map),
    ...section(
      "Walkable areas",
      areas.count,
      areas.largest.map((area) => `${counted(area.cells, "cell")}, starting at ${cellText(area.first)}`),
    ),
    ...section(
      "Spawns",
      map.spawns.length,
      map.spawns.slice(0, LISTED_MARKERS).map((spawn, index) => describeSpawn(spawn, map.spawnRules[index])),
    ),
    ...(map.otherSpawns.length > 0
      ? section(
          "Spawns that are not for players",
          map.otherSpawns.length,
          map.otherSpawns.slice(0, LISTED_OTHER_SPAWNS),
        )
      : []),
    ...section("Portals", map.portals.length, map.portals.slice(0, LISTED_MARKERS).map(describePortal)),
    ...describeLayers(map),
  ];
}

/** One line, for a map among many. */
export function summaryOf(map: LoadedMap): string {
  const { name, grid, spawns, spawnRules, portals } = map;
  return [
    `${printable(name)}: ${grid.width}x${grid.height}`,
    ...(map.parts.length > 0 ? [counted(map.parts.length, "part")] : []),
    `${describeBlocked(map)} blocked`,
    spawns.length > spawnRules.length ? "an invented spawn" : counted(spawns.length, "spawn"),
    counted(portals.length, "portal"),
  ].join(", ");
}

function describeLayers(map: LoadedMap): string[] {
  const layers = drawnLayersOf(map);
  if (!layers || (layers.above.size === 0 && !readArt(map).art)) return [];
  const reasons = [...layers.above].slice(0, LISTED_MARKERS).map(([name, reason]) => `${name}: ${reason}`);
  return [
    ...section("Layers drawn above the players", layers.above.size, reasons),
    `  Not above them: ${quoteAll(layers.others)}`,
    `  ${howToChangeLayers(map)}`,
  ];
}

function describeLedges(map: LoadedMap): string[] {
  const { grid, sides, spawns } = map;
  const count = sides?.cells.reduce((sum, mask, index) => sum + Number(mask > 0 && !grid.cells[index]), 0);
  if (!count) return [];
  const [withLedges, without] = [sides, undefined].map((sides) => {
    const reach = new Reach(gridOnFoot(map), sides);
    for (const spawn of spawns) reach.spreadFrom(spawn);
    return reach.cellsLeft;
  });
  return [
    `Ledges: ${counted(count, "cell")} with a side that is crossed one way or not at all`,
    `  ${counted(withLedges - without, "cell")} cannot be walked to from a spawn because of them`,
  ];
}

function describePart(part: MapPart): string {
  return `${cellText(part)} ${part.width}x${part.height}: ${quote(part.name)}`;
}

function describeBlocked({ grid: { cells } }: LoadedMap): string {
  let blocked = 0;
  for (let index = 0; index < cells.length; index++) blocked += cells[index];
  return `${counted(blocked, "cell")} (${Math.round((100 * blocked) / cells.length)}%)`;
}

function describeSpawn(spawn: Spawn, rule = "invented, because the map has none for players"): string {
  const use = spawn.arrivalOnly ? "; no new player starts here" : "";
  return `${cellText(spawn)}${spawn.name && ` ${quote(spawn.name)}`}: ${rule}${use}`;
}

/** Cells under a wall are left out, as they are in the pictures. */
function describeTerrain({ grid, terrain }: LoadedMap): string[] {
  if (!terrain) return [];
  const counts = new Uint32Array(terrain.kinds.length + 1);
  for (let index = 0; index < grid.cells.length; index++)
    counts[terrain.cells[index]] += 1 - grid.cells[index];
  const lines = terrain.kinds.map(
    ({ name, speed }, index) =>
      `${counted(counts[index + 1], "cell")}: ${quote(name)}, speed ${speed}${speed === 0 ? " (a wall)" : ""}`,
  );
  return section("Terrains", lines.length, lines);
}

function section(title: string, total: number, listed: readonly string[]): string[] {
  const rest = total > listed.length ? [`and ${total - listed.length} more`] : [];
  return [`${title}: ${total}`, ...[...listed, ...rest].map((line) => `  ${line}`)];
}

function describePortal(portal: Portal): string {
  const spawn = portal.spawn === undefined ? "any spawn" : `spawn ${quote(portal.spawn)}`;
  const arrival = portal.cell ? cellText(portal.cell) : spawn;
  return `${cellText(portal)} ${portal.width}x${portal.height} to ${quote(portal.map)} at ${arrival}`;
}
