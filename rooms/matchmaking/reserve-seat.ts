import { randomUUID } from "node:crypto";
import { type AuthContext, createAuthContext, matchMaker } from "@colyseus/core";
import { isMapRoom } from "../colyseus/room-types.js";
import type { Seat } from "../colyseus/seats.js";

/** Kept beside the context and not in it, where nothing that a client sends can reach. */
const authByContext = new WeakMap<AuthContext, unknown>();

/**
 * Gets a player a seat from the server's side, as a lobby does. The rules are those of a client's own join,
 * so a known player's seat is where they are. `auth` stands for what the world's `onAuth` would return.
 */
export async function reserveSeat(
  map: string,
  joinOptions: Readonly<Record<string, unknown>> = {},
  auth?: unknown,
): Promise<Seat> {
  if (!isMapRoom(map)) throw new RangeError(`there is no map named "${map}"`);
  const context = createAuthContext({ headers: {} });
  if (auth) authByContext.set(context, auth);
  // `connect` takes the login from the seat, so that the session is its own when it has to join again.
  const login = randomUUID().replaceAll("-", "");
  const options = { ...joinOptions, login, rejoin: false };
  return { ...(await matchMaker.controller.invokeMethod("joinOrCreate", map, options, context)), login };
}

/** The `auth` that `reserveSeat` was given, if the join is one of its own. */
export function authGivenFor(context: AuthContext | undefined): unknown {
  return context && authByContext.get(context);
}
