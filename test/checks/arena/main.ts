import { Command } from "commander";
import { runProgram } from "../../../src/cli/run.js";
import { withInstalled } from "../example/installed.js";
import { play } from "./play.js";

await runProgram(
  new Command("check-arena")
    .description("install the arena outside the repository, and play it in Chromium by mouse and by touch")
    .option("--screenshots <folder>", "where to leave pictures of the pages")
    .action(({ screenshots }) => withInstalled("arena", (folder) => play(folder, screenshots))),
);
