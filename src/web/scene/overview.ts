import type { Grid } from "../../../shared/map/grid.js";
import type { Terrain } from "../../../shared/map/terrain.js";
import type { Cell, MapInfo } from "../../client/index.js";
import { newPen, type Pen } from "./canvas.js";
import { terrainColor } from "./terrain-colors.js";
import { cssColor, mix, type Rgb, type Theme } from "./theme.js";

const LONGEST_SIDE_PX = 512;

/** The whole map as a small picture, each pixel the average of a square of cells. */
export class Overview {
  readonly #grid: Grid;
  readonly #terrain: Terrain | undefined;
  readonly #theme: Theme;
  /** By terrain number. */
  readonly #groundColors: readonly Rgb[];
  readonly #cellsPerPx: number;
  readonly #pen: Pen;

  constructor({ grid, terrain }: MapInfo, theme: Theme) {
    this.#grid = grid;
    this.#terrain = terrain;
    this.#groundColors = [theme.ground[0], ...(terrain?.kinds.map(terrainColor) ?? [])];
    this.#theme = theme;
    this.#cellsPerPx = Math.ceil(Math.max(grid.width, grid.height) / LONGEST_SIDE_PX);
    const image = new ImageData(
      Math.ceil(grid.width / this.#cellsPerPx),
      Math.ceil(grid.height / this.#cellsPerPx),
    );
    image.data.fill(255);
    for (let y = 0; y < image.height; y++) {
      for (let x = 0; x < image.width; x++) image.data.set(this.#colorAt(x, y), 4 * (y * image.width + x));
    }
    this.#pen = newPen(image.width, image.height);
    this.#pen.putImageData(image, 0, 0);
  }

  refresh(cell: Cell): void {
    const { origin } = this.#grid;
    const x = Math.floor((cell.x - origin.x) / this.#cellsPerPx);
    const y = Math.floor((cell.y - origin.y) / this.#cellsPerPx);
    this.#pen.fillStyle = cssColor(this.#colorAt(x, y));
    this.#pen.fillRect(x, y, 1, 1);
  }

  /** Fills the pen's canvas, with the map's top-left corner at `x, y`. */
  draw(pen: Pen, x: number, y: number, cellPx: number): void {
    const { canvas } = this.#pen;
    const scale = cellPx * this.#cellsPerPx;
    pen.fillStyle = cssColor(this.#theme.shade);
    pen.fillRect(0, 0, pen.canvas.width, pen.canvas.height);
    pen.drawImage(canvas, x, y, canvas.width * scale, canvas.height * scale);
  }

  #colorAt(x: number, y: number): Rgb {
    const { cells, width, height } = this.#grid;
    const side = this.#cellsPerPx;
    const right = Math.min(width, (x + 1) * side);
    const bottom = Math.min(height, (y + 1) * side);
    let freeCount = 0;
    for (let row = y * side; row < bottom; row++) {
      for (let column = x * side; column < right; column++) freeCount += 1 - cells[row * width + column];
    }
    const ground = this.#groundColors[this.#terrain?.cells[y * side * width + x * side] ?? 0];
    return mix(this.#theme.shade, ground, freeCount / (side * side));
  }
}
