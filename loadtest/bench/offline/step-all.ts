import { DEFAULT_SPEED } from "../../../rooms/base/defaults.js";
import { seededRandom } from "../../../shared/math/random.js";
import { MAX_REQUEST_DISTANCE, Mover } from "../../../shared/movement/mover.js";
import { World } from "../../../shared/movement/world.js";
import { TICK_SECONDS } from "../../../shared/time/ticks.js";
import { spreadOf } from "../../report/statistics.js";
import { allocatedBytes } from "./allocation.js";

/** Steps between new goals. The nearest third of the goals are reached in them, so arrivals count too. */
const STEPS_PER_BATCH = 10;
/** Enough for the farthest goal. The list of who moved then empties, and the next goals fill it again. */
const STEPS_TO_REST = 20;
const WARM_UP_BATCHES = 100;

export interface StepFigures {
  /** Microseconds a step. */
  readonly worldUs: number;
  readonly bareUs: number;
  readonly allocatedBytesPerStep: number;
  /** The same while everyone keeps stopping and setting off. */
  readonly stopAndGoBytesPerStep: number;
}

/** The least that a step can be: the World's arithmetic and list of who moved, on plain typed arrays. */
class BareMovers {
  readonly x: Float64Array;
  readonly y: Float64Array;
  readonly goalX: Float64Array;
  readonly goalY: Float64Array;
  readonly pace: Float64Array;
  readonly moved: Int32Array;

  constructor(count: number) {
    this.x = new Float64Array(count);
    this.y = new Float64Array(count);
    this.goalX = new Float64Array(count);
    this.goalY = new Float64Array(count);
    this.pace = new Float64Array(count);
    this.moved = new Int32Array(count);
  }

  step(dtSeconds: number): number {
    const { x, y, goalX, goalY, pace, moved } = this;
    let movedCount = 0;
    for (let id = 0; id < x.length; id++) {
      if (pace[id] === 0) continue;
      const dx = goalX[id] - x[id];
      const dy = goalY[id] - y[id];
      const remaining = Math.sqrt(dx * dx + dy * dy);
      const reach = pace[id] * dtSeconds;
      if (reach >= remaining) {
        x[id] = goalX[id];
        y[id] = goalY[id];
        pace[id] = 0;
      } else {
        x[id] += (dx / remaining) * reach;
        y[id] += (dy / remaining) * reach;
      }
      moved[movedCount++] = id;
    }
    return movedCount;
  }
}

/** Times `World.stepAll` and the bare loop in turns, on the same goals. Throws if they end up apart. */
export function timeStepAll(count: number, batches: number, seed: number): StepFigures {
  const random = seededRandom(seed);
  const world = new World();
  const bare = new BareMovers(count);
  const movers = Array.from({ length: count }, () => new Mover({ x: 0, y: 0 }, DEFAULT_SPEED));
  for (const [id, mover] of movers.entries()) world.add(id, mover);

  const setGoals = (): void => {
    for (const [id, mover] of movers.entries()) {
      const units = (MAX_REQUEST_DISTANCE * (1 + random())) / 2;
      const angle = random() * 2 * Math.PI;
      const goal = { x: mover.rawX + Math.cos(angle) * units, y: mover.rawY + Math.sin(angle) * units };
      if (mover.request(goal) !== "Ok") continue;
      bare.goalX[id] = goal.x;
      bare.goalY[id] = goal.y;
      bare.pace[id] = DEFAULT_SPEED;
    }
  };
  const stepWorld = (): void => {
    for (let step = 0; step < STEPS_PER_BATCH; step++) world.stepAll(TICK_SECONDS);
  };
  const stepWorldToRest = (): void => {
    for (let step = 0; step < STEPS_TO_REST; step++) world.stepAll(TICK_SECONDS);
  };
  const stepBare = (): void => {
    for (let step = 0; step < STEPS_PER_BATCH; step++) bare.step(TICK_SECONDS);
  };

  const worldUs: number[] = [];
  const bareUs: number[] = [];
  const turns = [
    () => worldUs.push(microsecondsPerStep(stepWorld)),
    () => bareUs.push(microsecondsPerStep(stepBare)),
  ];
  for (let batch = 0; batch < WARM_UP_BATCHES + batches; batch++) {
    setGoals();
    // Whoever goes first may find the cache warmer, so they swap.
    for (const turn of turns.reverse()) turn();
  }
  if (movers.some(({ rawX, rawY }, id) => rawX !== bare.x[id] || rawY !== bare.y[id]))
    throw new Error("the bare loop no longer does the same arithmetic as World.stepAll");
  return {
    worldUs: spreadOf(worldUs.slice(WARM_UP_BATCHES)).median,
    bareUs: spreadOf(bareUs.slice(WARM_UP_BATCHES)).median,
    allocatedBytesPerStep: allocatedBytes(setGoals, stepWorld, batches) / STEPS_PER_BATCH,
    stopAndGoBytesPerStep: allocatedBytes(setGoals, stepWorldToRest, batches) / STEPS_TO_REST,
  };
}

function microsecondsPerStep(stepBatch: () => void): number {
  const startedMs = performance.now();
  stepBatch();
  return ((performance.now() - startedMs) * 1000) / STEPS_PER_BATCH;
}
