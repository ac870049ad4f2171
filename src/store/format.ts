import type { PlayerRecord } from "../../rooms/players/player-store.js";

/** The layout of stored players, in every built-in store. Raise it only together with a tested migration. */
export const STORE_FORMAT_VERSION = 3;

export function unknownFormat(where: string, found: unknown): Error {
  return new Error(
    `${where} has store format ${found}, and this Truestep knows none above ${STORE_FORMAT_VERSION}: upgrade Truestep. Nothing was changed`,
  );
}

/** Whether writing this record would bring back older data, as a write that was delayed on its way would. */
export function isBehind({ dataVersion }: PlayerRecord, storedVersion: string | undefined): boolean {
  return dataVersion !== undefined && dataVersion < (storedVersion ?? "");
}
