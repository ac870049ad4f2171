import type { GameMap, Portal } from "../../shared/map/game-map.js";
import { sleep, withDeadline } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import { type Destination, parseHolder } from "../players/ticket.js";
import type { WorldHost } from "../world/host.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";

/** A place, or wherever the player with that `playerId` is. */
export type TravelTarget = Destination | { readonly with: string };

/** The room that a player travels from. */
interface TravelOrigin {
  readonly host: WorldHost;
  readonly roomId: string;
  readonly map: GameMap;
  readonly instance: string | undefined;
  readonly zone: Zone;
  readonly players: {
    transfer(actor: ZoneActor, to: Destination, room?: { roomId: string }): Promise<boolean>;
  };
}

const MAX_INSTANCE_LENGTH = 256;
/** Control characters, and lone surrogates, which would not come back from a store as they went in. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}]/u;
/** A player who is changing rooms is in neither for a moment. */
const LOCATE_ATTEMPTS = 5;
const LOCATE_RETRY_MS = 2 * TICK_MS;

/** Throws if nobody could ever go there. */
export function checkTarget({ membership: { directory } }: WorldHost, to: TravelTarget): void {
  if ("with" in to) {
    if (typeof to.with !== "string" || to.with === "")
      throw new TypeError("`with` must be a player's playerId, which a guest without a key does not have");
    if ("map" in to || "instance" in to) throw new TypeError("travel to a map or with a player, not both");
    return;
  }
  const { map, instance } = to;
  if (!directory.knows(map)) throw new RangeError(`there is no map named "${map}"`);
  if (instance === undefined) {
    if (!directory.has(map)) throw new RangeError(`"${map}" is generated, so travel there needs an instance`);
  } else if (typeof instance !== "string") {
    throw new TypeError(`an instance must be text; got ${typeof instance}`);
  } else if (instance === "" || instance.length > MAX_INSTANCE_LENGTH || UNPRINTABLE.test(instance)) {
    throw new RangeError(
      `an instance must be 1 to ${MAX_INSTANCE_LENGTH} characters, with no control characters`,
    );
  }
}

/** Where a portal leads, given what `onPortal` returned. One within a map stays within the room. */
export function portalTarget({ map, instance }: TravelOrigin, portal: Portal, answer: unknown): TravelTarget {
  const isTarget = typeof answer === "object" && answer !== null && ("map" in answer || "with" in answer);
  if (isTarget) return answer as TravelTarget;
  const { cell, spawn } = portal;
  return { map: portal.map, cell, spawn, instance: portal.map === map.name ? instance : undefined };
}

/** Resolves to whether the player is there. */
export function travel(engine: TravelOrigin, player: ZoneActor, to: TravelTarget): Promise<boolean> {
  if ("with" in to) return travelWith(engine, player, to.with);
  if (to.map !== engine.map.name || to.instance !== engine.instance)
    return engine.players.transfer(player, to);
  player.teleport(engine.zone.placeFor(to, player.body.ground));
  return Promise.resolve(true);
}

async function travelWith(engine: TravelOrigin, player: ZoneActor, playerId: string): Promise<boolean> {
  const { host, players } = engine;
  const timeoutMs = host.limits.transferSeconds * 1000;
  const address = await withDeadline(
    host.clock,
    locate(host, playerId),
    timeoutMs,
    "the search for a player",
  ).catch((err) => host.log.warn({ err }, "a transfer failed; the player stays"));
  if (!address || !player.present) return false;
  const { roomId, ...to } = address;
  return roomId === engine.roomId || players.transfer(player, to, { roomId });
}

/** The store names the player's session, and that session's process knows its room. */
async function locate(
  { leases, opener, clock }: WorldHost,
  playerId: string,
): Promise<RoomAddress | undefined> {
  for (let left = LOCATE_ATTEMPTS; ; left--) {
    const { holder } = await leases.store.load(playerId);
    if (!holder) return undefined;
    const { processId, sessionId } = parseHolder(holder);
    const address = await opener.addressOf(processId, sessionId);
    if (address || left === 1) return address;
    await sleep(clock, LOCATE_RETRY_MS);
  }
}
