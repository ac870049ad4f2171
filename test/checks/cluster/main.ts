import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { positiveNumber, wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { PostgresServer } from "../../support/postgres-server.js";
import { Drill } from "./drill.js";
import { runFaults } from "./fault-schedule.js";
import { Members } from "./members.js";
import { TroubledRedis } from "./troubled-redis.js";

interface Flags {
  readonly bots: number;
  readonly seconds: number;
  readonly cuts: number;
  readonly faults?: true;
  readonly postgres?: true;
  readonly seed: number;
  readonly logs?: true;
}

async function run({ bots, seconds, cuts, faults, seed, logs, ...flags }: Flags): Promise<void> {
  // The SDK prints a warning for each connection that is cut while it joins.
  console.warn = (): void => {};
  const folder = await mkdtemp(join(tmpdir(), "truestep-cluster-"));
  const redis = new TroubledRedis(folder);
  let postgres: PostgresServer | undefined;
  let drill: Drill | undefined;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => void redis.stop().then(() => process.exit(1)));
  }
  try {
    await redis.start();
    if (flags.postgres) postgres = await PostgresServer.start();
    const members = new Members(redis.url, postgres?.url ?? redis.url, folder, logs ?? false);
    drill = new Drill(members);
    console.log(await drill.start(bots));
    if (faults) {
      const stage = { redis, postgres, members, drill };
      console.log(
        await drill.crossPortals(cuts, async () => console.log(await runFaults(stage, seed, seconds))),
      );
    } else {
      console.log(await drill.crossPortals(cuts, () => sleep(seconds * 1000)));
      drill.checkCounters(false);
      console.log(await drill.killOne());
    }
    console.log(drill.checkCounters(true));
  } finally {
    await drill?.stop();
    await Promise.all([redis.stop(), postgres?.close()]);
    await rm(folder, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("cluster")
    .description(
      "Starts redis-server and two processes, has bots cross portals while connections are cut and some log in twice, and then kills a process. Fails if a player is ever duplicated, misplaced or lost, or loses data that was confirmed as saved.",
    )
    .option("--bots <count>", "players", wholeNumber(4, 1000), 100)
    .option("--seconds <count>", "how long they cross portals", wholeNumber(1, 3600), 60)
    .option("--cuts <rate>", "connections cut each second", positiveNumber, 10)
    .option("--faults", "in place of the kill: trouble Redis and the processes while the bots cross")
    .option("--postgres", "keep the players in PostgreSQL, which the faults then crash too")
    .option("--seed <number>", "fixes the order and the lengths of the faults", wholeNumber(0, 2 ** 31), 1)
    .option("--logs", "show the servers' warnings and errors")
    .action(run),
);
