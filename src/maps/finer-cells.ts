import { CELLS_PER_TILE } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { Reach, walkableAreas } from "./areas.js";
import type { MapDraft } from "./draft.js";
import { MapError } from "./map-error.js";
import { middleCellOf } from "./scale.js";
import { cellText, counted } from "./wording.js";

const MAX_COMPARED_AREAS = 256;

/**
 * Warns of doorways that are shut only because a shape blocks a whole cell. It reads the map again with
 * finer cells to be sure, if that takes no more than `maxCells`.
 */
export function finerCellWarnings(draft: MapDraft, cellsPerTile: number, maxCells: number): string[] {
  const { grid, portals, tiled } = draft;
  const finer = CELLS_PER_TILE.filter(
    (count) => count > cellsPerTile && grid.cells.length * (count / cellsPerTile) ** 2 <= maxCells,
  ).at(-1);
  if (!finer || !tiled?.gridAt) return [];
  const areas = walkableAreas({ grid }, MAX_COMPARED_AREAS).largest;
  const exits = [
    ...portals.map(({ x, y, width, height }) => ({ x: x + (width >> 1), y: y + (height >> 1) })),
    ...tiled.unreadExits,
  ].filter(({ x, y }) => grid.blocked(x, y));
  const fine = areas.length + exits.length > 1 ? attempt(tiled.gridAt, finer) : undefined;
  if (!fine) return [];

  const reach = new Reach(fine);
  const inFine = (cell: Cell): Cell => middleCellOf(cell, finer / cellsPerTile);
  const cutOff = areas.filter(({ first }) => {
    const joinsLarger = reach.has(inFine(first));
    reach.spreadFrom(inFine(first));
    return joinsLarger;
  });
  const faults = [
    ...cutOff.map(
      ({ cells, first }) => `cut off the ${counted(cells, "cell")} starting at ${cellText(first)}`,
    ),
    ...exits.filter((exit) => reach.has(inFine(exit))).map((exit) => `wall up the exit at ${cellText(exit)}`),
  ];
  return faults.map(
    (fault) =>
      `shapes that cover part of a cell block all of it, and ${fault}; --cells-per-tile ${finer} opens the way`,
  );
}

function attempt(gridAt: (cellsPerTile: number) => Grid, cellsPerTile: number): Grid | undefined {
  try {
    return gridAt(cellsPerTile);
  } catch (error) {
    // Finer cells would pass a limit, so they are no advice to give.
    if (error instanceof MapError) return undefined;
    throw error;
  }
}
