import { MapError, type Place, within } from "../map-error.js";
import { quote } from "../wording.js";
import type { Context } from "./context.js";
import { readLinked } from "./document.js";
import type { Layer } from "./layers.js";
import type { TiledObject } from "./schema.js";
import { withoutFlags } from "./tile-data.js";
import { type Tile, Tilesets } from "./tilesets.js";

/** An object with what it inherits from its template and its tile. */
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
  readonly #templates = new Map<string, Template | MapError>();

  constructor(context: Context, tilesets: Tilesets) {
    this.#context = context;
    this.#tilesets = tilesets;
  }

  objectsOn(layer: Layer): PlacedObject[] {
    return layer.source.objects.map((own, index) => {
      const label = [own.id ?? `#${index + 1}`, own.name && quote(own.name)].filter(
        (part) => part || part === 0,
      );
      const place = within(layer.place, `object ${label.join(" ")}`);
      const template = own.template ? this.#template(own.template, layer) : undefined;
      const base = template?.object;
      const hasOwnShape = own.ellipse || own.capsule || own.point || own.polygon || own.polyline;
      const tile = own.gid ? this.#tilesets.tile(withoutFlags(own.gid)) : template?.tile;
      const details = tile?.details;
      const className =
        own.class || own.type || base?.class || base?.type || details?.class || details?.type || "";
      const written = own.properties.over(base?.properties).over(details?.properties);
      return {
        ...base,
        ...(hasOwnShape && NO_SHAPE),
        ...own,
        place,
        tile,
        name: own.name ?? base?.name ?? "",
        class: className,
        properties: this.#context.project.complete(className, written),
      };
    });
  }

  #template(source: string, layer: Layer): Template | undefined {
    const template = this.#templates.get(source) ?? this.#readTemplate(source);
    this.#templates.set(source, template);
    if (!(template instanceof MapError)) return template;
    const cause = template.message.replace(`${this.#context.file}: `, "");
    // Elsewhere it can only have been a spawn, a portal or something of the game's own.
    if (layer.collision) throw new MapError(layer.place, cause);
    this.#context.warn(layer.place.at, cause);
    return undefined;
  }

  #readTemplate(source: string): Template | MapError {
    try {
      const { file, document } = readLinked(
        "template",
        { file: this.#context.file },
        source,
        this.#context.sources,
      );
      const { object, tileset } = document;
      const tilesets = new Tilesets(file, tileset ? [tileset] : [], this.#context);
      return { object, tile: object.gid ? tilesets.tile(withoutFlags(object.gid)) : undefined };
    } catch (error) {
      if (error instanceof MapError) return error;
      throw error;
    }
  }
}
