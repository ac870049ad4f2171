import type { GameMap, TileGeometry } from "../../shared/map/game-map.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { mapFault } from "../zone/map-check.js";

type OptionalField = "name" | "portals" | "tiles";

/** A map that a generator returns. It is named after the generator, whatever `name` says. */
export type GeneratedMap = Omit<GameMap, OptionalField> & Partial<Pick<GameMap, OptionalField>>;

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
  const fault = mapFault(made, profile);
  if (fault) throw new Error(`the generator returned a bad map: ${fault}`);
  const { grid, portals = NO_PORTALS, tiles = PLAIN_TILES } = made;
  // The generator may go on to draw the next instance on the same grid.
  return { ...made, name, grid: grid.share(), portals, tiles };
}
