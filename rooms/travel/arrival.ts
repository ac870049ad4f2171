import type { ServerError } from "@colyseus/core";
import { pointBlocked } from "../../shared/map/line.js";
import { cellInWorld, type MapPosition, partNamed, positionOn } from "../../shared/map/parts.js";
import { nearestPlace, restingPlace } from "../../shared/map/place.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { type Cell, cellCenter, cellOf, type Point } from "../../shared/math/geometry.js";
import { pick } from "../../shared/math/random.js";
import { allowanceCap } from "../../shared/movement/track.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { LiveRecord } from "../players/live-record.js";
import { tryAgain } from "../players/takeover.js";
import type { Ticket } from "../players/ticket.js";
import type { WorldHost } from "../world/host.js";
import type { PlaceWish } from "../zone/placement.js";
import type { NewActor, Zone } from "../zone/zone.js";

/** Leaving just after a tick and joining just before the next loses no time, so this much is never credited. */
const UNCREDITED_ABSENCE_MS = 2 * TICK_MS;
/** How deep a wall may be in which the game had opened a doorway. */
const DOORWAY_TILES = 4;

/** A place that a player had, or one that a portal names. */
export type Entrance = (MapPosition & Pick<LiveRecord, "inDoorway">) | PlaceWish;

type Start = Pick<
  NewActor,
  "at" | "speed" | "allowance" | "profile" | "enteringProfile" | "lastDashTick" | "solid"
>;

/** Where a player comes into a room. Throws if their seat was reserved by an older record, as that would be a way to travel. */
export function entranceOf(
  { membership: { directory }, entryParts, random }: WorldHost,
  room: RoomAddress,
  { arrival, transfer, lastInstanceRoomId, lastTravelId }: Ticket,
  record: LiveRecord | undefined,
): Entrance {
  const inside = record?.instance;
  const travel = record?.travel;
  if (transfer?.inPlace && record) return inside ?? record;
  if (travel && travel.id !== (transfer?.id ?? lastTravelId)) throw elsewhere();
  if (travel && arrival) return arrival;
  if (inside?.roomId === room.roomId) return inside;
  if (room.instance !== undefined) throw elsewhere();
  // Matchmaking did not know of this instance, and so has not found it closed.
  if (inside && inside.roomId !== lastInstanceRoomId) throw elsewhere();
  if (record && directory.mapOf(record.map) === room.map) return record;
  if (record ? directory.has(record.map) : !directory.isEntry(room.map)) throw elsewhere();
  const parts = entryParts.filter((name) => directory.mapOf(name) === room.map);
  return parts.length > 0 ? { map: pick(parts, random) } : {};
}

function elsewhere(): ServerError {
  return tryAgain("this player is on another map; join again");
}

/** How a player starts on a map. Coming back refills neither the allowance nor a dash any faster than standing would. */
export function startOf(
  zone: Zone,
  host: WorldHost,
  entrance: Entrance,
  record: LiveRecord | undefined,
): Start {
  const { profile } = host;
  const speed = host.speedOn(zone.map);
  const place = { ...placeOf(zone, profile, entrance), speed, profile, solid: host.solid };
  if (!record) return { ...place, allowance: allowanceCap(speed) };
  const { allowance, sinceDashMs } = record;
  const absentMs = absenceMs(host, record);
  return {
    ...place,
    allowance: allowance + (speed * absentMs) / 1000,
    lastDashTick:
      sinceDashMs === undefined
        ? undefined
        : zone.simulation.tick - Math.floor((sinceDashMs + absentMs) / TICK_MS),
  };
}

/** 0 or less if the player has no root left. */
export function rootedMsOf(host: WorldHost, record: LiveRecord | undefined): number {
  return record?.rootedMs ? record.rootedMs - absenceMs(host, record) : 0;
}

/** Those that are over have 0 or less. */
export function shotCooldownsOf(
  host: WorldHost,
  record: LiveRecord | undefined,
): [kind: string, ms: number][] {
  return record?.shotCooldownsMs?.map(([kind, ms]) => [kind, ms - absenceMs(host, record)]) ?? [];
}

function absenceMs({ clock }: WorldHost, { savedAtMs }: LiveRecord): number {
  return Math.max(0, clock.unixMs() - savedAtMs - UNCREDITED_ABSENCE_MS);
}

/** The game gives a player their boat or their size in `onEnter`, so until then they may be where only those would fit. */
function placeOf(
  zone: Zone,
  profile: MovementProfile,
  entrance: Entrance,
): Pick<Start, "at" | "enteringProfile"> {
  const { grounds } = zone.simulation;
  const ground = grounds.for(profile);
  const wish: PlaceWish = "x" in entrance ? { map: entrance.map } : entrance;
  const cell = wish.cell && cellInWorld(partNamed(zone.map.parts, wish.map), wish.cell);
  const wanted = "x" in entrance ? positionOn(zone.map, entrance) : cell && cellCenter(cell.x, cell.y);
  const at = wanted && restingPlace(ground, wanted);
  if (at && !pointBlocked(ground, at)) return { at };
  const terrain = at && ground.terrain?.nameAt(cellOf(at).x, cellOf(at).y);
  const enteringProfile = { radius: 0, terrainSpeeds: terrain === undefined ? {} : { [terrain]: 1 } };
  if (at && !pointBlocked(grounds.for(enteringProfile), at)) return { at, enteringProfile };
  const besideDoor =
    at && "x" in entrance ? nearestPlace(ground, at, isDoorAt(zone, { ...entrance, ...at })) : undefined;
  return { at: besideDoor ?? zone.placeFor(wish, ground) };
}

/** A door is a cell that the game has closed, or one of the map's walls that it had opened for this player to stand in. */
function isDoorAt(
  { map, simulation }: Zone,
  place: Point & Pick<LiveRecord, "inDoorway">,
): (cell: Cell) => boolean {
  const start = cellOf(place);
  const depthCells = place.inDoorway ? DOORWAY_TILES * (map.cellsPerTile ?? 1) : 0;
  return ({ x, y }) =>
    map.grid.blocked(x, y)
      ? Math.abs(x - start.x) + Math.abs(y - start.y) < depthCells
      : simulation.grid.blocked(x, y);
}
