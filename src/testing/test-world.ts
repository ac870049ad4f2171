import { LocalDriver, LocalPresence, matchMaker } from "@colyseus/core";
import { createLog } from "../../rooms/base/log.js";
import { cancelUnusedSeats } from "../../rooms/colyseus/seats.js";
import type { MapRoom } from "../../rooms/map-room.js";
import { type MapRoomClass, type MountedWorld, mountWorld, type WorldOptions } from "../../rooms/mount.js";
import type { PlayerStore } from "../../rooms/players/player-store.js";
import type { WorldHost } from "../../rooms/world/host.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { type Random, seededRandom } from "../../shared/math/random.js";
import type { Clock } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { NetworkConditions } from "../client/connection/bad-network.js";
import { ConnectionManager, type ConnectOptions } from "../client/connection/connection-manager.js";
import { Player } from "../client/player.js";
import { memoryStore } from "../store/memory-store.js";
import { SimulatedClock } from "./simulated-clock.js";
import { SimulatedNetwork } from "./simulated-network.js";

/** Never contacted: the SDK only needs a URL to build others from. */
const NO_URL = "http://test.invalid";

export interface TestWorldOptions<RoomClass extends MapRoomClass = typeof MapRoom>
  extends Omit<WorldOptions, "store" | "room"> {
  readonly room?: RoomClass;
  /** In memory by default. A store of your own is yours to close. */
  readonly store?: PlayerStore;
  /** For spawns and the networks' jitter. The same seed gives the same run. */
  readonly seed?: number;
}

export interface TestJoinOptions extends Partial<ConnectOptions> {
  /** A perfect network by default. */
  readonly network?: NetworkConditions;
  /** @internal Whether its timers are held back now, as a background tab's are. */
  readonly isAsleep?: () => boolean;
}

/** Colyseus keeps global state, so a process has one world at a time. */
let latest: TestWorld<MapRoom> | undefined;

/** Opens a world in simulated time, with no port. It closes any earlier one that is still open. */
export async function testWorld<RoomClass extends MapRoomClass = typeof MapRoom>(
  options: TestWorldOptions<RoomClass>,
): Promise<TestWorld<InstanceType<RoomClass>>> {
  await latest?.close().catch(() => {});
  if (matchMaker.state !== undefined && matchMaker.state !== matchMaker.MatchMakerState.SHUTTING_DOWN)
    throw new Error("a Colyseus server or another test world is running in this process: close it first");
  await matchMaker.setup(new LocalPresence(), new LocalDriver(), undefined, async () => matchMaker.processId);
  await matchMaker.accept(true);

  const clock = new SimulatedClock();
  const random = seededRandom(options.seed ?? 1);
  const store = pausingTime(options.store ?? memoryStore(), clock);
  const mounting = mountWorld({ random, log: createLog("warn"), ...options, store, clock });
  const mounted = await clock.advanceUntil(clock.waitFor(mounting)).catch(async (error) => {
    await clock.advanceUntil(matchMaker.gracefullyShutdown());
    throw error;
  });
  const world = new TestWorld<InstanceType<RoomClass>>(mounted, clock, random);
  latest = world;
  return world;
}

/** The game's own rooms and real clients. Time passes only in `step`, `join`, `close` and a player's `leave`. */
export class TestWorld<GameRoom extends MapRoom = MapRoom> {
  /** @internal */
  readonly clock: SimulatedClock;
  /** @internal */
  readonly host: WorldHost;
  readonly #mounted: MountedWorld;
  readonly #random: Random;
  readonly #networks = new Map<Player, SimulatedNetwork>();
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(mounted: MountedWorld, clock: SimulatedClock, random: Random) {
    this.clock = clock;
    this.host = mounted.host;
    this.#mounted = mounted;
    this.#random = random;
    clock.isBusy = () => this.host.channels.isOpening || this.host.instances.isOpening;
  }

  /** Joins as `connect` does, and lets as much time pass as that takes. */
  async join<Fields = unknown>({
    network,
    isAsleep,
    ...options
  }: TestJoinOptions = {}): Promise<Player<Fields>> {
    this.#checkOpen();
    const { clock } = this;
    const random = seededRandom(this.#random() * 2 ** 31);
    const link = new SimulatedNetwork(this.host, clock, random, network);
    const platform = {
      clock: clientClock(clock, Math.floor(random() * 1e6), isAsleep),
      random,
      createClient: (url: string) => link.createClient(url),
    };
    const connecting = ConnectionManager.connect({ ...options, url: NO_URL }, platform);
    const player = new Player<Fields>(await clock.advanceUntil(connecting));
    const leave = player.leave.bind(player);
    player.leave = () => clock.advanceUntil(leave());
    this.#networks.set(player, link);
    return player;
  }

  /** Lets ticks of 50 ms pass. A fraction is a part of one, such as a frame. */
  async step(ticks = 1): Promise<void> {
    this.#checkOpen();
    if (!(Number.isFinite(ticks) && ticks >= 0))
      throw new RangeError(`step needs 0 or more ticks; got ${ticks}`);
    await this.clock.advance(ticks * TICK_MS);
  }

  /** The room of a map: the first map's, and its first channel, by default. Text names an instance. */
  room(map: string = [...this.host.maps.keys()][0], channelOrInstance: number | string = 1): GameRoom {
    this.#checkOpen();
    const rooms = [...this.host.rooms];
    const running = rooms.find(
      (room) =>
        room.map.name === this.host.membership.directory.mapOf(map) &&
        (room.instance ?? room.channel) === channelOrInstance,
    );
    const room = running && matchMaker.getLocalRoomById(running.roomId);
    if (room) return room as GameRoom;
    const open =
      rooms
        .map((other) => `"${other.map.name}" ${JSON.stringify(other.instance ?? other.channel)}`)
        .join(", ") || "none";
    const kind = typeof channelOrInstance === "string" ? "instance" : "channel";
    throw new RangeError(
      `${kind} ${JSON.stringify(channelOrInstance)} of "${map}" is not open; open are: ${open}`,
    );
  }

  /** Changes a player's network from now on. `undefined` is a perfect one. */
  setNetwork(player: Player, conditions: NetworkConditions | undefined): void {
    this.#networkOf(player).conditions = conditions;
  }

  /** Cuts a player's connection with no goodbye, and keeps their network away for a while. */
  cut(player: Player, awayMs = 0): void {
    this.#networkOf(player).cut(awayMs);
  }

  /** As the server's, and lets as much time pass as that takes. */
  async deletePlayer(playerId: string): Promise<boolean> {
    this.#checkOpen();
    return this.clock.advanceUntil(this.#mounted.deletePlayer(playerId));
  }

  /** As the server's. No time passes, so clients have the map only after a `step`. */
  async reloadMap(map: GameMap): Promise<void> {
    this.#checkOpen();
    await this.#mounted.reloadMap(map);
  }

  /** Has every player leave, saves them and closes the rooms. */
  close(): Promise<void> {
    this.#closing ??= this.#shutDown();
    return this.#closing;
  }

  async #shutDown(): Promise<void> {
    await Promise.all([...this.#networks.keys()].map((player) => player.leave()));
    for (const { roomId } of this.host.rooms) {
      const room = matchMaker.getLocalRoomById(roomId);
      if (room) cancelUnusedSeats(room);
    }
    await this.clock.advanceUntil(matchMaker.gracefullyShutdown().then(() => this.#mounted.close()));
  }

  #networkOf(player: Player): SimulatedNetwork {
    const network = this.#networks.get(player);
    if (!network) throw new TypeError("that player did not come from this world's join()");
    return network;
  }

  #checkOpen(): void {
    if (this.#closing) throw new Error("this test world is closed, by close() or because another was opened");
  }
}

/** A client's clock has an origin of its own, as a real one has. */
function clientClock(clock: Clock, offsetMs: number, isAsleep?: () => boolean): Clock {
  const after: Clock["after"] = (delayMs, run) => {
    const fire = (): void => {
      if (isAsleep?.()) cancel = clock.after(TICK_MS, fire);
      else run();
    };
    let cancel = clock.after(delayMs, fire);
    return () => cancel();
  };
  return { nowMs: () => clock.nowMs() + offsetMs, unixMs: () => clock.unixMs(), after };
}

function pausingTime(store: PlayerStore, clock: SimulatedClock): PlayerStore {
  const [deleteHeld, expireGuests] = [store.deleteHeld?.bind(store), store.expireGuests?.bind(store)];
  return {
    savesGroups: store.savesGroups,
    deleteHeld: deleteHeld && ((...args) => clock.waitFor(deleteHeld(...args))),
    expireGuests: expireGuests && ((...args) => clock.waitFor(expireGuests(...args))),
    load: (...args) => clock.waitFor(store.load(...args)),
    claim: (...args) => clock.waitFor(store.claim(...args)),
    save: (...args) => clock.waitFor(store.save(...args)),
    close: () => store.close(),
  };
}
