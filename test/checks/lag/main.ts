import { Command } from "commander";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { loadMap } from "../../../src/maps/load.js";
import { packagePath } from "../../../src/package-root.js";
import { NETWORKS, runTrial, STYLES } from "./trial.js";

async function printTable({ minutes, seed }: { minutes: number; seed: number }): Promise<void> {
  const map = loadMap(packagePath("maps/town.tmx"));
  console.log(
    "| network | play | inputs | refusals | corrections | largest, units | destinations reached | frames in a wall | disconnected |",
  );
  console.log("|---|---|--:|--:|--:|--:|--:|--:|---|");
  for (const [name, network] of Object.entries(NETWORKS)) {
    for (const style of STYLES) {
      const result = await runTrial({ map, style, network, minutes, seed });
      const { inputs, refusals, corrections, arrivals, destinations, framesInWall } = result;
      const largest = result.largestCorrectionUnits.toFixed(1);
      const cells = [
        name,
        style,
        inputs,
        refusals,
        corrections,
        largest,
        `${arrivals} of ${destinations}`,
        framesInWall,
      ];
      console.log(`| ${cells.join(" | ")} | ${result.disconnected ? "yes" : "no"} |`);
    }
  }
}

await runProgram(
  new Command("lag")
    .description("play the predicting client over bad networks, in simulated time")
    .option("--minutes <count>", "of play for each row", wholeNumber(1, 600), 10)
    .option("--seed <number>", "of the inputs and the network", wholeNumber(0, 2 ** 31), 1)
    .action(printTable),
);
