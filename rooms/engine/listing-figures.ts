import type { Room } from "@colyseus/core";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Log } from "../base/log.js";
import { INSTANCE_CHANNEL } from "../matchmaking/listing.js";
import type { Zone } from "../zone/zone.js";

const INTERVAL_TICKS = 2 * TICK_HZ;
/** In a cluster each write goes to Redis. */
const IDLE_INTERVAL_TICKS = 10 * TICK_HZ;
/** Instances are many, so one is written only for a new count, or a time that differs by both of these. */
const NOTABLE_TICK_MS = 0.5;
const NOTABLE_TICK_SHARE = 0.25;

interface Figures {
  readonly players: number;
  readonly npcs: number;
  readonly tickMs: number;
}

/** What the monitor shows beside a room, kept in its metadata. */
export class ListingFigures {
  readonly #room: Room;
  readonly #zone: Zone;
  readonly #channel: number;
  readonly #log: Log;
  #ticks = 0;
  #workMs = 0;

  constructor(room: Room, zone: Zone, channel: number, log: Log) {
    this.#room = room;
    this.#zone = zone;
    this.#channel = channel;
    this.#log = log;
  }

  /** The game's own metadata, with the figures. */
  metadata(): Figures {
    const tickMs = this.#ticks > 0 ? Number((this.#workMs / this.#ticks).toFixed(2)) : 0;
    const players = this.#zone.viewers.length;
    const npcs = this.#zone.actors.size - players;
    return { ...this.#room.metadata, channel: this.#channel, players, npcs, tickMs };
  }

  /** Counts some ticks, and writes the listing if that is due. */
  update(ticks: number, workMs: number): void {
    this.#ticks += ticks;
    this.#workMs += workMs;
    if (this.#ticks < INTERVAL_TICKS || (this.#ticks < IDLE_INTERVAL_TICKS && this.#isListedAsEmpty()))
      return;
    const metadata = this.metadata();
    this.#ticks = this.#workMs = 0;
    if (this.#channel === INSTANCE_CHANNEL && isMuchTheSame(metadata, this.#room.metadata)) return;
    this.#room
      .setMetadata(metadata)
      .catch((err) => this.#log.warn({ err }, "a room's listing could not be updated"));
  }

  #isListedAsEmpty(): boolean {
    const { players, npcs } = this.#room.metadata ?? {};
    return players === 0 && this.#zone.viewers.length === 0 && npcs === this.#zone.actors.size;
  }
}

function isMuchTheSame({ players, npcs, tickMs }: Figures, listed: Figures): boolean {
  const notableMs = Math.max(NOTABLE_TICK_MS, NOTABLE_TICK_SHARE * tickMs);
  return players === listed.players && npcs === listed.npcs && Math.abs(tickMs - listed.tickMs) < notableMs;
}
