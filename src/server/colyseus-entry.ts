import { type Log, loggable } from "../../rooms/base/log.js";

/** msgpackr quotes the start of a message that is too long, and a game's messages may hold secrets. */
const QUOTED_MESSAGE = /(?<=end of buffer not reached).*/g;

let hasLeftSecretOut = false;

/**
 * Importing `colyseus` loads /etc/environment and a `.env` two folders up, which may be another project's, with its
 * JWT_SECRET. That is undone, except on Colyseus Cloud, which configures apps so. It also prints about it.
 */
export async function importColyseus(): Promise<typeof import("colyseus")> {
  const { log, info, error } = console;
  const variables = { ...process.env };
  console.log = console.info = console.error = (): void => {};
  try {
    return await import("colyseus");
  } finally {
    Object.assign(console, { log, info, error });
    if (variables.COLYSEUS_CLOUD === undefined) restoreVariables(variables);
  }
}

/** For a world that would let guests in. That secret may be its own, and then strangers must not come. */
export function checkNoSecretWasLeftOut(): void {
  if (!hasLeftSecretOut || process.env.JWT_SECRET !== undefined) return;
  throw new Error(
    "a .env outside the working folder has a JWT_SECRET, which may be another project's. For accounts, copy it " +
      'into the working folder\'s .env. For guests, put an empty "JWT_SECRET=" there',
  );
}

function restoreVariables(variables: NodeJS.ProcessEnv): void {
  hasLeftSecretOut ||= Boolean(process.env.JWT_SECRET) && variables.JWT_SECRET === undefined;
  for (const name of Object.keys(process.env)) if (!(name in variables)) delete process.env[name];
  Object.assign(process.env, variables);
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
