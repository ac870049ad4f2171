// What an instance costs to open, and whether anything is left of it afterwards. Needs --expose-gc.

import { setImmediate } from "node:timers/promises";
import { LocalDriver, LocalPresence, matchMaker } from "@colyseus/core";
import { createLog } from "../../../rooms/base/log.js";
import { packagePath } from "../../../rooms/base/package-root.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import { Grid } from "../../../shared/map/grid.js";
import { seededRandom } from "../../../shared/math/random.js";
import { loadMap, mountWorld } from "../../../src/index.js";
import { memoryStore } from "../../../src/store/memory-store.js";
import { percentile } from "../../report/statistics.js";
import { report } from "./report.js";

const CYCLES = 10_000;
const WARM_UP_CYCLES = 1000;
const MEMORY_SAMPLES = 5;
const LARGE_SIDE_CELLS = 4096;
const LARGE_COUNT = 50;
const CROWD = 1000;
const TOWN_TARGET_MS = 5;
const LARGE_TARGET_MS = 20;
/** 100 bytes an instance, which no room or listing would fit in. */
const MAX_GROWTH_MIB = 1;

const town = await loadMap(packagePath("maps/town.tmx"));
await matchMaker.setup(new LocalPresence(), new LocalDriver());
await matchMaker.accept(true);
const world = await mountWorld({ maps: [town, largeMap()], store: memoryStore(), log: createLog("error") });
let instanceCount = 0;

function largeMap(): GameMap {
  const random = seededRandom(1);
  const grid = new Grid(LARGE_SIDE_CELLS, LARGE_SIDE_CELLS);
  for (let index = 1; index < grid.cells.length; index++) grid.cells[index] = random() < 0.1 ? 1 : 0;
  return { name: "large", grid, spawns: [{ name: "", x: 0, y: 0 }], portals: [], tiles: town.tiles };
}

/** Opens an instance as `travel` does, and returns the process's CPU time for that. */
async function open(map: string): Promise<number> {
  const before = process.cpuUsage();
  await world.host.instances.open(map, `party ${++instanceCount}`);
  const { user, system } = process.cpuUsage(before);
  // Ticks that are due run here, and not on the next opening's account.
  await setImmediate();
  return (user + system) / 1000;
}

/** Closes the instances as they close themselves when empty. */
async function closeAll(): Promise<void> {
  for (const { roomId, instance } of [...world.host.rooms])
    if (instance !== undefined) await matchMaker.getLocalRoomById(roomId).disconnect();
}

async function openMany(map: string, count: number, afterEach?: () => Promise<void>): Promise<number[]> {
  const timesMs: number[] = [];
  while (timesMs.length < count) {
    timesMs.push(await open(map));
    await afterEach?.();
  }
  return timesMs;
}

async function heldMib(): Promise<number> {
  if (!globalThis.gc) throw new Error("run this with node --expose-gc");
  // Buffers are freed a turn after their collection.
  globalThis.gc();
  await setImmediate();
  globalThis.gc();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return (heapUsed + arrayBuffers) / 2 ** 20;
}

function reportTimes(what: string, timesMs: number[], targetMs: number): void {
  const meanMs = timesMs.reduce((sum, ms) => sum + ms) / timesMs.length;
  const p99Ms = percentile(timesMs, 99);
  report(
    `${what}: ${meanMs.toFixed(2)} ms of CPU on average (target ${targetMs}), p99 ${p99Ms.toFixed(2)}`,
    meanMs < targetMs,
  );
}

await openMany("town", WARM_UP_CYCLES, closeAll);
const townMs: number[] = [];
const memoryMib = [await heldMib()];
for (let sample = 0; sample < MEMORY_SAMPLES; sample++) {
  townMs.push(...(await openMany("town", CYCLES / MEMORY_SAMPLES, closeAll)));
  memoryMib.push(await heldMib());
}
reportTimes(`town, ${CYCLES} opened and closed in turn`, townMs, TOWN_TARGET_MS);
report(
  `heap and buffers meanwhile: ${memoryMib.map((mib) => mib.toFixed(1)).join(", ")} MiB`,
  memoryMib[MEMORY_SAMPLES] - memoryMib[0] < MAX_GROWTH_MIB,
);

for (const [map, label, count, targetMs] of [
  ["large", `${LARGE_SIDE_CELLS} cells a side`, LARGE_COUNT, LARGE_TARGET_MS],
  ["town", "town", CROWD, TOWN_TARGET_MS],
] as const) {
  const beforeMib = await heldMib();
  const timesMs = await openMany(map, count);
  const eachKib = (((await heldMib()) - beforeMib) * 1024) / count;
  reportTimes(`${label}, ${count} kept open at ${eachKib.toFixed(0)} KiB each`, timesMs, targetMs);
  await closeAll();
}
await matchMaker.gracefullyShutdown();
await world.close();
