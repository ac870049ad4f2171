import type { Grid } from "../../../shared/map/grid.js";
import { distance } from "../../../shared/math/geometry.js";
import { type Cell, cellOf, type Point } from "../../client/index.js";
import { type Camera, grown } from "./camera.js";
import type { Pen } from "./canvas.js";
import { eachCell } from "./ground.js";
import { clamp } from "./noise.js";
import type { Scenery } from "./scenery.js";

const RADIUS_TILES = 5;
const OPENING_MS = 200;
/** From the rim inwards: each ring's share of the radius, and how much of the roof it keeps. */
const RINGS = [
  { share: 1, opacity: 0.7 },
  { share: 0.96, opacity: 0.5 },
  { share: 0.92, opacity: 0.28 },
];
/** How much of the roof lies over someone in the window. */
const OVER_FIGURES = 0.12;
/** How much more of it stays on a wall that has art of its own beneath, such as a table in a house. */
const OVER_DRAWN_WALLS = 0.2;

/** Draws the roofs, with a round window in them while the player is under one. What blocks stays. */
export class Cutaway {
  /** From 0 to 1. */
  #openness = 0;

  update(isUnderRoof: boolean, elapsedMs: number): void {
    this.#openness = clamp(this.#openness + ((isUnderRoof ? 1 : -1) * elapsedMs) / OPENING_MS, 0, 1);
  }

  /** How much of a roof hides someone who stands at a point of the screen. */
  opacityAt(camera: Camera, at: Point): number {
    const isInside = distance(at, middleOf(camera)) < this.#radiusPx(camera) * RINGS[1].share;
    return isInside ? 1 - this.#openness * (1 - OVER_FIGURES) : 1;
  }

  drawRoofs(pen: Pen, camera: Camera, scenery: Scenery, grid: Grid): void {
    if (this.#openness === 0) {
      scenery.drawRoofs?.(pen, camera);
      return;
    }
    const { x, y } = middleOf(camera);
    const radiusPx = this.#radiusPx(camera);
    const drawWithin = (opacity: number, outline: () => void): void => {
      pen.save();
      pen.beginPath();
      outline();
      pen.clip("evenodd");
      pen.globalAlpha = opacity;
      scenery.drawRoofs?.(pen, camera);
      pen.restore();
    };
    const bands = [{ share: Math.hypot(x, y) / radiusPx + 1, opacity: 1 }, ...RINGS];
    for (const [index, { share, opacity }] of bands.entries()) {
      drawWithin(opacity, () => {
        pen.arc(x, y, share * radiusPx, 0, 2 * Math.PI);
        pen.arc(x, y, (bands[index + 1]?.share ?? 0) * radiusPx, 0, 2 * Math.PI);
      });
    }
    const { drawn, undrawn } = wallsInWindow(camera, scenery, grid);
    for (const [cells, opacity] of [
      [drawn, OVER_DRAWN_WALLS],
      [undrawn, 1],
    ] as const) {
      if (cells.length === 0) continue;
      drawWithin(opacity, () => {
        const screen = pen.getTransform();
        pen.transform(...camera.groundAt(0, 0));
        for (const cell of cells) pen.rect(cell.x, cell.y, 1, 1);
        pen.setTransform(screen);
      });
    }
  }

  #radiusPx({ tilePx }: Camera): number {
    return this.#openness * RADIUS_TILES * tilePx;
  }
}

function middleOf({ widthPx, heightPx }: Camera): Point {
  return { x: widthPx / 2, y: heightPx / 2 };
}

/** A wall is `undrawn` if the ground there looks like ground that is walked on, so that only the roof shows it. */
function wallsInWindow(camera: Camera, scenery: Scenery, grid: Grid): { drawn: Cell[]; undrawn: Cell[] } {
  const { aspect, cellsPerTile } = camera.projection;
  const { x, y } = cellOf(camera.toUnits(middleOf(camera)));
  const reachCells = Math.ceil(RADIUS_TILES * cellsPerTile * Math.max(1, 1 / aspect));
  const walls: (Cell & { readonly look: number | undefined })[] = [];
  const walkedOn = new Set<number | undefined>([undefined]);
  eachCell(grown({ left: x, top: y, right: x + 1, bottom: y + 1 }, reachCells), (x, y) => {
    const look = scenery.groundTileAt?.({ x, y });
    if (!grid.blocked(x, y)) walkedOn.add(look);
    else if (grid.contains(x, y)) walls.push({ x, y, look });
  });
  return {
    drawn: walls.filter(({ look }) => !walkedOn.has(look)),
    undrawn: walls.filter(({ look }) => walkedOn.has(look)),
  };
}
