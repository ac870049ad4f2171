import type { Spawn } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { cellNearMiddle, walkableAreas } from "./areas.js";
import { gridOnFoot, type MapCells, terrainWallAt } from "./terrain-walls.js";
import { cellText, quote } from "./wording.js";

/** Further than this, the nearest free cell says little about where the author meant players to be. */
const MAX_MOVE_CELLS = 4;

/** Puts every spawn on a free cell, and makes one if none is left. Empty only when no cell is free. */
export function settleSpawns(
  map: MapCells,
  drawn: readonly Spawn[],
): { spawns: Spawn[]; warnings: string[] } {
  const grid = gridOnFoot(map);
  const spawns: Spawn[] = [];
  const warnings: string[] = [];
  for (const spawn of drawn) {
    if (!grid.blocked(spawn.x, spawn.y)) {
      spawns.push(spawn);
      continue;
    }
    const free = nearestFreeCell(grid, spawn);
    if (free) spawns.push({ name: spawn.name, ...free });
    const subject = spawn.name ? `spawn ${quote(spawn.name)}` : "the spawn";
    const fault = grid.contains(spawn.x, spawn.y)
      ? `in ${terrainWallAt(map, spawn) ?? "a wall"}`
      : "outside the map";
    warnings.push(
      `${subject} at ${cellText(spawn)} is ${fault}; ${free ? `moved to ${cellText(free)}` : "dropped"}`,
    );
  }
  if (spawns.length === 0) {
    const [area] = walkableAreas(grid, 1).largest;
    if (area) spawns.push({ name: "", ...cellNearMiddle(grid, area) });
  }
  return { spawns, warnings };
}

function nearestFreeCell(grid: Grid, from: Cell): Cell | undefined {
  let nearest: Cell | undefined;
  let nearestSquared = MAX_MOVE_CELLS ** 2 + 1;
  for (let dy = -MAX_MOVE_CELLS; dy <= MAX_MOVE_CELLS; dy++) {
    for (let dx = -MAX_MOVE_CELLS; dx <= MAX_MOVE_CELLS; dx++) {
      if (dx * dx + dy * dy >= nearestSquared || grid.blocked(from.x + dx, from.y + dy)) continue;
      nearestSquared = dx * dx + dy * dy;
      nearest = { x: from.x + dx, y: from.y + dy };
    }
  }
  return nearest;
}
