import type { GameMap } from "../../shared/map/game-map.js";
import type { MovementProfile } from "../../shared/map/profile.js";
import type { Steps } from "../../shared/map/steps.js";
import type { Random } from "../../shared/math/random.js";
import type { Clock } from "../../shared/time/clock.js";
import type { Counters } from "../base/counters.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import type { RecurringTask } from "../cluster/recurring-task.js";
import type { Channels } from "../matchmaking/channels.js";
import type { MapGenerator } from "../matchmaking/generators.js";
import type { Instances } from "../matchmaking/instances.js";
import type { MergeableRoom } from "../matchmaking/listing-upkeep.js";
import type { RoomOpener } from "../matchmaking/room-opener.js";
import type { Leases } from "../players/leases.js";
import type { SharedTimers } from "../timing/shared-timers.js";
import type { SendThreads } from "../wire/send-threads.js";
import type { Zone } from "../zone/zone.js";
import type { RecentInstances } from "./recent-instances.js";

/** A room of this process, as the server around it sees it. */
export interface RunningRoom extends MergeableRoom {
  readonly map: GameMap;
  readonly instance: string | undefined;
  readonly zone: Zone;
  readonly patchIntervalTicks: number;
  /** By the world's `nowMs`. */
  readonly lastTickAtMs: number;
  /** Throws if the room cannot take up the map. Otherwise the function that it returns does so. */
  planReload(map: GameMap): () => void;
  /** Tells the game that it has. */
  reportReload(previous: GameMap): void;
  /** Stops ticking and takes every player off the map. */
  stop(): void;
}

/** Told of every room of this process. Recording and metrics hang on it. */
export interface RoomObserver {
  /** Before the game has done anything in it. */
  opened?(room: RunningRoom): void;
  /** After the work for one or more due ticks, sending included. */
  ticked?(room: RunningRoom, durationMs: number): void;
  /** Just before and just after it takes up a reloaded map, with nothing else in between. */
  reloading?(room: RunningRoom): void;
  reloaded?(room: RunningRoom): void;
  closed?(room: RunningRoom): void;
}

/** What the rooms of one world share in a process. */
export interface WorldHost {
  /** As they are now. Only `reloadMap` changes them. */
  readonly maps: Map<string, GameMap>;
  readonly generators: ReadonlyMap<string, MapGenerator>;
  /** Those of `maps` and of `generators`. */
  readonly mapNames: ReadonlySet<string>;
  /** Where new players may begin. Never empty. */
  readonly entries: readonly string[];
  /** The parts of those that were named as entries. New players on their worlds begin on one of them. */
  readonly entryParts: readonly string[];
  /** Units a second, until the game says otherwise. */
  speedOn(map: GameMap): number;
  /** For players and NPCs, until the game says otherwise. */
  readonly profile: MovementProfile;
  readonly solid: boolean;
  /** For the maps that have none of their own. */
  readonly steps: Steps | undefined;
  aoiBlockCellsOn(map: GameMap): number;
  readonly maxRewindMs: number;
  readonly overloadHandling: boolean;
  readonly limits: Limits;
  readonly log: Log;
  /** For every timer, and the time of day. */
  readonly clock: Clock;
  /** What ticks and rates are measured by: the clock's own time, unless the game has given another. */
  readonly nowMs: () => number;
  readonly random: Random;
  readonly leases: Leases;
  readonly opener: RoomOpener;
  readonly channels: Channels;
  readonly instances: Instances;
  readonly recentInstances: RecentInstances;
  readonly membership: Membership;
  /** Repairs the list of rooms, and merges duplicates. */
  readonly upkeep: RecurringTask;
  /** For the full ticks of rooms without clients. */
  readonly sharedTimers: SharedTimers;
  readonly sendThreads: SendThreads;
  /** By map. */
  readonly counters: ReadonlyMap<string, Counters>;
  readonly rooms: Set<RunningRoom>;
  readonly observers: RoomObserver[];
}
