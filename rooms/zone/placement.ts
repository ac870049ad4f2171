import type { GameMap, Portal } from "../../shared/map/game-map.js";
import type { Ground } from "../../shared/map/ground.js";
import { nearestPlace, placeIn } from "../../shared/map/place.js";
import { type Cell, cellCenter, cellOf, type Point } from "../../shared/math/geometry.js";
import { pick, type Random } from "../../shared/math/random.js";
import type { Body } from "../../shared/simulation/body.js";

export type PlaceWish = Pick<Portal, "cell" | "spawn">;

/**
 * The cell asked for, else a spawn of the name asked for, else a start, else any spawn, else any cell. Where the
 * game has closed that place, or the body is too large for it, the nearest one on this side of the map's walls.
 */
export function placeOn(
  ground: Ground,
  { spawns, grid: walls }: Pick<GameMap, "spawns" | "grid">,
  { cell, spawn }: PlaceWish,
  random: Random,
): Point {
  const isFree = ({ x, y }: Cell): boolean => !ground.blocked(x, y);
  const isClosed = ({ x, y }: Cell): boolean => ground.grid.blocked(x, y) && !walls.blocked(x, y);
  const atOneOf = (cells: readonly Cell[]): Point | undefined => {
    const choice = cells.some(isFree) ? cells.filter(isFree) : cells.filter(isClosed);
    const at = choice.length > 0 ? pick(choice, random) : undefined;
    return at && (placeIn(ground, at) ?? nearestPlace(ground, cellCenter(at.x, at.y), isClosed));
  };
  const place =
    (cell && atOneOf([cell])) ??
    atOneOf(spawns.filter(({ name }) => name.toLowerCase() === spawn?.toLowerCase())) ??
    atOneOf(spawns.filter(({ arrivalOnly }) => !arrivalOnly)) ??
    atOneOf(spawns) ??
    anyPlace(ground);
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
