import { type AuthContext, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/wire/messages.js";
import type { Seat } from "./channels.js";
import type { WorldHost } from "./host.js";
import { type IdentityRules, identify } from "./identity.js";
import { parseHolder } from "./ticket.js";

export const REPLACED_MESSAGE = "this player has logged in somewhere else";

/**
 * Puts itself in front of Colyseus's matchmaking for the world's maps, where otherwise any client
 * could create rooms and have its options reach `onCreate`. Other rooms are left as they are.
 * Returns a function that takes it away again.
 */
export function installGate(host: WorldHost, rules: IdentityRules): () => void {
  const { controller } = matchMaker;
  const stock = controller.invokeMethod;
  controller.invokeMethod = async (method, target, options, context) => {
    if (method === "reconnect") return stock.call(controller, method, target, options, context);
    const byId = method === "joinById" ? await matchMaker.getRoomById(target) : undefined;
    const map = byId ? byId.name : mapNamed(host, target);
    if (map === undefined || !host.maps.has(map))
      return stock.call(controller, method, target, options, context);
    if (!byId && method !== "join" && method !== "joinOrCreate") {
      throw new ServerError(JoinErrorCode.Forbidden, "clients cannot create rooms; use joinOrCreate");
    }
    try {
      return await seatClient(host, rules, { map, roomId: byId?.roomId, options, context });
    } catch (error) {
      if (error instanceof ServerError) throw error;
      // The game's onAuth or Redis failed. What they say is for the operator, not for a stranger.
      host.log.error({ err: error, map }, "a join failed");
      throw new ServerError(JoinErrorCode.TryAgain, "joining failed on the server; try again shortly");
    }
  };
  return () => {
    controller.invokeMethod = stock;
  };
}

interface JoinRequest {
  readonly map: string;
  readonly roomId: string | undefined;
  readonly options: unknown;
  readonly context: AuthContext | undefined;
}

/** A known player gets a seat where they are, whatever map they asked for. */
async function seatClient(host: WorldHost, rules: IdentityRules, request: JoinRequest): Promise<Seat> {
  const { ticket, rejoin } = await identify(request.options, request.context, rules);
  const { record, holder } = ticket.playerId
    ? await host.roster.load(ticket.playerId)
    : { record: undefined, holder: undefined };
  if (rejoin && holder && parseHolder(holder).login !== ticket.login) {
    throw new ServerError(JoinErrorCode.Replaced, REPLACED_MESSAGE);
  }
  const entry = host.entries.includes(request.map) ? request.map : host.entries[0];
  const map = record && host.maps.has(record.map) ? record.map : entry;
  return host.channels.reserve(map, ticket, request.roomId);
}

/** Colyseus passes the name on as it stands in the URL. */
function mapNamed(host: WorldHost, target: string): string | undefined {
  if (host.maps.has(target)) return target;
  try {
    return decodeURIComponent(target);
  } catch {
    return undefined;
  }
}
