import { setTimeout as sleep } from "node:timers/promises";
import { Argument, Command } from "commander";
import { doubtsAbout } from "../../../loadtest/bench/trial.js";
import { startWorker } from "../../../loadtest/bench/worker.js";
import type { BotMethods } from "../../../loadtest/bench/workers/bots.js";
import { MAP_NAME } from "../../../loadtest/bench/workload.js";
import { exitOnSignals, removeFolder, temporaryFolder } from "../../../loadtest/bots/leftovers.js";
import { figure, table } from "../../../loadtest/report/format.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import type { SavingMethods } from "./bench-server.js";
import { Databases, STORES, type StoreName } from "./databases.js";

const WARM_UP_MS = 8000;
const HEADING = [
  "Store",
  "late ticks",
  "tick p99, ms",
  "slowest, ms",
  "CPU a tick, ms",
  "data writes a second",
  "moving, %",
];

interface Flags {
  readonly players: number;
  readonly seconds: number;
}

async function measure(store: StoreName | "none", { players, seconds }: Flags): Promise<string[]> {
  const folder = temporaryFolder();
  const databases = new Databases(folder);
  const server = startWorker<SavingMethods>(new URL("bench-server.js", import.meta.url));
  const bots = startWorker<BotMethods>("bots");
  try {
    if (store !== "none") await databases.start(store);
    const url = await server.call("start", databases.storePlace, players, store !== "none");
    await bots.call(
      "start",
      { url, map: MAP_NAME, gait: "clicks", guestKeys: store !== "none", seed: 1, sdkBots: 10 },
      players,
    );
    await sleep(WARM_UP_MS);
    await Promise.all([server.call("beginMeasuring"), bots.call("beginMeasuring")]);
    await sleep(seconds * 1000);
    const [ticks, seen] = await Promise.all([server.call("endMeasuring"), bots.call("endMeasuring")]);
    for (const doubt of doubtsAbout(seen)) console.error(`! ${store}: ${doubt}`);
    if (ticks.lateTicks > 0 && store !== "none") process.exitCode = 1;
    const times = [ticks.tickP99Ms, ticks.slowestTickMs, ticks.cpuMsPerTick].map((ms) => figure(ms, 1));
    return [
      store,
      figure(ticks.lateTicks),
      ...times,
      figure(ticks.dataWrites / seconds),
      figure(100 * seen.movingShare),
    ];
  } finally {
    await Promise.all([server.kill(), bots.kill()]);
    await databases.stop();
    removeFolder(folder);
  }
}

await runProgram(
  new Command("saving")
    .description(
      'Counts late ticks while walking players each change their data every 5 s, on stores that it starts itself. The row "none" has the same walkers with no keys and no data. Exits with 1 if a store has a late tick. Run nothing else meanwhile.',
    )
    .addArgument(new Argument("[stores...]", "all three if none is named").choices(STORES))
    .option("--players <count>", "in one room", wholeNumber(10, 10_000), 1500)
    .option("--seconds <count>", "measured on each store", wholeNumber(5, 3600), 30)
    .action(async (stores: StoreName[], flags: Flags) => {
      exitOnSignals();
      const rows = [HEADING];
      for (const store of ["none" as const, ...(stores.length > 0 ? stores : STORES)])
        rows.push(await measure(store, flags));
      console.log(table(rows));
    }),
);
