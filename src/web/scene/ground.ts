import type { Grid } from "../../../shared/map/grid.js";
import type { Area } from "./camera.js";
import { fillOval, newPen, type Pen } from "./canvas.js";
import { hashAt, noiseAt, pickAt, smoothStep } from "./noise.js";
import { mix, type Rgb, type Theme } from "./theme.js";

export function eachCell({ left, top, right, bottom }: Area, visit: (x: number, y: number) => void): void {
  for (let y = top; y < bottom; y++) for (let x = left; x < right; x++) visit(x, y);
}

/** Paints one pixel a cell and lets the canvas stretch it, which gives soft colours and shadows cheaply. */
export function paintGround(pen: Pen, grid: Grid, theme: Theme, area: Area): void {
  const image = new ImageData(area.right - area.left, area.bottom - area.top);
  let at = 0;
  eachCell(area, (x, y) => {
    image.data.set(groundColor(grid, theme, x, y), at);
    image.data[at + 3] = 255;
    at += 4;
  });
  const small = newPen(image.width, image.height);
  small.putImageData(image, 0, 0);
  pen.drawImage(small.canvas, area.left, area.top);
}

/** A faint chequer that shows the cells, with tufts and blossoms. */
export function paintGroundDetail(pen: Pen, grid: Grid, theme: Theme, area: Area): void {
  pen.lineWidth = 0.05;
  pen.lineCap = "round";
  pen.strokeStyle = theme.tuft;
  eachCell(area, (x, y) => {
    if (grid.blocked(x, y)) return;
    if ((x + y) & 1) {
      pen.fillStyle = "#ffffff09";
      pen.fillRect(x, y, 1, 1);
    }
    const luck = hashAt(x, y, 1);
    const spotX = x + 0.25 + 0.5 * hashAt(x, y, 2);
    const spotY = y + 0.3 + 0.5 * hashAt(x, y, 3);
    if (luck < 0.14 && (theme.treeHues.length === 0 || patchShare(x, y) > 0.4)) {
      fillOval(pen, theme.tuft, spotX, spotY, 0.05 + luck / 2, 0.04 + luck / 3);
    } else if (luck < 0.14) {
      pen.beginPath();
      for (const lean of [-1, 0, 1]) {
        pen.moveTo(spotX + lean * 0.07, spotY);
        pen.lineTo(spotX + lean * 0.14, spotY - (lean ? 0.13 : 0.2));
      }
      pen.stroke();
    } else if (luck > 1 - 0.4 * smoothStep(noiseAt(x / 4, y / 4, 4) * 3 - 1.8)) {
      const color = pickAt(theme.blossoms, x >> 2, y >> 2);
      fillOval(pen, theme.tuft, spotX + 0.02, spotY + 0.06, 0.08, 0.05);
      fillOval(pen, color, spotX, spotY, 0.07);
      fillOval(pen, color, spotX + 0.6 * (hashAt(x, y, 5) - 0.5), spotY - 0.2, 0.045);
    }
  });
}

function patchShare(x: number, y: number): number {
  return smoothStep((0.75 * noiseAt(x / 9, y / 7, 6) + 0.25 * noiseAt(x / 3, y / 3, 7) - 0.58) * 6);
}

function groundColor(grid: Grid, theme: Theme, x: number, y: number): Rgb {
  const wall = (dx: number, dy: number): number => Number(grid.blocked(x + dx, y + dy));
  // The light comes from the top left.
  const shadow = 0.3 * wall(0, 0) + 0.16 * (wall(0, -1) + wall(-1, -1)) + 0.12 * wall(-1, 0);
  const enclosed = wall(0, 0) * wall(1, 0) * wall(0, 1) * wall(-1, 0) * wall(0, -1);
  if (enclosed) return theme.shade;
  const [light, dark, patch] = theme.ground;
  const lit = mix(mix(light, dark, noiseAt(x / 6, y / 6, 8)), patch, 0.85 * patchShare(x, y));
  return mix(lit, theme.shade, shadow);
}
