import type { Portal, Spawn } from "../../shared/map/game-map.js";
import type { Ground } from "../../shared/map/ground.js";
import { nearestPlace, placeIn } from "../../shared/map/place.js";
import { type Cell, cellCenter, cellOf, type Point } from "../../shared/math/geometry.js";
import { pick, type Random } from "../../shared/math/random.js";
import type { Body } from "../../shared/simulation/body.js";

export type PlaceWish = Pick<Portal, "cell" | "spawn">;

/**
 * The cell asked for, else a spawn of the name asked for, else a start, else any spawn, else any cell: whichever is free.
 * A body that is too large for that cell gets the nearest place that holds it.
 */
export function placeOn(
  ground: Ground,
  spawns: readonly Spawn[],
  { cell, spawn }: PlaceWish,
  random: Random,
): Point {
  const isFree = ({ x, y }: Cell): boolean => !ground.blocked(x, y);
  const near = (at: Cell): Point | undefined =>
    placeIn(ground, at) ?? nearestPlace(ground, cellCenter(at.x, at.y), () => false);
  const wished = cell && isFree(cell) ? near(cell) : undefined;
  if (wished) return wished;

  const free = spawns.filter(isFree);
  const named = free.filter(({ name }) => name.toLowerCase() === spawn?.toLowerCase());
  const starts = free.filter(({ arrivalOnly }) => !arrivalOnly);
  const choice = [named, starts, free].find(({ length }) => length > 0);
  const place = (choice && near(pick(choice, random))) ?? anyPlace(ground);
  if (place) return place;
  throw new RangeError(
    ground.radius > 0
      ? `a body of radius ${ground.radius} would fit nowhere on this map`
      : "that would leave the map without a free cell to stand on",
  );
}

/** Where a body goes that does not fit on its next ground. The way there crosses nothing that is a wall to it now. */
export function nearestPlaceAfterChange(
  { mover, ground }: Body,
  next: Ground,
  mostCells = Infinity,
): Point | undefined {
  const start = cellOf(mover.pos);
  const isNear = ({ x, y }: Cell): boolean => Math.abs(x - start.x) + Math.abs(y - start.y) < mostCells;
  return nearestPlace(next, mover.pos, (cell) => isNear(cell) && !ground.blocked(cell.x, cell.y));
}

export function anyPlace(ground: Ground): Point | undefined {
  const { cells, origin, width } = ground.grid;
  for (let index = cells.indexOf(0); index >= 0; index = cells.indexOf(0, index + 1)) {
    const place = placeIn(ground, { x: origin.x + (index % width), y: origin.y + Math.floor(index / width) });
    if (place) return place;
  }
  return undefined;
}
