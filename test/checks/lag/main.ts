import { Command } from "commander";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { measureRewind } from "./rewind.js";
import { SCENARIOS, stylesOf } from "./scenarios.js";
import { measureShots } from "./shots.js";
import { measurePopIn } from "./sight.js";
import { NETWORKS, runTrial } from "./trial.js";

const COLUMNS = [
  "world",
  "play",
  "inputs",
  "refusals",
  "corrections",
  "largest, units",
  "destinations reached",
  "frames backwards",
  "frames in a wall",
  "disconnected",
];

async function printTables({ minutes, seed }: { minutes: number; seed: number }): Promise<void> {
  const printRow = (cells: readonly unknown[]): void => console.log(`| ${cells.join(" | ")} |`);
  for (const [networkName, network] of Object.entries(NETWORKS)) {
    console.log(`\n${networkName}:\n`);
    printRow(COLUMNS);
    console.log("|---|---|--:|--:|--:|--:|--:|--:|--:|---|");
    for (const [name, scenario] of Object.entries(SCENARIOS)) {
      for (const style of stylesOf(scenario())) {
        const result = await runTrial({ ...scenario(), style, network, minutes, seed });
        printRow([
          name,
          style,
          result.inputs,
          result.refusals,
          result.corrections,
          result.largestCorrectionUnits.toFixed(1),
          `${result.arrivals} of ${result.destinations}`,
          result.framesBackwards,
          result.framesInWall,
          result.disconnected ? "yes" : "no",
        ]);
      }
    }
  }
  console.log("\nseenBy, 99th percentile of the error in units:\n");
  printRow(["round trip, ms", "samples", "others", "the player", "others, without seenBy"]);
  console.log("|--:|--:|--:|--:|--:|");
  for (const roundTripMs of [150, 300]) {
    const { samples, othersP99Units, ownP99Units, presentP99Units } = await measureRewind(
      { roundTripMs, jitterMs: 30 },
      minutes,
      seed,
    );
    printRow([
      roundTripMs,
      samples,
      ...[othersP99Units, ownP99Units, presentP99Units].map((units) => units.toFixed(2)),
    ]);
  }
  console.log("\nShots that graze nobody:\n");
  printRow([
    "round trip, ms",
    "fired by",
    "shots",
    "hits",
    "frames agree, %",
    "events agree, %",
    "error of the end, p99 units",
  ]);
  console.log("|--:|---|--:|--:|--:|--:|--:|");
  for (const roundTripMs of [150, 300]) {
    for (const [by, row] of Object.entries(
      await measureShots({ roundTripMs, jitterMs: 30 }, minutes, seed),
    )) {
      const figures = [100 * row.agreedShare, 100 * row.eventShare, row.endP99Units];
      printRow([roundTripMs, by, row.shots, row.hits, ...figures.map((figure) => figure.toFixed(2))]);
    }
  }
  console.log("\nSight, among pillars:\n");
  printRow([
    "round trip, ms",
    "frames with someone in sight",
    "with one of them missing, %",
    "sent ahead, %",
  ]);
  console.log("|--:|--:|--:|--:|");
  for (const roundTripMs of [150, 300]) {
    const { frames, missingShare, aheadShare } = await measurePopIn(
      { roundTripMs, jitterMs: 30 },
      minutes,
      seed,
    );
    printRow([roundTripMs, frames, (100 * missingShare).toFixed(2), (100 * aheadShare).toFixed(0)]);
  }
}

await runProgram(
  new Command("lag")
    .description("play the predicting client over bad networks, in simulated time")
    .option("--minutes <count>", "of play for each row", wholeNumber(1, 600), 10)
    .option("--seed <number>", "of the inputs and the network", wholeNumber(0, 2 ** 31), 1)
    .action(printTables),
);
