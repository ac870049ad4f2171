import type { GameMap } from "../shared/map/game-map.js";
import { withParts } from "../shared/map/parts.js";

const DEFAULTS = { objects: Object.freeze([]), tileProperties: () => ({}), cellsPerTile: 1 };
const FIELDS = ["objects", "tileProperties", "cellsPerTile", "parts", "partAt"] as const;

/** A map as a room has it. What one that is made in code may leave out is always there. */
export type RoomMap = GameMap & Required<Pick<GameMap, (typeof FIELDS)[number]>>;

const copiesOfFrozen = new WeakMap<GameMap, GameMap>();

/** A game may compare `this.map` with its own object, so the defaults are put on that, without being enumerable. */
export function roomMap(given: GameMap): RoomMap {
  if (FIELDS.every((field) => given[field])) return given as RoomMap;
  const map = Object.isExtensible(given) ? given : (copiesOfFrozen.get(given) ?? { ...given });
  if (map !== given) copiesOfFrozen.set(given, map);
  const defaults = { ...DEFAULTS, ...withParts(map.parts) };
  for (const field of FIELDS) {
    if (map[field] === undefined)
      Object.defineProperty(map, field, { value: defaults[field], writable: true, configurable: true });
  }
  return map as RoomMap;
}
