import { distance } from "../../../shared/math/geometry.js";
import { GRID_SIZE, type Other, type Player, type Point } from "../../client/index.js";
import { shownName } from "../names.js";
import { drawAnimal } from "./animals.js";
import type { Area, Camera } from "./camera.js";
import {
  drawLabel,
  fillOval,
  LABEL_HEIGHT_PX,
  labelWidthPx,
  type Pen,
  shortened,
  strokeOval,
} from "./canvas.js";
import { drawFigure, FIGURE_HEIGHT_TILES, type Look, lookOf } from "./figure.js";
import { clamp } from "./noise.js";
import type { Cover } from "./scenery.js";
import type { Sight } from "./sight.js";
import { Stencil } from "./stencil.js";
import { GOLD, INK } from "./theme.js";

const FADE_MS = 250;
const STEP_TILES = 0.9;
/** Zoomed out, figures stop shrinking at this scale. */
const SMALLEST_FIGURE_TILE_PX = 16;
/** In a crowd only the nearest are drawn in full and named; the rest are dots. */
const MOST_FIGURES = 150;
const MOST_NAMES = 40;
/** A player's name that would lie over another is lifted by up to this many rows. An NPC's is left out. */
const MOST_LIFTS = 3;
const NPC_NAMED_WITHIN_TILES = 7;
/** The player's ring shows this much through whatever hides them. */
const HIDDEN_RING_OPACITY = 0.5;

/** What is remembered of someone between frames. */
interface Walker {
  readonly look: Look;
  readonly name: string;
  /** Worked out when it is first shown. */
  label?: { readonly text: string; readonly widthPx: number };
  position: Point;
  facing: Point;
  steps: number;
  swing: number;
  opacity: number;
}

interface Placed {
  readonly walker: Walker;
  readonly at: Point;
  /** From the player. */
  readonly tiles: number;
}

/** Animates and draws the player and everyone in view. */
export class Crowd {
  readonly #walkers = new Map<string, Walker>();
  /** Those on the screen, the player first and then by distance. */
  #placed: Placed[] = [];
  #scale = 1;
  readonly #stencil = new Stencil();

  /** All that a figure and its ring may cover, in CSS pixels from its feet. */
  get figurePx(): Area {
    const scale = this.#scale;
    return { left: -0.62 * scale, top: -1.38 * scale, right: 0.62 * scale, bottom: 0.38 * scale };
  }

  /** `position` is the player's, as the camera has it. */
  update(camera: Camera, sight: Sight, player: Player, position: Point, elapsedMs: number): void {
    const { id, entity, moving, heading, facing } = player;
    const self = {
      id,
      name: entity?.name ?? "",
      entity,
      isPlayer: true,
      position,
      moving,
      heading,
      facing,
      solid: false,
    };
    const own = this.#advance(camera, self, elapsedMs);
    for (const other of player.others.values()) this.#advance(camera, other, elapsedMs);
    const most = elapsedMs / FADE_MS;
    for (const [id, walker] of this.#walkers) {
      const wanted = walker === own ? 1 : player.others.has(id) ? sight.clarityAt(walker.position) : 0;
      walker.opacity += clamp(wanted - walker.opacity, -most, most);
      if (wanted === 0 && walker.opacity <= 0) this.#walkers.delete(id);
    }

    this.#scale = Math.max(camera.tilePx, SMALLEST_FIGURE_TILE_PX);
    this.#placed = [...this.#walkers.values()]
      .map((walker) => ({
        walker,
        at: camera.toScreen(walker.position),
        tiles: walker === own ? -1 : distance(walker.position, position) / tileUnits(camera),
      }))
      .filter(({ at }) => camera.shows(at, 3 * this.#scale))
      .sort((a, b) => a.tiles - b.tiles);
  }

  /** Those who are too many for a figure each. */
  drawDots(pen: Pen): void {
    for (const { walker, at } of this.#placed.slice(MOST_FIGURES))
      fillOval(pen, walker.look.coat, at.x, at.y, this.#scale / 4);
  }

  drawFigures(
    pen: Pen,
    coverOf: (position: Point) => Cover | undefined,
    roofOpacityAt: (at: Point) => number,
  ): void {
    const scale = this.#scale;
    const { left, top, right, bottom } = this.figurePx;
    const figures = this.#placed
      .slice(0, MOST_FIGURES)
      .map(({ walker, at }) => ({ walker, at, cover: coverOf(walker.position) }));
    const drawCovered = ({ at, cover }: (typeof figures)[number], draw: (pen: Pen) => void): void => {
      pen.save();
      if (cover) {
        const areaPx = { left: at.x + left, top: at.y + top, right: at.x + right, bottom: at.y + bottom };
        this.#stencil.draw(pen, areaPx, draw, (pen) => cover.draw(pen, roofOpacityAt(at)));
      } else draw(pen);
      pen.restore();
    };

    // A player who views from elsewhere may be off the screen.
    if (this.#placed[0]?.tiles < 0) {
      const [own] = figures;
      const drawRing = (pen: Pen, opacity = 1): void => {
        pen.globalAlpha = opacity;
        fillOval(pen, `${INK}40`, own.at.x, own.at.y, scale * 0.6, scale * 0.35);
        pen.lineWidth = 2.5;
        strokeOval(pen, GOLD, own.at, scale * 0.52, scale * 0.28);
        pen.globalAlpha = 1;
      };
      if (own.cover) drawRing(pen, HIDDEN_RING_OPACITY);
      drawCovered(own, drawRing);
    }
    for (const figure of figures.sort((a, b) => a.at.y - b.at.y)) {
      const { walker, at } = figure;
      drawCovered(figure, (pen) => {
        pen.globalAlpha = walker.opacity;
        pen.transform(scale, 0, 0, scale, at.x, at.y);
        if (walker.look.animal) drawAnimal(pen, walker.look.animal, walker);
        else drawFigure(pen, walker.look, walker);
      });
    }
  }

  drawNames(pen: Pen): void {
    const named = this.#placed
      .filter(
        ({ walker: { name, look }, tiles }) =>
          name && !look.animal && (!look.npc || tiles < NPC_NAMED_WITHIN_TILES),
      )
      .sort((a, b) => Number(a.walker.look.npc) - Number(b.walker.look.npc))
      .slice(0, MOST_NAMES);
    const taken: (Point & { readonly widthPx: number })[] = [];
    for (const { walker, at, tiles } of named) {
      walker.label ??= labelOf(pen, walker.name);
      const { text, widthPx } = walker.label;
      const spot = { x: at.x, y: at.y - FIGURE_HEIGHT_TILES * this.#scale - 12, widthPx };
      const covers = (other: typeof spot): boolean =>
        Math.abs(other.x - spot.x) < (other.widthPx + widthPx) / 2 &&
        Math.abs(other.y - spot.y) < LABEL_HEIGHT_PX;
      for (let lifts = walker.look.npc ? 0 : MOST_LIFTS; lifts > 0; lifts--) {
        const covered = taken.find(covers);
        if (covered) spot.y = covered.y - LABEL_HEIGHT_PX - 1;
      }
      if (taken.some(covers)) continue;
      taken.push(spot);
      pen.globalAlpha = walker.opacity;
      if (tiles < 0) drawLabel(pen, text, spot, INK, GOLD);
      else if (walker.look.npc) drawLabel(pen, text, spot, "#eef5ee", `${INK}80`);
      else drawLabel(pen, text, spot, "#fff");
    }
    pen.globalAlpha = 1;
  }

  #advance(camera: Camera, someone: Other, elapsedMs: number): Walker {
    const { id, position, moving, facing } = someone;
    const name = shownName(someone);
    let walker = this.#walkers.get(id);
    if (walker?.name !== name) {
      const pose = walker ?? { position, facing, steps: 0, swing: 0, opacity: 0 };
      walker = { ...pose, look: lookOf(someone), name, label: undefined };
      this.#walkers.set(id, walker);
    }
    walker.facing = camera.directionToScreen(facing);
    if (moving) {
      walker.steps += distance(walker.position, position) / (STEP_TILES * tileUnits(camera));
      walker.swing = Math.sin(Math.PI * walker.steps);
    } else {
      walker.swing *= Math.exp(-elapsedMs / 60);
    }
    walker.position = position;
    return walker;
  }
}

function labelOf(pen: Pen, name: string): Required<Walker>["label"] {
  const text = shortened(pen, name);
  return { text, widthPx: labelWidthPx(pen, text) };
}

function tileUnits({ projection }: Camera): number {
  return projection.cellsPerTile * GRID_SIZE;
}
