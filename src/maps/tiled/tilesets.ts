import type { Warn } from "../warnings.js";
import { quote } from "../wording.js";
import type { Context } from "./context.js";
import { readLinked } from "./document.js";
import { trueFlag } from "./flags.js";
import { PropertySet } from "./properties.js";
import type { TiledObject, TiledTile, TiledTileset, TilesetUse } from "./schema.js";

export interface Tile {
  readonly tileset: TiledTileset;
  /** Absent for a tile about which its tileset says nothing. */
  readonly details?: TiledTile;
  /** With the defaults of its class. */
  readonly properties: PropertySet;
}

interface Entry {
  readonly firstGid: number;
  readonly tileset: TiledTileset;
  readonly tilesById: ReadonlyMap<number, TiledTile>;
}

/** Why a tile blocks wherever it is drawn, as bits. */
export const BY_FLAG = 1;
export const BY_SHAPE = 2;

export interface TileEffect {
  /** `BY_FLAG`, `BY_SHAPE`, both or 0. */
  readonly blocking: number;
  /** The number of its terrain, or 0. */
  readonly terrain: number;
  /** The number of its properties, or 0. */
  readonly properties: number;
}

export const NO_EFFECT: TileEffect = { blocking: 0, terrain: 0, properties: 0 };

/** Garbage data can hold millions of distinct ids. */
const MAX_REMEMBERED_TILES = 2 ** 20;

/** The tilesets of a map or a template, by global tile id. */
export class Tilesets {
  /** Highest first id first. */
  readonly #entries: Entry[];
  readonly #effectsByGid = new Map<number, TileEffect>();
  readonly #context: Context;

  constructor(file: string, uses: readonly TilesetUse[], context: Context) {
    const bySource = new Map<string, Omit<Entry, "firstGid">>();
    this.#entries = uses
      .map((use) => {
        if (!use.source) return { firstGid: use.firstgid, ...indexed(use) };
        const read =
          bySource.get(use.source) ??
          indexed(readLinked("tileset", { file }, use.source, context.sources).document);
        bySource.set(use.source, read);
        return { firstGid: use.firstgid, ...read };
      })
      .sort((a, b) => b.firstGid - a.firstGid);
    this.#context = context;
  }

  tile(gid: number): Tile | undefined {
    const entry = this.#entries.find(({ firstGid }) => firstGid <= gid);
    if (!entry) return undefined;
    const details = entry.tilesById.get(gid - entry.firstGid);
    const properties = this.#context.project.complete(
      details?.class || details?.type,
      details?.properties ?? PropertySet.NONE,
    );
    return { tileset: entry.tileset, details, properties };
  }

  /** What a tile does to the cells that it is drawn on. */
  effect(gid: number, terrainOf: (tile: Tile) => number, propertiesOf: (tile: Tile) => number): TileEffect {
    let effect = this.#effectsByGid.get(gid);
    if (effect === undefined) {
      const tile = this.tile(gid);
      if (!tile)
        this.#context.warn(
          undefined,
          "some tiles belong to no tileset, so they may be walls that were missed",
        );
      effect = NO_EFFECT;
      if (tile?.details) {
        const terrain = terrainOf(tile);
        // The flag of a tile with terrain makes that terrain's speed 0, which a boat or a key can lift.
        effect = {
          blocking: blockingOf(tile, this.#context.warn) & (terrain ? ~BY_FLAG : ~0),
          terrain,
          properties: propertiesOf(tile),
        };
      }
      if (this.#effectsByGid.size < MAX_REMEMBERED_TILES) this.#effectsByGid.set(gid, effect);
    }
    return effect;
  }
}

function indexed(tileset: TiledTileset): Omit<Entry, "firstGid"> {
  return { tileset, tilesById: new Map(tileset.tiles.map((tile) => [tile.id, tile])) };
}

export function tileLabel({ tileset, details }: Tile): string {
  return `tileset ${quote(tileset.name)}, tile ${details?.id}`;
}

export function blockingOf(tile: Tile, warn: Warn): number {
  const { details } = tile;
  if (!details) return 0;
  const flagged = trueFlag(tile.properties, tileLabel(tile), warn);
  return (flagged ? BY_FLAG : 0) | (details.objectgroup?.objects.some(isShape) ? BY_SHAPE : 0);
}

/** Points in a tile's collision editor mark anchors, and have nothing to collide with. */
function isShape(object: TiledObject): boolean {
  return (
    !object.point &&
    Boolean(object.width || object.height || object.polygon || object.polyline || object.template)
  );
}
