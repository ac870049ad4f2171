import type { GameMap, TileGeometry } from "../../shared/map/game-map.js";
import type { MapObject } from "../../shared/map/map-object.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import type { Point } from "../../shared/math/geometry.js";
import { mapFault } from "../zone/map-check.js";

type OptionalField = "name" | "portals" | "tiles";

/** Only `x` and `y` are needed. It is a point without a size, and a rectangle without `contains`. */
type GeneratedObject = Point & Partial<MapObject>;

/** A map that a generator returns. It is named after the generator, whatever `name` says. */
export type GeneratedMap = Omit<GameMap, OptionalField | "objects"> &
  Partial<Pick<GameMap, OptionalField>> & { readonly objects?: readonly GeneratedObject[] };

/** Makes the map of one instance. */
export type MapGenerator = (instance: string) => GeneratedMap | Promise<GeneratedMap>;

const NO_PORTALS: GameMap["portals"] = [];
const PLAIN_TILES: TileGeometry = {
  orientation: "orthogonal",
  tileWidthPx: 32,
  tileHeightPx: 32,
  originXPx: 0,
};

export function checkedGenerators(
  given: Readonly<Record<string, MapGenerator>>,
  mapNames: readonly string[],
): Map<string, MapGenerator> {
  for (const [name, generator] of Object.entries(given)) {
    if (typeof generator !== "function") throw new TypeError(`the generator "${name}" must be a function`);
    if (mapNames.includes(name)) throw new RangeError(`a map and a generator are both named "${name}"`);
  }
  return new Map(Object.entries(given));
}

/** What a generator returned, as a map that a room can run on. Throws if it is not one. */
export function checkedMap(name: string, made: GeneratedMap, profile: MovementProfile): GameMap {
  // What is no list of objects, or no map at all, is left for the check to name.
  const map = (
    Array.isArray(made?.objects) ? { ...made, objects: made.objects.map(wholeObject) } : made
  ) as GameMap;
  const fault = mapFault(map, profile);
  if (fault) throw new Error(`the generator returned a bad map: ${fault}`);
  const { grid, portals = NO_PORTALS, tiles = PLAIN_TILES } = map;
  // The generator may go on to draw the next instance on the same grid.
  return { ...map, name, grid: grid.share(), portals, tiles };
}

function wholeObject(given: GeneratedObject, index: number): MapObject {
  const { x, y, width = 0, height = 0, id = index + 1, name = "", layer = "", properties = {} } = given;
  const inRectangle = (point: Point): boolean =>
    point.x >= x && point.x < x + width && point.y >= y && point.y < y + height;
  const { class: className = "", contains = inRectangle } = given;
  return { ...given, id, name, class: className, layer, x, y, width, height, properties, contains };
}
