import type { matchMaker, Room } from "@colyseus/core";
import { internalsOf } from "./internals.js";

export type Seat = matchMaker.ISeatReservation;

/** Colyseus counts characters for its answer's Content-Length, which cuts off a name that is not ASCII. */
export function withAsciiName(seat: Seat): Seat {
  return /^[ -~]*$/.test(seat.name) ? seat : { ...seat, name: encodeURIComponent(seat.name) };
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
