import type { Room } from "@colyseus/core";
import { internalsOf } from "./internals.js";

/**
 * Keeps a room out of lobbies and of Colyseus's own matchmaking, whatever the game sets later. That also holds
 * on a process that knows nothing of instances. `fixedMetadata` outlasts the game's `setMetadata` likewise.
 */
export function hideListing(room: Room, fixedMetadata: object): void {
  const listing = internalsOf(room)._listing;
  let metadata = { ...listing.metadata, ...fixedMetadata };
  const always = { enumerable: true, get: (): boolean => true, set: (): void => {} };
  Object.defineProperties(listing, {
    private: always,
    unlisted: always,
    locked: always,
    metadata: {
      enumerable: true,
      get: () => metadata,
      set(given: object): void {
        metadata = { ...given, ...fixedMetadata };
      },
    },
  });
}

/** Colyseus's `lock()` works through the listing alone. This has the room itself refuse the seats that `applies` picks. */
export function refuseSeatsWhileLocked(room: Room, applies: (joinOptions: unknown) => boolean): void {
  const internals = internalsOf(room);
  const stock = internals._reserveSeat;
  internals._reserveSeat = async (sessionId, joinOptions, ...rest): Promise<boolean> =>
    !(internals._lockedExplicitly && applies(joinOptions)) &&
    stock.call(room, sessionId, joinOptions, ...rest);
}
