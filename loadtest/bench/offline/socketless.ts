import { TICK_HZ } from "../../../shared/time/ticks.js";
import { Walker } from "../../bots/walker.js";
import type { WalkRequest } from "../../bots/wandering.js";
import { gaitOf, stageOf, type Workload } from "../workload.js";
import { type OfflinePlayer, offlineBaseline, offlineZone } from "./rooms.js";

/** As long as Colyseus's own. */
const SESSION_ID_LENGTH = 9;
/** Players join, and then set off, over this many ticks and not all in one. */
const JOIN_TICKS = 10;
const SET_OFF_TICKS = 12;
/** Enough for everyone to be well under way. */
const SETTLING_TICKS = 60;

export interface SocketlessOptions {
  readonly server: "ours" | "baseline";
  readonly workload: Workload;
  /** Real time, since it is the compiler that needs it: the same ticks would leave a fast room cold. */
  readonly warmUpMs: number;
  readonly ticks: number;
  readonly seed: number;
}

export interface SocketlessFigures {
  /** The mean, so that garbage collection counts. */
  readonly tickMs: number;
  /** A second, at a patch every tick. */
  readonly bytesPerClient: number;
  readonly requestsPerTick: number;
  readonly refusals: number;
}

/** Times a room's ticks with the network taken away. The bots decide between ticks, off the clock. */
export function timeSocketless(options: SocketlessOptions): SocketlessFigures {
  const { server, workload, warmUpMs, ticks, seed } = options;
  const stage = stageOf(workload, seed);
  const { map, random } = stage;
  const room = (server === "ours" ? offlineZone : offlineBaseline)(stage);
  const joinsPerTick = Math.ceil(workload.players / JOIN_TICKS);
  let tick = 0;
  const bots = Array.from({ length: workload.players }, (_, index) => {
    if (index % joinsPerTick === 0) {
      room.tick();
      tick++;
    }
    const player = room.join(String(index).padStart(SESSION_ID_LENGTH, "s"), `Bot ${index}`);
    const walker = new Walker(map, gaitOf(workload), random, player.motion);
    walker.dueTick = JOIN_TICKS + random() * SET_OFF_TICKS;
    return { player, walker };
  });

  const run = (count: number): { elapsedMs: number; requestCount: number } => {
    const totals = { elapsedMs: 0, requestCount: 0 };
    for (const end = tick + count; tick < end; tick++) {
      const due: [OfflinePlayer, WalkRequest][] = [];
      for (const { player, walker } of bots) {
        const request = walker.dueTick < tick + 1 ? walker.next(tick) : undefined;
        if (request) due.push([player, request]);
      }
      const startedMs = performance.now();
      for (const [player, request] of due) player.send(request);
      room.tick();
      totals.elapsedMs += performance.now() - startedMs;
      totals.requestCount += due.length;
    }
    return totals;
  };
  const warmAtMs = performance.now() + warmUpMs;
  run(SETTLING_TICKS);
  while (performance.now() < warmAtMs) run(1);
  const bytesBefore = room.bytesWritten();
  const { elapsedMs, requestCount } = run(ticks);
  return {
    tickMs: elapsedMs / ticks,
    bytesPerClient: ((room.bytesWritten() - bytesBefore) * TICK_HZ) / (ticks * workload.players),
    requestsPerTick: requestCount / ticks,
    refusals: room.refusals(),
  };
}
