import type { Spawn } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { cellNearMiddle, walkableAreas } from "./areas.js";
import { type DrawnSpawn, type MapDraft, SPAWN_KINDS } from "./draft.js";
import { gridOnFoot, terrainWallAt } from "./terrain-walls.js";
import { cellText, quote } from "./wording.js";

/** Further than this, the nearest free cell says little about where the author meant players to be. */
const MAX_MOVE_TILES = 4;

export interface SettledSpawns {
  readonly spawns: Spawn[];
  /** That of the spawns on which new players begin. Absent if one was invented. */
  readonly kind?: DrawnSpawn["kind"];
  /** For each spawn, the rule that found it. Empty when the one spawn was invented. */
  readonly rules: string[];
  readonly warnings: string[];
}

/** Puts every spawn on a free cell, and makes one if none is left. Empty only when no cell is free. */
export function settleSpawns(map: MapDraft, cellsPerTile: number): SettledSpawns {
  const grid = gridOnFoot(map);
  const kept: DrawnSpawn[] = [];
  const warnings: string[] = [];
  for (const spawn of map.spawns) {
    if (!grid.blocked(spawn.x, spawn.y)) {
      kept.push(spawn);
      continue;
    }
    const free = nearestFreeCell(grid, spawn, MAX_MOVE_TILES * cellsPerTile);
    if (free) kept.push({ ...spawn, ...free });
    const subject = spawn.name ? `spawn ${quote(spawn.name)}` : "the spawn";
    const fault = grid.contains(spawn.x, spawn.y)
      ? `in ${terrainWallAt(map, spawn) ?? "a wall"}`
      : "outside the map";
    warnings.push(
      `${subject} at ${cellText(spawn)} is ${fault}; ${free ? `moved to ${cellText(free)}` : "dropped"}`,
    );
  }
  if (kept.length === 0) return { spawns: invented(grid, map), rules: [], warnings };
  const surest = SPAWN_KINDS.find((kind) => kept.some((spawn) => spawn.kind === kind));
  return {
    spawns: kept.map(({ name, x, y, kind }) => ({
      name,
      x,
      y,
      ...(kind !== surest && { arrivalOnly: true }),
    })),
    kind: surest,
    rules: kept.map(({ rule }) => rule),
    warnings,
  };
}

/** On the largest floor: around an indoor map there is often more free space, with nothing drawn on it. */
function invented(grid: Grid, map: MapDraft): Spawn[] {
  const { portals, sides, tiled } = map;
  let isFloor = tiled?.isDrawn;
  let [area] = walkableAreas({ grid, sides }, 1, isFloor).largest;
  if (area?.cells === 0) {
    isFloor = undefined;
    [area] = walkableAreas({ grid, sides }, 1).largest;
  }
  if (!area) return sides ? invented(grid, { ...map, sides: undefined }) : [];
  const suits = (x: number, y: number): boolean =>
    (isFloor?.(x, y) ?? true) &&
    !portals.some(
      (portal) =>
        x >= portal.x && y >= portal.y && x < portal.x + portal.width && y < portal.y + portal.height,
    );
  return [{ name: "", ...cellNearMiddle({ grid, sides }, area, suits) }];
}

function nearestFreeCell(grid: Grid, from: Cell, withinCells: number): Cell | undefined {
  let nearest: Cell | undefined;
  let nearestSquared = withinCells ** 2 + 1;
  for (let dy = -withinCells; dy <= withinCells; dy++) {
    for (let dx = -withinCells; dx <= withinCells; dx++) {
      if (dx * dx + dy * dy >= nearestSquared || grid.blocked(from.x + dx, from.y + dy)) continue;
      nearestSquared = dx * dx + dy * dy;
      nearest = { x: from.x + dx, y: from.y + dy };
    }
  }
  return nearest;
}
