import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { DEFAULT_PLAYERS, type Part, target } from "../part.js";
import { runTrial, type Trial, trialLine } from "../trial.js";
import type { Workload } from "../workload.js";

const DEFAULT_SECONDS = 6;
const CPU_LIMIT = 1.25;
/** A server that sends fewer patches than this does less work, so its CPU passes nothing. */
const FULL_PATCH_HZ = 19;

/** The same bots on the same ground: free, and solid with four steps. The bots do not look where they go, so they bump. */
export const tiles: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS, seconds = DEFAULT_SECONDS, repeats, warmUp } = settings;
  const workloads: Workload[] = [false, true].map((hasTiles) => ({ name: "clicks", players, hasTiles }));
  const labels = ["free", "solid, with steps"];
  const runs: Trial[][] = [[], []];
  for (let seed = 1; seed <= repeats; seed++) {
    for (const [index, workload] of workloads.entries()) {
      const setup = { server: "ours-every-tick", workload, sdkBots: 0, seed } as const;
      const trial = await runTrial(setup, { warmUpSeconds: warmUp, seconds });
      progress(`${labels[index]}, run ${seed} of ${repeats}: ${trialLine(trial)}`);
      runs[index].push(trial);
    }
  }
  const results = runs.map((trials, index) => {
    const spread = (read: (trial: Trial) => number): Spread => spreadOf(trials.map(read));
    return {
      label: labels[index],
      cpuMsPerTick: spread(({ server }) => server.cpuMsPerTick),
      bytesPerClient: spread(({ bots }) => bots.bytesDown),
      requestsPerSecond: spread(({ bots }) => bots.repliesPerSecond),
      movingPercent: spread(({ bots }) => bots.movingShare * 100),
    };
  });
  const rows = results.map(({ label, cpuMsPerTick, ...counts }) => [
    label,
    spreadText(cpuMsPerTick, 2),
    ...Object.values(counts).map((count) => spreadText(count, 0)),
  ]);
  const head = [
    `${figure(players)} players`,
    "CPU a tick, ms",
    "bytes a client a second",
    "requests a second",
    "time moving, %",
  ];
  const [free, solid] = results.map(({ cpuMsPerTick }) => cpuMsPerTick.median);
  return {
    figures: results,
    text: table([head, ...rows]),
    targets: target("CPU a tick: solid with steps / free", solid / free, "at most", CPU_LIMIT).map(
      (each) => ({
        ...each,
        met: each.met && runs.flat().every(({ server }) => server.patchHz >= FULL_PATCH_HZ),
      }),
    ),
  };
};
