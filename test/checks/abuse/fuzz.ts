import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { reserveSeat } from "../../../loadtest/bots/seat.js";
import { systemClock } from "../../../rooms/base/system-clock.js";
import { seededRandom } from "../../../shared/math/random.js";
import { withDeadline } from "../../../shared/time/clock.js";
import { numberWhere, wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import { Bystanders } from "./bystanders.js";
import { fuzzDecoders } from "./fuzz-decoders.js";
import { ServerFuzzer } from "./fuzz-server.js";
import { finish, MAP_NAME, startTarget, type Target } from "./target.js";

const FIELD_CELLS = 32;
const DECODER_INPUTS_PER_SECOND = 2000;
const BYSTANDERS = 4;
const BYSTANDER_INTERVAL_MS = 100;
const FRAME_FUZZERS = 12;
/** Between a fuzzer's rounds. Seats left unused are held for 15 s, and must not fill the room. */
const PAUSE_MS = 20;
/** A server that has not answered for this long has hung. */
const GRACE_SECONDS = 40;
const ROUND_TIMEOUT_MS = 15_000;
const MAX_LOG_LINES = 200;
const SHOWN_FAULTS = 10;

interface FuzzFlags {
  readonly seed: number;
  readonly seconds: number;
}

interface InspectedState {
  readonly mapVersion: number;
  readonly entities: Record<string, Record<string, unknown>>;
}

async function fuzz({ seed, seconds }: FuzzFlags): Promise<void> {
  const inputs = Math.ceil(seconds * DECODER_INPUTS_PER_SECOND);
  const decoderFaults = fuzzDecoders(inputs, seededRandom(seed));

  const target = await startTarget(FIELD_CELLS);
  setTimeout(() => finish({ "the server kept answering": false }), (seconds + GRACE_SECONDS) * 1000);
  const bystanders = new Bystanders();
  for (let index = 0; index < BYSTANDERS; index++)
    await bystanders.add(target.url, BYSTANDER_INTERVAL_MS, seededRandom(index));
  const { roomId } = await reserveSeat(target.url, MAP_NAME);
  const fuzzer = new ServerFuzzer(target.url, (await inspect(target, roomId)).mapVersion);
  let positionsChecked = 0;
  const checkPositions = async (): Promise<void> => {
    for (const [id, entity] of Object.entries((await inspect(target, roomId)).entities)) {
      positionsChecked++;
      const leg = ["fromX", "fromY", "toX", "toY", "startTick", "endTick"].map((field) => entity[field]);
      if (!leg.every(Number.isFinite)) fuzzer.faults.push(`${id} has the leg ${JSON.stringify(leg)}`);
    }
    await sleep(250);
  };

  const endMs = performance.now() + seconds * 1000;
  const rounds = [checkPositions, fuzzer.join, fuzzer.socketUrl, fuzzer.http];
  await Promise.all(
    [...rounds, ...Array.from({ length: FRAME_FUZZERS }, () => fuzzer.frames)].map(async (round, index) => {
      const random = seededRandom(seed * 100 + index);
      do {
        await withDeadline(systemClock, round.call(fuzzer, random), ROUND_TIMEOUT_MS, "the server").catch(
          (error) => fuzzer.faults.push(`${round.name}: ${error}`),
        );
        await sleep(PAUSE_MS);
      } while (performance.now() < endMs && target.running());
    }),
  );
  await bystanders.stop();

  const logLines = target.stderr().split("\n").filter(Boolean);
  const strayLines = logLines.filter(
    (line) => !line.startsWith('{"level"') || /not (handled|caught)/.test(line),
  );
  const { frames, replies, acceptedMoves, joins, socketUrls, httpRequests } = fuzzer.tally;
  console.log(
    [
      `seed ${seed}, ${seconds} s`,
      `decoders: ${inputs} inputs to each`,
      `server: ${frames} frames (${replies} replies, ${acceptedMoves} of them Ok), ${joins} joins, ` +
        `${socketUrls} WebSocket URLs, ${httpRequests} HTTP requests`,
      `positions checked in the server's state: ${positionsChecked}`,
      `bystanders: ${bystanders.describe()}`,
      `log: ${logLines.length} lines`,
      ...[...decoderFaults, ...fuzzer.faults, ...strayLines].slice(0, SHOWN_FAULTS),
    ].join("\n"),
  );
  finish({
    "no decoder threw": decoderFaults.length === 0,
    "every position was finite, and every proper join worked":
      fuzzer.faults.length === 0 && positionsChecked > 0,
    "no bystander lost a reply or was dropped":
      bystanders.sent > 0 && bystanders.answered === bystanders.sent && bystanders.dropped === 0,
    "stderr held only a short log, with no uncaught error":
      strayLines.length === 0 && logLines.length <= MAX_LOG_LINES + seconds,
    "the server ran to the end and stopped cleanly": target.running() && (await target.stop()) === 0,
  });
}

/** The whole state, unfiltered, from the monitor. */
async function inspect(target: Target, roomId: string): Promise<InspectedState> {
  const response = await fetch(`${target.url}/monitor/api/room?roomId=${roomId}`);
  return ((await response.json()) as { state: InspectedState }).state;
}

await runProgram(
  new Command("fuzz")
    .description("start a server on loopback, and send it seeded nonsense while bystanders walk")
    .option("--seed <number>", "picks the inputs", wholeNumber(0, 1_000_000), 1)
    .option(
      "--seconds <number>",
      "how long the server is fuzzed",
      numberWhere((value) => value > 0 && value <= 3600, "above 0 and at most 3600"),
      20,
    )
    .action(fuzz),
);
