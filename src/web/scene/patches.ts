import type { Point } from "../../client/index.js";
import { type Area, grown, overlaps } from "./camera.js";
import { newPen, onWholePixel, type Pen, pixelRatio } from "./canvas.js";

const PATCH_PX = 256;
const PAINT_BUDGET_MS = 6;
/** On arrival nothing moves yet, and a pause shows less than holes would. */
const FIRST_PAINT_BUDGET_MS = 250;
/** Kept besides those in use, at 256 KiB a canvas. */
const SPARE_PATCHES = 96;

export interface Painting {
  readonly ground: HTMLCanvasElement;
  readonly roofs?: HTMLCanvasElement;
  /** When an animation next changes it. */
  readonly untilMs?: number;
}

/** Paints an area, in whatever measure its owner uses. Undefined if it cannot yet. */
export type Paint = (area: Area, scale: number, nowMs: number) => Painting | undefined;

/** What the screen shows, in the owner's measure. */
export interface View {
  readonly area: Area;
  /** A power of two: the canvas pixels to paint for each unit of that measure. */
  readonly scale: number;
  toScreen(x: number, y: number): Point;
}

interface Patch {
  readonly area: Area;
  readonly scale: number;
  painting: Painting | undefined;
  staleAtMs: number;
}

/** The power of two at which to paint what is shown at this many CSS pixels a unit. */
export function scaleFor(cssPx: number): number {
  return 2 ** Math.ceil(Math.log2(cssPx * pixelRatio()) - 0.2);
}

/** A pen for one patch, set to the owner's measure. */
export function patchPen(area: Area, scale: number, options?: CanvasRenderingContext2DSettings): Pen {
  const pen = newPen(PATCH_PX, PATCH_PX, options);
  pen.setTransform(scale, 0, 0, scale, -area.left * scale, -area.top * scale);
  return pen;
}

/** A picture in squares that are painted as they come near, so its size costs neither time nor memory. */
export class Patches {
  readonly #paint: Paint;
  /** The least recently used first. */
  readonly #patches = new Map<string, Patch>();
  #visible: Patch[] = [];

  constructor(paint: Paint) {
    this.#paint = paint;
  }

  /** Whether all that is on screen has been painted. */
  get complete(): boolean {
    return this.#visible.every(({ painting }) => painting);
  }

  repaintWhere(changed: (area: Area) => boolean): void {
    for (const patch of this.#patches.values()) if (changed(patch.area)) patch.staleAtMs = 0;
  }

  /** Paints what a view needs most, for a part of a frame. */
  update(view: View, nowMs: number): void {
    const deadlineMs =
      performance.now() + (this.#patches.size === 0 ? FIRST_PAINT_BUDGET_MS : PAINT_BUDGET_MS);
    const wanted = this.#around(view);
    this.#visible = wanted.filter((patch) => overlaps(patch.area, view.area));
    const due = wanted.filter((patch) => patch.staleAtMs <= (overlaps(patch.area, view.area) ? nowMs : 0));
    for (const patch of due.sort((a, b) => a.staleAtMs - b.staleAtMs)) {
      const painting = this.#paint(patch.area, patch.scale, nowMs);
      if (painting)
        Object.assign(patch, { painting, staleAtMs: painting.untilMs ?? Number.POSITIVE_INFINITY });
      if (performance.now() > deadlineMs) break;
    }
    for (const key of this.#patches.keys()) {
      if (this.#patches.size <= wanted.length + SPARE_PATCHES) break;
      this.#patches.delete(key);
    }
  }

  /** Where nothing is painted yet, `standIn` and the patches of other zoom levels are drawn. */
  draw(pen: Pen, view: View, plane: "ground" | "roofs", standIn?: () => void): void {
    if (!this.complete) {
      pen.save();
      pen.beginPath();
      for (const { area, painting } of this.#visible) if (!painting) pen.rect(...onScreen(view, area));
      pen.clip();
      standIn?.();
      for (const patch of this.#patches.values()) {
        if (patch.scale !== view.scale && overlaps(patch.area, view.area)) drawPatch(pen, view, patch, plane);
      }
      pen.restore();
    }
    for (const patch of this.#visible) drawPatch(pen, view, patch, plane);
  }

  /** Those on screen and just off it, from the middle outwards. */
  #around({ area: shown, scale }: View): Patch[] {
    const side = PATCH_PX / scale;
    const near = grown(shown, side / 2);
    const patches: Patch[] = [];
    for (let top = Math.floor(near.top / side) * side; top < near.bottom; top += side) {
      for (let left = Math.floor(near.left / side) * side; left < near.right; left += side) {
        const key = `${scale} ${left} ${top}`;
        const area = { left, top, right: left + side, bottom: top + side };
        const patch = this.#patches.get(key) ?? { area, scale, painting: undefined, staleAtMs: 0 };
        this.#patches.delete(key);
        this.#patches.set(key, patch);
        patches.push(patch);
      }
    }
    const offCenter = ({ area }: Patch): number =>
      Math.hypot(
        area.left + area.right - near.left - near.right,
        area.top + area.bottom - near.top - near.bottom,
      );
    return patches.sort((a, b) => offCenter(a) - offCenter(b));
  }
}

function drawPatch(pen: Pen, view: View, { area, painting }: Patch, plane: "ground" | "roofs"): void {
  const canvas = painting?.[plane];
  if (canvas) pen.drawImage(canvas, ...onScreen(view, area));
}

/** Edges go on whole device pixels, or seams would show. */
function onScreen(view: View, area: Area): [x: number, y: number, width: number, height: number] {
  const from = view.toScreen(area.left, area.top);
  const to = view.toScreen(area.right, area.bottom);
  const [left, top, right, bottom] = [from.x, from.y, to.x, to.y].map(onWholePixel);
  return [left, top, right - left, bottom - top];
}
