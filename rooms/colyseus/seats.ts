import { type matchMaker, Room, RoomInternalState } from "@colyseus/core";
import type { SeatNotes } from "../../shared/protocol/messages.js";
import { internalsOf } from "./internals.js";

export type Seat = matchMaker.ISeatReservation & SeatNotes;

/** Colyseus counts characters for its answer's Content-Length, which cuts off a name that is not ASCII. */
export function withAsciiName(seat: Seat): Seat {
  return /^[ -~]*$/.test(seat.name) ? seat : { ...seat, name: encodeURIComponent(seat.name) };
}

/** A connection that has dropped keeps a seat for as long as it may come back. */
export function hasClientsOrSeats(room: Room): boolean {
  return room.clients.length > 0 || Object.keys(internalsOf(room)._reservedSeats).length > 0;
}

/** Every client, on whichever process it asked, has a seat reserved before the room hears of it. */
export function beforeEachSeat(room: Room, run: () => void): void {
  const internals = internalsOf(room);
  const { _reserveSeat: reserveSeat } = internals;
  internals._reserveSeat = (...seat): Promise<boolean> => {
    run();
    return reserveSeat.apply(room, seat);
  };
}

/**
 * Colyseus lists all the reserved seats twice for each new one, so a rush of joins costs its square. This counts
 * them only when the room could be full. A game's own `hasReachedMaxClients` is left alone.
 */
export function countSeatsOnlyNearTheLimit(room: Room): void {
  const stock = Room.prototype.hasReachedMaxClients;
  if (room.hasReachedMaxClients !== stock) return;
  const internals = internalsOf(room);
  let mostSeats = 0;
  beforeEachSeat(room, () => mostSeats++);
  room.hasReachedMaxClients = (): boolean => {
    if (internals._internalState === RoomInternalState.DISPOSING) return true;
    if (room.clients.length + mostSeats < room.maxClients) return false;
    const seats = Object.keys(internals._reservedSeats).length;
    // One may be on its way in.
    mostSeats = seats + 1;
    return room.clients.length + seats >= room.maxClients;
  };
}

/** A room that is shutting down waits for every seat that was reserved and not taken, for up to 15 s. */
export function cancelUnusedSeats(room: Room): void {
  const { _reservedSeats: seats, _reservedSeatTimeouts: timeouts } = internalsOf(room);
  for (const [sessionId, [, , taken, reconnecting]] of Object.entries(seats)) {
    if (taken || reconnecting) continue;
    clearTimeout(timeouts[sessionId]);
    delete timeouts[sessionId];
    delete seats[sessionId];
  }
}
