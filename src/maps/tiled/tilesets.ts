import { quote } from "../wording.js";
import type { Context } from "./context.js";
import { PropertySet } from "./properties.js";
import type { TiledTile, TiledTileset, TilesetUse } from "./schema.js";
import { withoutFlags } from "./tile-data.js";

export interface Tile {
  readonly tileset: TiledTileset;
  /** The file that holds the tileset. */
  readonly file: string;
  /** Absent for a tile about which its tileset says nothing. */
  readonly details?: TiledTile;
  readonly class: string;
  /** With the defaults of its class. */
  readonly properties: PropertySet;
  /** The name of its true flag, or else of its tileset's. */
  readonly flag?: string;
}

interface Entry {
  readonly detailsById: ReadonlyMap<number, TiledTile>;
  readonly tilesById: Map<number, Tile>;
  /** Stands for every tile that has no details. */
  readonly plain: Tile;
}

/** The tilesets of a map or a template, by global tile id. */
export class Tilesets {
  /** Highest first id first. */
  readonly #entries: (Entry & { readonly firstGid: number })[];
  readonly #context: Context;

  constructor(file: string, uses: readonly TilesetUse[], context: Context) {
    this.#context = context;
    const bySource = new Map<string, Entry>();
    const linked = (source: string): Entry => {
      const { file: found, document } = context.linked.read("tileset", { file }, source, context.sources);
      return this.#entryOf(found, document);
    };
    this.#entries = uses
      .map((use) => {
        if (!use.source) return { firstGid: use.firstgid, ...this.#entryOf(file, use) };
        const read = bySource.get(use.source) ?? linked(use.source);
        bySource.set(use.source, read);
        return { firstGid: use.firstgid, ...read };
      })
      .sort((a, b) => b.firstGid - a.firstGid);
  }

  /** Whether any tile has the property, placed or not. */
  haveProperty(foldedName: string): boolean {
    return this.#entries.some(({ plain }) =>
      plain.tileset.tiles.some(({ properties }) => properties.has(foldedName)),
    );
  }

  /** The same object for the same tile, however it is flipped. */
  tile(gid: number): Tile | undefined {
    const entry = this.#entries.find(({ firstGid }) => firstGid <= withoutFlags(gid));
    const details = entry?.detailsById.get(withoutFlags(gid) - entry.firstGid);
    if (!entry || !details) return entry?.plain;
    const tile = entry.tilesById.get(details.id) ?? this.#detailed(entry.plain, details);
    entry.tilesById.set(details.id, tile);
    return tile;
  }

  #entryOf(file: string, tileset: TiledTileset): Entry {
    const { project, flags, warn } = this.#context;
    const at = `tileset ${quote(tileset.name)}`;
    const properties = project.complete(tileset.class, tileset.properties, "tileset");
    if (properties.has("terrain")) warn(at, TERRAIN_NOT_READ);
    return {
      detailsById: new Map(tileset.tiles.map((tile) => [tile.id, tile])),
      tilesById: new Map(),
      plain: { tileset, file, class: "", properties: PropertySet.NONE, flag: flags.trueIn(properties, at) },
    };
  }

  #detailed(plain: Tile, details: TiledTile): Tile {
    const { project, flags } = this.#context;
    const className = details.class || details.type || "";
    const properties = project.complete(className, details.properties, "tile");
    const tile = { ...plain, details, class: className, properties };
    return flags.areIn(properties) ? { ...tile, flag: flags.trueIn(properties, tileLabel(tile)) } : tile;
  }
}

export const TERRAIN_NOT_READ =
  'its property "terrain" is not read; set it on a tile, a tile layer or an object';

export function tileLabel({ tileset, details }: Tile): string {
  return `tileset ${quote(tileset.name)}${details ? `, tile ${details.id}` : ""}`;
}
