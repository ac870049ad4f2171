import { setTimeout as sleep } from "node:timers/promises";
import { removeFolder, temporaryFolder } from "../bots/leftovers.js";
import { type BotFigures, troublesOf } from "../bots/tally.js";
import { figure, percent } from "../report/format.js";
import { BOTS_SATURATED } from "../report/summary.js";
import { HIDDEN_EVERY } from "./game/rules.js";
import type { Tuning } from "./servers/launch.js";
import { isFloor, type ServerName } from "./servers/names.js";
import { startWorker, type Worker } from "./worker.js";
import type { BotMethods } from "./workers/bots.js";
import type { ServerMethods, StageFigures } from "./workers/server.js";
import { gaitOf, MAP_NAME, type Workload } from "./workload.js";

export interface Setup extends Tuning {
  readonly server: ServerName;
  readonly workload: Workload;
  readonly sdkBots: number;
  readonly seed: number;
}

export interface Timing {
  readonly warmUpSeconds: number;
  readonly seconds: number;
  /** How much longer to wait for a patch every tick. The rush of joins can set overload handling off. */
  readonly recoverySeconds?: number;
}

export interface Trial {
  readonly server: StageFigures & { readonly heapMb: number };
  readonly bots: BotFigures;
}

/** Runs a fresh server and its walking bots, a process each, for as long as `use` takes. */
export async function withLoadedServer<Result>(
  { server: name, workload, sdkBots, seed, ...tuning }: Setup,
  use: (server: Worker<ServerMethods>, bots: Worker<BotMethods>) => Promise<Result>,
): Promise<Result> {
  const dataFolder = temporaryFolder();
  const server = startWorker<ServerMethods>("server");
  const bots = startWorker<BotMethods>("bots");
  try {
    const url = await server.call("start", name, workload, dataFolder, seed, tuning);
    const hiddenEvery = workload.name === "game" ? HIDDEN_EVERY : undefined;
    const swarm = {
      url,
      map: MAP_NAME,
      gait: gaitOf(workload),
      guestKeys: true,
      hiddenEvery,
      seed,
      slowdown: tuning.slowdown,
    };
    await bots.call("start", { ...swarm, sdkBots: isFloor(name) ? 0 : sdkBots }, workload.players);
    return await use(server, bots);
  } finally {
    await Promise.all([server.kill(), bots.kill()]);
    removeFolder(dataFolder);
  }
}

export function runTrial(setup: Setup, timing: Timing): Promise<Trial> {
  const { warmUpSeconds, seconds, recoverySeconds = 0 } = timing;
  return withLoadedServer(setup, async (server, bots) => {
    await sleep(warmUpSeconds * 1000);
    for (let left = recoverySeconds; left > 0 && (await server.call("holdsPatchesBack")); left--)
      await sleep(1000);
    await Promise.all([server.call("beginMeasuring"), bots.call("beginMeasuring")]);
    await sleep(seconds * 1000);
    const [ticks, seen] = await Promise.all([server.call("endMeasuring"), bots.call("endMeasuring")]);
    const { heapMb } = await server.call("memory");
    return { server: { ...ticks, heapMb }, bots: seen };
  });
}

/** Reasons to doubt a trial's figures. */
export function doubtsAbout(bots: BotFigures): string[] {
  const saturated = bots.botCpuShare > BOTS_SATURATED;
  return [
    ...troublesOf(bots),
    ...(saturated ? [`the bots used ${percent(bots.botCpuShare)} of a core`] : []),
  ];
}

export function trialLine({ server, bots }: Trial): string {
  return [
    `${figure(server.cpuMsPerTick, 1)} ms CPU a tick`,
    `p99 ${figure(server.tickP99Ms, 1)} ms`,
    `${figure(server.hz, 2)} Hz`,
    `${figure(server.patchHz, 1)} patches/s`,
    `reply p99 ${figure(bots.replyMs.p99)} ms`,
    ...(Number.isNaN(server.keepingUpShare) ? [] : [`${percent(server.keepingUpShare)} of followers close`]),
    `bots ${percent(bots.botCpuShare)} CPU`,
  ].join(", ");
}
