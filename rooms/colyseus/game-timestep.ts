import {
  type FixedTimestepCallback,
  type Room,
  type SimulationCallback,
  TimestepException,
} from "@colyseus/core";
import { type CancelTimer, type Clock, repeat } from "../../shared/time/clock.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import { internalsOf } from "./internals.js";

/** Colyseus's own default and bound. */
const DEFAULT_HZ = 60;
const MAX_CATCH_UP_STEPS = 5;
/** Keeps rounding from putting a step that is just due off until the next run. */
const SLACK_MS = 1e-6;

interface Loop {
  readonly method: "setTimestep" | "setFixedTimestep";
  readonly intervalMs: number;
  readonly run: SimulationCallback;
  /** What clients are told to send their inputs at. */
  readonly tickRate: number;
  readonly subSteps?: number;
}

/**
 * The game's `setTimestep` or `setFixedTimestep`. A Colyseus room has one simulation interval, which
 * runs movement, so the game's gets a timer of its own.
 */
export class GameTimestep {
  readonly #room: Room;
  #loop: Loop | undefined;
  #clock: Clock | undefined;
  #cancel: CancelTimer | undefined;

  constructor(room: Room) {
    this.#room = room;
  }

  set(run: SimulationCallback | undefined, intervalMs = 1000 / DEFAULT_HZ): void {
    if (!(Number.isFinite(intervalMs) && intervalMs >= 0))
      throw new RangeError(`setTimestep needs a delay of 0 ms or more; got ${intervalMs}`);
    const atLeastMs = Math.max(1, intervalMs);
    const tickRate = Math.round(1000 / atLeastMs);
    this.#loop = run && { method: "setTimestep", intervalMs: atLeastMs, run, tickRate };
    this.#restart();
  }

  setFixed(step: FixedTimestepCallback, tickRate = DEFAULT_HZ, givenSubSteps?: number): void {
    if (!(Number.isFinite(tickRate) && tickRate > 0))
      throw new RangeError(`setFixedTimestep needs a rate above 0 Hz; got ${tickRate}`);
    const subSteps = givenSubSteps ?? internalsOf(this.#room)._inputController?.options.subSteps ?? 1;
    if (!Number.isInteger(subSteps) || subSteps < 1)
      throw new RangeError(`setFixedTimestep needs a whole number of subSteps, 1 or more; got ${subSteps}`);
    const [dt, dtMs] = [1 / tickRate, 1000 / tickRate];
    const lengths = { dt, dtMs, subSteps, subDt: dt / subSteps, subDtMs: dtMs / subSteps };
    let tick = 0;
    let owedMs = 0;
    const run = (deltaMs: number): void => {
      const due = Math.floor((owedMs + deltaMs + SLACK_MS) / dtMs);
      owedMs += deltaMs - due * dtMs;
      for (let left = Math.min(due, MAX_CATCH_UP_STEPS); left > 0; left--) step({ ...lengths, tick: tick++ });
    };
    this.#loop = { method: "setFixedTimestep", intervalMs: dtMs, run, tickRate, subSteps };
    this.#restart();
  }

  /** Nothing runs before this. */
  start(clock: Clock): void {
    this.#clock = clock;
    this.#restart();
  }

  stop(): void {
    this.#clock = undefined;
    this.#restart();
  }

  #restart(): void {
    const [room, clock, loop] = [this.#room, this.#clock, this.#loop];
    this.#cancel?.();
    if (!clock) return;
    this.#advertiseRate();
    if (!loop) return;
    let lastMs = clock.nowMs();
    this.#cancel = repeat(clock, loop.intervalMs, () => {
      const deltaMs = clock.nowMs() - lastMs;
      lastMs += deltaMs;
      const report = (error: Error): void =>
        room.onUncaughtException?.(new TimestepException(error, error?.message), loop.method);
      try {
        room.clock.tick();
        Promise.resolve(loop.run(deltaMs)).catch(report);
      } catch (error) {
        report(error as Error);
      }
    });
  }

  /** A game with no timestep of its own reads its inputs in `onTick`. */
  #advertiseRate(): void {
    const options = internalsOf(this.#room)._inputController?.options;
    const { method, tickRate = TICK_HZ, subSteps } = this.#loop ?? {};
    if (options && method === "setFixedTimestep") Object.assign(options, { tickRate, subSteps });
    else if (options) options.tickRate ??= tickRate;
  }
}
