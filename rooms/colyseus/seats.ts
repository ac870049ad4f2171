import type { matchMaker, Room } from "@colyseus/core";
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
