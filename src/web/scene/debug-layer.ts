import type { Player } from "../../client/index.js";
import type { Camera } from "./camera.js";
import { drawLabel, fillOval, type Pen, strokeLine, strokeOval } from "./canvas.js";
import { interestBlockOf } from "./sight.js";
import { CYAN, INK } from "./theme.js";

/** Outlines the nine blocks that the player hears about, and dims the rest. */
export function drawInterestBlocks(pen: Pen, camera: Camera, player: Player): void {
  const side = player.map.aoiBlockCells;
  const block = interestBlockOf(player);
  const { x, y } = camera.cornerOf((block.x - 1) * side, (block.y - 1) * side);
  const sidePx = side * camera.cellPx;
  pen.fillStyle = `${INK}73`;
  pen.beginPath();
  pen.rect(0, 0, camera.widthPx, camera.heightPx);
  pen.rect(x, y, 3 * sidePx, 3 * sidePx);
  pen.fill("evenodd");

  pen.lineWidth = 1.5;
  pen.setLineDash([6, 7]);
  for (let line = 0; line <= 3; line++) {
    const ends = [0, 3 * sidePx];
    strokeLine(
      pen,
      "#ffffffa6",
      ends.map((px) => ({ x: x + px, y: y + line * sidePx })),
    );
    strokeLine(
      pen,
      "#ffffffa6",
      ends.map((px) => ({ x: x + line * sidePx, y: y + px })),
    );
  }
  pen.setLineDash([]);
}

export function drawServerPosition(pen: Pen, camera: Camera, player: Player): void {
  const at = camera.toScreen(player.debug.serverPosition);
  const scale = Math.max(camera.cellPx, 16);
  pen.lineWidth = 2.5;
  strokeLine(pen, CYAN, [at, camera.toScreen(player.position)]);
  fillOval(pen, `${INK}80`, at.x, at.y, scale * 0.66, scale * 0.38);
  strokeOval(pen, CYAN, at, scale * 0.66, scale * 0.38);
  fillOval(pen, CYAN, at.x, at.y, 3);
  drawLabel(pen, "server", { x: at.x, y: at.y + scale * 0.38 + 15 }, CYAN);
}
