import {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  GRID_SIZE,
  isFinitePoint,
  type Point,
} from "../math/geometry.js";
import { cellsBeside, nearestFreeCell } from "./free-cell.js";
import type { Ground } from "./ground.js";
import { pointBlocked } from "./line.js";
import { centerOf } from "./steps.js";

/** Where someone who is put at a point stands. */
export function restingPlace({ steps }: Pick<Ground, "steps">, { x, y }: Point): Point {
  return steps && isFinitePoint({ x, y }) ? centerOf({ x, y }) : { x, y };
}

/**
 * Where a body stands in a cell: on its centre, or else on one of its corners. Only the top-left corner
 * counts as inside the cell, so that one comes first.
 */
export function placeIn(ground: Ground, cell: Cell): Point | undefined {
  return placesIn(ground, cell)[0];
}

/**
 * The nearest centre or corner of a cell at which the body fits. The search spreads through free cells,
 * and through blocked ones for which `canCross` holds. Without a body it gives a centre.
 */
export function nearestPlace(
  ground: Ground,
  point: Point,
  canCross: (cell: Cell) => boolean,
): Point | undefined {
  const { grid } = ground;
  const start = cellOf(point);
  if (ground.bodyRadius === 0) {
    // Beyond the map there is nothing to find, and no end.
    const cell = nearestFreeCell(ground, point, (at) => grid.contains(at.x, at.y) && canCross(at));
    return cell && cellCenter(cell.x, cell.y);
  }

  const seenRows: Uint8Array[] = [];
  let best: Point | undefined;
  let bestUnits = Infinity;
  let next: Cell[] = [];
  const visit = (x: number, y: number): void => {
    if (!grid.contains(x, y)) return;
    seenRows[y - grid.origin.y] ??= new Uint8Array(grid.width);
    const seen = seenRows[y - grid.origin.y];
    if (seen[x - grid.origin.x]) return;
    seen[x - grid.origin.x] = 1;
    if (distance(point, cellCenter(x, y)) < bestUnits + GRID_SIZE) next.push({ x, y });
  };

  for (visit(start.x, start.y); next.length > 0; ) {
    const ring = next;
    next = [];
    for (const cell of ring) {
      if (ground.blocked(cell.x, cell.y) && !canCross(cell)) continue;
      for (const place of placesIn(ground, cell)) {
        if (ground.sides?.stop(cellCenter(cell.x, cell.y), place)) continue;
        if (distance(point, place) < bestUnits) [best, bestUnits] = [place, distance(point, place)];
      }
      for (const { x, y } of cellsBeside(cell, ground.sides)) visit(x, y);
    }
  }
  return best;
}

function placesIn(ground: Ground, { x, y }: Cell): Point[] {
  if (ground.blocked(x, y)) return [];
  const places = [cellCenter(x, y)];
  // A body an odd number of cells wide fits on a corner only if it fits on the centres round it.
  if (ground.bodyCells % 2 === 0 && !ground.steps) {
    for (const top of [y, y + 1]) {
      for (const left of [x, x + 1]) places.push({ x: left * GRID_SIZE, y: top * GRID_SIZE });
    }
  }
  return places.filter((place) => !pointBlocked(ground, place));
}
