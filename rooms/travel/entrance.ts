import { ServerError } from "@colyseus/core";
import { pointBlocked } from "../../shared/map/line.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { cellCenter, cellOf, type Point } from "../../shared/math/geometry.js";
import { allowanceCap } from "../../shared/movement/track.js";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { LiveRecord } from "../players/lease.js";
import type { PlayerRecord } from "../players/player-store.js";
import type { Ticket } from "../players/ticket.js";
import type { WorldHost } from "../world/host.js";
import type { PlaceWish } from "../zone/placement.js";
import type { NewActor, Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** Leaving just after a tick and joining just before the next loses no time, so this much is never credited. */
const UNCREDITED_ABSENCE_MS = 2 * TICK_MS;
/** Stands for never, which JSON has no number for. */
const LONG_AGO_MS = 2 ** 40;

/** A place that a player had, or one that a portal names. */
export type Entrance = Point | PlaceWish;

type Start = Pick<NewActor, "at" | "speed" | "allowance" | "profile" | "enteringProfile" | "lastDashTick">;

/** Where a player comes into a room. Throws if their seat was reserved by an older record, as that would be a way to travel. */
export function entranceOf(
  { membership: { directory } }: WorldHost,
  room: RoomAddress,
  { transfer, lastInstanceRoomId }: Ticket,
  record: PlayerRecord | undefined,
): Entrance {
  const inside = record?.instance;
  if (transfer) {
    if (transfer.to.instance !== room.instance) throw elsewhere();
    return transfer.inPlace && record ? (inside ?? record) : transfer.to;
  }
  if (inside?.roomId === room.roomId) return inside;
  if (room.instance !== undefined) throw elsewhere();
  // Matchmaking did not know of this instance, and so has not found it closed.
  if (inside && inside.roomId !== (lastInstanceRoomId ?? inside.roomId)) throw elsewhere();
  if (record?.map === room.map) return record;
  if (record ? !directory.isGone(record.map) : !directory.isEntry(room.map)) throw elsewhere();
  return {};
}

function elsewhere(): ServerError {
  return new ServerError(JoinErrorCode.TryAgain, "this player is on another map; join again");
}

/** The record of a player in an instance. Its own place stays where they entered from. */
export function recordInInstance(
  record: LiveRecord,
  { map, instance, roomId }: RoomAddress,
  enteredFrom: PlayerRecord | undefined,
): LiveRecord {
  if (instance === undefined || !enteredFrom) return record;
  const inside = { map, instance, roomId, x: record.x, y: record.y };
  return { ...record, map: enteredFrom.map, x: enteredFrom.x, y: enteredFrom.y, instance: inside };
}

/** How a player starts on a map. Coming back refills neither the allowance nor a dash any faster than standing would. */
export function startOf(
  zone: Zone,
  host: WorldHost,
  entrance: Entrance,
  record: LiveRecord | undefined,
): Start {
  const { profile, clock } = host;
  const speed = host.speedOn(zone.map);
  const place = { ...placeOf(zone, profile, entrance), speed, profile };
  if (!record) return { ...place, allowance: allowanceCap(speed) };
  const absentMs = Math.max(0, clock.unixMs() - record.savedAtMs - UNCREDITED_ABSENCE_MS);
  // The store does not keep the time of the last dash, so that may have been the moment of leaving.
  const sinceDashMs = (record.sinceDashMs ?? 0) + absentMs;
  return {
    ...place,
    allowance: record.allowance + (speed * absentMs) / 1000,
    lastDashTick: zone.simulation.tick - Math.floor(sinceDashMs / TICK_MS),
  };
}

export function recordOf({ body }: ZoneActor, map: string, tick: number, unixMs: number): LiveRecord {
  const { x, y, allowance } = body.now(tick);
  const sinceDashMs = Math.min((tick - (body.motion.lastDashTick ?? -Infinity)) * TICK_MS, LONG_AGO_MS);
  return { map, x, y, allowance, savedAtMs: unixMs, sinceDashMs };
}

/** The game gives a player their boat or their size in `onEnter`, so until then they may be where only those would fit. */
function placeOf(
  zone: Zone,
  profile: MovementProfile,
  entrance: Entrance,
): Pick<Start, "at" | "enteringProfile"> {
  const { grounds } = zone.simulation;
  const ground = grounds.for(profile);
  const wish: PlaceWish = "x" in entrance ? {} : entrance;
  const at =
    "x" in entrance ? { x: entrance.x, y: entrance.y } : wish.cell && cellCenter(wish.cell.x, wish.cell.y);
  if (at && !pointBlocked(ground, at)) return { at };
  const terrain = at && ground.terrain?.nameAt(cellOf(at).x, cellOf(at).y);
  const enteringProfile = { radius: 0, terrainSpeeds: terrain === undefined ? {} : { [terrain]: 1 } };
  if (at && !pointBlocked(grounds.for(enteringProfile), at)) return { at, enteringProfile };
  return { at: zone.placeFor(wish, ground) };
}
