import { MapError, type Place, within } from "../map-error.js";
import { quote } from "../wording.js";
import type { Context } from "./context.js";
import { readLinked } from "./document.js";
import type { RuledLayer } from "./layer-rules.js";
import type { TiledObject } from "./schema.js";
import { type Tile, Tilesets, tileLabel } from "./tilesets.js";

/** An object with what it inherits from its template, its tile and its class. */
export interface PlacedObject extends TiledObject {
  readonly place: Place;
  readonly name: string;
  /** Saved as `class` by Tiled 1.9, and as `type` before and since. */
  readonly class: string;
  readonly tile?: Tile;
}

interface Template {
  readonly object: TiledObject;
  readonly tile?: Tile;
}

const NO_SHAPE = { ellipse: false, capsule: false, point: false, polygon: undefined, polyline: undefined };

/** Completes a map's objects, reading each template once. */
export class ObjectReader {
  readonly #context: Context;
  readonly #tilesets: Tilesets;
  /** By the file that names a template, and its path from there. */
  readonly #templates = new Map<string, Template | MapError>();

  constructor(context: Context, tilesets: Tilesets) {
    this.#context = context;
    this.#tilesets = tilesets;
  }

  *objectsOn(layer: RuledLayer): Generator<PlacedObject> {
    for (const [index, own] of layer.source.objects.entries()) {
      const label = [own.id ?? `#${index + 1}`, own.name && quote(own.name)].filter(
        (part) => part || part === 0,
      );
      const template = this.#template(own, layer.place, layer.collision !== undefined);
      const base = template?.object;
      const tile = own.gid ? this.#tilesets.tile(own.gid) : template?.tile;
      const className = own.class || own.type || base?.class || base?.type || tile?.class || "";
      const written = own.properties.over(base?.properties).over(tile?.details?.properties);
      yield {
        ...overTemplate(own, base),
        place: within(layer.place, `object ${label.join(" ")}`),
        tile,
        name: own.name ?? base?.name ?? "",
        class: className,
        properties: this.#context.project.complete(className, written),
      };
    }
  }

  /** What was drawn on a tile in Tiled's collision editor. */
  collisionObjectsOf(tile: Tile): TiledObject[] {
    return (tile.details?.objectgroup?.objects ?? []).map((own) => {
      const template = this.#template(own, { file: tile.file, at: tileLabel(tile) }, false);
      if (template || !own.template) return overTemplate(own, template?.object);
      // With the shape unknown, the whole tile blocks.
      return { properties: own.properties, width: tile.tileset.tilewidth, height: tile.tileset.tileheight };
    });
  }

  #template({ template: source }: TiledObject, from: Place, isNeeded: boolean): Template | undefined {
    if (!source) return undefined;
    const key = `${from.file}\0${source}`;
    const template = this.#templates.get(key) ?? this.#readTemplate(from.file, source);
    this.#templates.set(key, template);
    if (!(template instanceof MapError)) return template;
    const cause = template.message.replace(`${from.file}: `, "");
    if (isNeeded) throw new MapError(from, cause);
    this.#context.warn(from.at, cause);
    return undefined;
  }

  #readTemplate(from: string, source: string): Template | MapError {
    try {
      const { file, document } = readLinked("template", { file: from }, source, this.#context.sources);
      const { object, tileset } = document;
      const tilesets = new Tilesets(file, tileset ? [tileset] : [], this.#context);
      return { object, tile: object.gid ? tilesets.tile(object.gid) : undefined };
    } catch (error) {
      if (error instanceof MapError) return error;
      throw error;
    }
  }
}

function overTemplate(own: TiledObject, base: TiledObject | undefined): TiledObject {
  if (!base) return own;
  const hasOwnShape = own.ellipse || own.capsule || own.point || own.polygon || own.polyline;
  return { ...base, ...(hasOwnShape && NO_SHAPE), ...own };
}
