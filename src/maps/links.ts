import { isDeepStrictEqual } from "node:util";
import type { GameMap, Portal } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { Reach } from "./areas.js";
import { terrainWallAt } from "./terrain-walls.js";
import { condensed } from "./warnings.js";
import { cellText, foldName, printable, quote } from "./wording.js";

/** The portals that cannot deliver a player, given the maps that are served together. */
export function portalWarnings(maps: readonly GameMap[]): string[] {
  return maps.flatMap((map) =>
    condensed(deadPortals(map, maps)).map((warning) => `${printable(map.name)}: ${warning}`),
  );
}

/** The same for the portals of one map. */
export function deadPortals(map: GameMap, served: readonly GameMap[]): string[] {
  return map.portals.flatMap((portal) => {
    const target = served.find(({ name }) => name === portal.map);
    const fault = faultOf(portal, target);
    if (fault) return [`the portal at ${cellText(portal)} leads nowhere: ${fault}`];
    const wall = target && portal.cell && terrainWallAt(target, portal.cell);
    if (!wall) return [];
    return [
      `the portal at ${cellText(portal)} leads into ${wall} on ${quote(portal.map)}, where only those with a factor of their own can stand`,
    ];
  });
}

/**
 * The portals that cannot be walked to from a spawn, or from where another portal arrives. Terrain of
 * speed 0 is no obstacle here, since a boat or a key crosses it.
 */
export function unreachablePortals(map: GameMap, served: readonly GameMap[]): string[] {
  // One that is wholly in a wall has its own warning.
  let waiting = map.portals.filter((portal) => !freeCellsOf(portal, map.grid).next().done);
  if (waiting.length === 0) return [];
  const reach = new Reach(map.grid);
  const arriveBy = ({ map: target, cell }: Portal): void => {
    if (target === map.name && cell) reach.spreadFrom(cell);
  };
  const isReached = (portal: Portal): boolean => {
    for (const cell of freeCellsOf(portal, map.grid)) if (reach.has(cell)) return true;
    return false;
  };
  for (const spawn of map.spawns) reach.spreadFrom(spawn);
  for (const other of served) if (other.name !== map.name) other.portals.forEach(arriveBy);
  // The map's own portals lead on only once they have been reached.
  for (
    let reached = new Set(waiting.filter(isReached));
    reached.size > 0;
    reached = new Set(waiting.filter(isReached))
  ) {
    waiting = waiting.filter((portal) => !reached.has(portal));
    reached.forEach(arriveBy);
  }
  return waiting.map(
    (portal) =>
      `no start can reach the portal at ${cellText(portal)} to ${quote(portal.map)}, nor can anyone who arrives by a portal`,
  );
}

export function* freeCellsOf(portal: Portal, grid: Grid): Generator<Cell, void> {
  for (let y = portal.y; y < portal.y + portal.height; y++) {
    for (let x = portal.x; x < portal.x + portal.width; x++) if (!grid.blocked(x, y)) yield { x, y };
  }
}

function faultOf({ map, spawn, cell }: Portal, target: GameMap | undefined): string | undefined {
  if (!target) return `there is no map ${quote(map)}`;
  if (spawn !== undefined && !target.spawns.some(({ name }) => name === spawn)) {
    const isObject = target.objects?.some(({ name }) => foldName(name) === foldName(spawn));
    return `${quote(map)} has no spawn ${quote(spawn)}${isObject ? '; give its object of that name the class "arrival"' : ""}`;
  }
  if (cell && target.grid.blocked(cell.x, cell.y)) {
    const fault = target.grid.contains(cell.x, cell.y) ? "blocked on" : "outside";
    return `${cellText(cell)} is ${fault} ${quote(map)}`;
  }
  return undefined;
}

/** Respells each portal's map and spawn as the target spells them, so that later look-ups can be exact. */
export function linkPortals<M extends GameMap>(maps: readonly M[]): M[] {
  const byName = new Map(maps.map((map) => [foldName(map.name), map]));
  const link = (portal: Portal): Portal => {
    const target = byName.get(foldName(portal.map));
    if (!target) return portal;
    const wanted = portal.spawn;
    if (wanted === undefined) return { ...portal, map: target.name };
    const spawn =
      target.spawns.find(({ name }) => name === wanted) ??
      target.spawns.find(({ name }) => foldName(name) === foldName(wanted));
    return { ...portal, map: target.name, spawn: spawn?.name ?? wanted };
  };
  return maps.map((map) => {
    const portals = map.portals.map(link);
    return isDeepStrictEqual(portals, map.portals) ? map : { ...map, portals };
  });
}
