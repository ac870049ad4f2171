import type { TileGeometry } from "../../shared/map/game-map.js";
import { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { MapDraft } from "./draft.js";
import { checkExtent } from "./limits.js";

export interface Extent {
  readonly origin: Cell;
  readonly width: number;
  readonly height: number;
}

/** The cells of an extent in tiles. Applies the size limits. */
export function extentInCells(file: string, tiles: Extent, cellsPerTile: number): Extent {
  const origin = { x: tiles.origin.x * cellsPerTile, y: tiles.origin.y * cellsPerTile };
  const [width, height] = [tiles.width * cellsPerTile, tiles.height * cellsPerTile];
  checkExtent({ file, at: `at ${cellsPerTile} cells per tile` }, width, height, origin);
  return { origin, width, height };
}

/** The cell that stands for a tile. */
export function middleCellOf({ x, y }: Cell, cellsPerTile: number): Cell {
  const half = Math.floor(cellsPerTile / 2);
  return { x: x * cellsPerTile + half, y: y * cellsPerTile + half };
}

/** Gives the size of one cell in the editor's pixels, so that no conversion needs to know of tiles. */
export function cellGeometry(tiles: TileGeometry, cellsPerTile: number): TileGeometry {
  const { tileWidthPx, tileHeightPx } = tiles;
  return { ...tiles, tileWidthPx: tileWidthPx / cellsPerTile, tileHeightPx: tileHeightPx / cellsPerTile };
}

/** A map of characters with finer cells, so that it can be served beside Tiled maps that have them. */
export function subdivided(file: string, draft: MapDraft, cellsPerTile: number): MapDraft {
  if (cellsPerTile === 1) return draft;
  const { width, height } = extentInCells(file, draft.grid, cellsPerTile);
  const cells = new Uint8Array(width * height);
  for (let y = 0; y < height; y++) {
    const rowStart = Math.floor(y / cellsPerTile) * draft.grid.width;
    for (let x = 0; x < width; x++)
      cells[y * width + x] = draft.grid.cells[rowStart + Math.floor(x / cellsPerTile)];
  }
  return {
    ...draft,
    grid: new Grid(width, height, cells),
    tiles: cellGeometry(draft.tiles, cellsPerTile),
    spawns: draft.spawns.map((spawn) => ({ ...spawn, ...middleCellOf(spawn, cellsPerTile) })),
    blockedBy: draft.blockedBy.map(({ rule, cells }) => ({ rule, cells: cells * cellsPerTile ** 2 })),
  };
}
