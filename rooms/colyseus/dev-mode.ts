import { CloseCode, isDevMode, matchMaker, type Room } from "@colyseus/core";
import { getRoomRestoreListKey } from "@colyseus/core/utils/DevMode";

// In devMode, Colyseus restores each room after a reload from its state and its seats. Neither says where
// anyone is, so a map's room opens afresh instead, and its players come back from the player store.

/** What each `onCacheRoom` returned, until the room's successor opens. devMode keeps presence through a restart. */
const CACHES_KEY = "truestep:room-caches";

/**
 * Keeps the maps' rooms from being restored. `onRestore` is called whenever Colyseus is about to restore
 * the others: as it starts to listen, and after each reload. Returns a function that ends this.
 */
export function excludeFromRestoring(
  isMap: (name: string) => boolean,
  onRestore: () => Promise<void>,
): () => void {
  const { presence } = matchMaker;
  const { hgetall } = presence;
  presence.hgetall = async (key): Promise<Record<string, string>> => {
    if (key !== getRoomRestoreListKey()) return hgetall.call(presence, key);
    for (const [roomId, entry] of Object.entries(await hgetall.call(presence, key)))
      if (isMap(JSON.parse(entry).roomName)) await presence.hdel(key, roomId);
    await onRestore();
    return hgetall.call(presence, key);
  };
  return () => {
    presence.hgetall = hgetall;
  };
}

/** Whether a room that is disconnected with this code is being reloaded. */
export function isReload(closeCode: number | undefined): boolean {
  return isDevMode && closeCode === CloseCode.MAY_TRY_RECONNECT;
}

export async function saveCache(room: Room, channel: number): Promise<void> {
  const cache = JSON.stringify(room.onCacheRoom?.());
  if (cache !== undefined) await matchMaker.presence.hset(CACHES_KEY, cacheField(room, channel), cache);
}

/** Gives a room what its predecessor cached, if anything. */
export async function restoreCache(room: Room, channel: number): Promise<void> {
  if (!isDevMode) return;
  const { presence } = matchMaker;
  const cache = await presence.hget(CACHES_KEY, cacheField(room, channel));
  if (!cache) return;
  await presence.hdel(CACHES_KEY, cacheField(room, channel));
  room.onRestoreRoom?.(JSON.parse(cache));
}

function cacheField({ roomName }: Room, channel: number): string {
  return `${channel}:${roomName}`;
}
