// Travel, from a portal to the other room's first state:
//   targets.ts     where a portal or the game's `travel` leads
//   departures.ts  the old room binds the player to that, holds them still, and offers their client a seat
//   seats.ts       finds that seat, or at their next login a new one
//   record.ts      what goes along; the new room gets it from the old one's lease, by players/takeover.ts
//   arrival.ts     where and how they start there
import type { Portal } from "../../shared/map/game-map.js";
import type { Cell } from "../../shared/math/geometry.js";
import { holds } from "../../shared/pathfinding/avoid.js";
import type { Directory } from "../cluster/directory.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { TravelTarget } from "../players/ticket.js";

const MAX_INSTANCE_LENGTH = 256;
/** Control characters, and lone surrogates, which would not come back from a store as they went in. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;

/** Where a portal leads, given what `onPortal` returned. One within a map stays within the room. */
export function portalTarget(
  directory: Directory,
  from: RoomAddress,
  portal: Portal,
  answer: unknown,
): TravelTarget {
  const isTarget = typeof answer === "object" && answer !== null && ("map" in answer || "with" in answer);
  if (isTarget) return answer as TravelTarget;
  const { map, spawn } = portal;
  // The other map may have been reloaded with fewer cells, and the portal has to go on working.
  const cell = portal.cell && mayHaveCell(directory, map, portal.cell) ? portal.cell : undefined;
  return { map, cell, spawn, instance: directory.mapOf(map) === from.map ? from.instance : undefined };
}

/** A copy with only what a record may keep. Throws if nobody could ever go there. */
export function checkedTarget(directory: Directory, to: TravelTarget): TravelTarget {
  if (typeof to !== "object" || to === null)
    throw new TypeError(`a destination must be an object such as { map: "town" }; got ${JSON.stringify(to)}`);
  if ("with" in to) {
    if (typeof to.with !== "string" || to.with === "")
      throw new TypeError("`with` must be a player's playerId, which a guest without a key does not have");
    if ("map" in to || "instance" in to) throw new TypeError("travel to a map or with a player, not both");
    return { with: to.with };
  }
  const { map, instance, cell, spawn } = to;
  if (!directory.knows(map)) throw new RangeError(`there is no map named "${map}"`);
  if (instance === undefined) {
    if (!directory.has(map)) throw new RangeError(`"${map}" is generated, so travel there needs an instance`);
  } else if (typeof instance !== "string") {
    throw new TypeError(`an instance must be text; got ${typeof instance}`);
  } else if (instance === "" || instance.length > MAX_INSTANCE_LENGTH || UNPRINTABLE.test(instance)) {
    throw new RangeError(
      `an instance must be 1 to ${MAX_INSTANCE_LENGTH} characters, with no control characters`,
    );
  }
  if (cell && !mayHaveCell(directory, map, cell)) throw offMap(cell, map);
  if (spawn != null && typeof spawn !== "string")
    throw new TypeError(`a spawn must be text; got ${typeof spawn}`);
  return { map, instance, cell: cell ? { x: cell.x, y: cell.y } : undefined, spawn };
}

export function offMap({ x, y }: Cell, map: string): RangeError {
  return new RangeError(`(${x}, ${y}) is not a cell of the map "${map}"`);
}

/** The size of a map that has yet to be generated is not known. */
function mayHaveCell(directory: Directory, map: string, cell: Cell): boolean {
  const bounds = directory.boundsOf(map);
  return Number.isInteger(cell.x) && Number.isInteger(cell.y) && (!bounds || holds(bounds, cell));
}
