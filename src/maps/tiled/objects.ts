import type { MapObject } from "../../../shared/map/map-object.js";
import { type Place, within } from "../map-error.js";
import { quote } from "../wording.js";
import type { Context } from "./context.js";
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
  /** What else an LDtk entity has. */
  readonly entity?: Pick<MapObject, "iid" | "tags">;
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
  readonly #templates = new Map<string, Template>();

  constructor(context: Context, tilesets: Tilesets) {
    this.#context = context;
    this.#tilesets = tilesets;
  }

  *objectsOn(layer: RuledLayer): Generator<PlacedObject> {
    for (const [index, own] of layer.source.objects.entries()) {
      const label = [own.id ?? `#${index + 1}`, own.name && quote(own.name)].filter(
        (part) => part || part === 0,
      );
      const template = this.#template(own, layer.place);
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
        properties: this.#context.project.complete(className, written, "object"),
      };
    }
  }

  /** What was drawn on a tile in Tiled's collision editor. */
  collisionObjectsOf(tile: Tile): TiledObject[] {
    return (tile.details?.objectgroup?.objects ?? []).map((own) =>
      overTemplate(own, this.#template(own, { file: tile.file, at: tileLabel(tile) })?.object),
    );
  }

  /** One that cannot be read is an error, since it may be what makes an object a wall, a spawn or a portal. */
  #template({ template: source }: TiledObject, from: Place): Template | undefined {
    if (!source) return undefined;
    const key = `${from.file}\0${source}`;
    const template = this.#templates.get(key) ?? this.#readTemplate(from, source);
    this.#templates.set(key, template);
    return template;
  }

  #readTemplate(from: Place, source: string): Template {
    const { linked, sources } = this.#context;
    const { file, document } = linked.read("template", from, source, sources);
    const { object, tileset } = document;
    const tilesets = new Tilesets(file, tileset ? [tileset] : [], this.#context);
    return { object, tile: object.gid ? tilesets.tile(object.gid) : undefined };
  }
}

function overTemplate(own: TiledObject, base: TiledObject | undefined): TiledObject {
  if (!base) return own;
  const hasOwnShape = own.ellipse || own.capsule || own.point || own.polygon || own.polyline;
  return { ...base, ...(hasOwnShape && NO_SHAPE), ...own };
}
