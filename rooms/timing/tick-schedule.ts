import type { Room } from "@colyseus/core";
import type { CancelTimer, Clock } from "../../shared/time/clock.js";
import { TICK_HZ, TICK_MS } from "../../shared/time/ticks.js";
import { beforeEachSeat, hasClientsOrSeats } from "../colyseus/seats.js";
import { SleepingClock } from "../colyseus/sleeping-clock.js";
import { runTimestep, setSimulationInterval } from "../colyseus/timers.js";
import type { Zone } from "../zone/zone.js";
import type { Pacer } from "./pacer.js";
import type { SharedTimers } from "./shared-timers.js";

/** An empty room's metrics are this old at most. It has to stay below what `/healthz` takes for a stall. */
const EMPTY_FULL_TICK_INTERVAL = TICK_HZ;

export interface TickWork {
  /** Runs the ticks that are due, with a patch and all the bookkeeping. It ends by calling `fullTickEnded`. */
  runFullTick(): void;
  /** Runs the ticks that are due, and nothing else. */
  runBareTicks(): void;
  /** Counts ticks in which nothing could have happened. */
  skipTicks(count: number): void;
}

export interface TickScheduleOptions {
  readonly room: Room & { onTick?: unknown };
  readonly host: { readonly clock: Clock; readonly sharedTimers: SharedTimers; readonly nowMs: () => number };
  readonly zone: Zone;
  readonly pacer: Pacer;
  readonly work: TickWork;
}

/**
 * When a room runs. With clients, every tick is a full one, on Colyseus's simulation interval. An empty room
 * has one a second, and bare ticks in between. If those could do nothing either, it sleeps through them, and
 * counts them as soon as anything asks for its time. Each step matters because a tick's cost is mostly in
 * reaching the room's objects, which a thousand rooms push out of the processor's cache.
 */
export class TickSchedule {
  readonly #room: TickScheduleOptions["room"];
  readonly #host: TickScheduleOptions["host"];
  readonly #zone: Zone;
  readonly #pacer: Pacer;
  readonly #work: TickWork;
  #sleepingClock: SleepingClock | undefined;
  #cancelTimer: CancelTimer | undefined;
  #state: "opening" | "running" | "stopped" = "opening";
  /** While the room is empty, the time of the tick that gets the next full tick. */
  #nextFullTickAtMs: number | undefined;
  /** While the room sleeps, how many ticks it may skip. */
  #skippableTicks = 0;

  constructor({ room, host, zone, pacer, work }: TickScheduleOptions) {
    this.#room = room;
    this.#host = host;
    this.#zone = zone;
    this.#pacer = pacer;
    this.#work = work;
  }

  /** Until `start`, full ticks come at a plain interval. */
  open(): void {
    this.#schedule();
    beforeEachSeat(this.#room, () => this.#expectClient());
  }

  start(): void {
    if (this.#state === "stopped") return;
    this.#state = "running";
    this.#schedule();
  }

  stop(): void {
    this.wake();
    this.#state = "stopped";
    this.#cancelTimer?.();
  }

  /** `neededAtMs` is when the room needs a full tick at the latest, even if it is empty. */
  fullTickEnded(neededAtMs = Number.POSITIVE_INFINITY): void {
    // Nobody would get a patch, but a game's hook before each one counts on their rate.
    const isEmpty = !hasClientsOrSeats(this.#room) && !this.#room.onBeforePatch;
    const inASecondMs = this.#pacer.nextTickAtMs + (EMPTY_FULL_TICK_INTERVAL - 1) * TICK_MS;
    this.#nextFullTickAtMs = isEmpty ? Math.min(inASecondMs, neededAtMs) : undefined;
    this.#pacer.hasClients = !isEmpty;
  }

  /** Brings a sleeping room up to the present, apart from its last `sparedTicks` due ticks. */
  wake(sparedTicks = 0): void {
    if (this.#catchUp(sparedTicks)) this.#schedule();
  }

  readonly #wakeNow = (): void => this.wake();

  /** Returns whether the room was asleep. */
  #catchUp(sparedTicks: number): boolean {
    const most = this.#skippableTicks;
    if (most === 0) return false;
    this.#skippableTicks = 0;
    this.#zone.simulation.beforeTickIsRead = undefined;
    const ticks = this.#pacer.skipDueTicks(most, sparedTicks);
    this.#sleepingClock?.skip(ticks * TICK_MS);
    this.#work.skipTicks(ticks);
    return true;
  }

  /** The patch makes a first state whole, and keeps `afterNextPatch` messages from someone who came later. */
  #expectClient(): void {
    if (this.#nextFullTickAtMs === undefined || this.#state === "stopped") return;
    this.#catchUp(0);
    this.#nextFullTickAtMs = undefined;
    this.#pacer.hasClients = true;
    this.#schedule();
    this.#room.broadcastPatch();
  }

  /** A plain interval of 50 ms runs at 19.88 Hz, so each timer is set for when the next tick is due. */
  #schedule(skippableTicks = 0): void {
    if (this.#state === "stopped") return;
    const { clock, sharedTimers } = this.#host;
    this.#cancelTimer?.();
    if (this.#nextFullTickAtMs === undefined) {
      const delayMs = this.#state === "running" ? Math.ceil(this.#pacer.msUntilNextTick()) : TICK_MS;
      this.#cancelTimer = setSimulationInterval(this.#room, clock, this.#run, Math.max(1, delayMs));
    } else {
      const dueMs = this.#pacer.nextTickAtMs + skippableTicks * TICK_MS;
      this.#cancelTimer = sharedTimers.at(dueMs, this.#runOnSharedTimer);
    }
  }

  readonly #runOnSharedTimer = (): void => {
    this.#catchUp(1);
    runTimestep(this.#room, this.#run);
  };

  readonly #run = (): void => {
    let skippableTicks = 0;
    try {
      const fullTickAtMs = this.#nextFullTickAtMs;
      if (fullTickAtMs === undefined || this.#host.nowMs() >= fullTickAtMs) this.#work.runFullTick();
      else this.#work.runBareTicks();
      skippableTicks = this.#ticksWithNothingToDo();
    } finally {
      this.#schedule(skippableTicks);
    }
    if (skippableTicks > 0) this.#sleep(skippableTicks);
  };

  #ticksWithNothingToDo(): number {
    if (this.#nextFullTickAtMs === undefined || this.#state === "stopped") return 0;
    if (this.#room.onTick || !this.#zone.atRest) return 0;
    this.#sleepingClock ??= new SleepingClock(this.#room, this.#wakeNow);
    const untilFullTickMs = this.#nextFullTickAtMs - this.#pacer.nextTickAtMs;
    const untilTimerMs = this.#sleepingClock.msUntilNextTimer() - TICK_MS;
    // A timer with no valid delay gives NaN.
    return Math.max(0, Math.ceil(Math.min(untilFullTickMs, untilTimerMs) / TICK_MS) || 0);
  }

  #sleep(ticks: number): void {
    this.#sleepingClock?.watch();
    this.#skippableTicks = ticks;
    this.#zone.simulation.beforeTickIsRead = this.#wakeNow;
  }
}
