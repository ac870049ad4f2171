import { blockMarginUnits } from "../../../shared/protocol/interest.js";
import { type Cell, type Eye, GRID_SIZE, type MapInfo, type Player, type Point } from "../../client/index.js";
import type { Area, Camera } from "./camera.js";
import { drawLabel, type Pen } from "./canvas.js";
import { Fog } from "./fog.js";
import { clamp } from "./noise.js";
import { INK } from "./theme.js";

const VEIL_OPACITY = 0.36;
const VEIL_STEPS = 8;
const VEIL_EASE_MS = 160;
/** Someone whom the game lets the player watch is drawn this clearly, however far away. */
const FAINTEST = 0.3;
const OFF_SCREEN_CELLS = 10_000;

const latestBlocks = new WeakMap<MapInfo, Cell>();

/** The middle one of the nine blocks that the player hears about. A client is not told, so it applies the room's rule. */
export function interestBlockOf({ map, debug, viewingFrom }: Player): Cell {
  const sideUnits = map.aoiBlockCells * GRID_SIZE;
  const reachUnits = sideUnits / 2 + blockMarginUnits(map.aoiBlockCells);
  const position = viewingFrom?.position ?? debug.serverPosition;
  const along = (axis: keyof Point): number => {
    const before = latestBlocks.get(map)?.[axis] ?? Number.NaN;
    const stays = Math.abs(position[axis] - (before + 0.5) * sideUnits) <= reachUnits;
    return stays ? before : Math.floor(position[axis] / sideUnits);
  };
  const block = { x: along("x"), y: along("y") };
  latestBlocks.set(map, block);
  return block;
}

/** How far the player sees on one map: by a sight, or to the edge of the nine blocks, near which others fade. */
export class Sight {
  /** In cells. It glides when the player changes block. */
  #center: Point | undefined;
  #halfSideCells = 0;
  #marginCells = 0;
  #map: Area = { left: 0, top: 0, right: 0, bottom: 0 };
  readonly #fog = new Fog();
  #fogged: { readonly player: Player; readonly eyes: Eye[] } | undefined;

  update(player: Player, elapsedMs: number): void {
    const { eyes } = player;
    this.#fogged = eyes && { player, eyes };
    const side = player.map.aoiBlockCells;
    const block = interestBlockOf(player);
    const left = Math.exp(-elapsedMs / VEIL_EASE_MS);
    const along = (axis: keyof Point): number => {
      const wanted = (block[axis] + 0.5) * side;
      return wanted + ((this.#center?.[axis] ?? wanted) - wanted) * left;
    };
    this.#center = { x: along("x"), y: along("y") };
    this.#halfSideCells = 1.5 * side;
    this.#marginCells = blockMarginUnits(side) / GRID_SIZE;
    const { origin, width, height } = player.map.grid;
    this.#map = { left: origin.x, top: origin.y, right: origin.x + width, bottom: origin.y + height };
  }

  /** 1 within sight, and less from where someone may come into it to where they go out of it. */
  clarityAt({ x, y }: Point): number {
    // The room sends a little ahead of a sight, and those are not to be drawn yet.
    if (this.#fogged) return Number(this.#fogged.player.canSee({ x, y }, this.#fogged.eyes));
    const { left, top, right, bottom } = this.#area(this.#marginCells);
    const [cellX, cellY] = [x / GRID_SIZE, y / GRID_SIZE];
    const cellsInside = Math.min(cellX - left, right - cellX, cellY - top, bottom - cellY);
    return clamp(cellsInside / (2 * this.#marginCells), FAINTEST, 1);
  }

  draw(pen: Pen, camera: Camera, position: Point): void {
    if (this.#fogged) this.#fog.draw(pen, camera, this.#fogged.player, this.#fogged.eyes);
    else this.#drawEdge(pen, camera, position);
  }

  #drawEdge(pen: Pen, camera: Camera, position: Point): void {
    const clear = this.#area(-this.#marginCells);
    const shown = camera.area;
    const sides = [
      clear.left - shown.left,
      clear.top - shown.top,
      shown.right - clear.right,
      shown.bottom - clear.bottom,
    ];
    if (sides.every((cellsBeyond) => cellsBeyond <= 0)) return;

    const areaAt = (step: number): Area => this.#area(((2 * step) / VEIL_STEPS - 1) * this.#marginCells);
    const everything = {
      left: shown.left - 1,
      top: shown.top - 1,
      right: shown.right + 1,
      bottom: shown.bottom + 1,
    };
    pen.fillStyle = INK;
    for (let step = 0; step <= VEIL_STEPS; step++) {
      pen.globalAlpha = (VEIL_OPACITY * (step + 1)) / (VEIL_STEPS + 1);
      pen.beginPath();
      for (const area of [areaAt(step), step < VEIL_STEPS ? areaAt(step + 1) : everything]) {
        // On whole pixels, or the bands would show seams.
        const corners = camera.outlineOf(area).map(({ x, y }) => [Math.round(x), Math.round(y)] as const);
        pen.moveTo(...corners[3]);
        for (const corner of corners) pen.lineTo(...corner);
      }
      pen.fill("evenodd");
    }

    const { left, top, right, bottom } = this.#area(2 * this.#marginCells);
    const [x, y] = [position.x / GRID_SIZE, position.y / GRID_SIZE];
    pen.globalAlpha = 0.8;
    for (const [cellX, cellY] of [
      [left, y],
      [right, y],
      [x, top],
      [x, bottom],
    ]) {
      const at = camera.cornerOf(cellX, cellY);
      if (camera.shows(at, 0)) drawLabel(pen, "Edge of sight", at, "#dfe8e4", `${INK}99`);
    }
    pen.globalAlpha = 1;
  }

  /** Where the map ends before sight does, there is no edge to show. */
  #area(grownCells: number): Area {
    const { x, y } = this.#center ?? { x: 0, y: 0 };
    const reach = (cellsToMapEdge: number): number =>
      cellsToMapEdge > this.#halfSideCells + 0.5 ? this.#halfSideCells + grownCells : OFF_SCREEN_CELLS;
    const { left, top, right, bottom } = this.#map;
    return {
      left: x - reach(x - left),
      top: y - reach(y - top),
      right: x + reach(right - x),
      bottom: y + reach(bottom - y),
    };
  }
}
