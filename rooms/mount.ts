import { isDevMode, matchMaker, Room } from "@colyseus/core";
import { CELLS_PER_TILE, type GameMap } from "../shared/map/game-map.js";
import { directionsOf, Ground } from "../shared/map/ground.js";
import { DEFAULT_PROFILE } from "../shared/map/profile.js";
import { checkSteps, type Steps } from "../shared/map/steps.js";
import type { Random } from "../shared/math/random.js";
import type { Clock } from "../shared/time/clock.js";
import { Counters } from "./base/counters.js";
import { DEFAULT_AOI_BLOCK_CELLS, DEFAULT_MAX_REWIND_MS, DEFAULT_SPEED } from "./base/defaults.js";
import { type Limits, resolveLimits } from "./base/limits.js";
import { createLog, type Log, throttled } from "./base/log.js";
import { systemClock } from "./base/system-clock.js";
import { Directory } from "./cluster/directory.js";
import { Membership } from "./cluster/membership.js";
import { RecurringTask } from "./cluster/recurring-task.js";
import { checkPrivateMembers } from "./colyseus/check-members.js";
import { surviveRedisFailures } from "./colyseus/redis.js";
import { checkNamesAreFree, defineMapRoom } from "./colyseus/room-types.js";
import { provideWebSocketGlobal } from "./colyseus/websocket-global.js";
import { MapRoom } from "./map-room.js";
import { Channels } from "./matchmaking/channels.js";
import { installGate } from "./matchmaking/gate.js";
import { checkedGenerators, type MapGenerator } from "./matchmaking/generators.js";
import { Instances } from "./matchmaking/instances.js";
import { ListingUpkeep } from "./matchmaking/listing-upkeep.js";
import { LocalRooms } from "./matchmaking/local-rooms.js";
import { RoomOpener } from "./matchmaking/room-opener.js";
import { Leases } from "./players/leases.js";
import { warnOfMissingGuarantees } from "./players/own-store.js";
import { type PlayerStore, TAKE_LOCK } from "./players/player-store.js";
import { checkCanExpire, startExpiringGuests } from "./players/removal.js";
import { checkShape } from "./replication/shape.js";
import { SharedTimers } from "./timing/shared-timers.js";
import { seatForLogin } from "./travel/seats.js";
import { checkSendThreads, SendThreads } from "./wire/send-threads.js";
import { closeEarlierWorld, followReloads } from "./world/dev-reload.js";
import type { RoomObserver, RunningRoom, WorldHost } from "./world/host.js";
import { reloadMap } from "./world/map-reload.js";
import { RecentInstances } from "./world/recent-instances.js";
import { checkSolid } from "./zone/actor-solid.js";
import { checkBetween, checkSpeed } from "./zone/checks.js";
import { nameGivenTwice, partsFault } from "./zone/map-check.js";
import { anyPlace } from "./zone/placement.js";

// biome-ignore lint/suspicious/noExplicitAny: a room's state type is the game's own
export type MapRoomClass = (new () => MapRoom<any>) & Pick<typeof Room, "onAuth">;

export interface WorldOptions {
  readonly maps: readonly GameMap[];
  /** Maps that are made at run time, by name. Players enter them as instances. */
  readonly generators?: Readonly<Record<string, MapGenerator>>;
  readonly store: PlayerStore;
  /** The game's subclass of MapRoom, for all the maps. */
  readonly room?: MapRoomClass;
  /** The maps or parts on which new players may begin; all by default. Whoever asks for another gets the first. */
  readonly entries?: readonly string[];
  /** Units a second, for players and NPCs until the game says otherwise. Four tiles by default. */
  readonly speed?: number;
  /** Half the side of their square bodies, in units, from 0 to 16. 0 by default. */
  readonly radius?: number;
  /** Everyone rests on cells' centres, and walks along the axes (4) or the diagonals too (8). A map's own value wins. */
  readonly steps?: Steps;
  /** Whether players and NPCs stand in each other's way, until the game says otherwise. */
  readonly solid?: boolean;
  /** The side of an area-of-interest block. A client sees the nine around its own. 16 tiles by default. */
  readonly aoiBlockCells?: number;
  /** How far back `seenBy` may go, up to 5,000. 500 by default. */
  readonly maxRewindMs?: number;
  /** Require a token that `onAuth` turns into an `id`, and turn guests off. */
  readonly accounts?: boolean;
  readonly limits?: Partial<Limits>;
  /** Whether patches go out less often while ticks overrun. On by default. */
  readonly overloadHandling?: boolean;
  /** Threads that write to the sockets in place of the rooms' thread. 0 is none. By default, by players and spare cores. */
  readonly sendThreads?: number;
  /** Open a map's room at its first join and not at once. In a cluster, that spreads the maps. */
  readonly openOnDemand?: boolean;
  readonly log?: Log;
  /** A monotonic clock. */
  readonly nowMs?: () => number;
  /** Picks spawns. */
  readonly random?: Random;
  /** @internal */
  readonly clock?: Clock;
  /** @internal */
  readonly observers?: readonly RoomObserver[];
}

export interface MountedWorld {
  /** Removes a player from the store, and from their map if they are online. Resolves to whether there was one. */
  deletePlayer(playerId: string): Promise<boolean>;
  /** Has this process's rooms of the map with that name take it up, with everyone in them. If it rejects, nothing has changed. */
  reloadMap(map: GameMap): Promise<void>;
  /** Saves every player. Call it after Colyseus has shut its rooms down, and before closing the store. */
  close(): Promise<void>;
  /** @internal */
  readonly host: WorldHost;
}

/** Defines a room for each map on this process's Colyseus server, which must exist already. */
export async function mountWorld(options: WorldOptions): Promise<MountedWorld> {
  const roomClass = options.room ?? MapRoom;
  if (roomClass.prototype.onAuth !== Room.prototype.onAuth) {
    throw new TypeError("make onAuth static: a player has to be known before a room is chosen for them");
  }
  const settings = checkedSettings(options);
  // Otherwise the first room checks it, as it opens below.
  if (options.openOnDemand) checkShape(new roomClass().state);
  checkCanExpire(options.store, settings.limits.guestExpiryDays);
  if (matchMaker.state === undefined)
    throw new Error("create the Colyseus Server before mounting a world on it");
  await options.store[TAKE_LOCK]?.();
  await matchMaker.onReady;
  checkPrivateMembers();
  provideWebSocketGlobal();
  surviveRedisFailures(settings.clock);
  checkNamesAreFree(settings.mapNames);
  const reloading = isDevMode && (await closeEarlierWorld(options.store));

  const host = createHost(settings, options.store);
  const { limits, clock, leases, opener, membership, upkeep } = host;
  warnOfMissingGuarantees(options.store, host.log);
  await membership.prepare();
  await Promise.all([leases.listen(), opener.listen()]);
  const { maxNameLength } = limits;
  const shutGate = installGate(
    host,
    { roomClass, accounts: options.accounts ?? false, maxNameLength },
    (identity, wanted) => seatForLogin(host, identity, wanted),
  );
  const releases = [...host.mapNames].map((name) => defineMapRoom(name, roomClass, { host }));
  const openRooms = async (): Promise<void> => {
    if (options.openOnDemand) return;
    for (const name of host.maps.keys()) await host.channels.failures.openAtStart(name);
  };
  const close = async (): Promise<void> => {
    shutGate();
    membership.leave();
    upkeep.stop();
    for (const release of releases) release();
    host.channels.failures.close();
    // Rooms that Colyseus could not finish closing still have players to save.
    for (const room of [...host.rooms]) room.stop();
    await host.sendThreads.close();
    await leases.close();
  };
  try {
    await membership.join(() => leases.restore());
    upkeep.start(clock);
    releases.push(startExpiringGuests(options.store, limits.guestExpiryDays, clock, host.log));
    if (isDevMode) releases.push(followReloads({ host, store: options.store, openRooms, close }));
    // A reload goes on to close every room, and the maps open after that.
    if (!reloading) await openRooms();
  } catch (error) {
    await close();
    throw error;
  }
  return {
    host,
    close,
    deletePlayer: (playerId) => leases.delete(playerId),
    reloadMap: (map) => reloadMap(host, map),
  };
}

type Settings = Omit<
  WorldHost,
  | "leases"
  | "opener"
  | "channels"
  | "instances"
  | "recentInstances"
  | "rooms"
  | "membership"
  | "upkeep"
  | "sharedTimers"
>;

function createHost(settings: Settings, store: PlayerStore): WorldHost {
  const { limits, clock, log } = settings;
  const rooms = new Set<RunningRoom>();
  const directory = new Directory(settings);
  const membership = new Membership(directory, clock, log);
  const listing = new ListingUpkeep({ ...settings, rooms, directory });
  const opener = new RoomOpener(directory, new LocalRooms({ ...settings, rooms }), clock);
  return {
    ...settings,
    rooms,
    membership,
    leases: new Leases(store, membership, clock, log),
    opener,
    channels: new Channels(membership, opener, limits, clock, log),
    instances: new Instances({ ...settings, membership, opener }),
    recentInstances: new RecentInstances(limits.instancesPerPlayer),
    sharedTimers: new SharedTimers(clock, settings.nowMs),
    upkeep: new RecurringTask("listing", () => listing.run(), log),
  };
}

function checkedSettings(options: WorldOptions): Settings {
  const { speed, aoiBlockCells, clock = systemClock } = options;
  if (speed !== undefined) checkSpeed(speed);
  const { maxRewindMs = DEFAULT_MAX_REWIND_MS } = options;
  checkBetween("maxRewindMs", maxRewindMs, 0, 5000);
  const profile = { ...DEFAULT_PROFILE, radius: options.radius ?? 0 };
  const { steps, solid = false } = options;
  checkSteps(steps, "the option steps");
  checkSolid(solid, "the option solid");
  for (const map of options.maps) {
    const { name, grid, terrain, cellsPerTile = 1 } = map;
    checkSteps(map.steps, `the steps of the map "${name}"`);
    if (!CELLS_PER_TILE.includes(cellsPerTile))
      throw new RangeError(`cellsPerTile must be 1, 2 or 4; the map "${name}" has ${cellsPerTile}`);
    const fault = partsFault(map);
    if (fault) throw new RangeError(`the map "${name}" cannot be used: ${fault}`);
    // Making the ground also checks the radius, and that the terrain and the sides fit the grid.
    if (!anyPlace(new Ground(grid, terrain, profile, directionsOf(map, steps))) && profile.radius > 0)
      throw new RangeError(`a body of radius ${profile.radius} fits nowhere on the map "${name}"`);
  }
  if (aoiBlockCells !== undefined && !(Number.isInteger(aoiBlockCells) && aoiBlockCells >= 1)) {
    throw new RangeError(`an AOI block must be a whole number of cells, 1 or more; got ${aoiBlockCells}`);
  }
  checkSendThreads(options.sendThreads);
  const log = throttled(options.log ?? createLog(), () => clock.nowMs());
  const names = options.maps.map(({ name }) => name);
  if (names.length === 0) throw new RangeError("a world needs at least one map");
  const twice = nameGivenTwice(options.maps);
  if (twice !== undefined) throw new RangeError(`two maps are named "${twice}"`);
  const worldsByPart = new Map(
    options.maps.flatMap(({ name, parts = [] }) => parts.map((part) => [part.name, name] as const)),
  );
  const allNames = [...names, ...worldsByPart.keys()];
  const given = options.entries?.length ? options.entries : names;
  const entries = [...new Set(given.map((name) => worldsByPart.get(name) ?? name))];
  const unknown = entries.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new RangeError(`the entry "${unknown}" is not one of the maps: ${allNames.join(", ")}`);
  const generators = checkedGenerators(options.generators ?? {}, allNames);
  const mapNames = new Set([...names, ...generators.keys()]);
  return {
    maps: new Map(options.maps.map((map) => [map.name, map])),
    generators,
    mapNames,
    entries,
    entryParts: given.filter((name) => worldsByPart.has(name)),
    speedOn: ({ cellsPerTile = 1 }) => speed ?? DEFAULT_SPEED * cellsPerTile,
    profile,
    solid,
    steps,
    aoiBlockCellsOn: ({ cellsPerTile = 1 }) => aoiBlockCells ?? DEFAULT_AOI_BLOCK_CELLS * cellsPerTile,
    maxRewindMs,
    overloadHandling: options.overloadHandling ?? true,
    limits: resolveLimits(options.limits),
    log,
    sendThreads: new SendThreads(options.sendThreads, log),
    clock,
    nowMs: options.nowMs ?? (() => clock.nowMs()),
    random: options.random ?? Math.random,
    counters: new Map([...mapNames].map((name) => [name, new Counters()])),
    observers: [...(options.observers ?? [])],
  };
}
