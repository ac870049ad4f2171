import { ErrorCode, matchMaker, ServerError } from "@colyseus/core";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import { type Clock, withDeadline } from "../../shared/time/clock.js";
import type { Log } from "../base/log.js";
import type { Membership } from "../cluster/membership.js";
import { interceptMatchmaking } from "../colyseus/matchmaking.js";
import { isMapRoom } from "../colyseus/room-types.js";
import { type Seat, withAsciiName } from "../colyseus/seats.js";
import type { Ticket } from "../players/ticket.js";
import { type IdentityRules, identify } from "./identity.js";
import { instanceOf } from "./listing.js";

/** What matchmaking needs of a world. */
export interface GateHost {
  /** Those of its maps, and of its generators. */
  readonly mapNames: ReadonlySet<string>;
  readonly membership: Membership;
  readonly clock: Clock;
  readonly log: Log;
}

/** What a client has asked to join. */
export interface WantedRoom {
  readonly map: string;
  readonly roomId: string | undefined;
}

/** Colyseus's commands wait for as long as Redis is away, and a client must not. */
const SEATING_TIMEOUT_MS = 12_000;

/** Colyseus's matchmaking is global and outlives a server, so the next world clears the last one away. */
let removeShutGate: (() => void) | undefined;

/**
 * Puts itself in front of Colyseus's matchmaking for the world's maps, where otherwise any client
 * could create rooms and have its options reach `onCreate`. Other rooms are left as they are.
 * Returns a function that shuts it. It stays in place even then, or those rooms would be open to all.
 */
export function installGate(
  host: GateHost,
  rules: IdentityRules,
  seatFor: (identity: Ticket, wanted: WantedRoom) => Promise<Seat>,
): () => void {
  removeShutGate?.();
  removeShutGate = undefined;
  let shut = false;
  const stopIntercepting = interceptMatchmaking(async (passOn, method, target, options, context) => {
    if (method === "reconnect") {
      const seat: Seat = await passOn().catch(async (error) => {
        if (error?.code !== ErrorCode.MATCHMAKE_INVALID_ROOM_ID || shut) throw error;
        if (!(await orTryAgain(host, target, isListedAgain(host, target)))) throw error;
        return passOn();
      });
      return host.membership.directory.knows(seat.name) ? withAsciiName(seat) : seat;
    }
    const byId = method === "joinById" ? await matchMaker.getRoomById(target) : undefined;
    // In Colyseus's words for a room that does not exist.
    if (byId && instanceOf(byId) !== undefined && host.membership.directory.knows(byId.name))
      throw new ServerError(ErrorCode.MATCHMAKE_INVALID_ROOM_ID, `room "${target}" not found`);
    const name = byId ? byId.name : mapNamed(host, target);
    const isMap = shut ? isMapRoom(name) : host.mapNames.has(name) || (await isServedElsewhere(host, name));
    if (!isMap) return passOn();
    const map = host.membership.directory.mapOf(name);
    if (shut) throw new ServerError(JoinErrorCode.TryAgain, "the server is stopping");
    if (!byId && method !== "join" && method !== "joinOrCreate") {
      throw new ServerError(JoinErrorCode.Forbidden, "clients cannot create rooms; use joinOrCreate");
    }
    const seating = identify(options, context, rules).then((identity) =>
      seatFor(identity, { map, roomId: byId?.roomId }),
    );
    return orTryAgain(host, map, seating);
  });
  return () => {
    if (shut) return;
    shut = true;
    removeShutGate = (): void => {
      stopIntercepting();
      for (const name of host.mapNames) if (isMapRoom(name)) matchMaker.removeRoomType(name);
    };
  };
}

async function orTryAgain<T>({ clock, log }: GateHost, map: string, work: Promise<T>): Promise<T> {
  try {
    return await withDeadline(clock, work, SEATING_TIMEOUT_MS, "matchmaking");
  } catch (error) {
    if (error instanceof ServerError) throw error;
    // The game's onAuth or Redis failed. What they say is for the operator, not for a stranger.
    log.error({ err: error, map }, "a join failed");
    throw new ServerError(JoinErrorCode.TryAgain, "joining failed on the server; try again shortly");
  }
}

/** A room is not over merely because Redis has lost its listing. */
async function isListedAgain({ membership }: GateHost, roomId: string): Promise<boolean> {
  await membership.untilRestored();
  return Boolean(await matchMaker.getRoomById(roomId));
}

/** Whether the name is that of a part or of another process's map, and not of one of the app's other rooms. */
async function isServedElsewhere(host: GateHost, name: string): Promise<boolean> {
  const { directory } = host.membership;
  if (matchMaker.getAllHandlers()[name]) return false;
  if (!directory.knows(name)) await orTryAgain(host, name, directory.refresh());
  return directory.knows(name);
}

/** Colyseus passes the name on as it stands in the URL. */
function mapNamed(host: GateHost, target: string): string {
  if (host.membership.directory.knows(target)) return target;
  try {
    return decodeURIComponent(target);
  } catch {
    return target;
  }
}
