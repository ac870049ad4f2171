import { sleep } from "../../shared/time/clock.js";
import { TICK_MS } from "../../shared/time/ticks.js";
import type { Seat } from "../colyseus/seats.js";
import type { WantedRoom } from "../matchmaking/gate.js";
import { seatInRoom } from "../matchmaking/listing.js";
import type { RoomAddress } from "../matchmaking/local-rooms.js";
import { isOtherLogin, replaced } from "../players/takeover.js";
import { type BoundTravel, type Destination, parseHolder, type Ticket } from "../players/ticket.js";
import type { WorldHost } from "../world/host.js";

/** A player who is changing rooms is in neither for a moment. */
const LOCATE_ATTEMPTS = 5;
const LOCATE_RETRY_MS = 2 * TICK_MS;

type ArrivingTicket = Ticket & { readonly arrival: Destination };

/** The store names the player's session, and that session's process knows its room. */
export async function locate(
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

/** `roomId` is that of a friend's room, or of the twin of the player's own. */
export async function seatForTransfer(
  host: WorldHost,
  ticket: ArrivingTicket,
  roomId?: string,
): Promise<Seat> {
  const inPlace = ticket.transfer?.inPlace;
  // Any channel will do for the players of a duplicate.
  const needsThatRoom = roomId !== undefined && !(inPlace && ticket.arrival.instance === undefined);
  const seat = await (needsThatRoom ? seatInRoom(roomId, ticket) : seatAt(host, ticket, roomId));
  if (!seat) throw new Error("that room is full, locked or closed");
  return { ...seat, transfer: inPlace ? "inPlace" : "travel" };
}

/** A known player gets a seat where they are, or were sent, whatever map they asked for. */
export async function seatForLogin(host: WorldHost, identity: Ticket, wanted: WantedRoom): Promise<Seat> {
  const { record, holder } = identity.playerId ? await host.leases.find(identity.playerId) : {};
  if (identity.rejoin && isOtherLogin(holder, identity.login)) throw replaced();
  const ticket = {
    ...identity,
    lastInstanceRoomId: record?.instance?.roomId,
    lastTravelId: record?.travel?.id,
  };
  const atDestination = record?.travel && (await seatToEndTravel(host, ticket, record.travel));
  if (atDestination) return { ...atDestination, transfer: "travel" };
  const inInstance = record?.instance && (await seatInRoom(record.instance.roomId, ticket));
  if (inInstance) return inInstance;
  const { directory } = host.membership;
  if (record && directory.has(record.map))
    return host.channels.reserve(directory.mapOf(record.map), ticket, wanted.roomId);
  if (record)
    host.log.warn({ map: record.map }, "a player was saved on a map that is gone, and begins afresh");
  const isEntry = host.maps.has(wanted.map)
    ? host.entries.includes(wanted.map)
    : directory.isEntry(wanted.map);
  return host.channels.reserve(isEntry ? wanted.map : host.entries[0], ticket, wanted.roomId);
}

/** They wait for a map that is full, as for their own. But a friend may be gone, or an instance locked, for good. */
async function seatToEndTravel(
  host: WorldHost,
  ticket: Ticket,
  travel: BoundTravel,
): Promise<Seat | undefined> {
  const { directory } = host.membership;
  const found =
    "with" in travel.to ? await locate(host, travel.to.with) : { roomId: travel.roomId, ...travel.to };
  if (!found || !directory.knows(found.map)) return undefined;
  const { roomId, ...arrival } = found;
  const seating = seatAt(host, { ...ticket, arrival }, roomId);
  if (arrival.instance === undefined) return seating;
  return seating.catch(
    (err) => void host.log.warn({ err, ...arrival }, "a transfer failed; the player stays"),
  );
}

function seatAt(
  { channels, instances, membership }: WorldHost,
  ticket: ArrivingTicket,
  preferredRoomId?: string,
): Promise<Seat> {
  const { instance } = ticket.arrival;
  const map = membership.directory.mapOf(ticket.arrival.map);
  return instance === undefined
    ? channels.reserve(map, ticket, preferredRoomId)
    : instances.reserve(map, instance, ticket);
}
