import type { GameMap } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { quote } from "./wording.js";

export type MapCells = Pick<GameMap, "grid" | "terrain">;

/** The map as an actor with no factors of its own meets it: terrain of speed 0 is blocked too. */
export function gridOnFoot({ grid, terrain }: MapCells): Grid {
  if (!terrain?.kinds.some(({ speed }) => speed === 0)) return grid;
  const isWall = Uint8Array.of(0, ...terrain.kinds.map(({ speed }) => (speed === 0 ? 1 : 0)));
  const cells = grid.cells.slice();
  for (let index = 0; index < cells.length; index++) cells[index] |= isWall[terrain.cells[index]];
  return new Grid(grid.width, grid.height, cells, grid.origin);
}

/** Words for a cell that only its terrain blocks. */
export function terrainWallAt({ grid, terrain }: MapCells, { x, y }: Cell): string | undefined {
  const kind = terrain?.kinds[terrain.numberAt(x, y) - 1];
  return kind?.speed === 0 && !grid.blocked(x, y) ? `terrain ${quote(kind.name)} of speed 0` : undefined;
}
