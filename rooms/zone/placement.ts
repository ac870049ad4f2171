import type { Portal, Spawn } from "../../shared/map/game-map.js";
import type { Grid } from "../../shared/map/grid.js";
import type { Cell } from "../../shared/math/geometry.js";
import { pick, type Random } from "../../shared/math/random.js";

/** The cell asked for, else a spawn of the name asked for, else any spawn, else any cell: whichever is free. */
export function placeOn(
  grid: Grid,
  spawns: readonly Spawn[],
  { cell, spawn }: Pick<Portal, "cell" | "spawn">,
  random: Random,
  alsoBlocked?: (x: number, y: number) => boolean,
): Cell {
  const isFree = ({ x, y }: Cell): boolean => !grid.blocked(x, y) && !alsoBlocked?.(x, y);
  if (cell && isFree(cell)) return cell;
  const free = spawns.filter(isFree);
  const named = free.filter(({ name }) => name.toLowerCase() === spawn?.toLowerCase());
  if (free.length > 0) return pick(named.length > 0 ? named : free, random);

  for (let index = grid.cells.indexOf(0); index >= 0; index = grid.cells.indexOf(0, index + 1)) {
    const any = {
      x: grid.origin.x + (index % grid.width),
      y: grid.origin.y + Math.floor(index / grid.width),
    };
    if (isFree(any)) return any;
  }
  throw new RangeError("that would leave the map without a free cell to stand on");
}
