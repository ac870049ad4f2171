import { Argument, Command, Option } from "commander";
import { exitOnSignals } from "../../../loadtest/bots/leftovers.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { STORES, type StoreName } from "./databases.js";
import { type DrillOptions, TradeDrill } from "./drill.js";
import { PLANTED_FAULTS } from "./troubled-store.js";

async function run(stores: StoreName[], options: DrillOptions): Promise<void> {
  // The SDK prints a warning for each connection that is cut while it joins.
  console.warn = (): void => {};
  exitOnSignals();
  for (const store of stores.length > 0 ? stores : STORES)
    await new TradeDrill(store, options).run((line) => console.log(`${store}: ${line}`));
}

await runProgram(
  new Command("trades")
    .description(
      "Has bots and their rooms' chests pass coins about, through logouts, second logins, travel and rounds of faults. Fails if the total changes, a trade is stored in part, or a confirmed one is undone.",
    )
    .addArgument(new Argument("[stores...]", "all three if none is named").choices(STORES))
    .option("--bots <count>", "players", wholeNumber(4, 1000), 100)
    .option(
      "--seconds <count>",
      "for each store, and one round of faults at least",
      wholeNumber(1, 3600),
      120,
    )
    .option("--seed <number>", "fixes the order and the lengths of the faults", wholeNumber(0, 2 ** 31), 1)
    .addOption(
      new Option("--plant <fault>", "break the store, to see the drill fail").choices(PLANTED_FAULTS),
    )
    .option("--logs", "show the servers' warnings and errors")
    .action(run),
);
