import type { MapInfo } from "../../client/index.js";
import type { Area, Camera } from "./camera.js";
import { newPen, type Pen } from "./canvas.js";
import { eachCell } from "./ground.js";
import { terrainColor } from "./terrain-colors.js";

const WALL = [255, 40, 60, 130];
const TERRAIN_ALPHA = 120;
/** The overlay covers whole squares of this side, so that it is painted again only now and then. */
const STEP_CELLS = 32;

/** The walls and terrain that the server goes by, laid over a map's art at a pixel a cell. */
export class WallOverlay {
  readonly #map: MapInfo;
  #painted: { readonly key: string; readonly canvas: HTMLCanvasElement } | undefined;

  constructor(map: MapInfo) {
    this.#map = map;
  }

  cellsChanged(): void {
    this.#painted = undefined;
  }

  draw(pen: Pen, camera: Camera): void {
    const { origin, width, height } = this.#map.grid;
    const shown = camera.area;
    const area = {
      left: Math.max(origin.x, Math.floor(shown.left / STEP_CELLS) * STEP_CELLS),
      top: Math.max(origin.y, Math.floor(shown.top / STEP_CELLS) * STEP_CELLS),
      right: Math.min(origin.x + width, Math.ceil(shown.right / STEP_CELLS) * STEP_CELLS),
      bottom: Math.min(origin.y + height, Math.ceil(shown.bottom / STEP_CELLS) * STEP_CELLS),
    };
    if (area.left >= area.right || area.top >= area.bottom) return;
    const key = JSON.stringify(area);
    if (this.#painted?.key !== key) this.#painted = { key, canvas: this.#paint(area) };
    pen.save();
    pen.transform(...camera.groundAt(area.left, area.top));
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.#painted.canvas, 0, 0);
    pen.restore();
  }

  #paint(area: Area): HTMLCanvasElement {
    const { grid, terrain } = this.#map;
    const colors = terrain?.kinds.map((kind) => [...terrainColor(kind), TERRAIN_ALPHA]) ?? [];
    const image = new ImageData(area.right - area.left, area.bottom - area.top);
    let at = 0;
    eachCell(area, (x, y) => {
      const number = terrain?.numberAt(x, y);
      if (grid.blocked(x, y)) image.data.set(WALL, at);
      else if (number) image.data.set(colors[number - 1], at);
      at += 4;
    });
    const pen = newPen(image.width, image.height);
    pen.putImageData(image, 0, 0);
    return pen.canvas;
  }
}
