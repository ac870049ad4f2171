import { CloseCode, isDevMode, matchMaker, type Room } from "@colyseus/core";

// In devMode, Colyseus restores each room after a reload from its state and its seats. Neither says where
// anyone is, so a map's room opens afresh instead, and its players come back from the player store.

/** The hash in Colyseus's presence that lists the rooms to restore. */
const HISTORY_KEY = "roomhistory";

interface HistoryEntry {
  readonly roomName: string;
  readonly clientOptions?: { readonly channel?: number };
  readonly cache?: unknown;
}

/** What `onCacheRoom` returned, until the room's successor has opened. */
const caches = new Map<string, unknown>();
const keyOf = (map: string, channel: number): string => `${channel}:${map}`;

/**
 * Keeps the maps' rooms from being restored. `onRestore` is called whenever Colyseus is about to restore
 * the others: as it starts to listen, and after each reload. Returns a function that ends this.
 */
export async function excludeFromRestoring(
  isMap: (name: string) => boolean,
  onRestore: () => Promise<void>,
): Promise<() => void> {
  const { presence } = matchMaker;
  const { hgetall } = presence;
  const otherRooms = async (): Promise<Record<string, string>> => {
    const history = { ...(await hgetall.call(presence, HISTORY_KEY)) };
    for (const [roomId, text] of Object.entries(history)) {
      const { roomName, clientOptions, cache } = JSON.parse(text) as HistoryEntry;
      if (!isMap(roomName)) continue;
      delete history[roomId];
      // An open room stays listed, or Colyseus would not call its `onCacheRoom`.
      if (await matchMaker.getRoomById(roomId)) continue;
      if (cache !== undefined) caches.set(keyOf(roomName, clientOptions?.channel ?? 1), cache);
      await presence.hdel(HISTORY_KEY, roomId);
    }
    return history;
  };
  await otherRooms();
  presence.hgetall = async (key): Promise<Record<string, string>> => {
    if (key !== HISTORY_KEY) return hgetall.call(presence, key);
    const history = await otherRooms();
    await onRestore();
    return history;
  };
  return () => {
    presence.hgetall = hgetall;
  };
}

/** Closes a room as a reload does. */
export async function closeForReload(room: Room, channel: number): Promise<void> {
  const cache = room.onCacheRoom?.();
  if (cache !== undefined) caches.set(keyOf(room.roomName, channel), JSON.parse(JSON.stringify(cache)));
  await room.disconnect(CloseCode.SERVER_SHUTDOWN);
}

/** Gives a room what its predecessor cached, if anything. */
export function restoreCache(room: Room, channel: number): void {
  const key = keyOf(room.roomName, channel);
  const cache = caches.get(key);
  if (caches.delete(key)) room.onRestoreRoom?.(cache);
}

/** Colyseus's code for a reload has the SDK try again and again to resume a session that is over. */
export function closeCodeFor(code: number | undefined): number | undefined {
  return isDevMode && code === CloseCode.MAY_TRY_RECONNECT ? CloseCode.SERVER_SHUTDOWN : code;
}
