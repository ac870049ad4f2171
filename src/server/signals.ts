import type { Log } from "../../rooms/base/log.js";
import { onNpmShellEnd } from "./npm-shell.js";

/** Longer than the store's last attempts, and shorter than the 30 s that orchestrators usually allow. */
const STOP_TIMEOUT_MS = 25_000;

/** Saves and exits on a signal to stop, and on a crash. Returns a function that stops listening for them. */
export function stopOnSignals(close: () => Promise<void>, log: Log): () => void {
  let stopping = false;
  const stop = (exitCode: number): void => {
    // Under `npm start` one Ctrl-C arrives twice, so a second signal must not cut the saving short.
    if (stopping) return;
    stopping = true;
    const fail = (err: unknown): never => {
      log.error({ err }, "the server did not stop cleanly");
      process.exit(1);
    };
    setTimeout(() => fail(new Error("timed out")), STOP_TIMEOUT_MS);
    close().then(() => process.exit(exitCode), fail);
  };
  const stopUnlessHandled = (signal: NodeJS.Signals) => (): void => {
    // A game may have its own use for these, such as reloading on SIGHUP.
    if (process.listenerCount(signal) === 1) stop(0);
  };
  const listeners: Record<string, (err?: unknown) => void> = {
    SIGINT: () => stop(0),
    SIGTERM: () => stop(0),
    // The terminal was closed, or Ctrl-Break was pressed on Windows, which has no SIGTERM.
    SIGHUP: stopUnlessHandled("SIGHUP"),
    SIGBREAK: stopUnlessHandled("SIGBREAK"),
    uncaughtException: (err) => {
      log.error({ err }, "an error was not caught; saving and stopping");
      stop(1);
    },
    unhandledRejection: (err) => log.error({ err }, "a promise was rejected and not handled"),
  };
  for (const [event, listener] of Object.entries(listeners))
    process.prependListener(event as "SIGINT", listener);
  const stopWatchingShell = onNpmShellEnd(() => stop(0));
  return () => {
    stopWatchingShell();
    if (!stopping) for (const [event, listener] of Object.entries(listeners)) process.off(event, listener);
  };
}
