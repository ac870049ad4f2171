import type { Client, IRoomCache, Room } from "@colyseus/core";

/** The private members of a Colyseus 0.18 room that this folder relies on. Each needs a row in `private-members.ts`. */
export interface RoomInternals {
  _listing: IRoomCache;
  _internalState: number;
  _lockedExplicitly: boolean;
  _onMessage(client: Client, frame: Buffer): void;
  _reserveSeat(sessionId: string, ...rest: unknown[]): Promise<boolean>;
  _reservedSeats: Record<string, [options: unknown, auth: unknown, taken: boolean, reconnecting: boolean]>;
  _reservedSeatTimeouts: Record<string, NodeJS.Timeout>;
  _simulationInterval: unknown;
  _inputController: { readonly options: { tickRate?: number; subSteps?: number } } | undefined;
  _autoDisposeTimeout: NodeJS.Timeout | undefined;
  resetAutoDisposeTimeout(seconds?: number): void;
}

export function internalsOf(room: Room): RoomInternals {
  return room as unknown as RoomInternals;
}
