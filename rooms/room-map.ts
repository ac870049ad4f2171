import type { GameMap } from "../shared/map/game-map.js";

const DEFAULTS = { objects: Object.freeze([]), tileProperties: () => ({}), cellsPerTile: 1 };
const FIELDS = Object.keys(DEFAULTS) as (keyof typeof DEFAULTS)[];

/** A map as a room has it. What one that is made in code may leave out is always there. */
export type RoomMap = GameMap & Required<Pick<GameMap, "objects" | "tileProperties" | "cellsPerTile">>;

const copiesOfFrozen = new WeakMap<GameMap, GameMap>();

/** A game may compare `this.map` with its own object, so the defaults are put on that, without being enumerable. */
export function roomMap(given: GameMap): RoomMap {
  if (given.objects && given.tileProperties && given.cellsPerTile) return given as RoomMap;
  const map = Object.isExtensible(given) ? given : (copiesOfFrozen.get(given) ?? { ...given });
  if (map !== given) copiesOfFrozen.set(given, map);
  for (const field of FIELDS) {
    if (map[field] === undefined)
      Object.defineProperty(map, field, { value: DEFAULTS[field], writable: true, configurable: true });
  }
  return map as RoomMap;
}
