import type { Cell } from "../../shared/math/geometry.js";
import { Reach } from "./areas.js";
import type { MapDraft } from "./draft.js";
import { gridOnFoot } from "./terrain-walls.js";
import { cellText } from "./wording.js";

/** Warns if players can walk from a spawn on the map's picture to where nothing is drawn. */
export function openEdgeWarnings(draft: MapDraft, spawns: readonly Cell[], cellsPerTile: number): string[] {
  const { isDrawn, hasBackground } = draft.tiled ?? {};
  // A map with no walls at all has its own warning.
  if (!isDrawn || hasBackground || !draft.grid.cells.includes(1)) return [];
  const { origin, width, height } = draft.grid;
  const isGround = (x: number, y: number): boolean => draft.grid.contains(x, y) && isDrawn(x, y);
  // A lone tile is a marker on a map that has no picture, and no ground.
  const onGround = spawns.filter(
    ({ x, y }) =>
      isGround(x, y) &&
      (isGround(x - cellsPerTile, y) || isGround(x + cellsPerTile, y)) &&
      (isGround(x, y - cellsPerTile) || isGround(x, y + cellsPerTile)),
  );
  if (onGround.length === 0) return [];
  const reach = new Reach(gridOnFoot(draft), draft.sides);
  for (const spawn of onGround) reach.spreadFrom(spawn);
  for (let y = origin.y; y < origin.y + height; y++) {
    for (let x = origin.x; x < origin.x + width; x++) {
      if (isDrawn(x, y) || !reach.has({ x, y })) continue;
      return [
        `players can walk off what is drawn, as at ${cellText({ x, y })}; draw ground or walls there, or have wallFrom block the cells without tiles`,
      ];
    }
  }
  return [];
}
