import {
  GUEST_PREFIX,
  groupsOf,
  isClaimable,
  type PlayerStore,
  type PlayerWrite,
  type StoredPlayer,
} from "../../rooms/players/player-store.js";
import { isBehind } from "./format.js";

/** Keeps players for as long as the process runs. */
export function memoryStore(): PlayerStore {
  const players = new Map<string, StoredPlayer>();
  const isAllowed = ({ playerId, holder, record }: PlayerWrite): boolean => {
    const before = players.get(playerId);
    return before?.holder === holder && !isBehind(record, before.record?.dataVersion);
  };
  const apply = ({ playerId, holder, record, release }: PlayerWrite): void => {
    const { data, dataVersion } =
      record.data === undefined ? (players.get(playerId)?.record ?? record) : record;
    const kept = structuredClone(data === undefined ? record : { ...record, data, dataVersion });
    players.set(playerId, { record: kept, holder: release ? undefined : holder });
  };
  return {
    savesGroups: true,
    load: async (playerId) => ({ ...players.get(playerId) }),
    async claim(playerId, holder, onlyFrom) {
      const before = { ...players.get(playerId) };
      if (isClaimable(before, onlyFrom)) players.set(playerId, { ...before, holder });
      return before;
    },
    save: async (writes) =>
      groupsOf(writes).flatMap((group) => {
        const applied = group.every(isAllowed);
        if (applied) group.forEach(apply);
        return group.map(() => applied);
      }),
    async *list() {
      for (const [playerId, { record }] of players) if (record) yield [{ playerId, record }];
    },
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
