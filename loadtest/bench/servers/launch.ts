import { matchMaker, Server } from "@colyseus/core";
import { resolveLimits } from "../../../rooms/base/limits.js";
import { createLog } from "../../../rooms/base/log.js";
import { systemClock } from "../../../rooms/base/system-clock.js";
import type { MapRoomClass } from "../../../rooms/mount.js";
import type { Clock } from "../../../shared/time/clock.js";
import { DEFAULT_HOST } from "../../../src/defaults.js";
import { listen } from "../../../src/server/listen.js";
import { startServer } from "../../../src/server/start-server.js";
import { PacedTransport } from "../../../src/server/transport.js";
import { openSqliteStore } from "../../../src/store/open-store.js";
import { gameRoomClass } from "../game/our-room.js";
import { shotRoomClass } from "../game/shot-room.js";
import { sightRoomClass } from "../game/sight-room.js";
import { ARENA_PLAYERS, MAP_NAME, type Stage } from "../workload.js";
import { BaselineRoom } from "./baseline.js";
import { FloorRoom, WireFloorRoom } from "./floor.js";
import type { ServerName } from "./names.js";
import type { RivalOptions } from "./paced-room.js";
import type { FullTickListener } from "./tick-meter.js";

const RIVALS = { baseline: BaselineRoom, floor: FloorRoom, "floor-wire": WireFloorRoom };

/** For our server alone. */
export interface Tuning {
  /** None by default, so that every server has one core, and the bots another. */
  readonly sendThreads?: number;
  /** How many times slower than real time the server's and the bots' clocks run. */
  readonly slowdown?: number;
}

/** Starts one of the servers on a free loopback port, for the life of this process. Returns its URL. */
export async function launch(
  server: ServerName,
  stage: Stage,
  dataFolder: string,
  { sendThreads = 0, slowdown }: Tuning,
  onFullTick: FullTickListener,
): Promise<string> {
  const { workload, map, random } = stage;
  const hasGame = workload.name === "game";
  const isArenas = workload.name === "arenas";
  if (server !== "ours" && server !== "ours-every-tick") {
    const store = hasGame ? await openSqliteStore(dataFolder) : undefined;
    return launchRival(server, { ...stage, onFullTick, store });
  }

  const { url } = await startServer({
    maps: [map],
    room: roomClassOf(stage),
    port: 0,
    data: dataFolder,
    random,
    sendThreads,
    clock: slowdown === undefined ? undefined : slowedClock(slowdown),
    solid: workload.hasTiles,
    accounts: false,
    overloadHandling: server === "ours",
    // One room for all, with seats to spare for the soak's dropped players.
    limits: isArenas
      ? { roomSize: ARENA_PLAYERS, maxChannels: workload.players }
      : { roomSize: 2 * workload.players + resolveLimits().roomSize },
    log: createLog("error"),
    handleSignals: false,
    observers: [
      {
        // Among several rooms, the first one's ticks stand for all.
        ticked: ({ channel, zone, patchIntervalTicks }, durationMs) =>
          channel === 1 && onFullTick(zone.simulation.tick, durationMs, patchIntervalTicks),
      },
    ],
  });
  return url;
}

function slowedClock(slowdown: number): Clock {
  return {
    ...systemClock,
    nowMs: () => systemClock.nowMs() / slowdown,
    after: (delayMs, run, options) => systemClock.after(delayMs * slowdown, run, options),
  };
}

function roomClassOf(stage: Stage): MapRoomClass | undefined {
  const { name, sight, shots } = stage.workload;
  if (name === "game") return gameRoomClass(stage.heroes);
  if (shots !== undefined) return shotRoomClass(stage);
  return name === "arenas" || sight ? sightRoomClass(stage) : undefined;
}

async function launchRival(name: keyof typeof RIVALS, options: RivalOptions): Promise<string> {
  const { http, authority } = await listen(DEFAULT_HOST, 0);
  const transport = new PacedTransport({
    limits: resolveLimits(),
    nowMs: () => performance.now(),
    allowWebSocket: () => true,
    onFlood: () => {},
  });
  const server = new Server({
    transport: transport.attachToServer(http.removeAllListeners("request")),
    greet: false,
    gracefullyShutdown: false,
  });
  server.define(MAP_NAME, RIVALS[name], options);
  await server.serverless();
  await matchMaker.createRoom(MAP_NAME, {});
  return `http://${authority}`;
}
