import type { Grid } from "../../../shared/map/grid.js";
import type { Area } from "./camera.js";
import { fillOval, newPen, type Pen } from "./canvas.js";
import { eachCell } from "./ground.js";
import { hashAt, pickAt } from "./noise.js";
import type { Theme } from "./theme.js";

/** In cells, as are all lengths here. */
const FACE_HEIGHT = 0.42;
const CORNER_RADIUS = 0.22;
const RIM_WIDTH = 0.07;
const CROWN_LOBES = 9;
const CRAG_FACETS = 6;
const SIDES = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
] as const;

type CellTest = (x: number, y: number) => boolean;

/** Dresses blocked cells: thin walls as masonry, thick ones as trees or rock. */
export class WallPainter {
  readonly #grid: Grid;
  readonly #theme: Theme;
  readonly #crowns = new Map<string, HTMLCanvasElement>();

  constructor(grid: Grid, theme: Theme) {
    this.#grid = grid;
    this.#theme = theme;
  }

  paint(pen: Pen, area: Area, cellPx: number): void {
    const isStone: CellTest = (x, y) => this.#grid.blocked(x, y) && !this.#isWooded(x, y);
    eachCell(area, (x, y) => {
      if (isStone(x, y)) this.#paintStone(pen, isStone, x, y);
    });
    if (this.#theme.treeHues.length === 0) {
      eachCell(area, (x, y) => {
        if (hashAt(x, y, 15) < 0.3 && this.#isDeep(x, y, 2)) paintCrag(pen, this.#theme, x, y);
      });
      return;
    }
    const hasTree: CellTest = (x, y) => this.#hasTree(x, y);
    eachCell(area, (x, y) => {
      if (this.#isWooded(x, y) && !inAnySquare(hasTree, x, y)) this.#plant(pen, x, y, 1, cellPx);
    });
    eachCell(area, (x, y) => {
      if (hasTree(x, y)) this.#plant(pen, x, y, 2, cellPx);
    });
  }

  /** Trees take two cells by two: on even cells, or on odd ones where the wall is only two thick. */
  #hasTree(x: number, y: number): boolean {
    return (
      this.#isSquare(x, y) &&
      (!(x & 1) || !(this.#isSquare(x - 1, y) || this.#isSquare(x + 1, y))) &&
      (!(y & 1) || !(this.#isSquare(x, y - 1) || this.#isSquare(x, y + 1)))
    );
  }

  /** Whether the square of this side at `x, y` is well inside a wall. */
  #isDeep(x: number, y: number, cells: number): boolean {
    for (let row = y - 1; row <= y + cells; row++) {
      for (let column = x - 1; column <= x + cells; column++)
        if (!this.#grid.blocked(column, row)) return false;
    }
    return true;
  }

  #isSquare(x: number, y: number): boolean {
    const grid = this.#grid;
    return (
      grid.blocked(x, y) && grid.blocked(x + 1, y) && grid.blocked(x, y + 1) && grid.blocked(x + 1, y + 1)
    );
  }

  /** A lone cell at the edge of a thick wall belongs to it, or every slanting wood would be fringed with stones. */
  #isWooded(x: number, y: number): boolean {
    if (this.#theme.treeHues.length === 0 || !this.#grid.blocked(x, y)) return false;
    const isThick: CellTest = (column, row) =>
      inAnySquare((left, top) => this.#isSquare(left, top), column, row);
    if (isThick(x, y)) return true;
    const touching = SIDES.filter(([dx, dy]) => this.#grid.blocked(x + dx, y + dy));
    return touching.length > 0 && touching.every(([dx, dy]) => isThick(x + dx, y + dy));
  }

  #paintStone(pen: Pen, isStone: CellTest, x: number, y: number): void {
    const { top, rim, face, joint } = this.#theme.masonry;
    const [north, east, south, west] = [
      isStone(x, y - 1),
      isStone(x + 1, y),
      isStone(x, y + 1),
      isStone(x - 1, y),
    ];
    const radii = [north || west, north || east, south || east, south || west].map((joined) =>
      joined ? 0 : CORNER_RADIUS,
    );
    const slab = (color: string, inset: number, height: number): void => {
      const [left, right, up, down] = [west, east, north, south].map((joined) => (joined ? 0 : inset));
      pen.fillStyle = color;
      pen.beginPath();
      pen.roundRect(x + left, y + up, 1 - left - right, height - up - down, radii);
      pen.fill();
    };
    const topHeight = south ? 1 : 1 - FACE_HEIGHT;
    if (!south) {
      slab(face, 0, 1);
      pen.fillStyle = joint;
      pen.fillRect(x + (west ? 0 : 0.06), y + 0.78, 1 - (west ? 0 : 0.06) - (east ? 0 : 0.06), 0.03);
      pen.fillRect(x + 0.25, y + topHeight, 0.03, 0.2);
      pen.fillRect(x + 0.72, y + 0.81, 0.03, 0.19);
    }
    if (!(north && east && south && west)) slab(rim, 0, topHeight);
    slab(top, RIM_WIDTH, topHeight);
    if (hashAt(x, y, 9) < 0.3) {
      pen.globalAlpha = 0.3;
      fillOval(pen, face, x + 0.3 + 0.4 * hashAt(x, y, 10), y + 0.3, 0.07 + 0.12 * hashAt(x, y, 11), 0.07);
      pen.globalAlpha = 1;
    }
  }

  /** A crown overhangs its cells only a little, so that walls are where they seem to be. */
  #plant(pen: Pen, x: number, y: number, cells: number, cellPx: number): void {
    const deep = this.#isDeep(x, y, cells);
    const size = cells * (deep ? 1.25 + 0.3 * hashAt(x, y, 12) : 1 + 0.42 / cells);
    const sway = (salt: number): number => (hashAt(x, y, salt) - 0.5) * (deep ? 0.9 : 0.12);
    const crown = this.#crown(
      pickAt(this.#theme.treeHues, x >> 1, y >> 1),
      deep,
      Math.ceil(cells * cellPx * 1.3),
    );
    pen.drawImage(crown, x + (cells - size) / 2 + sway(13), y + (cells - size) / 2 + sway(14), size, size);
  }

  #crown(hue: number, deep: boolean, sizePx: number): HTMLCanvasElement {
    const key = `${hue} ${deep} ${sizePx}`;
    const crown = this.#crowns.get(key) ?? paintCrown(hue, deep, sizePx);
    this.#crowns.set(key, crown);
    return crown;
  }
}

/** Whether one of the four two-by-two squares that hold the cell passes, each named by its top left. */
function inAnySquare(test: CellTest, x: number, y: number): boolean {
  return test(x, y) || test(x - 1, y) || test(x, y - 1) || test(x - 1, y - 1);
}

/** A faceted peak on the two cells by two at `x, y`, which breaks up a wide stretch of rock. */
function paintCrag(pen: Pen, { masonry }: Theme, x: number, y: number): void {
  const radius = 0.5 + 0.7 * hashAt(x, y, 16);
  const corners = Array.from({ length: CRAG_FACETS }, (_, index) => {
    const angle = (2 * Math.PI * (index + 0.7 * hashAt(x, y, 17 + index))) / CRAG_FACETS;
    return { x: x + 1 + Math.cos(angle) * radius, y: y + 1 + Math.sin(angle) * radius * 0.8, angle };
  });
  corners.forEach((corner, index) => {
    const next = corners[(index + 1) % CRAG_FACETS];
    const light = -Math.sin(corner.angle + 1.3);
    pen.beginPath();
    pen.moveTo(x + 1 - radius * 0.15, y + 1 - radius * 0.3);
    pen.lineTo(corner.x, corner.y);
    pen.lineTo(next.x, next.y);
    pen.fillStyle = masonry.top;
    pen.fill();
    pen.globalAlpha = 0.15 + 0.5 * Math.abs(light);
    pen.fillStyle = light > -0.3 ? masonry.face : masonry.joint;
    pen.fill();
    pen.globalAlpha = 1;
  });
}

function paintCrown(hue: number, deep: boolean, sizePx: number): HTMLCanvasElement {
  const pen = newPen(sizePx, sizePx);
  pen.setTransform(sizePx / 2, 0, 0, sizePx / 2, sizePx / 2, sizePx / 2);
  const autumn = hue < 60;
  const puff = (color: string, x: number, y: number, radius: number): void => {
    fillOval(pen, color, x, y, radius * 0.75);
    for (let lobe = 0; lobe < CROWN_LOBES; lobe++) {
      const angle = (2 * Math.PI * lobe) / CROWN_LOBES + hue + radius * 9;
      const lobeRadius = radius * (0.27 + 0.09 * hashAt(lobe, hue));
      fillOval(
        pen,
        color,
        x + Math.cos(angle) * radius * 0.66,
        y + Math.sin(angle) * radius * 0.66,
        lobeRadius,
      );
    }
  };
  // Lit leaves are yellower as well as lighter.
  const leaf = (light: number): string =>
    `hsl(${hue + light * (autumn ? 5 : -8)} ${autumn ? 58 : 42}% ${(autumn ? 33 : 24) - (deep ? 5 : 0) + light * (deep ? 5.5 : 8)}%)`;
  puff("#0a262647", 0.06, 0.1, 0.88);
  puff(leaf(0), 0, 0, 0.86);
  puff(leaf(1), -0.04, -0.11, 0.74);
  puff(leaf(2), -0.13, -0.24, 0.51);
  puff(leaf(3), -0.22, -0.36, 0.25);
  return pen.canvas;
}
