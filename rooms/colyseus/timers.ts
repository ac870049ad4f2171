import { Room, TimestepException } from "@colyseus/core";
import type { CancelTimer, Clock } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import { systemClock } from "../base/system-clock.js";
import { internalsOf } from "./internals.js";

/**
 * The default patch timer is out of step with the tick. Stopping it any earlier starts a stray clock timer.
 * `patchRate` goes on giving the true rate, which Colyseus tells clients that send inputs.
 */
export function stopPatchTimerAfterSimulationStarts(room: Room, onOtherRate?: () => void): void {
  const set = (rateMs: number | null): void => {
    if (rateMs !== TICK_MS) onOtherRate?.();
  };
  set(room.patchRate);
  room.patchRate = null;
  Object.defineProperty(room, "patchRate", { get: () => TICK_MS, set });
}

/** Colyseus runs `room.clock` on the wall clock, so its timers would stop for as long as that steps back. */
export function runRoomClockOn(room: Room, clock: Clock): void {
  const unixAtOriginMs = clock.unixMs() - clock.nowMs();
  Object.assign(room.clock, { now: (): number => Math.floor(unixAtOriginMs + clock.nowMs()) });
  room.clock.start();
  if (clock !== systemClock) expireSeatsOn(room, clock);
}

/** Sets the room's simulation interval. Colyseus's own knows only real time, so another clock stands in for it. */
export function setSimulationInterval(
  room: Room,
  clock: Clock,
  run: () => void,
  delayMs: number,
): CancelTimer {
  if (clock === systemClock) {
    // Colyseus would take this one delay for the rate at which clients are to send inputs.
    const inputs = internalsOf(room)._inputController?.options;
    const tickRate = inputs?.tickRate;
    // The room's own method sets the game's timestep.
    Room.prototype.setTimestep.call(room, run, delayMs);
    if (inputs) inputs.tickRate = tickRate;
    return () => Room.prototype.setTimestep.call(room);
  }
  // While this is unset, Colyseus ticks the room's clock by other means.
  internalsOf(room)._simulationInterval = true;
  return clock.after(delayMs, () => runTimestep(room, run));
}

/** What Colyseus's simulation interval does each time, for a timer that stands in for it. */
export function runTimestep(room: Room, run: () => void): void {
  try {
    room.clock.tick();
    run();
  } catch (error) {
    room.onUncaughtException?.(
      new TimestepException(error as Error, (error as Error)?.message),
      "setTimestep",
    );
  }
}

/** Makes unused seats and empty rooms expire in the time of `clock`. */
function expireSeatsOn(room: Room, clock: Clock): void {
  const internals = internalsOf(room);
  const { _reserveSeat: reserveSeat, resetAutoDisposeTimeout } = internals;
  internals._reserveSeat = async (sessionId, ...rest): Promise<boolean> => {
    const reserved = await reserveSeat.call(room, sessionId, ...rest);
    fireOn(clock, internals._reservedSeatTimeouts[sessionId]);
    return reserved;
  };
  internals.resetAutoDisposeTimeout = (seconds): void => {
    resetAutoDisposeTimeout.call(room, seconds);
    fireOn(clock, internals._autoDisposeTimeout);
  };
}

/** Node keeps a timer's callback in `_onTimeout` until the timer is cleared. */
function fireOn(clock: Clock, timer: NodeJS.Timeout | undefined): void {
  const node = timer as { _onTimeout?: () => void; _idleTimeout?: number } | undefined;
  if (node?._idleTimeout === undefined) return;
  clock.after(node._idleTimeout, () => {
    const run = node._onTimeout;
    clearTimeout(timer);
    run?.();
  });
}
