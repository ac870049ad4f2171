import { isClaimable, type PlayerStore, type StoredPlayer } from "../../rooms/players/player-store.js";

/** Keeps players for as long as the process runs. */
export function memoryStore(): PlayerStore {
  const players = new Map<string, StoredPlayer>();
  return {
    load: async (playerId) => ({ ...players.get(playerId) }),
    async claim(playerId, holder, onlyFrom) {
      const before = { ...players.get(playerId) };
      if (isClaimable(before, onlyFrom)) players.set(playerId, { ...before, holder });
      return before;
    },
    save: async (writes) =>
      writes.map(({ playerId, holder, record, release }) => {
        if (players.get(playerId)?.holder !== holder) return false;
        players.set(playerId, { record: structuredClone(record), holder: release ? undefined : holder });
        return true;
      }),
    close: async () => {},
  };
}
