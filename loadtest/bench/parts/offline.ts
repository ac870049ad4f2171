import { TICK_HZ } from "../../../shared/time/ticks.js";
import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import type { SocketlessFigures, SocketlessOptions } from "../offline/socketless.js";
import type { StepFigures } from "../offline/step-all.js";
import { DEFAULT_PLAYERS, type Part, target } from "../part.js";
import { startWorker, type Worker } from "../worker.js";
import type { OfflineMethods } from "../workers/offline.js";

const DEFAULT_SECONDS = 10;
const STEP_BATCHES = 200;
/** A tick may grow by this much more than the number of players does. */
const SCALING_SLACK = 1.3;

async function inFreshProcess<Result>(
  use: (worker: Worker<OfflineMethods>) => Promise<Result>,
): Promise<Result> {
  const worker = startWorker<OfflineMethods>("offline");
  try {
    return await use(worker);
  } finally {
    await worker.kill();
  }
}

function spreadsOf<Name extends string>(runs: readonly Record<Name, number>[]): Record<Name, Spread> {
  const names = Object.keys(runs[0]) as Name[];
  const entries = names.map((name) => [name, spreadOf(runs.map((run) => run[name]))]);
  return Object.fromEntries(entries);
}

/** A tick without sockets: ours and the baseline's, and ours again with many more players. */
export const socketless: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS, seconds = DEFAULT_SECONDS, large, repeats } = settings;
  const timing = { ticks: Math.ceil(seconds * TICK_HZ), warmUpMs: settings.warmUp * 1000 };
  const results = [];
  const targets = [];
  for (const name of settings.cases ?? (["clicks"] as const)) {
    const count = name === "crowd" ? settings.crowd : players;
    const setups: Pick<SocketlessOptions, "server" | "workload">[] = [
      { server: "baseline", workload: { name, players: count } },
      { server: "ours", workload: { name, players: count } },
    ];
    if (name !== "crowd") setups.push({ server: "ours", workload: { name, players: large } });
    const runs = setups.map((): SocketlessFigures[] => []);
    for (let seed = 1; seed <= repeats; seed++) {
      for (const [index, setup] of setups.entries()) {
        const run = await inFreshProcess((worker) =>
          worker.call("timeSocketless", { ...setup, ...timing, seed }),
        );
        const label = `${name}, ${setup.server}, ${setup.workload.players} players`;
        progress(`no sockets, ${label}, run ${seed} of ${repeats}: ${figure(run.tickMs, 2)} ms a tick`);
        runs[index].push(run);
      }
    }
    const rows = setups.map((setup, index) => ({ ...setup, ...spreadsOf(runs[index]) }));
    results.push(...rows);
    if (name === "crowd") continue;
    const [baseline, ours, oursLarge] = rows.map(({ tickMs }) => tickMs.median);
    const scalingLimit = Number(((SCALING_SLACK * large) / players).toFixed(2));
    targets.push(
      ...target(
        `no sockets, ${name} at ${figure(players)}: a tick, ours / baseline`,
        ours / baseline,
        "at most",
        0.1,
      ),
      ...target(
        `no sockets, ${name}: our tick at ${figure(large)} / at ${figure(players)}`,
        oursLarge / ours,
        "at most",
        scalingLimit,
      ),
    );
  }
  const rows = results.map((result) => [
    `${result.workload.name}, ${result.server}`,
    figure(result.workload.players),
    spreadText(result.tickMs, 2),
    spreadText(result.bytesPerClient, 0),
    spreadText(result.requestsPerTick, 0),
    spreadText(result.refusals, 0),
  ]);
  const heading = [
    "No sockets",
    "players",
    "a tick, ms",
    "bytes a client a second",
    "requests a tick",
    "refusals",
  ];
  return { figures: results, text: table([heading, ...rows]), targets };
};

/** `World.stepAll` against a bare loop. */
export const step: Part = async ({ players = DEFAULT_PLAYERS, large, repeats }, progress) => {
  const results = [];
  for (const movers of [players, large]) {
    const runs: StepFigures[] = [];
    for (let seed = 1; seed <= repeats; seed++) {
      const run = await inFreshProcess((worker) => worker.call("timeStepAll", movers, STEP_BATCHES, seed));
      progress(`stepAll, ${movers} movers, run ${seed} of ${repeats}: ${figure(run.worldUs, 1)} µs`);
      runs.push(run);
    }
    results.push({ movers, ...spreadsOf(runs) });
  }
  const rows = results.map(({ movers, worldUs, bareUs, allocatedBytesPerStep, stopAndGoBytesPerStep }) => [
    `${figure(movers)} movers`,
    spreadText(worldUs, 1),
    spreadText(bareUs, 1),
    spreadText(allocatedBytesPerStep, 0),
    spreadText(stopAndGoBytesPerStep, 0),
  ]);
  return {
    figures: results,
    text: table([
      ["World.stepAll", "a step, µs", "bare loop, µs", "bytes allocated a step", "in stop and go"],
      ...rows,
    ]),
    targets: results.flatMap(({ movers, worldUs, bareUs, allocatedBytesPerStep, stopAndGoBytesPerStep }) => [
      ...target(
        `stepAll at ${figure(movers)}: time / bare loop`,
        worldUs.median / bareUs.median,
        "at most",
        2,
      ),
      ...target(
        `stepAll at ${figure(movers)}: bytes allocated a step`,
        Math.max(allocatedBytesPerStep.median, stopAndGoBytesPerStep.median),
        "at most",
        0,
      ),
    ]),
  };
};
