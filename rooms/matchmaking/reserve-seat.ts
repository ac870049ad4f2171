import { randomBytes } from "node:crypto";
import { type AuthContext, createAuthContext, ErrorCode, matchMaker } from "@colyseus/core";
import { isMapRoom } from "../colyseus/room-types.js";
import type { Seat } from "../colyseus/seats.js";

/** Kept beside the context and not in it, where nothing that a client sends can reach. */
const authByContext = new WeakMap<AuthContext, unknown>();

/** Starts the login of a seat that is for a stored player. The client repeats its login when it joins again. */
export const KNOWN_PLAYER_LOGIN = "known-";

/**
 * Gets a player a seat from the server's side, as a lobby does. The rules are those of a client's own join,
 * so a known player's seat is where they are. `auth` stands for what the world's `onAuth` would return.
 */
export async function reserveSeat(
  map: string,
  joinOptions: Readonly<Record<string, unknown>> = {},
  auth?: unknown,
): Promise<Seat> {
  const noSuchMap = new RangeError(`there is no map named "${map}"`);
  // A name that is not defined here may be a map of another process.
  if (matchMaker.getAllHandlers()[map] && !isMapRoom(map)) throw noSuchMap;
  const context = createAuthContext({ headers: {} });
  if (auth) authByContext.set(context, auth);
  // `connect` takes the login from the seat, so that the session is its own when it has to join again.
  const { id, sub } = (auth ?? {}) as { id?: unknown; sub?: unknown };
  const isKnown = Boolean(joinOptions?.guestKey) || (id ?? sub ?? "") !== "";
  const login = (isKnown ? KNOWN_PLAYER_LOGIN : "") + randomBytes(13).toString("hex");
  const options = { ...joinOptions, login, rejoin: false };
  try {
    return { ...(await matchMaker.controller.invokeMethod("joinOrCreate", map, options, context)), login };
  } catch (error) {
    throw (error as { code?: number }).code === ErrorCode.MATCHMAKE_NO_HANDLER ? noSuchMap : error;
  }
}

/** The `auth` that `reserveSeat` was given, if the join is one of its own. */
export function authGivenFor(context: AuthContext | undefined): unknown {
  return context && authByContext.get(context);
}
