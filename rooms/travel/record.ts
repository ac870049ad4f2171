import { positionByPart } from "../../shared/map/parts.js";
import { cellOf } from "../../shared/math/geometry.js";
import { stepStartAt } from "../../shared/movement/stepping.js";
import { lastWaypoint } from "../../shared/movement/track.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { LiveRecord } from "../players/live-record.js";
import type { BoundTravel } from "../players/ticket.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** A player as they would come back. Leaving cuts no push short, and nobody comes back onto the portal that they took. */
export function recordOf(zone: Zone, actor: ZoneActor, unixMs: number, travel?: BoundTravel): LiveRecord {
  const { tick } = zone.simulation;
  const { body, rootEndTick } = actor;
  const { track, lastDashTick } = body.motion;
  const now = body.now(tick);
  // The end of a step that has only begun would be ground gained for nothing.
  const own = body.ground.steps ? stepStartAt(track, tick) : now;
  const place = actor.beingPushed ? lastWaypoint(track) : (travel && actor.beforePortal) || own;
  const cell = cellOf(place);
  // A spread would give each record a hidden class of its own.
  const { map, x, y } = positionByPart(zone.map, place);
  return {
    map,
    x,
    y,
    allowance: now.allowance,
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
