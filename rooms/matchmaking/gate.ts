import { type AuthContext, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { withDeadline } from "../../shared/time/clock.js";
import { systemClock } from "../base/system-clock.js";
import type { WorldHost } from "../host.js";
import { replaced } from "../players/leases.js";
import { parseHolder } from "../players/ticket.js";
import { type Seat, withAsciiName } from "./channels.js";
import { type IdentityRules, identify } from "./identity.js";

/** Colyseus's commands wait for as long as Redis is away, and a client must not. */
const SEATING_TIMEOUT_MS = 12_000;

/** Colyseus's matchmaking is global and outlives a server, so the next world clears the last one away. */
let removeShutGate: (() => void) | undefined;

/**
 * Puts itself in front of Colyseus's matchmaking for the world's maps, where otherwise any client
 * could create rooms and have its options reach `onCreate`. Other rooms are left as they are.
 * Returns a function that shuts it. It stays in place even then, or those rooms would be open to all.
 */
export function installGate(host: WorldHost, rules: IdentityRules): () => void {
  removeShutGate?.();
  removeShutGate = undefined;
  const { controller } = matchMaker;
  const stock = controller.invokeMethod;
  let shut = false;
  controller.invokeMethod = async (method, target, options, context) => {
    if (method === "reconnect") {
      const seat: Seat = await stock.call(controller, method, target, options, context);
      return host.maps.has(seat.name) ? withAsciiName(seat) : seat;
    }
    const byId = method === "joinById" ? await matchMaker.getRoomById(target) : undefined;
    const map = byId ? byId.name : mapNamed(host, target);
    if (map === undefined || !host.maps.has(map))
      return stock.call(controller, method, target, options, context);
    if (shut) throw new ServerError(JoinErrorCode.TryAgain, "the server is stopping");
    if (!byId && method !== "join" && method !== "joinOrCreate") {
      throw new ServerError(JoinErrorCode.Forbidden, "clients cannot create rooms; use joinOrCreate");
    }
    try {
      const seating = seatClient(host, rules, { map, roomId: byId?.roomId, options, context });
      return await withDeadline(systemClock, seating, SEATING_TIMEOUT_MS, "matchmaking");
    } catch (error) {
      if (error instanceof ServerError) throw error;
      // The game's onAuth or Redis failed. What they say is for the operator, not for a stranger.
      host.log.error({ err: error, map }, "a join failed");
      throw new ServerError(JoinErrorCode.TryAgain, "joining failed on the server; try again shortly");
    }
  };
  return () => {
    if (shut) return;
    shut = true;
    removeShutGate = (): void => {
      controller.invokeMethod = stock;
      for (const name of host.maps.keys()) matchMaker.removeRoomType(name);
    };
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
  const ticket = await identify(request.options, request.context, rules);
  const { record, holder } = ticket.playerId
    ? await host.roster.find(ticket.playerId)
    : { record: undefined, holder: undefined };
  if (ticket.rejoin && holder && parseHolder(holder).login !== ticket.login) throw replaced();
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
