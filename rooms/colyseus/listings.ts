import { type IRoomCache, matchMaker, RoomInternalState } from "@colyseus/core";
import { internalsOf } from "./internals.js";

/** Whether this process has that room, and it should be listed: it is neither opening nor closing. */
export function isRunning(roomId: string): boolean {
  const room = matchMaker.getLocalRoomById(roomId);
  return room !== undefined && internalsOf(room)._internalState === RoomInternalState.CREATED;
}

/** Writes a running room's listing again if the driver has an older one. Colyseus restores only those that are missing. */
export async function mendListing(stored: IRoomCache): Promise<void> {
  const actual = internalsOf(matchMaker.getLocalRoomById(stored.roomId))._listing;
  if (contentOf(stored) !== contentOf(actual)) await matchMaker.driver.persist(actual);
}

function contentOf(room: IRoomCache): string {
  return JSON.stringify([room.clients, room.locked, room.private, room.metadata]);
}
