import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { DEFAULT_PLAYERS, type Part, target } from "../part.js";
import { doubtsAbout, runTrial, type Trial, trialLine } from "../trial.js";

const DEFAULT_SECONDS = 6;
const SHOTS_PER_PLAYER = 5;
const CPU_LIMIT = 1.5;

/** The same clicking bots, with shots in flight and with none. */
export const shots: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS, seconds = DEFAULT_SECONDS, repeats, warmUp } = settings;
  const counts = [0, SHOTS_PER_PLAYER * players];
  const runs = counts.map((): Trial[] => []);
  for (let seed = 1; seed <= repeats; seed++) {
    for (const [index, shots] of counts.entries()) {
      const workload = { name: "clicks", players, shots } as const;
      const setup = { server: "ours-every-tick", workload, sdkBots: 0, seed } as const;
      const trial = await runTrial(setup, { warmUpSeconds: warmUp, seconds });
      progress(`${figure(shots)} shots, run ${seed} of ${repeats}: ${trialLine(trial)}`);
      runs[index].push(trial);
    }
  }
  const results = runs.map((trials) => {
    const spread = (read: (trial: Trial) => number): Spread => spreadOf(trials.map(read));
    return {
      shotsInFlight: spread(({ server }) => server.shotsInFlight),
      cpuMsPerTick: spread(({ server }) => server.cpuMsPerTick),
      hz: spread(({ server }) => server.hz),
      bytesPerClient: spread(({ bots }) => bots.bytesDown),
      doubts: trials.flatMap(({ bots }) => doubtsAbout(bots)),
    };
  });
  const rows = results.map((result) => [
    spreadText(result.shotsInFlight, 0),
    spreadText(result.cpuMsPerTick, 2),
    spreadText(result.hz, 2),
    spreadText(result.bytesPerClient, 0),
  ]);
  const [without, flying] = results.map(({ cpuMsPerTick }) => cpuMsPerTick.median);
  return {
    figures: results,
    text: [
      table([["shots in flight", "CPU a tick, ms", "Hz", "bytes a client a second"], ...rows]),
      ...results.flatMap(({ doubts }) => doubts.map((doubt) => `! ${doubt}`)),
    ].join("\n"),
    targets: target(`CPU a tick: ${figure(counts[1])} shots / none`, flying / without, "at most", CPU_LIMIT),
  };
};
