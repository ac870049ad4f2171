import { positionByPart } from "../../shared/map/parts.js";
import { cellOf } from "../../shared/math/geometry.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { LiveRecord } from "../players/live-record.js";
import type { BoundTravel } from "../players/ticket.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** A player as they would come back. Nobody comes back onto the portal that they took. */
export function recordOf(zone: Zone, actor: ZoneActor, unixMs: number, travel?: BoundTravel): LiveRecord {
  const { tick } = zone.simulation;
  const { body, rootEndTick } = actor;
  const { lastDashTick } = body.motion;
  const own = actor.placeOnLeaving;
  const place = (travel && actor.beforePortal) || own;
  const cell = cellOf(place);
  // A spread would give each record a hidden class of its own.
  const { map, x, y } = positionByPart(zone.map, place);
  return {
    map,
    x,
    y,
    allowance: own.allowance,
    savedAtMs: unixMs,
    sinceDashMs: lastDashTick === undefined ? undefined : (tick - lastDashTick) * TICK_MS,
    shotCooldownsMs: actor.shotCooldownsMs,
    rootedMs: rootEndTick === undefined ? undefined : (rootEndTick - tick) * TICK_MS,
    inDoorway: zone.map.grid.blocked(cell.x, cell.y) || undefined,
    travel,
  };
}

/** The record of a player in an instance. Its own place stays where they entered from. */
export function recordInInstance(
  record: LiveRecord,
  { instance, roomId }: RoomAddress,
  enteredFrom: LiveRecord | undefined,
): LiveRecord {
  if (instance === undefined || !enteredFrom) return record;
  const inside = { map: record.map, instance, roomId, x: record.x, y: record.y };
  const { x, y, inDoorway } = enteredFrom;
  return { ...record, map: enteredFrom.map, x, y, inDoorway, instance: inside };
}
