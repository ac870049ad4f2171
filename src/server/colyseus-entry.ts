import { type Log, loggable } from "../../rooms/base/log.js";

/** msgpackr quotes the start of a message that is too long, and a game's messages may hold secrets. */
const QUOTED_MESSAGE = /(?<=end of buffer not reached).*/g;

/** Importing `colyseus` looks for `.env` files too, and prints about it, which would spoil our output. */
export async function importColyseus(): Promise<typeof import("colyseus")> {
  const { log, info, error } = console;
  console.log = console.info = console.error = (): void => {};
  try {
    return await import("colyseus");
  } finally {
    Object.assign(console, { log, info, error });
  }
}

/** Colyseus logs on every bad frame or stale token, so its lines go through the throttled log too. */
export function colyseusLogger(log: Log): object {
  const detailOf = (parts: unknown[]): object => ({
    detail: loggable(parts.map(loggable).join(" ").replace(QUOTED_MESSAGE, "")),
  });
  const ignore = (): void => {};
  return {
    trace: ignore,
    debug: ignore,
    info: ignore,
    warn: (...parts: unknown[]): void => log.warn(detailOf(parts), "Colyseus warned"),
    error: (...parts: unknown[]): void => log.error(detailOf(parts), "Colyseus reported an error"),
  };
}
