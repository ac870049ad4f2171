import type { GameMap } from "../shared/map/game-map.js";
import type { Random } from "../shared/math/random.js";
import type { Counters } from "./base/counters.js";
import type { Limits } from "./base/limits.js";
import type { Log } from "./base/log.js";
import type { Channels } from "./matchmaking/channels.js";
import type { Roster } from "./players/leases.js";
import type { Zone } from "./zone/zone.js";

/** A room of this process, as the server around it sees it. */
export interface RunningRoom {
  readonly roomId: string;
  readonly map: GameMap;
  readonly channel: number;
  readonly zone: Zone;
  readonly patchIntervalTicks: number;
  /** On the world's clock. */
  readonly lastTickAtMs: number;
  /** Stops ticking and takes every player off the map. */
  stop(): void;
}

/** Told of every room of this process. Recording and metrics hang on it. */
export interface RoomObserver {
  /** Before the game has done anything in it. */
  opened?(room: RunningRoom): void;
  /** After the work for one or more due ticks, sending included. */
  ticked?(room: RunningRoom, durationMs: number): void;
  closed?(room: RunningRoom): void;
}

/** What the rooms of one world share in a process. */
export interface WorldHost {
  readonly maps: ReadonlyMap<string, GameMap>;
  /** Where new players may begin. Never empty. */
  readonly entries: readonly string[];
  readonly speed: number;
  readonly aoiBlockCells: number;
  readonly encoding: "tuned" | "stock";
  readonly overloadHandling: boolean;
  readonly limits: Limits;
  readonly log: Log;
  readonly nowMs: () => number;
  readonly random: Random;
  readonly roster: Roster;
  readonly channels: Channels;
  /** By map. */
  readonly counters: ReadonlyMap<string, Counters>;
  readonly rooms: Set<RunningRoom>;
  readonly observers: RoomObserver[];
}
