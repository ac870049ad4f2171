#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { Command } from "commander";
import { packagePath } from "../../rooms/base/package-root.js";
import { checkCommand } from "./check.js";
import { replayCommand } from "./replay.js";
import { runProgram } from "./run.js";
import { serveCommand } from "./serve.js";
import { storeCommand } from "./store.js";

const { version, description } = JSON.parse(readFileSync(packagePath("package.json"), "utf8"));

await runProgram(
  new Command("truestep")
    .description(description)
    .version(version)
    .addCommand(serveCommand())
    .addCommand(checkCommand())
    .addCommand(replayCommand())
    .addCommand(storeCommand()),
);
