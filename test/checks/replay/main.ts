import { spawnSync } from "node:child_process";
import { mkdtemp, readdir, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command } from "commander";
import { packagePath } from "../../../rooms/base/package-root.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { collect, wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { loadMaps } from "../../../src/index.js";
import { replayFile } from "../../../src/recording/replay.js";
import { alterRecording } from "./alter.js";
import { striped } from "./busy-room.js";
import { recordSession } from "./session.js";

/** The game's calls, and the types of request that today's client library sends. */
const EXPECTED_INPUTS = [
  ...["speed", "root", "stop", "teleport", "route", "profile", "maxPace", "dashRule", "push"],
  ...[MessageType.FarMoveReq, MessageType.RouteClaim, MessageType.Pace, MessageType.Dash],
];

interface Options {
  readonly bots: number;
  readonly seconds: number;
  readonly seed: number;
  readonly node?: string[];
}

await runProgram(
  new Command("recording")
    .description(
      "record bots on the bundled world with added terrain, then replay each file and an altered copy of it",
    )
    .option("--bots <count>", "how many", wholeNumber(1, 2000), 200)
    .option("--seconds <count>", "how long", wholeNumber(3, 600), 60)
    .option("--seed <number>", "for the bots and the game", wholeNumber(0, 2 ** 31), 1)
    .option("--node <binary>", "also replay with this Node (repeatable)", collect)
    .action(async (options: Options) => {
      const folder = await mkdtemp(join(tmpdir(), "truestep-recording-"));
      try {
        await recordAndReplay(options, folder);
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
    }),
);

async function recordAndReplay(options: Options, folder: string): Promise<void> {
  const nodes = [process.execPath, ...(options.node ?? [])].map((binary) => ({
    binary,
    version: run(binary, "--version").output.trim(),
  }));
  const recordings = join(folder, "recordings");
  const maps = loadMaps([packagePath("maps")]).map(striped);
  const transfers = await recordSession({ ...options, maps, recordings, data: join(folder, "data") });
  console.log(
    `${options.bots} bots for ${options.seconds} s on ${process.version}: ${transfers} trips by portal`,
  );

  const names = (await readdir(recordings)).sort();
  if (names.length < maps.length)
    throw new Error(`only ${names.length} of ${maps.length} maps were recorded`);
  const missing = new Set<string | number>(EXPECTED_INPUTS);
  for (const name of names) {
    const file = join(recordings, name);
    const startedMs = performance.now();
    const { map, first, last, inputs, refusals, outcome } = replayFile(file);
    const replayMs = Math.round(performance.now() - startedMs);
    const kinds = Object.entries(inputs).map(([op, count]) => `${op} ${count}`);
    console.log(
      `${map}: ${last.tick - first.tick} ticks, ${(await stat(file)).size} bytes, replayed in ${replayMs} ms; ` +
        `${kinds.join(", ")}; ${refusals} refused`,
    );
    if (outcome.kind !== "ended")
      throw new Error(`${map} is not whole: ${outcome.kind} at tick ${last.tick}`);

    replayFile(file, (_moment, _body, event) => {
      if (event.kind !== "command") return;
      const { command, judgement } = event;
      if (command.op !== "request") missing.delete(command.op);
      else if (judgement?.admission.ok) missing.delete(command.type);
    });

    const altered = join(folder, "altered.tsrec");
    const alteredTick = await nudgeATeleport(file, altered, (first.tick + last.tick) / 2);
    for (const { binary, version } of nodes) {
      const replay = (path: string): Ran => run(binary, packagePath("dist/src/cli/main.js"), "replay", path);
      const honest = replay(file);
      if (!honest.ok) throw new Error(`${map} does not replay on ${version}: ${honest.output}`);
      const forged = replay(altered);
      if (forged.ok || !forged.output.includes(`first differs at tick ${alteredTick} `))
        throw new Error(`${version} missed the change at tick ${alteredTick} of ${map}: ${forged.output}`);
      console.log(
        `  ${version}: every position agrees; the altered copy first differs at tick ${alteredTick}`,
      );
    }
  }
  if (missing.size > 0)
    throw new Error(`the recordings have no input of these kinds: ${[...missing].join(", ")}`);
}

/** Moves one teleport by a billionth of a unit. Resolves to the first tick that can show it. */
async function nudgeATeleport(from: string, to: string, notBeforeTick: number): Promise<number> {
  let shownTick: number | undefined;
  await alterRecording(from, to, (record, tick) => {
    if (record.op !== "teleport" || tick < notBeforeTick || shownTick !== undefined) return record;
    shownTick = tick + 1;
    return { ...record, to: { x: record.to.x + 1e-9, y: record.to.y + 1e-9 } };
  });
  if (shownTick === undefined) throw new Error("the recording has no teleport to alter");
  return shownTick;
}

interface Ran {
  readonly ok: boolean;
  readonly output: string;
}

function run(binary: string, ...args: string[]): Ran {
  const { error, status, stdout, stderr } = spawnSync(binary, args, { encoding: "utf8" });
  if (error) throw new Error(`cannot run ${binary}: ${error.message}`);
  return { ok: status === 0, output: stdout + stderr };
}
