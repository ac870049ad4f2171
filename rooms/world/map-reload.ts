import type { GameMap } from "../../shared/map/game-map.js";
import { AreaIndex } from "../zone/area-index.js";
import { mapFault, nameGivenTwice } from "../zone/map-check.js";
import type { WorldHost } from "./host.js";

/** Has every room of the map on this process take it up. If it rejects, nothing has changed in any. */
export async function reloadMap(host: WorldHost, map: GameMap): Promise<void> {
  // The caller may be a hook, in the middle of a tick.
  await Promise.resolve();
  const previous = checkedPrevious(host, map);
  const rooms = [...host.rooms].filter((room) => room.map.name === map.name);
  const reloads = rooms.map((room) => {
    try {
      return room.planReload(map);
    } catch (cause) {
      throw refusal(map, (cause as Error).message);
    }
  });

  AreaIndex.forget(map);
  host.maps.set(map.name, map);
  host.membership.directory.mapChanged(map);
  rooms.forEach((room, index) => {
    for (const observer of host.observers) observer.reloading?.(room);
    reloads[index]();
    for (const observer of host.observers) observer.reloaded?.(room);
  });
  // Last, since the game's code for one room may reach into another.
  for (const room of rooms) room.reportReload(previous);
}

function checkedPrevious({ maps, generators, profile }: WorldHost, map: GameMap): GameMap {
  if (typeof map?.name !== "string")
    throw new TypeError("reloadMap() needs a map, such as loadMap() returns");
  if (generators.has(map.name)) throw refusal(map, "it is generated");
  const previous = maps.get(map.name);
  if (!previous) throw refusal(map, "no map of that name is served, and adding one takes a restart");
  const fault = map.portals && map.tiles ? mapFault(map, profile) : "it needs portals and tiles";
  if (fault) throw refusal(map, fault);
  const twice = nameGivenTwice([...new Map(maps).set(map.name, map).values()], generators.keys());
  if (twice !== undefined) throw refusal(map, `two maps or parts would be named "${twice}"`);
  if ((map.cellsPerTile ?? 1) !== (previous.cellsPerTile ?? 1))
    throw refusal(map, "another cellsPerTile would change what every position means, and takes a restart");
  return previous;
}

function refusal({ name }: GameMap, why: string): RangeError {
  return new RangeError(`the map "${name}" was not reloaded: ${why}`);
}
