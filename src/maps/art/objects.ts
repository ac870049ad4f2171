import type { ArtObject } from "../../../shared/art/manifest.js";
import type { TileGeometry } from "../../../shared/map/game-map.js";
import type { Point } from "../../../shared/math/geometry.js";
import type { TiledLayer, TiledObject } from "../tiled/schema.js";
import { objectToScreen } from "../tiled/shapes.js";
import { opacityOf } from "./layers.js";
import type { Renumber, SpriteTable } from "./sprites.js";

interface Template {
  readonly object: TiledObject;
  readonly renumber: Renumber;
}

/** Reads the visible tile objects of a map's layers. Shapes are the editor's marks, and not art. */
export class TileObjectReader {
  readonly #file: string;
  readonly #tiles: TileGeometry;
  readonly #table: SpriteTable;
  readonly #renumber: Renumber;
  readonly #templates = new Map<string, Template>();

  constructor(file: string, tiles: TileGeometry, table: SpriteTable, renumber: Renumber) {
    this.#file = file;
    this.#tiles = tiles;
    this.#table = table;
    this.#renumber = renumber;
  }

  objectsOn(source: TiledLayer, layer: number, offsetPx: Point): ArtObject[] {
    const objects = source.objects.flatMap((own) => {
      const template = own.template ? this.#template(own.template) : undefined;
      const object = { ...template?.object, ...own };
      const opacity = opacityOf(object);
      if (!object.gid || opacity === 0) return [];
      const tile = (own.gid || !template ? this.#renumber : template.renumber)(object.gid);
      const { x, y } = objectToScreen(object, this.#tiles, offsetPx)({ x: 0, y: 0 });
      const { width = 0, height = 0, rotation: degrees = 0 } = object;
      return tile ? [{ layer, tile, x, y, width, height, degrees, opacity }] : [];
    });
    if (source.draworder !== "index") objects.sort((a, b) => a.y - b.y);
    return objects.map((object, order) => ({ ...object, order }));
  }

  #template(source: string): Template {
    const template = this.#templates.get(source) ?? this.#readTemplate(source);
    this.#templates.set(source, template);
    return template;
  }

  #readTemplate(source: string): Template {
    const { file, document } = this.#table.linked.read("template", { file: this.#file }, source);
    const uses = document.tileset ? [document.tileset] : [];
    return { object: document.object, renumber: this.#table.renumbering(file, uses) };
  }
}
