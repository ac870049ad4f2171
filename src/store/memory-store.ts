import {
  GUEST_PREFIX,
  isClaimable,
  type PlayerStore,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { isBehind } from "./format.js";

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
        const before = players.get(playerId);
        if (before?.holder !== holder || isBehind(record, before.record?.dataVersion)) return false;
        const { data, dataVersion } = record.data === undefined ? (before.record ?? record) : record;
        const kept = structuredClone(data === undefined ? record : { ...record, data, dataVersion });
        players.set(playerId, { record: kept, holder: release ? undefined : holder });
        return true;
      }),
    deleteHeld: async (playerId, holder) =>
      players.get(playerId)?.holder === holder && players.delete(playerId),
    async expireGuests(savedBeforeMs) {
      const sizeBefore = players.size;
      for (const [playerId, { record }] of players)
        if (playerId.startsWith(GUEST_PREFIX) && record && record.savedAtMs < savedBeforeMs)
          players.delete(playerId);
      return sizeBefore - players.size;
    },
    close: async () => {},
  };
}
