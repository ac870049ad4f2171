import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_HOST } from "../../../src/defaults.js";
import { removeFolder, temporaryFolder } from "../../bots/leftovers.js";
import { figure, spreadText, table } from "../../report/format.js";
import { type Spread, spreadOf } from "../../report/statistics.js";
import { type Part, target } from "../part.js";
import { startWorker } from "../worker.js";
import type { RejoinBotMethods, ReturnFigures } from "../workers/rejoin-bots.js";
import type { RejoinServerMethods, RushFigures } from "../workers/rejoin-server.js";

const DEFAULT_PLAYERS = 2000;
const BACK_WITHIN_SECONDS = 10;
/** Over a few seconds, the lateness of the last tick alone moves the rate by a few tenths. */
const LEAST_HZ = 19.5;

type Figures = ReturnFigures & RushFigures;

interface Restart {
  readonly name: string;
  readonly maps: number;
  /** Whether all come in the instant in which the server is ready, and not as their waits end. */
  readonly atOnce: boolean;
}

const ROWS: readonly [label: string, key: keyof Figures, decimals: number][] = [
  ["all back after, s", "backSeconds", 1],
  ["ticks a second meanwhile", "hz", 1],
  ["patches a second", "patchHz", 1],
  ["longest gap between ticks, ms", "longestGapMs", 0],
  ["reply p99, ms", "replyP99Ms", 0],
  ["failed attempts", "failedAttempts", 0],
  ["server's CPU, s", "cpuSeconds", 1],
  ["bots' share of a core", "botCpuShare", 2],
];

/** Stops a server under its walking players, and times their return to a new process on the same store. */
export const rejoin: Part = async ({ players = DEFAULT_PLAYERS, maps, repeats, warmUp }, progress) => {
  const restarts: Restart[] = [
    { name: "retrying", maps: 1, atOnce: false },
    { name: "in one instant", maps: 1, atOnce: true },
    { name: `in one instant, ${figure(maps)} maps`, maps, atOnce: true },
  ];
  const results: { name: string; spreads: Record<string, Spread> }[] = [];
  for (const restart of restarts) {
    const runs: Figures[] = [];
    while (runs.length < repeats) {
      const run = await measure(restart, players, warmUp);
      runs.push(run);
      progress(`rejoin, ${restart.name}: back in ${figure(run.backSeconds, 1)} s, ${figure(run.hz, 1)} Hz`);
    }
    const spreads = ROWS.map(([, key]) => [key, spreadOf(runs.map((run) => run[key]))]);
    results.push({ name: restart.name, spreads: Object.fromEntries(spreads) });
  }
  return {
    figures: { players, results },
    text: table([
      [`${figure(players)} players rejoin`, ...results.map(({ name }) => name)],
      ...ROWS.map(([label, key, decimals]) => [
        label,
        ...results.map(({ spreads }) => spreadText(spreads[key], decimals)),
      ]),
    ]),
    targets: results.flatMap(({ name, spreads: { backSeconds, hz } }) => [
      ...target(`rejoin, ${name}: all back after, s`, backSeconds.median, "at most", BACK_WITHIN_SECONDS),
      ...target(`rejoin, ${name}: ticks a second`, hz.median, "at least", LEAST_HZ),
    ]),
  };
};

async function measure({ maps, atOnce }: Restart, players: number, warmUpSeconds: number): Promise<Figures> {
  const dataFolder = temporaryFolder();
  const bots = startWorker<RejoinBotMethods>("rejoin-bots");
  let server = startWorker<RejoinServerMethods>("rejoin-server");
  try {
    const port = await server.call("start", { port: 0, dataFolder, players, maps });
    await bots.call("start", `http://${DEFAULT_HOST}:${port}`, players);
    await sleep(warmUpSeconds * 1000);
    if (atOnce) await bots.call("holdBack");
    await server.call("stop");
    await server.kill();
    server = startWorker<RejoinServerMethods>("rejoin-server");
    await server.call("start", { port, dataFolder, players, maps });
    return { ...(await bots.call("measureReturn")), ...(await server.call("figures")) };
  } finally {
    await Promise.all([server.kill(), bots.kill()]);
    removeFolder(dataFolder);
  }
}
