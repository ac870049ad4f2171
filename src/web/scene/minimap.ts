import { GRID_SIZE, type Player, type Point } from "../../client/index.js";
import type { Camera } from "./camera.js";
import { fillOval, fitToScreen, type Pen, penOf, strokeLine } from "./canvas.js";
import type { Overview } from "./overview.js";
import { GOLD, INK } from "./theme.js";

/** The whole map, with portals, everyone in view and what the camera shows. */
export class Minimap {
  readonly #pen: Pen;
  /** Where cell (0, 0) is drawn. */
  #zero: Point = { x: 0, y: 0 };
  #cellPx = 1;

  constructor(canvas: HTMLCanvasElement) {
    this.#pen = penOf(canvas);
  }

  toUnits({ x, y }: Point): Point {
    const scale = GRID_SIZE / this.#cellPx;
    return { x: (x - this.#zero.x) * scale, y: (y - this.#zero.y) * scale };
  }

  draw(overview: Overview, camera: Camera, player: Player): void {
    const pen = this.#pen;
    const { grid, portals } = player.map;
    const { widthPx, heightPx } = fitToScreen(pen);
    const cellPx = Math.min(widthPx / grid.width, heightPx / grid.height);
    const corner = { x: (widthPx - grid.width * cellPx) / 2, y: (heightPx - grid.height * cellPx) / 2 };
    const zero = { x: corner.x - grid.origin.x * cellPx, y: corner.y - grid.origin.y * cellPx };
    this.#cellPx = cellPx;
    this.#zero = zero;
    const ofCell = (x: number, y: number): Point => ({ x: zero.x + x * cellPx, y: zero.y + y * cellPx });
    const ofUnits = ({ x, y }: Point): Point => ofCell(x / GRID_SIZE, y / GRID_SIZE);
    const dot = ({ x, y }: Point, color: string, radiusPx: number): void => {
      fillOval(pen, INK, x, y, radiusPx + 1);
      fillOval(pen, color, x, y, radiusPx);
    };

    pen.imageSmoothingEnabled = cellPx < 4;
    overview.draw(pen, corner.x, corner.y, cellPx);
    const { left, top, right, bottom } = camera.area;
    const view = ofCell(left, top);
    pen.lineWidth = 1;
    pen.strokeStyle = "#ffffffb3";
    pen.strokeRect(view.x, view.y, (right - left) * cellPx, (bottom - top) * cellPx);
    pen.lineWidth = 1.5;
    strokeLine(pen, GOLD, [player.position, ...player.route].map(ofUnits));
    for (const { x, y, width, height } of portals) dot(ofCell(x + width / 2, y + height / 2), "#b98aff", 3);
    pen.fillStyle = "#fff";
    for (const other of player.others.values()) {
      const { x, y } = ofUnits(other.position);
      pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    }
    dot(ofUnits(player.position), GOLD, 3);
  }
}
