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
const EMPTY_BEAT_TICKS = TICK_HZ;

export interface BeatWork {
  /** Runs the ticks that are due, with a patch and all the bookkeeping. It ends by calling `beatEnded`. */
  beat(): void;
  /** Runs the ticks that are due, and nothing else. */
  runTicks(): void;
  /** Counts ticks in which nothing could have happened. */
  skipTicks(count: number): void;
}

export interface BeatScheduleOptions {
  readonly room: Room & { onTick?: unknown };
  readonly host: { readonly clock: Clock; readonly sharedTimers: SharedTimers; readonly nowMs: () => number };
  readonly zone: Zone;
  readonly pacer: Pacer;
  readonly work: BeatWork;
}

/**
 * When a room runs. With clients, it has a beat for every tick, on Colyseus's simulation interval. An empty room
 * has one a second, and bare ticks in between. If those could do nothing either, it sleeps through them, and
 * counts them as soon as anything asks for its time. Each step matters because a tick's cost is mostly in
 * reaching the room's objects, which a thousand rooms push out of the processor's cache.
 */
export class BeatSchedule {
  readonly #room: BeatScheduleOptions["room"];
  readonly #host: BeatScheduleOptions["host"];
  readonly #zone: Zone;
  readonly #pacer: Pacer;
  readonly #work: BeatWork;
  #sleepingClock: SleepingClock | undefined;
  #cancelTimer: CancelTimer | undefined;
  #state: "opening" | "running" | "stopped" = "opening";
  /** While the room is empty, the time of the tick that gets the next beat. */
  #nextBeatAtMs: number | undefined;
  /** While the room sleeps, how many ticks it may skip. */
  #skippableTicks = 0;

  constructor({ room, host, zone, pacer, work }: BeatScheduleOptions) {
    this.#room = room;
    this.#host = host;
    this.#zone = zone;
    this.#pacer = pacer;
    this.#work = work;
  }

  /** Until `start`, beats come at a plain interval. */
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

  /** `neededAtMs` is when the room needs a beat at the latest, even if it is empty. */
  beatEnded(neededAtMs = Number.POSITIVE_INFINITY): void {
    // Nobody would get a patch, but a game's hook before each one counts on their rate.
    const isEmpty = !hasClientsOrSeats(this.#room) && !this.#room.onBeforePatch;
    const inASecondMs = this.#pacer.nextTickAtMs + (EMPTY_BEAT_TICKS - 1) * TICK_MS;
    this.#nextBeatAtMs = isEmpty ? Math.min(inASecondMs, neededAtMs) : undefined;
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
    if (this.#nextBeatAtMs === undefined || this.#state === "stopped") return;
    this.#catchUp(0);
    this.#nextBeatAtMs = undefined;
    this.#pacer.hasClients = true;
    this.#schedule();
    this.#room.broadcastPatch();
  }

  /** A plain interval of 50 ms runs at 19.88 Hz, so each timer is set for when the next tick is due. */
  #schedule(skippableTicks = 0): void {
    if (this.#state === "stopped") return;
    const { clock, sharedTimers } = this.#host;
    this.#cancelTimer?.();
    if (this.#nextBeatAtMs === undefined) {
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
      const beatAtMs = this.#nextBeatAtMs;
      if (beatAtMs === undefined || this.#host.nowMs() >= beatAtMs) this.#work.beat();
      else this.#work.runTicks();
      skippableTicks = this.#ticksWithNothingToDo();
    } finally {
      this.#schedule(skippableTicks);
    }
    if (skippableTicks > 0) this.#sleep(skippableTicks);
  };

  #ticksWithNothingToDo(): number {
    if (this.#nextBeatAtMs === undefined || this.#state === "stopped") return 0;
    if (this.#room.onTick || !this.#zone.atRest) return 0;
    this.#sleepingClock ??= new SleepingClock(this.#room, this.#wakeNow);
    const untilBeatMs = this.#nextBeatAtMs - this.#pacer.nextTickAtMs;
    const untilTimerMs = this.#sleepingClock.msUntilNextTimer() - TICK_MS;
    // A timer with no valid delay gives NaN.
    return Math.max(0, Math.ceil(Math.min(untilBeatMs, untilTimerMs) / TICK_MS) || 0);
  }

  #sleep(ticks: number): void {
    this.#sleepingClock?.watch();
    this.#skippableTicks = ticks;
    this.#zone.simulation.beforeTickIsRead = this.#wakeNow;
  }
}
