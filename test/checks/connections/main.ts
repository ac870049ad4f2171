import { Command } from "commander";
import { holdsWithin } from "../../../loadtest/bots/holds-within.js";
import { createLog } from "../../../rooms/base/log.js";
import { MAX_SEND_THREADS, SendThreads } from "../../../rooms/wire/send-threads.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { churn } from "./churn.js";

interface Options {
  readonly connections: number;
  readonly sendThreads: number;
  readonly seed: number;
}

await runProgram(
  new Command("connections")
    .description("open and close connections that send threads write to, and check every byte")
    .option("--connections <count>", "how many in all", wholeNumber(1, 1_000_000), 100_000)
    .option("--send-threads <count>", "how many", wholeNumber(1, MAX_SEND_THREADS), 2)
    .option("--seed <number>", "for the writes and the endings", wholeNumber(0, 2 ** 31), 1)
    .action(async ({ connections, sendThreads, seed }: Options) => {
      const threads = new SendThreads(sendThreads, createLog("warn"));
      threads.start();
      if (!(await holdsWithin(10_000, () => threads.runningCount === sendThreads)))
        throw new Error("the send threads did not start");
      const report = await churn({ threads, connections, atOnce: 300, slowEvery: 250, seed });
      await threads.close();
      console.log(JSON.stringify({ connections, ...report }));
      if (report.wrong + report.short > 0) throw new Error("bytes were lost, out of order or another's");
    }),
);
