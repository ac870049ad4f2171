import { matchMaker } from "@colyseus/core";
import type { GameMap } from "../../shared/map/game-map.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import { type Clock, withDeadline } from "../../shared/time/clock.js";
import type { Limits } from "../base/limits.js";
import { placeOf } from "../cluster/room-index.js";
import { checkedMap, type MapGenerator } from "./generators.js";

/** What a map's room is created with. It may travel to another process, as JSON. */
export interface CreateOptions {
  readonly channel: number;
  /** How long `onReady` may take, and a generator before it. */
  readonly readyMs: number;
  readonly instance?: string;
}

/** `declined` is from a process that is starting, stopping or full of instances, or stands for one that does not answer. */
export type Outcome = "open" | "declined" | { readonly failure: string };

export interface RoomAddress {
  readonly map: string;
  readonly instance?: string;
  readonly roomId: string;
}

export interface LocalRoom {
  readonly roomId: string;
  readonly map: GameMap;
  readonly instance: string | undefined;
  readonly zone: { readonly actors: ReadonlyMap<string, unknown> };
}

export interface LocalRoomsOptions {
  readonly rooms: ReadonlySet<LocalRoom>;
  readonly generators: ReadonlyMap<string, MapGenerator>;
  readonly profile: MovementProfile;
  readonly limits: Limits;
  readonly clock: Clock;
}

/** Opens rooms on this process, and says who is in which. */
export class LocalRooms {
  readonly #options: LocalRoomsOptions;
  /** The instances that are being opened, by key. They count towards `maxInstances`. */
  readonly #opening = new Map<string, Promise<Outcome>>();

  constructor(options: LocalRoomsOptions) {
    this.#options = options;
  }

  addressOf(sessionId: string): RoomAddress | undefined {
    for (const { map, instance, roomId, zone } of this.#options.rooms)
      if (zone.actors.has(sessionId)) return { map: map.name, instance, roomId };
    return undefined;
  }

  async open(map: string, options: CreateOptions): Promise<Outcome> {
    if (options.instance === undefined) return this.#create(map, options);
    const key = placeOf(map, options.instance);
    let opening = this.#opening.get(key);
    if (!opening) {
      if (this.#isFull()) return "declined";
      opening = this.#create(map, options).finally(() => this.#opening.delete(key));
      this.#opening.set(key, opening);
    }
    return opening;
  }

  #isFull(): boolean {
    const { rooms, limits } = this.#options;
    if (rooms.size + this.#opening.size < limits.maxInstances) return false;
    const keys = new Set(this.#opening.keys());
    for (const { map, instance } of rooms) if (instance !== undefined) keys.add(placeOf(map.name, instance));
    return keys.size >= limits.maxInstances;
  }

  async #create(map: string, options: CreateOptions): Promise<Outcome> {
    const isStopping = (): boolean => matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN;
    if (isStopping()) return "declined";
    try {
      await matchMaker.handleCreateRoom(map, { ...options, generated: await this.#generate(map, options) });
      return "open";
    } catch (error) {
      return isStopping() ? "declined" : { failure: String((error as Error | undefined)?.message ?? error) };
    }
  }

  async #generate(map: string, { instance, readyMs }: CreateOptions): Promise<GameMap | undefined> {
    const { generators, clock, profile } = this.#options;
    const generate = generators.get(map);
    if (!generate || instance === undefined) return undefined;
    const made = generate(instance);
    // A map that is there at once is checked at once, before the generator can be called again.
    const isPromise = typeof (made as Partial<Promise<unknown>> | undefined)?.then === "function";
    const awaited = isPromise
      ? await withDeadline(clock, Promise.resolve(made), readyMs, "the generator")
      : made;
    return checkedMap(map, awaited as Awaited<typeof made>, profile);
  }
}
