import { randomUUID } from "node:crypto";
import { MessageType } from "../../shared/protocol/messages.js";
import { type CancelTimer, sleep } from "../../shared/time/clock.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import type { Lease } from "../players/lease.js";
import type { BoundTravel, Destination, Ticket, TravelTarget } from "../players/ticket.js";
import type { Sessions } from "../session/sessions.js";
import { messageFrame } from "../wire/frames.js";
import type { WorldHost } from "../world/host.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import { locate, seatForTransfer } from "./seats.js";
import { offMap } from "./targets.js";

/** A write that takes longer may only be waiting behind others, which wait for a disk. */
const SLOW_WRITE_MS = 100;

export interface Traveller {
  readonly actor: ZoneActor;
  readonly lease: Lease;
  readonly ticket: Ticket;
}

interface Departure {
  readonly traveller: Traveller;
  /** The target as it was asked for, to know a repeated call by. */
  readonly asked: string;
  /** A move to this room's twin binds nobody, and keeps their place. */
  readonly inPlace: boolean;
  readonly result: Promise<boolean>;
  readonly settle: (hasLeft: boolean) => void;
  readonly beganAtMs: number;
  travel: BoundTravel;
  /** The Transfer message, once there is a seat. */
  offer?: Uint8Array;
  /** A guest without a key has not taken their seat in time, and needs another. */
  isOverdue?: boolean;
  cancelTimeout?: CancelTimer;
}

export interface DeparturesOptions {
  readonly host: WorldHost;
  readonly address: RoomAddress;
  readonly sessions: Sessions;
  /** Takes a player off the map, and closes their connection so that they join again. */
  readonly sendAway: (actor: ZoneActor) => void;
}

/**
 * The players who are leaving a room. From the call on, their record names the destination, so however they get
 * off this map, they are next in the world there. Only a destination that cannot take them lets them stay.
 */
export class Departures {
  readonly #options: DeparturesOptions;
  readonly #byActor = new Map<ZoneActor, Departure>();

  constructor(options: DeparturesOptions) {
    this.#options = options;
  }

  /** Resolves to whether the player has gone. It takes the place of an earlier travel to somewhere else. */
  travel(traveller: Traveller, to: TravelTarget): Promise<boolean> {
    const { address, sessions, host } = this.#options;
    const { actor, lease } = traveller;
    // In `onExit`, a player may belong to another room already.
    if (lease.transfer?.takenBy || lease.isLost || lease.deleted) return Promise.resolve(false);
    const earlier = this.#byActor.get(actor);
    if (earlier && !earlier.inPlace && earlier.asked === JSON.stringify(to)) return earlier.result;
    const isHere =
      !("with" in to) &&
      host.membership.directory.mapOf(to.map) === address.map &&
      to.instance === address.instance;
    if (isHere && to.map === address.map && to.cell && !sessions.zone.map.grid.contains(to.cell.x, to.cell.y))
      throw offMap(to.cell, to.map);
    if (earlier) this.#end(earlier, false);
    if (!isHere) return this.#begin(traveller, { id: randomUUID(), to }, false);
    actor.teleport(sessions.zone.placeFor(to, actor.body.ground));
    return Promise.resolve(true);
  }

  /** Offers a player who is going nowhere else their own spot in another room of this map. */
  moveToTwin(traveller: Traveller, roomId: string): void {
    const { map, instance } = this.#options.address;
    if (!this.#byActor.has(traveller.actor))
      void this.#begin(traveller, { id: randomUUID(), to: { map, instance }, roomId }, true);
  }

  boundTravelOf(actor: ZoneActor): BoundTravel | undefined {
    const departure = this.#byActor.get(actor);
    return departure && !departure.inPlace ? departure.travel : undefined;
  }

  /** The offer may not have reached the client, and its seat may have expired. */
  reconnected(actor: ZoneActor): void {
    const departure = this.#byActor.get(actor);
    if (departure?.isOverdue) this.#offer(departure);
    else if (departure) this.#sendOffer(departure);
  }

  /** Call when a player is off the map, for whatever reason, and their lease has its last record. */
  removed({ actor, lease }: Traveller): void {
    const departure = this.#byActor.get(actor);
    if (departure) this.#end(departure, !lease.isLost && !lease.deleted);
  }

  #begin(traveller: Traveller, travel: BoundTravel, inPlace: boolean): Promise<boolean> {
    let settle!: Departure["settle"];
    const result = new Promise<boolean>((resolve) => {
      settle = resolve;
    });
    const beganAtMs = this.#options.host.clock.nowMs();
    const departure = {
      traveller,
      asked: JSON.stringify(travel.to),
      inPlace,
      result,
      settle,
      beganAtMs,
      travel,
    };
    this.#byActor.set(traveller.actor, departure);
    traveller.lease.transfer = { id: travel.id };
    traveller.actor.hold(true);
    this.#offer(departure);
    return result;
  }

  #offer(departure: Departure): void {
    departure.isOverdue = false;
    this.#startTimeout(departure);
    this.#findSeat(departure).catch((err) => !departure.offer && this.#fail(departure, err));
  }

  #startTimeout(departure: Departure): void {
    const { clock, limits } = this.#options.host;
    departure.cancelTimeout?.();
    departure.cancelTimeout = clock.after(limits.transferSeconds * 1000, () => this.#timedOut(departure));
  }

  #sendOffer({ traveller, offer }: Departure): void {
    if (offer) this.#options.sessions.sessionOf(traveller.actor)?.queue.push(offer);
  }

  async #findSeat(departure: Departure): Promise<void> {
    const { host, address } = this.#options;
    const { traveller, inPlace } = departure;
    const { id, to } = departure.travel;
    if ("with" in to) {
      const found = await locate(host, to.with);
      if (!found || found.roomId === address.roomId) return this.#end(departure, found !== undefined);
      departure.travel = { id, to: { map: found.map, instance: found.instance }, roomId: found.roomId };
    }
    await this.#checkStore(departure);
    if (!this.#isOpen(departure)) return;
    const transfer = { id, fromHolder: traveller.lease.holder, inPlace };
    const ticket = { ...traveller.ticket, arrival: departure.travel.to as Destination, transfer };
    const seat = await seatForTransfer(host, ticket, departure.travel.roomId);
    if (!this.#isOpen(departure)) return;
    departure.offer = messageFrame(MessageType.Transfer, Buffer.from(JSON.stringify(seat)));
    this.#sendOffer(departure);
  }

  /** Saves the destination. While the store fails, no other room could claim the player. */
  async #checkStore(departure: Departure): Promise<void> {
    const { leases, clock } = this.#options.host;
    const { lease } = departure.traveller;
    if (!lease.isStored || !this.#isOpen(departure)) return;
    const saving = leases.saver.saveNow(lease);
    let works = await Promise.race([saving, sleep(clock, SLOW_WRITE_MS)]);
    works ??= leases.saver.failing
      ? await saving
      : Boolean(await leases.store.load(lease.playerId as string));
    if (!works || leases.store.failing.has("claims")) throw new Error("the player store is failing");
  }

  #timedOut(departure: Departure): void {
    const { host, sendAway } = this.#options;
    const { actor, lease } = departure.traveller;
    const mayWait = host.clock.nowMs() - departure.beganAtMs <= host.limits.reconnectSeconds * 1000;
    if (!departure.offer)
      this.#fail(
        departure,
        new Error(`the destination did not answer within ${host.limits.transferSeconds * 1000} ms`),
      );
    else if (departure.inPlace) this.#end(departure, false);
    // A guest without a key has no next login, so they get as long as a dropped connection does.
    else if (!lease.isStored && mayWait) this.#keepWaiting(departure);
    else sendAway(actor);
  }

  #keepWaiting(departure: Departure): void {
    departure.isOverdue = true;
    if (this.#options.sessions.sessionOf(departure.traveller.actor)) this.#offer(departure);
    else this.#startTimeout(departure);
  }

  #fail(departure: Departure, err: unknown): void {
    if (!this.#isOpen(departure)) return;
    const { map, instance } = departure.travel.to as Partial<Destination>;
    this.#options.host.log.warn({ err, map, instance }, "a transfer failed; the player stays");
    this.#end(departure, false);
  }

  #isOpen(departure: Departure): boolean {
    return this.#byActor.get(departure.traveller.actor) === departure;
  }

  #end(departure: Departure, hasLeft: boolean): void {
    if (!this.#isOpen(departure)) return;
    const { actor, lease } = departure.traveller;
    this.#byActor.delete(actor);
    departure.cancelTimeout?.();
    if (!lease.transfer?.takenBy) lease.transfer = undefined;
    actor.hold(false);
    if (actor.present && lease.isStored) this.#options.host.leases.saver.saveSoon(lease);
    departure.settle(hasLeft);
  }
}
