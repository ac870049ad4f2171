import type { Ground } from "../../shared/map/ground.js";
import { pointBlocked } from "../../shared/map/line.js";
import { DEFAULT_PROFILE } from "../../shared/map/profile.js";
import type { Cell, Point } from "../../shared/math/geometry.js";
import type { CellsCommand } from "../../shared/simulation/commands.js";
import type { Simulation } from "../../shared/simulation/simulation.js";

/**
 * The command that opens or closes cells, or nothing if none would change. It throws, with nothing changed,
 * if a cell is off the map or someone would have nowhere left to stand.
 */
export function cellsCommand(
  simulation: Simulation,
  asked: readonly Cell[],
  blocked: boolean,
  placeOn: (ground: Ground) => Point,
): CellsCommand | undefined {
  const { grid } = simulation;
  const outside = asked.find(
    ({ x, y }) => !Number.isInteger(x) || !Number.isInteger(y) || !grid.contains(x, y),
  );
  if (outside) throw new RangeError(`(${outside.x}, ${outside.y}) is not a cell of this map`);
  const cells = asked.filter(({ x, y }) => grid.blocked(x, y) !== blocked).map(({ x, y }) => ({ x, y }));
  if (cells.length === 0) return undefined;

  const plain = simulation.grounds.for(DEFAULT_PROFILE);
  const special = (blocked ? simulation.bodiesNear(cells) : [])
    .filter(({ ground }) => ground !== plain)
    .map(({ id, ground, mover }) => ({ id, ground, position: mover.pos }));
  // The refuges have to be free afterwards, so the change is tried out and taken back.
  for (const { x, y } of cells) grid.setBlocked(x, y, blocked);
  try {
    const ownRefuges = special
      .filter(({ ground, position }) => pointBlocked(ground, position))
      .map(({ id, ground }) => ({ id, at: placeOn(ground) }));
    return { op: "cells", cells, blocked, refuge: placeOn(plain), ownRefuges };
  } finally {
    for (const { x, y } of cells) grid.setBlocked(x, y, !blocked);
  }
}
