import { FLIPPED_ACROSS, FLIPPED_DOWN } from "../../../shared/art/chunk.js";
import type { Point } from "../../../shared/math/geometry.js";
import { plainImage } from "../art/images.js";
import type { Drawing } from "../loaded-map.js";
import type { Place } from "../map-error.js";
import { PropertySet } from "../tiled/properties.js";
import type { TiledLayer, TiledObject } from "../tiled/schema.js";
import { quote } from "../wording.js";
import { Canvas, layerOf, offsetOf, tileLayerOf } from "./canvas.js";
import { boxOf } from "./entities.js";
import { describeValue, valuesIn } from "./int-grid.js";
import type { Level, OpenProject } from "./project.js";
import type { LdtkLayer, LdtkLevel, LdtkTileset } from "./schema.js";
import { spotOf, TileStacks, tilesetWith, tilesOn } from "./tiles.js";

const FLAT = PropertySet.of([{ name: "flat", value: true }]);

/** Something drawn on a layer, in its pixels. */
interface Stamp extends Point {
  readonly gid: number;
  readonly width: number;
  readonly height: number;
  readonly opacity?: number;
}

/** A level as LDtk draws it, in Tiled's model. */
export function levelAsPicture(project: OpenProject, level: Level, tilePx: number): Drawing {
  const content = project.contentOf(level);
  const canvas = new Canvas(project.file, content, tilePx);
  const stamps = new Stamps(project, canvas);
  const layers = content.layerInstances
    .toReversed()
    .filter(({ visible }) => visible !== false)
    .map((layer) => {
      const place = { file: project.file, at: `layer ${quote(layer.__identifier)}` };
      const { parallaxFactorX = 0, parallaxFactorY = 0 } = project.definitionOf(layer, place);
      const { x: offsetx, y: offsety } = offsetOf(layer);
      const drawn = stamps.on(layer, place);
      // Tiles that are off the grid become objects, but are no taller for it.
      const isFloor = layer.__type !== "Entities" && drawn.every(({ height }) => height <= tilePx);
      return layerOf("group", layer.__identifier, {
        ...{ offsetx, offsety, opacity: layer.__opacity },
        ...{ parallaxx: 1 - parallaxFactorX, parallaxy: 1 - parallaxFactorY },
        layers: layersOf(canvas, place, drawn),
        properties: isFloor ? FLAT : PropertySet.NONE,
      });
    });
  const background = { ...objectLayerOf(stamps.behind(content)), properties: FLAT };
  return { ...canvas.finish([background, ...layers], project.json.bgColor), warnings: [...canvas.warnings] };
}

/** What fills a tile goes on tile layers. The rest, and whatever is drawn over that, are objects above them. */
function layersOf(canvas: Canvas, place: Place, stamps: readonly Stamp[]): TiledLayer[] {
  const { tilePx, width, height } = canvas;
  const stacks = new TileStacks(canvas, place);
  const underObjects = new Uint8Array(width * height);
  const loose = stamps.filter((stamp) => {
    const [x, y] = [stamp.x / tilePx, stamp.y / tilePx];
    const fills =
      stamp.width === tilePx && stamp.height === tilePx && Number.isInteger(x) && Number.isInteger(y);
    const isInside = x >= 0 && y >= 0 && x < width && y < height;
    if (fills && isInside && (stamp.opacity ?? 1) === 1 && !underObjects[y * width + x]) {
      stacks.put(x, y, stamp.gid);
      return false;
    }
    const [left, right] = [Math.max(0, Math.floor(x)), Math.min(width, Math.ceil(x + stamp.width / tilePx))];
    const bottom = Math.min(height, y + stamp.height / tilePx);
    for (let row = Math.max(0, Math.floor(y)); row < bottom && left < right; row++)
      underObjects.fill(1, row * width + left, row * width + right);
    return true;
  });
  return [...stacks.layers.map((tiles) => tileLayerOf("", tiles)), objectLayerOf(loose)];
}

function objectLayerOf(stamps: readonly Stamp[]): TiledLayer {
  const objects = stamps.map((stamp): TiledObject => ({ ...stamp, properties: PropertySet.NONE }));
  return layerOf("objectgroup", "", { objects, draworder: "index" });
}

/** Lists what a level draws, and gives the canvas a tileset for each image and colour. */
class Stamps {
  readonly #project: OpenProject;
  readonly #canvas: Canvas;
  readonly #gids = new Map<string, number>();

  constructor(project: OpenProject, canvas: Canvas) {
    this.#project = project;
    this.#canvas = canvas;
  }

  behind({ pxWid, pxHei, __bgColor: color, bgRelPath, bgPos, __bgPos: placing }: LdtkLevel): Stamp[] {
    const stamps = color ? [{ gid: this.#color(color), x: 0, y: 0, width: pxWid, height: pxHei }] : [];
    if (!bgRelPath || !placing) return stamps;
    if (bgPos === "Repeat") this.#canvas.warnings.add("its background image is drawn once, and not repeated");
    const { cropRect, scale, topLeftPx } = placing;
    const [width, height] = [cropRect[2] * scale[0], cropRect[3] * scale[1]];
    return [
      ...stamps,
      { gid: this.#piece(bgRelPath, cropRect), x: topLeftPx[0], y: topLeftPx[1], width, height },
    ];
  }

  on(layer: LdtkLayer, place: Place): Stamp[] {
    if (layer.__type === "Entities") return this.#entities(layer, place);
    const tileset = tilesetWith(this.#project.json, layer.__tilesetDefUid);
    if (!tileset) return layer.__type === "IntGrid" ? this.#colors(layer, place) : [];
    const tiles = tilesOn(layer);
    const image = tiles.length > 0 && this.#imageOf(tileset, place);
    if (!image) return [];
    const side = tileset.tileGridSize;
    return tiles.map(({ px: [x, y], src, f: flips, a: opacity }) => {
      const gid =
        this.#tile(tileset, image, src) + (flips & 1 ? FLIPPED_ACROSS : 0) + (flips & 2 ? FLIPPED_DOWN : 0);
      return { gid, x, y, width: side, height: side, opacity };
    });
  }

  #colors(layer: LdtkLayer, place: Place): Stamp[] {
    const definition = this.#project.definitionOf(layer, place);
    const { __gridSize: side, __cWid: columns } = layer;
    return valuesIn(layer, place).flatMap((value, index) => {
      const color = value && describeValue(definition, value).color;
      const [x, y] = [(index % columns) * side, Math.floor(index / columns) * side];
      return color ? { gid: this.#color(color), x, y, width: side, height: side } : [];
    });
  }

  #entities(layer: LdtkLayer, place: Place): Stamp[] {
    const { json } = this.#project;
    return layer.entityInstances.flatMap((entity) => {
      const { __tile: tile, __pivot: pivot } = entity;
      const tileset = tilesetWith(json, tile?.tilesetUid);
      const image = tileset && this.#imageOf(tileset, place);
      if (!tile || !image) return [];
      const { tileRenderMode: mode = "FitInside", tileOpacity: opacity } =
        json.defs.entities.find(({ uid }) => uid === entity.defUid) ?? {};
      const box = boxOf(entity, { x: 0, y: 0 });
      const gid = this.#piece(image, [tile.x, tile.y, tile.w, tile.h]);
      const scale = { FitInside: Math.min(box.width / tile.w, box.height / tile.h), FullSizeUncropped: 1 }[
        mode
      ];
      if (typeof scale === "number") {
        const [width, height] = [tile.w * scale, tile.h * scale];
        const [x, y] = [box.x + pivot[0] * (box.width - width), box.y + pivot[1] * (box.height - height)];
        return { gid, x, y, width, height, opacity };
      }
      if (mode !== "Stretch" && (box.width !== tile.w || box.height !== tile.h))
        this.#canvas.warnings.add(
          `${place.at}: tiles of entities in the mode ${quote(mode)} are drawn stretched`,
        );
      return { gid, ...box, opacity };
    });
  }

  #imageOf({ relPath, identifier }: LdtkTileset, place: Place): string | undefined {
    if (!relPath)
      this.#canvas.warnings.add(
        `${place.at}: tileset ${quote(identifier)} has no image file, so its tiles are not drawn`,
      );
    return relPath;
  }

  #tile(tileset: LdtkTileset, image: string, src: readonly number[]): number {
    const { tileGridSize: side, padding: margin, spacing } = tileset;
    // Tiled's sheets have only whole tiles, where LDtk counts a part of one too.
    const [columns, rows] = [tileset.pxWid, tileset.pxHei].map((px) =>
      Math.floor((px - margin + spacing) / (side + spacing)),
    );
    const [column, row] = spotOf(tileset, src);
    const isWhole =
      [column, row].every((spot) => Number.isInteger(spot) && spot >= 0) && column < columns && row < rows;
    if (!isWhole) return this.#piece(image, [...src, side, side]);
    const sheet = { image, tilewidth: side, tileheight: side, margin, spacing };
    return (
      this.#once(`sheet ${tileset.uid}`, () => this.#canvas.addTileset(columns * rows, sheet)) +
      row * columns +
      column
    );
  }

  #piece(image: string, [x, y, width, height]: readonly number[]): number {
    const piece = { image, x, y, width, height };
    return this.#once(JSON.stringify(piece), () => this.#canvas.addTile(piece));
  }

  #color(color: string): number {
    return this.#once(`color ${color}`, () =>
      this.#canvas.addTile({ image: plainImage(color) }, { tilerendersize: "grid" }),
    );
  }

  #once(key: string, add: () => number): number {
    const gid = this.#gids.get(key) ?? add();
    this.#gids.set(key, gid);
    return gid;
  }
}
