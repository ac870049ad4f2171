import type { Grid } from "../../../shared/map/grid.js";
import type { Cell, MapInfo } from "../../client/index.js";
import type { Area, Camera } from "./camera.js";
import { newPen, type Pen, pixelRatio } from "./canvas.js";
import { paintGround, paintGroundDetail } from "./ground.js";
import { clamp } from "./noise.js";
import { Overview } from "./overview.js";
import { type Theme, themeOf } from "./theme.js";
import { WallPainter } from "./walls.js";

const CHUNK_PX = 256;
const COARSEST_CELL_PX = 8;
const FINEST_CELL_PX = 128;
const DETAILED_CELL_PX = 16;
/** How far outside a chunk a tree may stand and still reach into it. */
const OVERHANG_CELLS = 3;
/** How far away a change of one cell can alter the picture. */
const INFLUENCE_CELLS = 6;
const PAINT_BUDGET_MS = 6;
/** On arrival nothing moves yet, and a pause shows less than holes would. */
const FIRST_PAINT_BUDGET_MS = 250;
/** Kept besides those in use, at 256 KiB each. */
const SPARE_CHUNKS = 96;

interface Chunk {
  readonly area: Area;
  readonly cellPx: number;
  canvas: HTMLCanvasElement | undefined;
  stale: boolean;
}

/** Draws a map from chunks that are painted as they come near, so its size costs neither time nor memory. */
export class Terrain {
  readonly overview: Overview;
  readonly #grid: Grid;
  readonly #theme: Theme;
  readonly #walls: WallPainter;
  /** The least recently used first. */
  readonly #chunks = new Map<string, Chunk>();

  constructor({ name, grid }: MapInfo) {
    this.#grid = grid;
    this.#theme = themeOf(name);
    this.#walls = new WallPainter(grid, this.#theme);
    this.overview = new Overview(grid, this.#theme);
  }

  cellsChanged(cells: readonly Cell[]): void {
    for (const cell of cells) this.overview.refresh(cell);
    for (const chunk of this.#chunks.values()) {
      const reach = grown(chunk.area, INFLUENCE_CELLS);
      chunk.stale ||= cells.some(({ x, y }) =>
        overlaps(reach, { left: x, top: y, right: x + 1, bottom: y + 1 }),
      );
    }
  }

  draw(pen: Pen, camera: Camera): void {
    const { area } = camera;
    const budgetMs = this.#chunks.size === 0 ? FIRST_PAINT_BUDGET_MS : PAINT_BUDGET_MS;
    const wanted = this.#chunksAround(camera);
    const deadlineMs = performance.now() + budgetMs;
    for (const chunk of wanted) {
      if (chunk.stale) this.#paint(chunk);
      if (performance.now() > deadlineMs) break;
    }

    const visible = wanted.filter((chunk) => overlaps(chunk.area, area));
    if (visible.some(({ canvas }) => !canvas)) {
      // Until they are painted, the overview and the chunks of other zoom levels stand in.
      const corner = camera.cornerOf(this.#grid.origin.x, this.#grid.origin.y);
      this.overview.draw(pen, corner.x, corner.y, camera.cellPx);
      for (const chunk of this.#chunks.values()) {
        if (chunk.cellPx !== wanted[0].cellPx && overlaps(chunk.area, area)) drawChunk(pen, camera, chunk);
      }
    }
    for (const chunk of visible) drawChunk(pen, camera, chunk);

    for (const key of this.#chunks.keys()) {
      if (this.#chunks.size <= wanted.length + SPARE_CHUNKS) break;
      this.#chunks.delete(key);
    }
  }

  /** Those on screen and just off it, from the middle outwards. */
  #chunksAround(camera: Camera): Chunk[] {
    const exponent = Math.ceil(Math.log2(camera.cellPx * pixelRatio()) - 0.2);
    const cellPx = clamp(2 ** exponent, COARSEST_CELL_PX, FINEST_CELL_PX);
    const side = CHUNK_PX / cellPx;
    const near = grown(camera.area, side / 2);
    const chunks: Chunk[] = [];
    for (let top = Math.floor(near.top / side) * side; top < near.bottom; top += side) {
      for (let left = Math.floor(near.left / side) * side; left < near.right; left += side) {
        const key = `${cellPx} ${left} ${top}`;
        const area = { left, top, right: left + side, bottom: top + side };
        const chunk = this.#chunks.get(key) ?? { area, cellPx, canvas: undefined, stale: true };
        this.#chunks.delete(key);
        this.#chunks.set(key, chunk);
        chunks.push(chunk);
      }
    }
    const offCenter = ({ area }: Chunk): number =>
      Math.hypot(
        area.left + area.right - near.left - near.right,
        area.top + area.bottom - near.top - near.bottom,
      );
    return chunks.sort((a, b) => offCenter(a) - offCenter(b));
  }

  #paint(chunk: Chunk): void {
    const { area, cellPx } = chunk;
    const pen = newPen(CHUNK_PX, CHUNK_PX, { alpha: false });
    pen.setTransform(cellPx, 0, 0, cellPx, -area.left * cellPx, -area.top * cellPx);
    paintGround(pen, this.#grid, this.#theme, grown(area, 1));
    if (cellPx >= DETAILED_CELL_PX) paintGroundDetail(pen, this.#grid, this.#theme, grown(area, 1));
    this.#walls.paint(pen, grown(area, OVERHANG_CELLS), cellPx);
    chunk.canvas = pen.canvas;
    chunk.stale = false;
  }
}

/** Edges go on whole device pixels, or seams would show. */
function drawChunk(pen: Pen, camera: Camera, { area, canvas }: Chunk): void {
  if (!canvas) return;
  const ratio = pixelRatio();
  const snap = (px: number): number => Math.round(px * ratio + 1e-4) / ratio;
  const from = camera.cornerOf(area.left, area.top);
  const to = camera.cornerOf(area.right, area.bottom);
  pen.drawImage(canvas, snap(from.x), snap(from.y), snap(to.x) - snap(from.x), snap(to.y) - snap(from.y));
}

function grown({ left, top, right, bottom }: Area, cells: number): Area {
  return { left: left - cells, top: top - cells, right: right + cells, bottom: bottom + cells };
}

function overlaps(a: Area, b: Area): boolean {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}
