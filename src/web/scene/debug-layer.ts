import type { Player, Point } from "../../client/index.js";
import type { Camera } from "./camera.js";
import { drawLabel, fillOval, type Pen, strokeLine, strokeOval } from "./canvas.js";
import { interestBlockOf } from "./sight.js";
import { CYAN, INK } from "./theme.js";

/** Outlines the nine blocks that the player hears about, and dims the rest. */
export function drawInterestBlocks(pen: Pen, camera: Camera, player: Player): void {
  const side = player.map.aoiBlockCells;
  const block = interestBlockOf(player);
  const corner = (across: number, down: number): Point =>
    camera.cornerOf((block.x - 1 + across) * side, (block.y - 1 + down) * side);
  pen.fillStyle = `${INK}73`;
  pen.beginPath();
  for (const { x, y } of [corner(0, 0), corner(3, 0), corner(3, 3), corner(0, 3)]) pen.lineTo(x, y);
  pen.rect(0, 0, camera.widthPx, camera.heightPx);
  pen.fill("evenodd");

  pen.lineWidth = 1.5;
  pen.setLineDash([6, 7]);
  for (let line = 0; line <= 3; line++) {
    strokeLine(pen, "#ffffffa6", [corner(0, line), corner(3, line)]);
    strokeLine(pen, "#ffffffa6", [corner(line, 0), corner(line, 3)]);
  }
  pen.setLineDash([]);
}

export function drawServerPosition(pen: Pen, camera: Camera, player: Player): void {
  const at = camera.toScreen(player.debug.serverPosition);
  const scale = Math.max(camera.tilePx, 16);
  pen.lineWidth = 2.5;
  strokeLine(pen, CYAN, [at, camera.toScreen(player.position)]);
  fillOval(pen, `${INK}80`, at.x, at.y, scale * 0.66, scale * 0.38);
  strokeOval(pen, CYAN, at, scale * 0.66, scale * 0.38);
  fillOval(pen, CYAN, at.x, at.y, 3);
  drawLabel(pen, "server", { x: at.x, y: at.y + scale * 0.38 + 15 }, CYAN);
}
