import { dirname, resolve } from "node:path";
import { FLIPS } from "../../../shared/art/chunk.js";
import type { ArtFrame, ArtImage, ArtSprite, ArtTileset } from "../../../shared/art/manifest.js";
import type { TileGeometry } from "../../../shared/map/game-map.js";
import { LinkedFiles } from "../tiled/document.js";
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
  /** By tile id: 1 more than the index of its sprite, or 0 if it has no image. */
  readonly numbers: Map<number, number>;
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
  readonly linked = new LinkedFiles();
  /** The parts of a world share their tilesets, embedded ones too. */
  readonly #sources = new Map<string, Source>();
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
      const use = highestFirst.find(({ firstgid }) => firstgid <= id);
      if (use && !sources.has(use)) sources.set(use, this.#sourceOf(file, use));
      const source = use && sources.get(use);
      const own = id - (use?.firstgid ?? 0);
      if (!source?.numbers.has(own)) {
        if (++this.#asked > MAX_SPRITES) throw new NoArt(`it uses over ${MAX_SPRITES} different tiles`);
        source?.numbers.set(own, this.#addSprite(source, own));
      }
      const number = source?.numbers.get(own) ?? 0;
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

  hasImages(file: string, uses: readonly TilesetUse[]): boolean {
    return uses.some((use) => {
      const { tileset } = this.#sourceOf(file, use);
      return tileset.image || tileset.tiles.some(({ image }) => image);
    });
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

  #sourceOf(namedIn: string, use: TilesetUse): Source {
    const { file, document: tileset } = use.source
      ? this.linked.read("tileset", { file: namedIn }, use.source)
      : { file: namedIn, document: use };
    const key = use.source ? resolve(file) : resolve(dirname(file)) + JSON.stringify({ ...use, firstgid: 0 });
    const source = this.#sources.get(key) ?? {
      file,
      tileset,
      tilesById: new Map(tileset.tiles.map((tile) => [tile.id, tile])),
      numbers: new Map(),
    };
    this.#sources.set(key, source);
    return source;
  }
}
