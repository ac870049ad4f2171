import type { Properties } from "../../../shared/map/map-object.js";
import { MapError, type Place } from "../map-error.js";
import type { ReadOptions } from "../options.js";
import { Flags } from "../tiled/flags.js";
import { INT_GRID, namesCollision } from "../tiled/layer-rules.js";
import { PropertySet, typedValue } from "../tiled/properties.js";
import type { TiledLayer } from "../tiled/schema.js";
import { foldName, printable, quoteAll } from "../wording.js";
import { type Canvas, layerOf, offsetOf, tileLayerOf } from "./canvas.js";
import type { LayerDefinition, LdtkLayer, LdtkProject } from "./schema.js";

interface Value {
  readonly value: number;
  /** One without a name is called after its layer, as in `Ground_2`. */
  readonly name: string;
  readonly isNamed: boolean;
  readonly group: string;
  readonly color?: string;
}

export function describeValue(definition: LayerDefinition, value: number): Value {
  const { intGridValues, intGridValuesGroups, identifier } = definition;
  const own = intGridValues.find((each, index) => (each.value ?? index + 1) === value);
  const group = intGridValuesGroups.find(({ uid }) => uid === own?.groupUid)?.identifier ?? "";
  return {
    value,
    name: own?.identifier || `${identifier}_${value}`,
    isNamed: !!own?.identifier,
    group,
    color: own?.color,
  };
}

/** Those that a layer defines. */
export function valuesOf(definition: LayerDefinition): Value[] {
  return definition.intGridValues.map(({ value }, index) => describeValue(definition, value ?? index + 1));
}

/** A layer's values, row by row on its own grid. */
export function valuesIn(
  { intGridCsv, __cWid: width, __cHei: height }: LdtkLayer,
  place: Place,
): readonly number[] {
  if (!intGridCsv)
    throw new MapError(place, 'it has no "intGridCsv"; open the project in LDtk 1.0 or later and save it');
  if (intGridCsv.length !== width * height)
    throw new MapError(
      place,
      `it has ${intGridCsv.length} values, but ${width}x${height} needs ${width * height}`,
    );
  const bad = intGridCsv.findIndex((value) => typeof value !== "number" || value >>> 0 !== value);
  if (bad < 0) return intGridCsv as number[];
  const at = `row ${Math.floor(bad / width) + 1}, column ${(bad % width) + 1}`;
  throw new MapError(
    place,
    `${at}: ${printable(JSON.stringify(intGridCsv[bad]).slice(0, 20))} is not an IntGrid value, which is a whole number from 0`,
  );
}

/** The side of a tile: the finest grid that has walls, or else of any IntGrid, or else of tiles. */
export function tileSideOf({ defs, defaultGridSize }: LdtkProject, options: ReadOptions): number {
  const intGrids = defs.layers.filter(({ __type }) => __type === "IntGrid");
  const withWalls = intGrids.filter((definition) =>
    valuesOf(definition)
      .flatMap(({ name, group }) => [definition.identifier, group, name])
      .some((each) => namesCollision(options, each, true) !== undefined),
  );
  const [best] = [withWalls, intGrids, defs.layers.filter(({ __type }) => __type !== "Entities")].filter(
    (layers) => layers.length > 0,
  );
  return best?.reduce((least, { gridSize }) => Math.min(least, gridSize), Infinity) ?? defaultGridSize;
}

/**
 * Makes a tile layer of each value that is used, in groups named as in LDtk, so that the rules for Tiled's
 * layers judge them. A named value that is no wall is a terrain.
 */
export function intGridLayers(
  canvas: Canvas,
  layer: LdtkLayer,
  definition: LayerDefinition,
  place: Place,
  options: ReadOptions,
): TiledLayer[] {
  const nameForGame = layer.__identifier;
  const isWall = (name: string): boolean => namesCollision(options, name, true) !== undefined;
  const flags = new Flags(options.collisionProperties, () => {});
  const plain: TiledLayer[] = [];
  const described: TiledLayer[] = [];
  const doubtful: string[] = [];
  for (const [number, tiles] of tilesByValue(canvas, layer, place)) {
    const { value, name, isNamed, group } = describeValue(definition, number);
    const given = givenFor(options, name);
    const isOwnWall = isNamed && isWall(name);
    const blocks = given ? flags.trueIn(given, place.at) : isOwnWall || isWall(group) || isWall(nameForGame);
    if (blocks && !given && isNamed && !isOwnWall && !isWall(group)) doubtful.push(name);
    const terrain = !blocks && (isNamed || given) ? [{ name: "terrain", value: name }] : [];
    const properties = (given ?? PropertySet.NONE).over(
      PropertySet.of([{ name: "value", value }, ...terrain]),
    );
    const gid = canvas.addTile({ class: isNamed ? name : "", properties }, { name: nameForGame });
    for (let index = 0; index < tiles.length; index++) tiles[index] *= gid;
    // What the game has described is not judged by its names.
    const own = tileLayerOf(given || (!isNamed && !isWall(name)) ? "" : name, tiles, {
      nameForGame,
      class: INT_GRID,
    });
    if (given) described.push(own);
    else plain.push(group ? layerOf("group", group, { layers: [own], class: INT_GRID }) : own);
  }
  if (doubtful.length > 0 && definition.intGridValues.length > 1) {
    canvas.warnings.add(
      `${place.at}: all its values are walls, ${quoteAll(doubtful)} too; rename the layer, or describe those that are not in the option intGrid`,
    );
  }
  return [layerOf("group", nameForGame, { layers: plain, class: INT_GRID }), ...described];
}

function givenFor({ intGrid = {} }: ReadOptions, name: string): PropertySet | undefined {
  const given: Properties | undefined = Object.entries(intGrid).find(
    ([key]) => foldName(key) === foldName(name),
  )?.[1];
  return (
    given &&
    PropertySet.of(
      Object.entries(given).map(([key, value]) => ({ name: key, value: typedValue(undefined, value) })),
    )
  );
}

/** For each value, 1 on the tiles whose middles have it. */
function tilesByValue(canvas: Canvas, layer: LdtkLayer, place: Place): Map<number, Uint32Array> {
  const values = valuesIn(layer, place);
  const { tilePx, width, height } = canvas;
  const { __gridSize: gridPx, __cWid: columns, __cHei: rows } = layer;
  const offset = offsetOf(layer);
  const byValue = new Map<number, Uint32Array>();
  for (let y = 0; y < height; y++) {
    const row = Math.floor(((y + 0.5) * tilePx - offset.y) / gridPx);
    for (let x = 0; x < width && row >= 0 && row < rows; x++) {
      const column = Math.floor(((x + 0.5) * tilePx - offset.x) / gridPx);
      const value = column >= 0 && column < columns ? values[row * columns + column] : 0;
      if (value === 0) continue;
      const tiles = byValue.get(value) ?? canvas.newTiles(place);
      byValue.set(value, tiles);
      tiles[y * width + x] = 1;
    }
  }
  if ([gridPx, offset.x, offset.y].some((px) => px % tilePx !== 0) && values.some((value) => value !== 0)) {
    canvas.warnings.add(
      `${place.at}: its grid of ${gridPx} px, offset by (${offset.x}, ${offset.y}), does not lie on the tiles of ${tilePx} px, so each tile takes the value at its middle`,
    );
  }
  return new Map([...byValue].sort(([a], [b]) => a - b));
}
