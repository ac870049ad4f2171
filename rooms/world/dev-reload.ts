import { CloseCode, matchMaker } from "@colyseus/core";
import { excludeFromRestoring } from "../colyseus/dev-mode.js";
import type { PlayerStore } from "../players/player-store.js";
import type { WorldHost } from "./host.js";

export interface ReloadableWorld {
  readonly host: WorldHost;
  readonly store: PlayerStore;
  openRooms(): Promise<void>;
  close(): Promise<void>;
}

/** The Vite dev server runs the app's code again after each edit, in the same process, and closes nothing. */
let current: ReloadableWorld | undefined;

/** Closes the world of the app's previous run, and saves its players. Returns whether there was one. */
export async function closeEarlierWorld(nextStore: PlayerStore): Promise<boolean> {
  if (!current) return false;
  const { host, store, close } = current;
  const closingRooms = [...host.rooms].map(({ roomId }) =>
    matchMaker.getLocalRoomById(roomId)?.disconnect(CloseCode.MAY_TRY_RECONNECT),
  );
  await Promise.all(closingRooms).finally(close);
  if (store !== nextStore) await store.close();
  return true;
}

/** Opens the world's rooms again after each of devMode's reloads. Returns a function that ends this. */
export function followReloads(world: ReloadableWorld): () => void {
  const { mapNames, log } = world.host;
  let restores = 0;
  const stopExcluding = excludeFromRestoring(
    (name) => mapNames.has(name),
    async () => {
      if (++restores > 1)
        log.warn({}, "the world keeps its old code: call mountWorld at the top level of the server's entry");
      await world
        .openRooms()
        .catch((err) => log.error({ err }, "the maps could not be opened after a reload"));
    },
  );
  current = world;
  return () => {
    if (current !== world) return;
    current = undefined;
    stopExcluding();
  };
}
