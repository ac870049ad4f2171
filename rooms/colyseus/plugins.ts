import type { Room } from "@colyseus/core";
import { setupRoomPlugins } from "@colyseus/core/RoomPlugin";

/**
 * Colyseus adds plugins' hooks to a class only after it has made the class's first room. A room with
 * `onUncaughtException` has bound its hooks by then, and would run without its plugins. So that room
 * serves only to prepare the class.
 */
export function constructWithPlugins(roomClass: new () => Room): Room {
  const room = new roomClass();
  if (room.plugins === undefined || Object.hasOwn(roomClass, "__pluginLayout")) return room;
  setupRoomPlugins(room as unknown as Parameters<typeof setupRoomPlugins>[0]);
  return new roomClass();
}
