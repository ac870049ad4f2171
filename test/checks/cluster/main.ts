import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { positiveNumber, wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { RedisServer } from "../../support/redis-server.js";
import { Drill } from "./drill.js";

interface Flags {
  readonly bots: number;
  readonly seconds: number;
  readonly cuts: number;
}

async function run({ bots, seconds, cuts }: Flags): Promise<void> {
  // The SDK prints a warning for each connection that is cut while it joins.
  console.warn = (): void => {};
  const folder = await mkdtemp(join(tmpdir(), "truestep-cluster-"));
  let redis: RedisServer | undefined;
  let drill: Drill | undefined;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.once(signal, () => void (redis?.kill() ?? Promise.resolve()).then(() => process.exit(1)));
  }
  try {
    redis = await RedisServer.start(folder);
    drill = new Drill(redis.url);
    console.log(await drill.start(bots));
    console.log(await drill.crossPortals(seconds, cuts));
    console.log(await drill.killOne());
  } finally {
    await drill?.stop();
    await redis?.kill();
    await rm(folder, { recursive: true, force: true });
  }
}

await runProgram(
  new Command("cluster")
    .description(
      "Starts redis-server and two processes, has bots cross portals while connections are cut, and then kills a process. Fails if a player is ever duplicated, misplaced or lost.",
    )
    .option("--bots <count>", "players", wholeNumber(4, 1000), 100)
    .option("--seconds <count>", "how long they cross portals", wholeNumber(1, 3600), 60)
    .option("--cuts <rate>", "connections cut each second", positiveNumber, 10)
    .action(run),
);
