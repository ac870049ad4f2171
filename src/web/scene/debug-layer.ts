import { ledgeAt } from "../../../shared/art/ledges.js";
import type { Side } from "../../../shared/map/sides.js";
import { type Cell, cellCenter, type MapInfo, type Player, type Point } from "../../client/index.js";
import type { Camera } from "./camera.js";
import { drawLabel, fillOval, type Pen, strokeLine, strokeOval } from "./canvas.js";
import { eachCell } from "./ground.js";
import { interestBlockOf } from "./sight.js";
import { CYAN, INK } from "./theme.js";

const SPAWN = "#5df29a";
const LEDGE = "#ff82aa";
/** Smaller cells have no room for marks, and are too many. */
const SMALLEST_MARKED_CELL_PX = 6;
const OUTWARDS: Readonly<Record<Side, Point>> = {
  up: { x: 0, y: -1 },
  down: { x: 0, y: 1 },
  left: { x: -1, y: 0 },
  right: { x: 1, y: 0 },
};

export function drawSpawns(pen: Pen, camera: Camera, spawns: readonly Cell[]): void {
  for (const { x, y } of spawns) {
    const at = camera.toScreen(cellCenter(x, y));
    if (!camera.shows(at, camera.tilePx)) continue;
    const corners = camera.outlineOf({ left: x, top: y, right: x + 1, bottom: y + 1 });
    pen.lineWidth = 2.5;
    strokeLine(pen, SPAWN, [...corners, corners[0]]);
    // Under the server's label, which is there too when a player has just arrived.
    drawLabel(pen, "spawn", { x: at.x, y: at.y + Math.max(camera.tilePx, 16) * 0.38 + 36 }, SPAWN);
  }
}

/** A bar on each side through which a cell is not entered, and an arrow the way that it is crossed. */
export function drawLedges(pen: Pen, camera: Camera, { grid, sides }: MapInfo): void {
  if (!sides || camera.cellPx < SMALLEST_MARKED_CELL_PX) return;
  pen.save();
  pen.transform(...camera.groundAt(0, 0));
  pen.beginPath();
  const { left, top, right, bottom } = camera.area;
  eachCell({ left: Math.floor(left), top: Math.floor(top), right, bottom }, (x, y) => {
    const ledge = grid.blocked(x, y) ? undefined : ledgeAt(sides, { x, y });
    const trace = (side: Side, ...points: [out: number, aside: number][]): void => {
      const way = OUTWARDS[side];
      for (const [index, [out, aside]] of points.entries()) {
        const step = index === 0 ? "moveTo" : "lineTo";
        pen[step](x + 0.5 + way.x * out + way.y * aside, y + 0.5 + way.y * out + way.x * aside);
      }
    };
    for (const side of ledge?.barred ?? []) trace(side, [0.45, -0.45], [0.45, 0.45]);
    if (ledge?.way) trace(ledge.way, [-0.1, -0.22], [0.14, 0], [-0.1, 0.22]);
  });
  pen.restore();
  for (const [color, widthPx] of [
    [INK, 5],
    [LEDGE, 3],
  ] as const) {
    pen.strokeStyle = color;
    pen.lineWidth = widthPx;
    pen.stroke();
  }
}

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
