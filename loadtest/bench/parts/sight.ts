import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { DEFAULT_PLAYERS, type Part, target } from "../part.js";
import { doubtsAbout, runTrial, type Trial, trialLine } from "../trial.js";
import { ARENA_PLAYERS, type Workload } from "../workload.js";

const DEFAULT_SECONDS = 6;
/** A circle 32 tiles across, which is about what a screen shows. */
const RANGE_UNITS = 128;
/** A circle as large as the nine blocks. */
const WIDE_RANGE_UNITS = 216;
const ARENAS = 50;
const SIGHT_CPU_LIMIT = 1.5;
const TENFOLD_CPU_LIMIT = 13;

/** The same bots among the same pillars, with a sight each and with none. */
export const sight: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS, seconds = DEFAULT_SECONDS, repeats, warmUp } = settings;
  const arenaPlayers = Math.min(ARENAS, Math.ceil(players / ARENA_PLAYERS)) * ARENA_PLAYERS;
  const workloads: Workload[] = [
    { name: "pillars", players },
    { name: "pillars", players, sight: RANGE_UNITS },
    { name: "pillars", players: Math.ceil(players / 10), sight: RANGE_UNITS },
    { name: "arenas", players: arenaPlayers },
    { name: "arenas", players: arenaPlayers, sight: RANGE_UNITS },
    { name: "pillars", players, sight: WIDE_RANGE_UNITS },
  ];
  const runs = workloads.map((): Trial[] => []);
  for (let seed = 1; seed <= repeats; seed++) {
    for (const [index, workload] of workloads.entries()) {
      // The bots that check their view know only the nine blocks.
      const setup = { server: "ours-every-tick", workload, sdkBots: 0, seed } as const;
      const trial = await runTrial(setup, { warmUpSeconds: warmUp, seconds });
      progress(`${labelOf(workload)}, run ${seed} of ${repeats}: ${trialLine(trial)}`);
      runs[index].push(trial);
    }
  }
  const results = workloads.map((workload, index) => {
    const spread = (read: (trial: Trial) => number): Spread => spreadOf(runs[index].map(read));
    return {
      ...workload,
      cpuMsPerTick: spread(({ server }) => server.cpuMsPerTick),
      hz: spread(({ server }) => server.hz),
      bytesPerClient: spread(({ bots }) => bots.bytesDown),
      doubts: runs[index].flatMap(({ bots }) => doubtsAbout(bots)),
    };
  });
  const cpuRatio = (above: number, below: number, limit: number) =>
    target(
      `CPU a tick: ${labelOf(workloads[above])} / ${labelOf(workloads[below])}`,
      results[above].cpuMsPerTick.median / results[below].cpuMsPerTick.median,
      "at most",
      limit,
    );
  const rows = results.map((result) => [
    labelOf(result),
    spreadText(result.cpuMsPerTick, 2),
    spreadText(result.hz, 2),
    spreadText(result.bytesPerClient, 0),
  ]);
  return {
    figures: results,
    text: [
      table([["sight", "CPU a tick, ms", "Hz", "bytes a client a second"], ...rows]),
      ...results.flatMap((result) => result.doubts.map((doubt) => `! ${labelOf(result)}: ${doubt}`)),
    ].join("\n"),
    targets: [
      ...cpuRatio(1, 0, SIGHT_CPU_LIMIT),
      ...cpuRatio(5, 0, SIGHT_CPU_LIMIT),
      ...cpuRatio(4, 3, SIGHT_CPU_LIMIT),
      ...cpuRatio(1, 2, TENFOLD_CPU_LIMIT),
    ],
  };
};

function labelOf({ name, players, sight }: Workload): string {
  return `${figure(players)} in ${name} with ${sight === undefined ? "no sight" : `a sight of ${sight}`}`;
}
