import { matchMaker, type Room } from "@colyseus/core";
import { hideListing, refuseSeatsWhileLocked } from "../colyseus/private-room.js";
import { hasClientsOrSeats } from "../colyseus/seats.js";
import { INSTANCE_CHANNEL } from "../matchmaking/listing.js";
import type { Ticket } from "../players/ticket.js";
import type { WorldHost } from "./host.js";
import type { VisitedInstance } from "./recent-instances.js";

/** Keeps an instance's room private, and closes it when it has been empty for `instanceSeconds`, or is abandoned. */
export class InstanceLifetime implements VisitedInstance {
  readonly visitors = new Set<string>();
  readonly #room: Room;
  readonly #host: WorldHost;
  #closesAtMs: number | undefined;
  #isAbandoned = false;

  constructor(room: Room, host: WorldHost, instance: string) {
    this.#room = room;
    this.#host = host;
    hideListing(room, { channel: INSTANCE_CHANNEL, instance });
    refuseSeatsWhileLocked(room, (options) => Boolean((options as { ticket?: Ticket })?.ticket?.arrival));
  }

  /** While the room stays empty, `update` has nothing to do before this. */
  get updateAtMs(): number {
    return this.#closesAtMs ?? Number.NEGATIVE_INFINITY;
  }

  entered({ playerId, visit }: Ticket): void {
    this.#isAbandoned = false;
    this.#host.recentInstances.noteVisit(playerId ?? visit, this);
  }

  abandoned(): void {
    this.#isAbandoned = true;
    this.update();
  }

  closed(): void {
    this.#host.recentInstances.closed(this);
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
    else if (this.#isAbandoned || nowMs() >= this.#closesAtMs)
      this.#room.disconnect().catch((err) => log.error({ err }, "a room could not be closed"));
  }
}
