import type { CellChange } from "../../../shared/protocol/map-info.js";
import type { Camera } from "./camera.js";
import type { Pen } from "./canvas.js";
import { INK } from "./theme.js";

const BARS = [0.14, 0.43, 0.72];

/** Marks the cells that the game has closed or opened, of which a map's art knows nothing. */
export function drawDoors(pen: Pen, camera: Camera, changes: Iterable<CellChange>): void {
  const { left, top, right, bottom } = camera.area;
  pen.save();
  pen.transform(...camera.groundAt(0, 0));
  for (const { x, y, blocked } of changes) {
    if (x + 1 < left || x > right || y + 1 < top || y > bottom) continue;
    pen.fillStyle = blocked ? `${INK}b3` : "#fff4d699";
    pen.fillRect(x, y, 1, 1);
    if (!blocked) continue;
    pen.fillStyle = "#b9b4a8";
    for (const share of BARS) pen.fillRect(x + share, y, 0.14, 1);
    pen.fillRect(x, y + BARS[1], 1, 0.14);
  }
  pen.restore();
}
