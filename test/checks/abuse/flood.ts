import { fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Command } from "commander";
import { seededRandom } from "../../../shared/math/random.js";
import { TICK_HZ } from "../../../shared/time/ticks.js";
import { wholeNumber } from "../../../src/cli/arguments.js";
import { runProgram } from "../../../src/cli/run.js";
import type { AbuseOrder } from "./abusers.js";
import { Bystanders } from "./bystanders.js";
import { finish, startTarget, type Target } from "./target.js";

/** With 300 players on it, each sees about 40. */
const FIELD_CELLS = 128;
const HONEST_INTERVAL_MS = 250;
const SAMPLES = 12;
const GRACE_SECONDS = 90;
const MIN_HZ = 0.99 * TICK_HZ;
/** Memory counts as bounded if its peak in the last third is within this of its peak before. */
const MAX_LATE_GROWTH = 1.2;

interface FloodFlags {
  readonly honest: number;
  readonly flooders: number;
  readonly nonReaders: number;
  readonly seconds: number;
}

interface Sample {
  readonly atSeconds: number;
  readonly ticks: number;
  readonly residentMb: number;
  readonly heapMb: number;
  readonly patchIntervalTicks: number;
  readonly notReading: number;
  readonly players: number;
}

async function flood({ honest, flooders, nonReaders, seconds }: FloodFlags): Promise<void> {
  const target = await startTarget(FIELD_CELLS);
  setTimeout(() => finish({ "the server kept answering": false }), (seconds + GRACE_SECONDS) * 1000);
  const bystanders = new Bystanders();
  for (let index = 0; index < honest; index++)
    await bystanders.add(target.url, HONEST_INTERVAL_MS, seededRandom(index));

  const abusers = fork(new URL("./abusers.js", import.meta.url));
  const abusersEnded = once(abusers, "exit");
  const drops = { flooder: 0, nonReader: 0 };
  abusers.on("message", (kind: keyof typeof drops) => drops[kind]++);
  const first = await sample(target);
  abusers.send({ url: target.url, flooders, nonReaders } satisfies AbuseOrder);

  const samples = [first];
  const row = (...cells: string[]): void => console.log(cells.map((cell) => cell.padStart(13)).join(""));
  row("seconds", "Hz", "resident MB", "heap MB", "patch every");
  row("0", "", first.residentMb.toFixed(0), first.heapMb.toFixed(0), String(first.patchIntervalTicks));
  for (let index = 0; index < SAMPLES; index++) {
    await sleep((seconds * 1000) / SAMPLES);
    const now = await sample(target);
    const hz = hzBetween(samples[index], now);
    samples.push(now);
    row(
      (now.atSeconds - first.atSeconds).toFixed(0),
      hz.toFixed(1),
      now.residentMb.toFixed(0),
      now.heapMb.toFixed(0),
      String(now.patchIntervalTicks),
    );
  }
  const abusedThroughout = abusers.connected;
  abusers.kill();
  await abusersEnded;
  await bystanders.stop();

  const last = samples[SAMPLES];
  const hz = hzBetween(first, last);
  const peakMb = (some: Sample[]): number => Math.max(...some.map(({ residentMb }) => residentMb));
  const lastThird = -SAMPLES / 3;
  console.log(
    [
      `room: ${hz.toFixed(2)} Hz, ${peakMb(samples).toFixed(0)} MB resident at most`,
      `honest: ${bystanders.describe()}`,
      `abusers dropped: flooders ${drops.flooder} times, non-readers ${drops.nonReader} times ` +
        `(${last.notReading} for their backlog)`,
      `log: ${target.stderr().split("\n").length - 1} lines`,
    ].join("\n"),
  );
  finish({
    "the abusers ran throughout": abusedThroughout && (flooders === 0 || drops.flooder > 0),
    [`the room held ${MIN_HZ} Hz or more`]: hz >= MIN_HZ,
    "those who were dropped kept no place": last.players <= honest + flooders + 2 * nonReaders,
    "memory levelled off":
      peakMb(samples.slice(lastThird)) <= MAX_LATE_GROWTH * peakMb(samples.slice(0, lastThird)),
    "no honest client was dropped or lost a reply":
      bystanders.dropped === 0 && bystanders.answered === bystanders.sent,
    "the server stopped cleanly": (await target.stop()) === 0,
  });
}

async function sample(target: Target): Promise<Sample> {
  const read = await target.metrics();
  return {
    atSeconds: performance.now() / 1000,
    ticks: read("truestep_ticks_total"),
    residentMb: read("process_resident_memory_bytes") / 2 ** 20,
    heapMb: read("nodejs_heap_size_used_bytes") / 2 ** 20,
    patchIntervalTicks: read("truestep_patch_interval_ticks"),
    notReading: read("truestep_disconnections_total", "NotReading"),
    players: read("truestep_players"),
  };
}

function hzBetween(from: Sample, to: Sample): number {
  return (to.ticks - from.ticks) / (to.atSeconds - from.atSeconds);
}

await runProgram(
  new Command("flood")
    .description("start a server on loopback, and flood it while honest clients walk")
    .option("--honest <count>", "clients that send 4 MoveReqs a second", wholeNumber(1, 2000), 300)
    .option("--flooders <count>", "clients that send all they can, and come back", wholeNumber(0, 200), 20)
    .option("--non-readers <count>", "clients that stop reading, and come back", wholeNumber(0, 200), 5)
    .option("--seconds <number>", "how long the abuse lasts", wholeNumber(6, 3600), 60)
    .action(flood),
);
