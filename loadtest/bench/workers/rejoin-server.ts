import { createLog } from "../../../rooms/base/log.js";
import type { RunningRoom } from "../../../rooms/world/host.js";
import { Grid } from "../../../shared/map/grid.js";
import { type RunningServer, startServer } from "../../../src/server/start-server.js";
import { cpuMsSince } from "../../report/statistics.js";
import { answerCalls } from "../worker.js";
import { MAP_NAME, mapOf } from "../workload.js";

const IDLE_SIDE_CELLS = 64;

export interface RejoinServerOptions {
  readonly port: number;
  readonly dataFolder: string;
  readonly players: number;
  /** The players' own map and idle ones. */
  readonly maps: number;
}

/** Of the players' room, since just before the first of them was back. */
export interface RushFigures {
  readonly hz: number;
  readonly patchHz: number;
  readonly longestGapMs: number;
  /** Of the whole process, since it was ready. */
  readonly cpuSeconds: number;
}

let server: RunningServer;
let cpuAtStart: NodeJS.CpuUsage;
let first = { tick: 0, atMs: 0 };
let last = first;
let patches = 0;
let longestGapMs = 0;

function noteBeat({ zone, patchIntervalTicks }: RunningRoom): void {
  const latest = { tick: zone.simulation.tick, atMs: performance.now() };
  // Until someone is in, nobody misses a tick.
  if (zone.viewers.length === 0) {
    first = latest;
  } else {
    patches += 1 / patchIntervalTicks;
    longestGapMs = Math.max(longestGapMs, latest.atMs - last.atMs);
  }
  last = latest;
}

const methods = {
  /** With every limit as shipped. Returns the port. */
  async start({ port, dataFolder, players, maps }: RejoinServerOptions): Promise<number> {
    const map = mapOf({ name: "clicks", players });
    const idleMaps = Array.from({ length: maps - 1 }, (_, index) => ({
      ...map,
      name: `idle-${index}`,
      grid: new Grid(IDLE_SIDE_CELLS, IDLE_SIDE_CELLS),
      spawns: map.spawns.slice(0, 1),
    }));
    server = await startServer({
      maps: [map, ...idleMaps],
      port,
      data: dataFolder,
      accounts: false,
      log: createLog("error"),
      handleSignals: false,
    });
    cpuAtStart = process.cpuUsage();
    const [own] = server.host.rooms;
    if (own.map.name !== MAP_NAME) throw new Error("the players' map was not the first to open");
    first = last = { tick: own.zone.simulation.tick, atMs: performance.now() };
    server.host.observers.push({
      ticked: (room) => room === own && noteBeat(room),
    });
    return server.port;
  },
  stop: (): Promise<void> => server.close(),
  figures(): RushFigures {
    const { tick, atMs } = first;
    const seconds = (last.atMs - atMs) / 1000;
    const cpuSeconds = cpuMsSince(cpuAtStart) / 1000;
    longestGapMs = Math.max(longestGapMs, performance.now() - last.atMs);
    return { hz: (last.tick - tick) / seconds, patchHz: patches / seconds, longestGapMs, cpuSeconds };
  },
};

export type RejoinServerMethods = typeof methods;
answerCalls(methods);
