import { figure, table } from "../../report/format.js";
import { spreadOf, Trend } from "../../report/statistics.js";
import { type Part, target } from "../part.js";
import { doubtsAbout, withLoadedServer } from "../trial.js";
import type { Memory } from "../workers/server.js";

const DEFAULT_PLAYERS = 500;
const DEFAULT_SECONDS = 600;
const SAMPLES = 20;
/** The first samples are left out of the trend, while compiled code, caches and kept places fill up. */
const SETTLING_SAMPLES = 5;

interface Sample extends Memory {
  readonly seconds: number;
  readonly replaced: number;
}

/** Our server's memory while players come and go. Every newcomer is a new guest. */
export const soak: Part = async (settings, progress) => {
  const { players = DEFAULT_PLAYERS, seconds = DEFAULT_SECONDS, churn, sdkBots } = settings;
  const setup = { server: "ours", workload: { name: "clicks", players }, sdkBots, seed: 1 } as const;
  const samples: Sample[] = [];
  const seen = await withLoadedServer(setup, async (server, bots) => {
    await bots.call("beginMeasuring");
    const startedMs = performance.now();
    while (samples.length < SAMPLES) {
      const replaced = await bots.call("churn", churn, seconds / SAMPLES);
      const sample = {
        seconds: (performance.now() - startedMs) / 1000,
        replaced,
        ...(await server.call("memory")),
      };
      samples.push(sample);
      const [at, , heap, rss] = rowOf(sample);
      progress(`soak, ${at} of ${seconds} s: heap ${heap} MB, RSS ${rss} MB`);
    }
    return bots.call("endMeasuring");
  });

  const settled = samples.slice(SETTLING_SAMPLES);
  const growthPercent = (key: keyof Memory): number => {
    const trend = new Trend();
    for (const sample of settled) trend.add(sample.seconds, sample[key]);
    const spanSeconds = settled[settled.length - 1].seconds - settled[0].seconds;
    return (100 * trend.slope * spanSeconds) / spreadOf(settled.map((sample) => sample[key])).median;
  };
  const heading = [`Soak of ${figure(players)} bots, s`, "bots replaced", "heap after GC, MB", "RSS, MB"];
  return {
    figures: { players, samples, bots: seen },
    text: [
      table([heading, ...samples.map(rowOf)]),
      `${figure(seen.hz, 2)} Hz, ${figure(seen.viewChecks)} view checks`,
      ...doubtsAbout(seen).map((doubt) => `! ${doubt}`),
    ].join("\n"),
    targets: [
      ...target("soak: growth of the heap once settled, %", growthPercent("heapMb"), "at most", 3),
      ...target("soak: growth of RSS once settled, %", growthPercent("rssMb"), "at most", 10),
    ],
  };
};

function rowOf({ seconds, replaced, heapMb, rssMb }: Sample): string[] {
  return [figure(seconds), figure(replaced), figure(heapMb, 1), figure(rssMb)];
}
