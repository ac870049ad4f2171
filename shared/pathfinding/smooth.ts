import type { Blocker } from "../map/grid.js";
import { cellLineBlocked } from "../map/line.js";
import type { Cell } from "../math/geometry.js";

/**
 * Reduces a walkable path to the corners of an any-angle route with the same ends. It uses the validator's
 * own line test, so no shortcut is ever refused.
 */
export function smoothPath(blocker: Blocker, cells: readonly Cell[]): Cell[] {
  const corners = cells.slice(0, 1);
  for (let index = 0; index < cells.length - 1; ) {
    index = farVisibleIndex(blocker, cells, index);
    const next = cells[index];
    // A path can leave a corner's sight and come back into it, which makes the corner after it needless.
    while (corners.length > 1 && !cellLineBlocked(blocker, corners[corners.length - 2], next)) corners.pop();
    corners.push(next);
  }
  return corners;
}

/** Doubles the reach, then halves the gap: testing every cell in turn would be quadratic on long legs. */
function farVisibleIndex(blocker: Blocker, cells: readonly Cell[], start: number): number {
  let visible = start + 1;
  let hidden = cells.length;
  while (hidden - visible > 1) {
    const probe =
      hidden === cells.length ? Math.min(2 * visible - start, hidden - 1) : (visible + hidden) >> 1;
    if (cellLineBlocked(blocker, cells[start], cells[probe])) hidden = probe;
    else visible = probe;
  }
  return visible;
}
