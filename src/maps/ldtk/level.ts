import type { MapObject } from "../../../shared/map/map-object.js";
import { type Cell, GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import type { ReadOptions } from "../options.js";
import type { TiledLayer, TiledMap } from "../tiled/schema.js";
import { foldName, quote } from "../wording.js";
import { Canvas, layerOf, tileLayerOf } from "./canvas.js";
import type { Entities } from "./entities.js";
import { intGridLayers } from "./int-grid.js";
import type { Level, OpenProject } from "./project.js";
import type { LdtkLayer } from "./schema.js";
import { RuledTiles } from "./tiles.js";

export interface LevelContext {
  readonly project: OpenProject;
  readonly entities: Entities;
  readonly tilePx: number;
  readonly options: ReadOptions;
}

export interface RuledLevel {
  readonly document: TiledMap;
  /** If it has fields: an object that has them and covers it, on the served map. No rule looks at that. */
  readonly object?: MapObject;
  readonly warnings: readonly string[];
}

/** A level as the rules for Tiled's maps read it. `corner` is the tile of the served map at its top-left. */
export function levelForRules(context: LevelContext, level: Level, corner: Cell): RuledLevel {
  const { project, entities, tilePx, options } = context;
  const content = project.contentOf(level);
  const canvas = new Canvas(project.file, content, tilePx);
  const tiles = new RuledTiles(canvas, project.json);
  const tileUnits = options.cellsPerTile * GRID_SIZE;
  const toUnits = ({ x, y }: Point): Point => ({
    x: (corner.x + x / tilePx) * tileUnits,
    y: (corner.y + y / tilePx) * tileUnits,
  });

  const convert = (layer: LdtkLayer): TiledLayer[] => {
    const { __identifier: name, __type: type, visible } = layer;
    const place = { file: project.file, at: `layer ${quote(name)}` };
    if (type === "Entities")
      return [
        layerOf("objectgroup", name, { objects: entities.objectsOn(level, layer, canvas, place, toUnits) }),
      ];
    if (!["IntGrid", "Tiles", "AutoLayer"].includes(type)) {
      canvas.warnings.add(`${place.at}: layers of type ${quote(type)} are not read`);
      return [];
    }
    // What rules have painted is only a picture, such as the shadows beside the walls of "Collisions".
    const isJudged = type === "Tiles" || (type === "AutoLayer" && isGiven(name));
    const painted = tiles
      .layersOf(layer, place)
      .map((data) => tileLayerOf(isJudged ? name : "", data, { nameForGame: name, visible }));
    if (type !== "IntGrid") return isJudged && painted.length === 0 ? [layerOf("group", name, {})] : painted;
    return [...intGridLayers(canvas, layer, project.definitionOf(layer, place), place, options), ...painted];
  };
  const isGiven = (name: string): boolean =>
    options.collisionLayers.some((given) => foldName(given) === foldName(name));
  const layers = content.layerInstances.toReversed().flatMap(convert);

  const gridPx = project.json.defaultGridSize;
  const fields = entities.propertiesOf(content.fieldInstances, canvas, "the level", (x, y) =>
    toUnits({ x: (x + 0.5) * gridPx, y: (y + 0.5) * gridPx }),
  );
  const [width, height] = [canvas.width * tileUnits, canvas.height * tileUnits];
  const whole = {
    id: 0,
    name: level.name,
    class: "Level",
    layer: "",
    ...toUnits({ x: 0, y: 0 }),
    width,
    height,
  };
  return {
    document: canvas.finish(layers, content.__bgColor, fields.record),
    object: fields.list.length > 0 ? covering({ ...whole, properties: fields.record }) : undefined,
    warnings: [...canvas.warnings],
  };
}

function covering(box: Omit<MapObject, "contains">): MapObject {
  return {
    ...box,
    contains: ({ x, y }) => x >= box.x && y >= box.y && x < box.x + box.width && y < box.y + box.height,
  };
}
