export type CancelTimer = () => void;

export interface TimerOptions {
  /** A background timer does not keep a Node process alive. */
  readonly background?: boolean;
}

/** Time, passed in, so that a whole world and its clients can run in simulated time. */
export interface Clock {
  /** Monotonic, from any origin. */
  nowMs(): number;
  /** The wall clock, which may step. Only for what is stored or compared between machines. */
  unixMs(): number;
  after(delayMs: number, run: () => void, options?: TimerOptions): CancelTimer;
}

export function sleep(clock: Clock, delayMs: number): Promise<void> {
  return new Promise((resolve) => clock.after(delayMs, resolve));
}

/** Runs `run` again and again, `intervalMs` after each run began. */
export function repeat(
  clock: Clock,
  intervalMs: number,
  run: () => void,
  options?: TimerOptions,
): CancelTimer {
  const fire = (): void => {
    cancel = clock.after(intervalMs, fire, options);
    run();
  };
  let cancel = clock.after(intervalMs, fire, options);
  return () => cancel();
}

/** Settles as `work` does, or rejects when the time is up. The work itself goes on. */
export function withDeadline<T>(clock: Clock, work: Promise<T>, timeoutMs: number, what: string): Promise<T> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(timeoutMs, () =>
      reject(new Error(`${what} did not answer within ${timeoutMs} ms`)),
    );
    work.then(resolve, reject).finally(cancel);
  });
}
