import { distance, normalize } from "../../../shared/math/geometry.js";
import { GRID_SIZE, type Other, type Player, type Point } from "../../client/index.js";
import type { Camera } from "./camera.js";
import { drawLabel, fillOval, type Pen, strokeOval } from "./canvas.js";
import { drawFigure, FIGURE_HEIGHT_CELLS, type Look, lookOf } from "./figure.js";
import { GOLD, INK } from "./theme.js";

const FADE_MS = 250;
const STEP_UNITS = 0.9 * GRID_SIZE;
/** Zoomed out, figures stop shrinking at this scale. */
const SMALLEST_FIGURE_CELL_PX = 16;
/** In a crowd only the nearest are drawn in full and named; the rest are dots. */
const MOST_FIGURES = 150;
const MOST_NAMES = 40;
/** Names closer together than this would hide each other. */
const NAME_SPACING_PX = { x: 52, y: 18 };

type Someone = Pick<Other, "id" | "name" | "position" | "moving">;

/** What is remembered of someone between frames. */
interface Walker {
  readonly look: Look;
  readonly name: string;
  position: Point;
  facing: Point;
  walkedUnits: number;
  swing: number;
  opacity: number;
}

/** Animates and draws the player and everyone in view. */
export class Crowd {
  readonly #walkers = new Map<string, Walker>();

  draw(pen: Pen, camera: Camera, player: Player, self: Someone, elapsedMs: number): void {
    const own = this.#advance(self, elapsedMs);
    for (const other of player.others.values()) this.#advance(other, elapsedMs);
    for (const [id, walker] of this.#walkers) {
      const present = walker === own || player.others.has(id);
      walker.opacity = Math.min(1, walker.opacity + ((present ? 1 : -1) * elapsedMs) / FADE_MS);
      if (walker.opacity < 0) this.#walkers.delete(id);
    }

    const scale = Math.max(camera.cellPx, SMALLEST_FIGURE_CELL_PX);
    const nearestFirst = [...this.#walkers.values()]
      .map((walker) => ({
        walker,
        at: camera.toScreen(walker.position),
        units: walker === own ? -1 : distance(walker.position, own.position),
      }))
      .filter(({ at }) => camera.shows(at, 3 * scale))
      .sort((a, b) => a.units - b.units);

    for (const { walker, at } of nearestFirst.slice(MOST_FIGURES))
      fillOval(pen, walker.look.coat, at.x, at.y, scale / 4);
    pen.lineWidth = 2.5;
    strokeOval(pen, GOLD, camera.toScreen(own.position), scale * 0.52, scale * 0.28);
    for (const { walker, at } of nearestFirst.slice(0, MOST_FIGURES).sort((a, b) => a.at.y - b.at.y)) {
      pen.save();
      pen.globalAlpha = walker.opacity;
      pen.transform(scale, 0, 0, scale, at.x, at.y);
      drawFigure(pen, walker.look, walker);
      pen.restore();
    }
    for (const { walker, at } of spacedOut(nearestFirst.slice(0, MOST_NAMES)).reverse()) {
      const above = { x: at.x, y: at.y - FIGURE_HEIGHT_CELLS * scale - 12 };
      pen.globalAlpha = walker.opacity;
      if (walker === own) drawLabel(pen, walker.name, above, INK, GOLD);
      else if (walker.look.npc) drawLabel(pen, walker.name, above, "#eef5ee", `${INK}80`);
      else drawLabel(pen, walker.name, above, "#fff");
    }
    pen.globalAlpha = 1;
  }

  #advance(someone: Someone, elapsedMs: number): Walker {
    const { id, name, position, moving } = someone;
    let walker = this.#walkers.get(id);
    if (walker?.name !== name) {
      walker = {
        look: lookOf(someone),
        name,
        position,
        facing: { x: 0, y: 1 },
        walkedUnits: 0,
        swing: 0,
        opacity: 0,
      };
      this.#walkers.set(id, walker);
    }
    const units = distance(walker.position, position);
    if (moving && units > 0) {
      walker.facing = normalize({ x: position.x - walker.position.x, y: position.y - walker.position.y });
      walker.walkedUnits += units;
      walker.swing = Math.sin((Math.PI * walker.walkedUnits) / STEP_UNITS);
    } else {
      walker.swing *= Math.exp(-elapsedMs / 60);
    }
    walker.position = position;
    return walker;
  }
}

/** Leaves out each one whose name would lie over an earlier one's. */
function spacedOut<Placed extends { readonly at: Point }>(all: readonly Placed[]): Placed[] {
  const kept: Placed[] = [];
  for (const next of all) {
    const collides = ({ at }: Placed): boolean =>
      Math.abs(at.x - next.at.x) < NAME_SPACING_PX.x && Math.abs(at.y - next.at.y) < NAME_SPACING_PX.y;
    if (!kept.some(collides)) kept.push(next);
  }
  return kept;
}
