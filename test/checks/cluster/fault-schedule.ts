import { setTimeout as sleep } from "node:timers/promises";
import { pick, type Random, seededRandom } from "../../../shared/math/random.js";
import type { PostgresServer } from "../../support/postgres-server.js";
import { type Drill, secondsOf } from "./drill.js";
import { type Members, SLOTS } from "./members.js";
import { mapsOfRelease } from "./ring.js";
import type { TroubledRedis } from "./troubled-redis.js";

const MOST_JOIN_MS = 10_000;
/** Longer than the time between two saves. */
const CALM_MS = 3000;

export interface Stage {
  readonly redis: TroubledRedis;
  readonly postgres: PostgresServer | undefined;
  readonly members: Members;
  readonly drill: Drill;
}

/** Resolves when the fault has ended, to what it was. */
type Fault = (stage: Stage, random: Random) => Promise<string>;

function between(least: number, most: number, random: Random): number {
  return Math.round(least + random() * (most - least));
}

const FAULTS: readonly Fault[] = [
  async ({ redis }, random) => {
    const forMs = between(1000, 6000, random);
    await redis.busy(forMs);
    return `Redis busy for ${secondsOf(forMs)}`;
  },
  async ({ redis }, random) => {
    const awayMs = between(0, 5000, random);
    await redis.restartEmpty(awayMs);
    return `Redis restarted empty after ${secondsOf(awayMs)}`;
  },
  async ({ redis }, random) => {
    const [lagMs, oldPrimary] = [between(0, 1500, random), pick(["demoted", "silent"] as const, random)];
    await redis.failOver(lagMs, oldPrimary);
    return `Redis failed over, ${secondsOf(lagMs)} behind, with the old primary ${oldPrimary}`;
  },
  async ({ members }, random) => {
    const forMs = between(3000, 15_000, random);
    await members.freeze(busySlot(members, random), forMs);
    return `a process frozen for ${secondsOf(forMs)}`;
  },
  async ({ members }, random) => {
    const [slot, awayMs] = [busySlot(members, random), between(0, 5000, random)];
    await members.kill(slot);
    await sleep(awayMs);
    await members.start(slot);
    return `a process killed, and started again after ${secondsOf(awayMs)}`;
  },
  async ({ members, drill }, random) => {
    const { name } = mapsOfRelease(++members.release).at(-1) as { name: string };
    const [first, second] = random() < 0.5 ? SLOTS : [...SLOTS].reverse();
    await members.stop(first);
    await members.start(first);
    // One process has the new map now, and the other does not.
    await drill.timeJoins(MOST_JOIN_MS);
    await sleep(CALM_MS);
    await members.stop(second);
    await members.start(second);
    return `a rolling deploy that adds ${name}`;
  },
];

const crashPostgres: Fault = async ({ postgres }, random) => {
  const awayMs = between(0, 5000, random);
  await postgres?.kill();
  await sleep(awayMs);
  await postgres?.launch();
  return `PostgreSQL crashed, and was started again after ${secondsOf(awayMs)}`;
};

/** The process of a player, so that the fault is not spent on one without rooms. */
function busySlot(members: Members, random: Random): number {
  return members.slotOf(pick([...members.audit().present.values()], random).process);
}

/** Runs rounds of every fault, each in an order of its own, until the time is up and for one round at least. */
export async function runFaults(stage: Stage, seed: number, seconds: number): Promise<string> {
  const { drill, members, redis } = stage;
  const faults = stage.postgres ? [...FAULTS, crashPostgres] : FAULTS;
  const random = seededRandom(seed);
  const endMs = performance.now() + seconds * 1000;
  let [count, slowestJoinMs] = [0, 0];
  for (let round: Fault[] = []; count < faults.length || performance.now() < endMs; count++) {
    if (round.length === 0) round = [...faults];
    const [fault] = round.splice(Math.floor(random() * round.length), 1);
    await sleep(CALM_MS);
    const what = await fault(stage, random);
    try {
      const endedMs = performance.now();
      const joinMs = await drill.timeJoins(MOST_JOIN_MS);
      slowestJoinMs = Math.max(slowestJoinMs, joinMs);
      await drill.untilHealed(() => redis.listedRoomIds());
      console.log(
        `${what}: joins worked after ${secondsOf(joinMs)}, and all was whole after ${secondsOf(performance.now() - endedMs)}`,
      );
    } catch (error) {
      throw new Error(`after ${what}: ${(error as Error).message}`);
    }
  }
  const { rescues, rescuesAfterWaking, mostLostMs, mostStaleMs } = members.audit();
  return [
    `${count} faults with seed ${seed}: joins worked within ${secondsOf(slowestJoinMs)} of each one's end, and ${members.duplicateRooms} duplicate rooms merged away`,
    `${rescues} players came back from a killed or frozen process (${rescuesAfterWaking} as it saved them after waking), having lost at most ${secondsOf(mostLostMs)} of walking; one that woke gave up its stale entities within ${secondsOf(mostStaleMs)}`,
  ].join("\n");
}
