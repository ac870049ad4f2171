import type { ArtLayer, ArtManifest } from "../../../shared/art/manifest.js";
import type { GameMap, TileGeometry } from "../../../shared/map/game-map.js";
import { cellInWorld, type MapPart, partAt, partNamed } from "../../../shared/map/parts.js";
import { unitsToPixels } from "../../../shared/map/tiles.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { Picture } from "../loaded-map.js";
import { type Extent, middleCellOf } from "../scale.js";
import { extentOf, type Layer, listLayers } from "../tiled/layers.js";
import { Project } from "../tiled/project.js";
import { geometryOf } from "../tiled/read.js";
import type { TiledLayer, TiledMap } from "../tiled/schema.js";
import { quote } from "../wording.js";
import { overlap } from "../world/overlaps.js";
import { ChunkCutter, type Placing } from "./chunks.js";
import { parseColor } from "./colors.js";
import type { ImageReader } from "./images.js";
import { type Look, visibleLayers } from "./layers.js";
import { TileObjectReader } from "./objects.js";
import { SpriteTable } from "./sprites.js";

type Style = Pick<ArtManifest, "leftwards" | "upwards" | "background">;

/** Makes one picture of a map, or of a world's parts. Their layers are shared where they look alike. */
export class Painter {
  readonly #map: GameMap;
  readonly #cellsPerTile: number;
  readonly #warnings: string[];
  readonly #tiles: TileGeometry;
  readonly #extent: Extent;
  readonly #table: SpriteTable;
  readonly #cutter: ChunkCutter;
  readonly #layers: ArtLayer[] = [];
  readonly #layerKeys: string[] = [];
  /** For each part so far, the first layer above all of its own. */
  readonly #tops = new Map<MapPart, number>();
  #style: Style | undefined;

  constructor(map: GameMap, images: ImageReader, warnings: string[]) {
    const { grid, tiles, cellsPerTile = 1 } = map;
    this.#map = map;
    this.#cellsPerTile = cellsPerTile;
    this.#warnings = warnings;
    this.#tiles = {
      orientation: tiles.orientation,
      tileWidthPx: tiles.tileWidthPx * cellsPerTile,
      tileHeightPx: tiles.tileHeightPx * cellsPerTile,
      originXPx: 0,
    };
    this.#extent = {
      origin: { x: grid.origin.x / cellsPerTile, y: grid.origin.y / cellsPerTile },
      width: grid.width / cellsPerTile,
      height: grid.height / cellsPerTile,
    };
    this.#table = new SpriteTable(this.#tiles, images);
    this.#cutter = new ChunkCutter(this.#extent, this.#tiles);
  }

  add({ file, name, document }: Picture): void {
    const part = partNamed(this.#map.parts, name);
    const warn = (text: string): void =>
      void this.#warnings.push(part ? `part ${quote(name)}: ${text}` : text);
    document.warnings?.forEach(warn);
    const layers = listLayers(file, document);
    // For its limits.
    extentOf(file, document, layers);
    this.#style ??= styleOf(document);
    const draw = this.#drawing(file, document, this.#placingOf(part));
    const under = [...this.#tops].filter(([other]) => part && overlap(part, other));
    let lowest = Math.max(0, ...under.map(([, top]) => top));
    // Loading the map has given the project's warnings.
    for (const [layer, look] of visibleLayers(layers, new Project(file, this.#table.linked))) {
      lowest = draw(layer, look, lowest);
      for (const feature of undrawnFeatures(layer.source)) warn(`${layer.place.at}: ${feature} is not drawn`);
    }
    if (part) this.#tops.set(part, lowest);
  }

  finish(): { described: Omit<ArtManifest, "version">; chunks: Map<string, Uint8Array> } {
    if (this.#table.hasGaps) this.#warnings.push("some visible tiles have no image, and are not drawn");
    const chunks = this.#cutter.finish();
    const described = {
      tiles: this.#tiles,
      cellsPerTile: this.#cellsPerTile,
      ...this.#extent,
      ...(this.#style as Style),
      tilesets: this.#table.tilesets,
      sprites: this.#table.sprites,
      layers: this.#layers,
      objectReachPx: this.#cutter.objectReachPx,
      largeObjects: this.#cutter.largeObjects,
    };
    return { described, chunks };
  }

  /** What draws a document's layer no lower than an index, and returns the lowest for the next. */
  #drawing(
    file: string,
    map: TiledMap,
    placing: Placing,
  ): (layer: Layer, look: Look, lowest: number) => number {
    const table = this.#table;
    const { offset } = placing;
    const cornerPx = unitsToPixels(this.#tiles, { x: offset.x * GRID_SIZE, y: offset.y * GRID_SIZE });
    const renumber = table.renumbering(file, map.tilesets);
    const objectReader = new TileObjectReader(file, this.#tiles, table, renumber);
    // Spares decoding the layers of a map that is all walls.
    const tilesHaveImages = table.hasImages(file, map.tilesets);
    return (layer, look, lowest) => {
      const { source } = layer;
      const atPx: Point = { x: look.offsetPx.x + cornerPx.x, y: look.offsetPx.y + cornerPx.y };
      if (source.type === "tilelayer") {
        const fill = (index: number): boolean =>
          tilesHaveImages && this.#cutter.addTiles(index, layer, renumber, placing);
        return this.#fillLayer({ kind: "tiles", ...look }, lowest, fill);
      }
      if (source.type === "imagelayer") {
        // The editor places it from the left of the whole picture, which on an isometric map is not tile (0, 0).
        const offsetPx = { x: atPx.x + source.x - geometryOf(file, map).originXPx, y: atPx.y + source.y };
        const image = table.image(file, source);
        const repeats = { repeatX: source.repeatx, repeatY: source.repeaty };
        return this.#fillLayer(
          { kind: "image", ...look, offsetPx, image, ...repeats },
          lowest,
          () => !!image,
        );
      }
      return this.#fillLayer({ kind: "objects", ...look }, lowest, (index) => {
        const objects = objectReader.objectsOn(source, index, atPx);
        for (const object of objects)
          this.#cutter.addObject(object, table.reachPx(object.tile, object.width, object.height));
        return objects.length > 0;
      });
    };
  }

  #fillLayer(layer: ArtLayer, lowest: number, fill: (index: number) => boolean): number {
    const key = JSON.stringify(layer);
    const alike = this.#layerKeys.indexOf(key, lowest);
    const index = alike < 0 ? this.#layers.length : alike;
    if (!fill(index)) return lowest;
    this.#layers[index] = layer;
    this.#layerKeys[index] = key;
    return index + 1;
  }

  /** A part's border is not drawn over the ground that players walk on next door. */
  #placingOf(part: MapPart | undefined): Placing {
    const { grid, parts = [] } = this.#map;
    const zero = cellInWorld(part, { x: 0, y: 0 });
    const offset = { x: zero.x / this.#cellsPerTile, y: zero.y / this.#cellsPerTile };
    const near = parts.filter((other) => part && overlap(part, other));
    if (near.length <= 1) return { offset };
    const isCovered = (x: number, y: number): boolean => {
      const cell = middleCellOf({ x, y }, this.#cellsPerTile);
      return !grid.blocked(cell.x, cell.y) && partAt(near, cell) !== part;
    };
    return { offset, isCovered };
  }
}

function styleOf({ renderorder, backgroundcolor }: TiledMap): Style {
  return {
    leftwards: renderorder?.startsWith("left") ?? false,
    upwards: renderorder?.endsWith("up") ?? false,
    background: parseColor(backgroundcolor),
  };
}

function undrawnFeatures({ parallaxx = 1, parallaxy = 1, mode = "normal", objects }: TiledLayer): string[] {
  return [
    (parallaxx !== 1 || parallaxy !== 1) && "its parallax",
    mode !== "normal" && "its blend mode",
    objects.some(({ text, visible }) => text && visible !== false) && "its text",
  ].filter((feature) => feature !== false);
}
