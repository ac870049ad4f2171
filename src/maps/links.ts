import { isDeepStrictEqual } from "node:util";
import type { GameMap, Portal } from "../../shared/map/game-map.js";
import { terrainWallAt } from "./terrain-walls.js";
import { cellText, foldName, printable, quote } from "./wording.js";

/** One line for each portal that cannot deliver a player, given the maps that are served together. */
export function portalWarnings(maps: readonly GameMap[]): string[] {
  return maps.flatMap((map) => deadPortals(map, maps).map((warning) => `${printable(map.name)}: ${warning}`));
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

function faultOf({ map, spawn, cell }: Portal, target: GameMap | undefined): string | undefined {
  if (!target) return `there is no map ${quote(map)}`;
  if (spawn !== undefined && !target.spawns.some(({ name }) => name === spawn)) {
    return `${quote(map)} has no spawn ${quote(spawn)}`;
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
