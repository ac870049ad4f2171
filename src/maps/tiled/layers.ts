import type { Cell, Point } from "../../../shared/math/geometry.js";
import { checkExtent, MAX_LAYER_TILES } from "../limits.js";
import { MapError, type Place, within } from "../map-error.js";
import type { Extent } from "../scale.js";
import { cellText, quote } from "../wording.js";
import type { TiledChunk, TiledLayer, TiledMap } from "./schema.js";

/** A layer or group, with what it inherits from the groups around it. */
export interface Layer {
  readonly source: TiledLayer;
  readonly place: Place;
  readonly group?: Layer;
  readonly offsetPx: Point;
  /** Its tile data, still encoded. A finite layer is one chunk. */
  readonly chunks: readonly (TiledChunk & { readonly place: Place })[];
}

/** Every layer and group in drawing order, however deeply it is nested. */
export function listLayers(file: string, map: TiledMap): Layer[] {
  const flatten = (sources: readonly TiledLayer[], group?: Layer): Layer[] =>
    sources.flatMap((source) => {
      const place = { file, at: `${source.type === "group" ? "group" : "layer"} ${quote(source.name)}` };
      const layer: Layer = {
        source,
        place,
        group,
        offsetPx: {
          x: source.offsetx + (group?.offsetPx.x ?? 0),
          y: source.offsety + (group?.offsetPx.y ?? 0),
        },
        chunks: source.type === "tilelayer" ? chunksOf(source, place, map) : [],
      };
      return [layer, ...flatten(source.layers ?? [], layer)];
    });
  return flatten(map.layers);
}

function chunksOf(layer: TiledLayer, place: Place, map: TiledMap): Layer["chunks"] {
  const { chunks, data, x, y, width = map.width, height = map.height } = layer;
  if (chunks?.length)
    return chunks.map((chunk) => ({ ...chunk, place: within(place, `chunk ${cellText(chunk)}`) }));
  // An infinite map's empty layer has no chunks.
  if (map.infinite && !data?.length) return [];
  if (data === undefined) throw new MapError(place, "the layer has no tile data");
  return [{ x, y, width, height, data, place }];
}

/** The tiles that the map covers. Applies the size limits, before any layer is decoded. */
export function extentOf(file: string, map: TiledMap, layers: readonly Layer[]): Extent {
  const chunks = layers.flatMap((layer) => layer.chunks);
  const chunked = map.infinite || layers.some(({ source }) => source.chunks?.length);
  const extent =
    chunked && chunks.length > 0
      ? unionOf(chunks)
      : { origin: { x: 0, y: 0 }, width: map.width, height: map.height };
  const { origin, width, height } = extent;
  checkExtent({ file }, width, height, origin);

  let tiles = 0;
  for (const chunk of chunks) {
    const fits =
      chunk.x >= origin.x &&
      chunk.y >= origin.y &&
      chunk.x + chunk.width <= origin.x + width &&
      chunk.y + chunk.height <= origin.y + height;
    if (!fits) {
      const size = `${chunk.width}x${chunk.height} at ${cellText(chunk)}`;
      throw new MapError(
        chunk.place,
        `the layer is ${size}, which does not fit the map's ${width}x${height}`,
      );
    }
    tiles += chunk.width * chunk.height;
  }
  if (tiles > MAX_LAYER_TILES) {
    throw new MapError({ file }, `the layers hold ${tiles} tiles in all; the limit is ${MAX_LAYER_TILES}`);
  }
  return extent;
}

/** The smallest rectangle around some rectangles of cells. */
export function unionOf(boxes: readonly (Cell & { width: number; height: number })[]): Extent {
  let { x: left, y: top } = boxes[0];
  let right = left;
  let bottom = top;
  for (const { x, y, width, height } of boxes) {
    left = Math.min(left, x);
    top = Math.min(top, y);
    right = Math.max(right, x + width);
    bottom = Math.max(bottom, y + height);
  }
  return { origin: { x: left, y: top }, width: right - left, height: bottom - top };
}
