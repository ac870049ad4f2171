import { cellsNamed, spawnsOf } from "../../shared/map/arrivals.js";
import type { GameMap, Portal } from "../../shared/map/game-map.js";
import type { Ground } from "../../shared/map/ground.js";
import { cellInWorld, type MapPart, partNamed } from "../../shared/map/parts.js";
import { nearestPlace, placeIn } from "../../shared/map/place.js";
import { type Cell, cellCenter, cellOf, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { holds } from "../../shared/pathfinding/avoid.js";
import type { Body } from "../../shared/simulation/body.js";

/** If `map` names a part of the map, the rest is about that part. */
export type PlaceWish = Partial<Pick<Portal, "map" | "cell" | "spawn">>;

/** These two bound the cost of a join, however many spawns and players there are. */
const MOST_SPAWNS_TRIED = 8;
const CROWDED_BLOCK_ACTORS = 128;

interface Neighbourhood {
  readonly visibility: {
    readonly aoi: {
      blocksNear(x: number, y: number, radius: number): readonly { readonly members: readonly unknown[] }[];
    };
  };
  near(point: Point, radius: number): readonly { readonly hidden: boolean }[];
}

/** Whether someone stands on the cell. In a crowd nobody is looked at, and every cell counts as taken. */
export function isTakenIn(zone: Neighbourhood, cell: Cell): boolean {
  const at = cellCenter(cell.x, cell.y);
  const blocks = zone.visibility.aoi.blocksNear(at.x, at.y, GRID_SIZE / 2);
  if (blocks.some(({ members }) => members.length > CROWDED_BLOCK_ACTORS)) return true;
  return zone.near(at, GRID_SIZE / 2).some(({ hidden }) => !hidden);
}

/** One at random, or if that is taken, the next that is not. */
function pickVacant(cells: readonly Cell[], random: Random, isTaken: (cell: Cell) => boolean): Cell {
  const first = Math.floor(random() * cells.length);
  const tries = cells.length > 1 ? Math.min(cells.length, MOST_SPAWNS_TRIED) : 0;
  for (let tried = 0; tried < tries; tried++) {
    const cell = cells[(first + tried) % cells.length];
    if (!isTaken(cell)) return cell;
  }
  return cells[first];
}

/**
 * The cell asked for, else a spawn or object of the name asked for, else a start, else any spawn, else any cell. Where the
 * game has closed that place, or the body is too large for it, the nearest one on this side of the map's walls.
 */
export function placeOn(
  ground: Ground,
  map: Pick<GameMap, "spawns" | "grid" | "objects" | "parts">,
  wish: PlaceWish,
  random: Random,
  isTaken: (cell: Cell) => boolean = () => false,
): Point {
  const { spawns, grid: walls } = map;
  const { cell, spawn } = wish;
  const part = partNamed(map.parts, wish.map);
  const isFree = ({ x, y }: Cell): boolean => !ground.blocked(x, y);
  const isClosed = ({ x, y }: Cell): boolean => ground.grid.blocked(x, y) && !walls.blocked(x, y);
  const atOneOf = (cells: readonly Cell[]): Point | undefined => {
    const choice = cells.some(isFree) ? cells.filter(isFree) : cells.filter(isClosed);
    const at = choice.length > 0 ? pickVacant(choice, random, isTaken) : undefined;
    return at && (placeIn(ground, at) ?? nearestPlace(ground, cellCenter(at.x, at.y), isClosed));
  };
  const atOneOfPart = (part: MapPart): Point | undefined => {
    const own = spawnsOf(map, part);
    const middle = cellCenter(part.x + (part.width >> 1), part.y + (part.height >> 1));
    return (
      atOneOf(own.filter(({ arrivalOnly, startsPart }) => startsPart || !arrivalOnly)) ??
      atOneOf(own) ??
      nearestPlace(ground, middle, (at) => holds(part, at))
    );
  };
  const place =
    (cell && atOneOf([cellInWorld(part, cell)])) ??
    (typeof spawn === "string" ? atOneOf(cellsNamed(map, spawn, part)) : undefined) ??
    (part && atOneOfPart(part)) ??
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
