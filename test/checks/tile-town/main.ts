import { Command } from "commander";
import { runProgram } from "../../../src/cli/run.js";
import { withInstalled } from "../example/installed.js";
import { play } from "./play.js";

await runProgram(
  new Command("check-tile-town")
    .description("install the tile game outside the repository, and play it in Chromium by keys and by touch")
    .option("--screenshots <folder>", "keep pictures of both pages there")
    .action(({ screenshots }) => withInstalled("tile-town", (folder) => play(folder, screenshots))),
);
