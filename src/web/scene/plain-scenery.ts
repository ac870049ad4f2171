import type { Cell, MapInfo } from "../../client/index.js";
import { type Area, type Camera, grown, overlaps, type Projection, TOP_DOWN } from "./camera.js";
import type { Pen } from "./canvas.js";
import { paintGround, paintGroundDetail } from "./ground.js";
import { clamp } from "./noise.js";
import { Overview } from "./overview.js";
import { type Painting, Patches, patchPen, scaleFor, type View } from "./patches.js";
import type { Scenery } from "./scenery.js";
import { paintTerrain } from "./terrain-colors.js";
import { type Theme, themeOf } from "./theme.js";
import { WallPainter } from "./walls.js";

const COARSEST_CELL_PX = 8;
const FINEST_CELL_PX = 128;
const DETAILED_CELL_PX = 16;
/** How far outside a patch a tree may stand and still reach into it. */
const OVERHANG_CELLS = 3;
/** How far away a change of one cell can alter the picture. */
const INFLUENCE_CELLS = 6;

/** Draws a map that has no art, from its walls and its terrain. */
export class PlainScenery implements Scenery {
  readonly projection: Projection;
  readonly #map: MapInfo;
  readonly #theme: Theme;
  readonly #walls: WallPainter;
  readonly #overview: Overview;
  readonly #patches = new Patches((area, cellPx) => this.#paint(area, cellPx));

  constructor(map: MapInfo) {
    this.projection = { ...TOP_DOWN, cellsPerTile: map.cellsPerTile ?? 1 };
    this.#map = map;
    this.#theme = themeOf(map.name);
    this.#walls = new WallPainter(map.grid, this.#theme);
    this.#overview = new Overview(map, this.#theme);
  }

  cellsChanged(cells: readonly Cell[]): void {
    for (const cell of cells) this.#overview.refresh(cell);
    this.#patches.repaintWhere((area) => {
      const reach = grown(area, INFLUENCE_CELLS);
      return cells.some(({ x, y }) => overlaps(reach, { left: x, top: y, right: x + 1, bottom: y + 1 }));
    });
  }

  drawGround(pen: Pen, camera: Camera, nowMs: number): void {
    const view: View = {
      area: camera.area,
      scale: clamp(scaleFor(camera.cellPx), COARSEST_CELL_PX / this.projection.cellsPerTile, FINEST_CELL_PX),
      toScreen: (x, y) => camera.cornerOf(x, y),
    };
    this.#patches.update(view, nowMs);
    this.#patches.draw(pen, view, "ground", () => this.drawOverview(pen, camera));
  }

  drawOverview(pen: Pen, camera: Camera): void {
    const { x, y } = camera.cornerOf(this.#map.grid.origin.x, this.#map.grid.origin.y);
    this.#overview.draw(pen, x, y, camera.cellPx);
  }

  #paint(area: Area, cellPx: number): Painting {
    const { grid, terrain } = this.#map;
    const pen = patchPen(area, cellPx, { alpha: false });
    paintGround(pen, grid, this.#theme, grown(area, 1));
    if (cellPx >= DETAILED_CELL_PX) paintGroundDetail(pen, grid, this.#theme, grown(area, 1));
    if (terrain) paintTerrain(pen, terrain, grown(area, 1));
    this.#walls.paint(pen, grown(area, OVERHANG_CELLS), cellPx);
    return { ground: pen.canvas };
  }
}
