import { isDeepStrictEqual } from "node:util";
import { cellsNamed, spawnsOf } from "../../shared/map/arrivals.js";
import type { GameMap, Portal } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import { cellInWorld, type MapPart } from "../../shared/map/parts.js";
import type { Cell } from "../../shared/math/geometry.js";
import { holds } from "../../shared/pathfinding/avoid.js";
import { Reach } from "./areas.js";
import type { FarEnd } from "./draft.js";
import { terrainWallAt } from "./terrain-walls.js";
import { condensed } from "./warnings.js";
import { cellText, foldName, printable, quote } from "./wording.js";

/** What a portal can name: a map, or a part of one. */
interface Target {
  readonly name: string;
  readonly map: GameMap;
  readonly part?: MapPart;
}

/** By folded name. */
function targetsIn(maps: readonly GameMap[]): Map<string, Target> {
  const targets = maps.flatMap((map): Target[] => [
    { name: map.name, map },
    ...(map.parts ?? []).map((part) => ({ name: part.name, map, part })),
  ]);
  return new Map(targets.map((target) => [foldName(target.name), target]));
}

/** The portals that cannot deliver a player, given the maps that are served together. */
export function portalWarnings(maps: readonly GameMap[]): string[] {
  return maps.flatMap((map) =>
    condensed(deadPortals(map, maps)).map((warning) => `${printable(map.name)}: ${warning}`),
  );
}

/** The same for the portals of one map. */
export function deadPortals(
  map: GameMap & { farEnds?: readonly FarEnd[] },
  served: readonly GameMap[],
): string[] {
  const keyOf = (name: string, spawn = ""): string => `${foldName(name)}\0${foldName(spawn)}`;
  const { farEnds = [] } = map;
  const portals = farEnds.length > 0 ? served.flatMap((other) => other.portals) : [];
  const named = new Set(portals.map((portal) => keyOf(portal.map, portal.spawn)));
  const idle = farEnds
    .filter((end) => !named.has(keyOf(end.map, end.name)))
    .map(({ name }) => `the portal ${quote(name)} has no "map" property, and no portal leads to it`);
  return [...idle, ...misledPortals(map, served)];
}

function misledPortals(map: GameMap, served: readonly GameMap[]): string[] {
  const targets = targetsIn(served);
  return map.portals.flatMap((portal) => {
    const target = targets.get(foldName(portal.map));
    const fault = faultOf(portal, target);
    if (fault) return [`the portal at ${cellText(portal)} leads nowhere: ${fault}`];
    const wall = target && portal.cell && terrainWallAt(target.map, cellInWorld(target.part, portal.cell));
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
  const reach = new Reach(map.grid, map.sides);
  const targets = targetsIn([map]);
  const arriveBy = ({ map: name, cell, spawn }: Portal): void => {
    const target = targets.get(foldName(name));
    if (target && cell) reach.spreadFrom(cellInWorld(target.part, cell));
    else if (target && spawn) for (const each of cellsNamed(map, spawn, target.part)) reach.spreadFrom(each);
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

function faultOf({ map: name, spawn, cell }: Portal, target: Target | undefined): string | undefined {
  if (!target) return `there is no map ${quote(name)}`;
  const { map, part } = target;
  const isBlocked = ({ x, y }: Cell): boolean => map.grid.blocked(x, y);
  if (spawn !== undefined) {
    const cells = cellsNamed(map, spawn, part);
    if (cells.length === 0) return `${quote(name)} has no spawn or object ${quote(spawn)}`;
    if (cells.every(isBlocked)) return `the middle of ${quote(spawn)} is blocked on ${quote(name)}`;
  }
  if (!cell) return undefined;
  const at = cellInWorld(part, cell);
  if (part ? !holds(part, at) : !map.grid.contains(at.x, at.y))
    return `${cellText(cell)} is outside ${quote(name)}`;
  return isBlocked(at) ? `${cellText(cell)} is blocked on ${quote(name)}` : undefined;
}

/** Respells each portal's map and spawn as the target spells them, so that later look-ups can be exact. */
export function linkPortals<M extends GameMap>(maps: readonly M[]): M[] {
  const targets = targetsIn(maps);
  const link = (portal: Portal): Portal => {
    const target = targets.get(foldName(portal.map));
    if (!target) return portal;
    const wanted = portal.spawn;
    if (wanted === undefined) return { ...portal, map: target.name };
    const spawns = spawnsOf(target.map, target.part);
    const spawn =
      spawns.find(({ name }) => name === wanted) ??
      spawns.find(({ name }) => foldName(name) === foldName(wanted));
    return { ...portal, map: target.name, spawn: spawn?.name ?? wanted };
  };
  return maps.map((map) => {
    const portals = map.portals.map(link);
    return isDeepStrictEqual(portals, map.portals) ? map : { ...map, portals };
  });
}
