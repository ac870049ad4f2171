import { FLIPS } from "../../../shared/art/chunk.js";
import type { ArtFrame, ArtImage, ArtSprite, ArtTileset } from "../../../shared/art/manifest.js";
import type { TileGeometry } from "../../../shared/map/game-map.js";
import { readLinked } from "../tiled/document.js";
import type { TiledTile, TiledTileset, TilesetUse } from "../tiled/schema.js";
import { anchorOf, imageSizeOf, type Size } from "../tiled/shapes.js";
import { withoutFlags } from "../tiled/tile-data.js";
import { parseColor } from "./colors.js";
import { type ImageReader, NoArt } from "./images.js";

/** Garbage data can hold millions of distinct ids. */
const MAX_SPRITES = 2 ** 17;

interface Source {
  readonly file: string;
  readonly tileset: TiledTileset;
  readonly tilesById: ReadonlyMap<number, TiledTile>;
  /** Its index in `tilesets`, once a tile of it is used. */
  index?: number;
}

/** From a global tile id to a value of `ArtChunk.tiles`. */
export type Renumber = (gid: number) => number;

/** Lists the tiles that are drawn. An image is read only when one of them needs it. */
export class SpriteTable {
  readonly tilesets: ArtTileset[] = [];
  readonly sprites: ArtSprite[] = [];
  /** Whether a tile was asked for that has no image, or no tileset. */
  hasGaps = false;
  readonly #tiles: TileGeometry;
  readonly #images: ImageReader;
  /** The size of each sprite, as far as its tileset says. */
  readonly #sizesPx: Size[] = [];
  #asked = 0;

  constructor(tiles: TileGeometry, images: ImageReader) {
    this.#tiles = tiles;
    this.#images = images;
  }

  /** For the ids of one map or template. */
  renumbering(file: string, uses: readonly TilesetUse[]): Renumber {
    const highestFirst = uses.toSorted((a, b) => b.firstgid - a.firstgid);
    const sources = new Map<TilesetUse, Source>();
    const numbers = new Map<number, number>();
    const add = (id: number): number => {
      if (++this.#asked > MAX_SPRITES) throw new NoArt(`it uses over ${MAX_SPRITES} different tiles`);
      const use = highestFirst.find(({ firstgid }) => firstgid <= id);
      if (use && !sources.has(use)) sources.set(use, sourceOf(file, use));
      const number = use ? this.#addSprite(sources.get(use) as Source, id - use.firstgid) : 0;
      this.hasGaps ||= number === 0;
      numbers.set(id, number);
      return number;
    };
    return (gid) => {
      const id = withoutFlags(gid);
      const number = id && (numbers.get(id) ?? add(id));
      return number && (number | (gid & FLIPS)) >>> 0;
    };
  }

  image(
    namedIn: string,
    { image, transparentcolor }: Partial<Pick<TiledTile, "image" | "transparentcolor">>,
  ): ArtImage | undefined {
    return image
      ? { id: this.#images.read(namedIn, image), transparent: parseColor(transparentcolor) }
      : undefined;
  }

  /** How far from its anchor an object of this tile and size is drawn, however it is turned. */
  reachPx(tile: number, width: number, height: number): number {
    const index = (tile & ~FLIPS) - 1;
    const own = this.#sizesPx[index];
    const { offsetPx } = this.tilesets[this.sprites[index].tileset];
    return Math.hypot(
      (width || own.width) * (1 + Math.abs(offsetPx.x) / own.width),
      (height || own.height) * (1 + Math.abs(offsetPx.y) / own.height),
    );
  }

  #addSprite(source: Source, id: number): number {
    const { tileset, tilesById } = source;
    const details = tilesById.get(id);
    const steps = details?.animation?.length ? details.animation : [{ tileid: id, duration: undefined }];
    const frames = steps.map(({ tileid, duration }) => ({
      ...this.#frame(source, tileid),
      durationMs: duration,
    }));
    if (!tileset.image && !frames.some(({ image }) => image)) return 0;
    source.index ??= this.tilesets.push(this.#describe(source)) - 1;
    this.#sizesPx.push(imageSizeOf({ tileset, details }, this.#tiles));
    return this.sprites.push({ tileset: source.index, frames });
  }

  #frame({ file, tileset, tilesById }: Source, tile: number): ArtFrame {
    const details = tilesById.get(tile);
    if (tileset.image || !details) return { tile };
    const { x = 0, y = 0, width, height } = details;
    return {
      tile,
      image: this.image(file, details),
      crop: width && height ? { x, y, width, height } : undefined,
    };
  }

  #describe({ file, tileset }: Source): ArtTileset {
    return {
      image: this.image(file, tileset),
      tileWidthPx: tileset.tilewidth || this.#tiles.tileWidthPx,
      tileHeightPx: tileset.tileheight || this.#tiles.tileHeightPx,
      marginPx: tileset.margin ?? 0,
      spacingPx: tileset.spacing ?? 0,
      offsetPx: tileset.tileoffset,
      anchor: anchorOf(tileset, this.#tiles),
      fitsGrid: tileset.tilerendersize === "grid",
      keepsAspect: tileset.fillmode === "preserve-aspect-fit",
    };
  }
}

export function hasImages(file: string, uses: readonly TilesetUse[]): boolean {
  return uses.some((use) => {
    const { tileset } = sourceOf(file, use);
    return tileset.image || tileset.tiles.some(({ image }) => image);
  });
}

function sourceOf(namedIn: string, use: TilesetUse): Source {
  const { file, document: tileset } = use.source
    ? readLinked("tileset", { file: namedIn }, use.source)
    : { file: namedIn, document: use };
  return { file, tileset, tilesById: new Map(tileset.tiles.map((tile) => [tile.id, tile])) };
}
