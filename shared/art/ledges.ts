import { maskOf, SIDES, type Side, type Sides } from "../map/sides.js";
import type { Cell } from "../math/geometry.js";

// How `truestep check` and the page's debug view mark the cells that have a closed side.

export interface Ledge {
  /** The sides through which it cannot be entered. */
  readonly barred: readonly Side[];
  /** The direction in which its one-way sides are crossed, if they agree. */
  readonly way: Side | undefined;
}

const OPPOSITES: Readonly<Record<Side, Side>> = { up: "down", down: "up", left: "right", right: "left" };

/** By value of `Sides.cells`. */
const LEDGES = Array.from({ length: 256 }, (_, mask): Ledge | undefined => {
  const closed = (to: "enterFrom" | "exitFrom"): Side[] =>
    SIDES.filter((side) => mask & maskOf({ [to]: SIDES.filter((other) => other !== side) }, ""));
  const [barred, noExit] = [closed("enterFrom"), closed("exitFrom")];
  const ways = new Set([
    ...barred.filter((side) => !noExit.includes(side)),
    ...noExit.filter((side) => !barred.includes(side)).map((side) => OPPOSITES[side]),
  ]);
  // A cell that is only entered from above may be left to any side, and still leads down.
  const entries = SIDES.filter((side) => !barred.includes(side));
  const exits = SIDES.filter((side) => !noExit.includes(side));
  const fallback = entries.length === 1 ? OPPOSITES[entries[0]] : exits.length === 1 ? exits[0] : undefined;
  const way = ways.size === 1 ? [...ways][0] : ways.size > 1 ? fallback : undefined;
  return mask === 0 ? undefined : { barred, way };
});

export function ledgeAt({ cells, origin, width }: Sides, { x, y }: Cell): Ledge | undefined {
  return LEDGES[cells[(y - origin.y) * width + x - origin.x]];
}
