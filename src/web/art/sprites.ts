import { FLIPPED_ACROSS, FLIPPED_DIAGONALLY, FLIPPED_DOWN, FLIPS } from "../../../shared/art/chunk.js";
import type { ArtFrame, ArtImage, ArtManifest, ArtTileset, Rgba } from "../../../shared/art/manifest.js";
import type { Point } from "../../client/index.js";
import { newPen, type Pen } from "../scene/canvas.js";

export interface Box extends Point {
  readonly width: number;
  readonly height: number;
}

/** One frame of a tile: a part of an image. */
export interface Still extends Box {
  readonly image: ArtImage;
  readonly tileset: ArtTileset;
}

interface Sprite {
  /** Undefined for a frame that its image does not have. */
  readonly stills: readonly (Still | undefined)[];
  /** When each frame ends, from the start of the animation. */
  readonly endsMs: readonly number[];
}

/** A map's tiles, cut from its images. */
export class Sprites {
  /** How far a tile can be drawn from the cell that holds it. */
  readonly reachPx: number;
  readonly #images: ReadonlyMap<string, ImageBitmap>;
  readonly #sprites: readonly Sprite[];
  readonly #recolored = new Map<string, CanvasImageSource>();

  constructor({ sprites, tilesets, tiles }: ArtManifest, images: ReadonlyMap<string, ImageBitmap>) {
    this.#images = images;
    this.#sprites = sprites.map(({ tileset, frames }) => {
      let endMs = 0;
      return {
        stills: frames.map((frame) => this.#cut(tilesets[tileset], frame)),
        endsMs: frames.map(({ durationMs }) => {
          endMs += (frames.length > 1 && durationMs) || Number.POSITIVE_INFINITY;
          return endMs;
        }),
      };
    });
    let reachPx = Math.max(tiles.tileWidthPx, tiles.tileHeightPx);
    for (const still of this.#sprites.flatMap(({ stills }) => stills)) {
      if (!still) continue;
      const { x, y } = still.tileset.offsetPx;
      reachPx = Math.max(reachPx, Math.max(still.width, still.height) + Math.max(Math.abs(x), Math.abs(y)));
    }
    this.reachPx = reachPx;
  }

  /** What a value of `ArtChunk.tiles` shows at a time, and until when. */
  frameAt(tile: number, nowMs: number): { still: Still | undefined; untilMs: number } {
    const { stills, endsMs } = this.#sprites[(tile & ~FLIPS) - 1];
    const intoMs = nowMs % endsMs[endsMs.length - 1];
    const frame = endsMs.findIndex((endMs) => endMs > intoMs);
    return { still: stills[frame], untilMs: nowMs - intoMs + endsMs[frame] };
  }

  sizeOf({ id }: ArtImage): Pick<Box, "width" | "height"> {
    return this.#images.get(id) as ImageBitmap;
  }

  /** An image with its transparent colour taken out, and tinted. */
  source({ id, transparent }: ArtImage, tint: Rgba | undefined): CanvasImageSource {
    const image = this.#images.get(id) as ImageBitmap;
    if (!transparent && !tint) return image;
    const key = `${id} ${transparent} ${tint}`;
    const recolored = this.#recolored.get(key) ?? recolor(image, transparent, tint);
    this.#recolored.set(key, recolored);
    return recolored;
  }

  /** Fills a box with a tile, flipped as its bits say. */
  draw(pen: Pen, still: Still, flips: number, box: Box, tint: Rgba | undefined): void {
    const source = this.source(still.image, tint);
    if ((flips & FLIPS) === 0) {
      pen.drawImage(source, still.x, still.y, still.width, still.height, box.x, box.y, box.width, box.height);
      return;
    }
    const across = (flips & FLIPPED_ACROSS ? -1 : 1) * box.width;
    const down = (flips & FLIPPED_DOWN ? -1 : 1) * box.height;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    pen.save();
    if (flips & FLIPPED_DIAGONALLY) pen.transform(0, down, across, 0, x, y);
    else pen.transform(across, 0, 0, down, x, y);
    pen.drawImage(source, still.x, still.y, still.width, still.height, -0.5, -0.5, 1, 1);
    pen.restore();
  }

  #cut(tileset: ArtTileset, { tile, image = tileset.image, crop }: ArtFrame): Still | undefined {
    if (!image) return undefined;
    const whole = this.sizeOf(image);
    if (!tileset.image)
      return { x: 0, y: 0, width: whole.width, height: whole.height, ...crop, image, tileset };
    // As in the editor, the image says how many columns there are, and not the count in the file.
    const { tileWidthPx: width, tileHeightPx: height, marginPx, spacingPx } = tileset;
    const columns = Math.floor((whole.width - marginPx + spacingPx) / (width + spacingPx));
    const x = marginPx + (tile % columns) * (width + spacingPx);
    const y = marginPx + Math.floor(tile / columns) * (height + spacingPx);
    return columns > 0 && y + height <= whole.height ? { x, y, width, height, image, tileset } : undefined;
  }
}

function recolor(
  image: ImageBitmap,
  transparent: Rgba | undefined,
  tint: Rgba | undefined,
): HTMLCanvasElement {
  const pen = newPen(image.width, image.height);
  pen.drawImage(image, 0, 0);
  const pixels = pen.getImageData(0, 0, image.width, image.height);
  const { data } = pixels;
  const [red, green, blue] = transparent ?? [];
  for (let at = 0; at < data.length; at += 4) {
    if (data[at] === red && data[at + 1] === green && data[at + 2] === blue) data[at + 3] = 0;
    if (tint) for (let channel = 0; channel < 4; channel++) data[at + channel] *= tint[channel] / 255;
  }
  pen.putImageData(pixels, 0, 0);
  return pen.canvas;
}
