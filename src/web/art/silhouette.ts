import { LruCache } from "../../../shared/map/lru-cache.js";
import type { Point } from "../../client/index.js";
import type { Area } from "../scene/camera.js";
import { newPen } from "../scene/canvas.js";
import type { Piece } from "./planner.js";

/** A larger piece is measured at this size. */
const LONGEST_SIDE_PX = 256;
const KEPT_SILHOUETTES = 1024;
/** Of 255. Shadows are fainter. */
const OPAQUE_ALPHA = 160;
const FILLED_SHARE = 0.97;
/** The foot is the middle of the lowest rows, so that one stray pixel does not move it. */
const FOOT_ROWS = 3;

/** The opaque part of a piece, in the picture's pixels from the piece's top left. */
export interface Silhouette {
  readonly boundsPx: Area;
  /** The middle of its lowest edge. */
  readonly footPx: Point;
  /** Whether it fills its bounds, as a floor or a carpet does. */
  readonly isRectangle: boolean;
  has(pointPx: Point): boolean;
}

/** Measures what pieces really draw, since a tile's box may be mostly empty. */
export class Silhouettes {
  readonly #pen = newPen(LONGEST_SIDE_PX, LONGEST_SIDE_PX, { willReadFrequently: true });
  readonly #known = new LruCache<Silhouette | "empty">(KEPT_SILHOUETTES);

  /** Undefined if none of it is opaque. */
  of(piece: Piece): Silhouette | undefined {
    const silhouette = this.#known.get(piece.shapeKey(), () => this.#measure(piece) ?? "empty");
    return silhouette === "empty" ? undefined : silhouette;
  }

  #measure({ boundsPx: box, stroke }: Piece): Silhouette | undefined {
    const sidesPx = [box.right - box.left, box.bottom - box.top];
    const scale = Math.min(1, LONGEST_SIDE_PX / Math.max(...sidesPx));
    const [width, height] = sidesPx.map((px) => Math.max(1, Math.round(px * scale)));
    const pen = this.#pen;
    pen.resetTransform();
    pen.clearRect(0, 0, width, height);
    pen.setTransform(scale, 0, 0, scale, -box.left * scale, -box.top * scale);
    pen.imageSmoothingEnabled = false;
    stroke(pen);
    const { data } = pen.getImageData(0, 0, width, height);
    const opaque = new Uint8Array(width * height).map((_, at) => Number(data[4 * at + 3] >= OPAQUE_ALPHA));

    const whole = extentOf(opaque, width, 0);
    if (whole.count === 0) return undefined;
    const { left, top, right, bottom } = whole;
    const foot = extentOf(opaque, width, Math.max(0, bottom - FOOT_ROWS));
    return {
      boundsPx: { left: left / scale, top: top / scale, right: right / scale, bottom: bottom / scale },
      footPx: { x: (foot.left + foot.right) / 2 / scale, y: bottom / scale },
      isRectangle: whole.count >= FILLED_SHARE * (right - left) * (bottom - top),
      has({ x, y }) {
        const [column, row] = [Math.floor(x * scale), Math.floor(y * scale)];
        return column >= 0 && column < width && opaque[row * width + column] === 1;
      },
    };
  }
}

/** Of the set pixels from a row down. */
function extentOf(pixels: Uint8Array, width: number, firstRow: number): Area & { readonly count: number } {
  const extent = { left: width, top: pixels.length, right: 0, bottom: 0, count: 0 };
  for (let at = pixels.indexOf(1, firstRow * width); at >= 0; at = pixels.indexOf(1, at + 1)) {
    const [x, y] = [at % width, Math.floor(at / width)];
    extent.left = Math.min(extent.left, x);
    extent.right = Math.max(extent.right, x + 1);
    extent.top = Math.min(extent.top, y);
    extent.bottom = y + 1;
    extent.count++;
  }
  return extent;
}
