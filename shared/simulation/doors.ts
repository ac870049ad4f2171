import type { Grid } from "../map/grid.js";
import { pointBlocked } from "../map/line.js";
import { nearestPlace } from "../map/place.js";
import type { Cell, Point } from "../math/geometry.js";
import { unfinished } from "../movement/dash-or-push.js";
import type { Motion } from "../movement/motion.js";
import { redirected, retimed } from "../movement/retime.js";
import { placeAfterBlockedStep } from "../movement/stepping.js";
import { crossesWall, type Waypoint } from "../movement/track.js";
import type { CellChange } from "../protocol/map-info.js";
import type { Body } from "./body.js";
import { stopped } from "./game-commands.js";

/** What closing cells did to the entities. */
export interface Disturbed {
  readonly stopped: Body[];
  readonly pushed: Body[];
  /** Those of both who were on their way somewhere. */
  readonly cutShort: Body[];
}

interface Door extends CellChange {
  /** False while a reloaded map has the cell that way anyhow, or does not have it. */
  readonly differs: boolean;
}

/** The cells that the game has opened or closed, and not set back. */
export class Doors {
  readonly #byCell = new Map<string, Door>();

  /** What turns the map's grid into the live one. */
  get changes(): CellChange[] {
    return [...this.#byCell.values()].filter(({ differs }) => differs);
  }

  /** Call for a cell that has really changed. */
  note({ x, y }: Cell, blocked: boolean): void {
    const key = `${x},${y}`;
    if (this.#byCell.get(key)?.differs) this.#byCell.delete(key);
    else this.#byCell.set(key, { x, y, blocked, differs: true });
  }

  /** Sets the same cells on another map's grid, on which they may have moved, and returns the doors of that. */
  carryTo(grid: Grid, moved: (cell: Cell) => Cell = (cell) => cell): Doors {
    const doors = new Doors();
    for (const { blocked, ...cell } of this.#byCell.values()) {
      const { x, y } = moved(cell);
      const differs = grid.contains(x, y) && grid.setBlocked(x, y, blocked);
      doors.#byCell.set(`${x},${y}`, { x, y, blocked, differs });
    }
    return doors;
  }
}

/** What cells that have just closed do to a body, if anything. `canCross` holds for just those cells. */
export function closingEffect(
  body: Body,
  now: Waypoint,
  canCross: (cell: Cell) => boolean,
  refuge: Point,
): { readonly motion: Motion; readonly isPlaced: boolean } | undefined {
  const { ground, motion } = body;
  const place =
    placeAfterBlockedStep(ground, motion, now, canCross, refuge) ??
    (pointBlocked(ground, now) ? (nearestPlace(ground, now, canCross) ?? refuge) : undefined);
  if (place) return { motion: redirected(motion, [{ ...now, x: place.x, y: place.y }]), isPlaced: true };
  if (!crossesWall(ground, [now, ...body.ahead(now.tick)])) return undefined;
  const underWay = unfinished(motion.dashOrPush, now.tick);
  return { motion: underWay ? retimed(ground, motion, now) : stopped(ground, motion, now), isPlaced: false };
}
