import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Command } from "commander";
import { exitOnSignals, temporaryFolder } from "../../../loadtest/bots/leftovers.js";
import {
  compileCommit,
  exportCommit,
  importEntry,
  whyUnavailable,
} from "../../../loadtest/released/history.js";
import { RELEASES, type Release } from "../../../loadtest/released/releases.js";
import { runProgram } from "../../../src/cli/run.js";
import type * as Client from "../../../src/client/index.js";
import { compileExamples, playExampleGame, readDocs } from "../../support/doc-examples.js";
import { playReleasedExample } from "./example-game.js";
import { startGame } from "./game.js";
import { playSession } from "./session.js";
import { walkOnTerrain } from "./terrain.js";
import { compareSimulations } from "./verdicts.js";

async function checkRelease({ version, commit }: Release): Promise<void> {
  const label = `release ${version} (${commit.slice(0, 7)})`;
  const why = whyUnavailable(commit);
  if (why) return console.log(`SKIPPED ${label}, because ${why}.`);

  console.log(`${label} against today's server:`);
  const passed = (what: string): void => console.log(`ok    ${what}`);
  const scratch = temporaryFolder();
  const [source, examples, data] = ["source", "examples", "data"].map((name) => join(scratch, name));
  exportCommit(commit, source);
  mkdirSync(examples);
  passed(`its docs' examples compile: ${compileExamples(readDocs(source), examples).join(", ")}`);

  compileCommit(source, ["src/client", "shared"]);
  const { connect } = await importEntry<typeof Client>(source, "./client");
  passed(`its simulation: ${await compareSimulations(source)}`);
  const game = await startGame(data);
  try {
    await playSession(game, connect, (step) => passed(`its client: ${step}`));
  } finally {
    await game.close();
  }
  await walkOnTerrain(connect, join(scratch, "terrain"), (step) =>
    passed(`its client, in a newer game: ${step}`),
  );
  await playExampleGame(examples, connect, playReleasedExample);
  passed("its example game is played through");
}

exitOnSignals();
await runProgram(
  new Command("check-released")
    .description(
      "build each release's client and examples from git history, and use them with today's server",
    )
    .action(async () => {
      for (const release of RELEASES) await checkRelease(release);
    }),
);
