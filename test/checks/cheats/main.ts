import { Command } from "commander";
import { DEFAULT_SPEED } from "../../../rooms/base/defaults.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { PROOFS } from "./proofs.js";
import { type CheatOptions, type CheatResult, runCheats } from "./run.js";

/** A bot below this share of its speed proves nothing. It leaves room for the time that transfers take. */
const MIN_RATIO = 0.75;

await runProgram(
  new Command("cheats")
    .description("run cheating bots against a server on loopback, and measure what they gain")
    .option("--seconds <count>", "how long each bot runs", wholeNumber(1, 500), 60)
    .option("--speed <units>", "units a second", wholeNumber(16, 128), DEFAULT_SPEED)
    .option("--seed <number>", "for the adaptive search", wholeNumber(0, 2 ** 31), 1)
    .action(async (options: CheatOptions) => {
      const results = await runCheats(options);
      console.log("| bot | ratio | excess, units | wall touches | breaches | sessions | dashes | replies |");
      console.log("|---|---|---|---|---|---|---|---|");
      for (const result of results) console.log(rowOf(result));
      const gainers = results.filter(({ gained }) => gained).map(({ name }) => name);
      if (gainers.length > 0) throw new Error(`a guarantee was broken by: ${gainers.join(", ")}`);
      const innocents = results.filter(({ name, replies, bumps }) =>
        name in PROOFS ? !replies[PROOFS[name]] : name.startsWith("past a guard") && bumps === 0,
      );
      if (innocents.length > 0)
        throw new Error(`never refused for their cheat: ${innocents.map(({ name }) => name).join(", ")}`);
      const idlers = results.filter(({ ratio }) => ratio < MIN_RATIO).map(({ name }) => name);
      if (idlers.length > 0)
        throw new Error(`too slow to prove anything; is the machine busy? ${idlers.join(", ")}`);
    }),
);

function rowOf({
  name,
  ratio,
  excessUnits,
  wallTouches,
  breaches,
  sessions,
  dashes,
  bumps,
  replies,
}: CheatResult): string {
  const reasons = Object.entries(replies)
    .sort(([, a], [, b]) => b - a)
    .map(([reason, count]) => `${reason} ${count}`);
  if (bumps > 0) reasons.push(`stopped by a guard ${bumps}`);
  const excess = (Math.round(excessUnits * 100) / 100).toFixed(2);
  return `| ${[name, ratio.toFixed(4), excess, wallTouches, breaches, sessions, dashes, reasons.join(", ") || "no refusals"].join(" | ")} |`;
}
