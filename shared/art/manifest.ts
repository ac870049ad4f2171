import type { TileGeometry } from "../map/game-map.js";
import type { Cell, Point } from "../math/geometry.js";

// What the server tells the bundled page of a map's picture. Pixels are the editor's, counted from the
// corner of tile (0, 0). Nothing here names a layer, an object or a property.

/** Red, green, blue and alpha, each from 0 to 255. */
export type Rgba = readonly [number, number, number, number];

export interface ArtImage {
  /** A hash of its bytes. */
  readonly id: string;
  /** The colour that stands for no colour. */
  readonly transparent?: Rgba;
}

export interface ArtTileset {
  /** The sheet that its tiles are cut from. A collection of images has none. */
  readonly image?: ArtImage;
  readonly tileWidthPx: number;
  readonly tileHeightPx: number;
  readonly marginPx: number;
  readonly spacingPx: number;
  readonly offsetPx: Point;
  /** The point of a tile object that lies on its position, in shares of its width and height. */
  readonly anchor: Point;
  /** Whether tile layers scale its tiles to the map's tile size. */
  readonly fitsGrid: boolean;
  readonly keepsAspect: boolean;
}

export interface ArtFrame {
  /** Its number on the tileset's sheet. */
  readonly tile: number;
  /** In a collection, its own image, and the part of that which it shows. */
  readonly image?: ArtImage;
  readonly crop?: Point & { readonly width: number; readonly height: number };
  /** 0 or absent for a frame that stays. */
  readonly durationMs?: number;
}

/** A tile that the map uses. One that is not animated has a single frame. */
export interface ArtSprite {
  readonly tileset: number;
  readonly frames: readonly ArtFrame[];
}

/** With all that it inherits from the groups around it. */
export interface ArtLayer {
  readonly kind: "tiles" | "objects" | "image";
  /** Whether it is drawn over the players. */
  readonly above: boolean;
  /** Whether none of its tiles stands upright, or all that are tall do. By default each goes by its shape. */
  readonly flat?: boolean;
  readonly opacity: number;
  readonly tint?: Rgba;
  readonly offsetPx: Point;
  readonly image?: ArtImage;
  readonly repeatX?: boolean;
  readonly repeatY?: boolean;
}

/** A tile object, at its anchor. Its layer's offset is included. */
export interface ArtObject extends Point {
  readonly layer: number;
  /** Its place in the layer's drawing order. */
  readonly order: number;
  /** As in `ArtChunk.tiles`. */
  readonly tile: number;
  /** 0 for its tile's own size. */
  readonly width: number;
  readonly height: number;
  readonly degrees: number;
  readonly opacity: number;
}

export interface ArtManifest {
  /** A hash of everything that the picture is made of. */
  readonly version: string;
  /** The shape of a whole tile, whatever `cellsPerTile` is. */
  readonly tiles: TileGeometry;
  readonly cellsPerTile: number;
  /** The map's first tile, and its size in tiles. */
  readonly origin: Cell;
  readonly width: number;
  readonly height: number;
  /** The order in which an orthogonal map's tiles are drawn. */
  readonly leftwards: boolean;
  readonly upwards: boolean;
  readonly background?: Rgba;
  readonly tilesets: readonly ArtTileset[];
  readonly sprites: readonly ArtSprite[];
  /** The lowest first. */
  readonly layers: readonly ArtLayer[];
  /** How far an object in a chunk is drawn from its anchor, at most. */
  readonly objectReachPx: number;
  /** The objects that reach too far to belong to one chunk. */
  readonly largeObjects: readonly ArtObject[];
}

export type ArtAnswer = { readonly art: ArtManifest } | { readonly art?: undefined; readonly why: string };
