import { matchMaker, type Room } from "@colyseus/core";
import { hideListing, refuseSeatsWhileLocked } from "../colyseus/private-room.js";
import { hasClientsOrSeats } from "../colyseus/seats.js";
import { INSTANCE_CHANNEL } from "../matchmaking/listing.js";
import type { Ticket } from "../players/ticket.js";
import type { WorldHost } from "./host.js";

/** Keeps an instance's room private, and closes it when it has been empty for `instanceSeconds`. */
export class InstanceLifetime {
  readonly #room: Room;
  readonly #host: WorldHost;
  #closesAtMs: number | undefined;

  constructor(room: Room, host: WorldHost, instance: string) {
    this.#room = room;
    this.#host = host;
    hideListing(room, { channel: INSTANCE_CHANNEL, instance });
    refuseSeatsWhileLocked(room, (options) => Boolean((options as { ticket?: Ticket })?.ticket?.transfer));
  }

  /** While the room stays empty, `update` has nothing to do before this. */
  get updateAtMs(): number {
    return this.#closesAtMs ?? Number.NEGATIVE_INFINITY;
  }

  /** Call once a full tick, from when the room is ready. */
  update(): void {
    // Until Redis has taken its listing, the room can be neither found nor closed.
    if (!matchMaker.getLocalRoomById(this.#room.roomId)) return;
    const { nowMs, limits, log } = this.#host;
    const { instanceSeconds, transferSeconds } = limits;
    // Whoever it was opened for has yet to ask for a seat.
    this.#closesAtMs ??= nowMs() + Math.max(instanceSeconds, transferSeconds) * 1000;
    if (hasClientsOrSeats(this.#room)) this.#closesAtMs = nowMs() + instanceSeconds * 1000;
    else if (nowMs() >= this.#closesAtMs)
      this.#room.disconnect().catch((err) => log.error({ err }, "a room could not be closed"));
  }
}
