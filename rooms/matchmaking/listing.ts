import { type IRoomCache, matchMaker, requestFromIPC } from "@colyseus/core";
import { roomTopic } from "../cluster/keys.js";
import type { IndexEntry } from "../cluster/room-index.js";
import { type Seat, withAsciiName } from "../colyseus/seats.js";
import type { Ticket } from "../players/ticket.js";
import { seatOptionsOf } from "./signed-ticket.js";

/** Channels count from 1, and an instance is none of them. */
export const INSTANCE_CHANNEL = 0;

/** By room id. A room whose process was taken for dead has none. */
export function listingsOf(entries: readonly IndexEntry[]): Promise<Map<string, IRoomCache>> {
  return matchMaker.findRoomsByIds(entries.map(({ roomId }) => roomId));
}

/** Those of a place's rooms that take joins, in the order in which they are filled. */
export function inFillingOrder(rooms: Iterable<IRoomCache>): IRoomCache[] {
  return [...rooms]
    .filter((room) => !isMerging(room))
    .sort((a, b) => channelOf(a) - channelOf(b) || byPrecedence(a, b));
}

export function channelOf(room: IRoomCache): number {
  return room.metadata?.channel ?? 1;
}

export function instanceOf(room: IRoomCache): string | undefined {
  return channelOf(room) === INSTANCE_CHANNEL ? room.metadata.instance : undefined;
}

/** Nothing when the room has just filled, or its process has died; then Colyseus unlists it. */
export async function seatIn(room: IRoomCache, ticket: Ticket): Promise<Seat | undefined> {
  const seat = await (room.processId === matchMaker.processId
    ? ownSeatIn(room, ticket)
    : askForSeat(room, ticket));
  return seat && withAsciiName(instanceOf(room) === undefined ? seat : { ...seat, inInstance: true });
}

/** For a room of this process, which alone can sign its tickets. */
export function ownSeatIn(room: IRoomCache, ticket: Ticket): Promise<Seat | undefined> {
  return matchMaker.reserveSeatFor(room, seatOptionsOf(room.roomId, ticket)).catch(() => undefined);
}

async function askForSeat(room: IRoomCache, ticket: Ticket): Promise<Seat | undefined> {
  try {
    const topic = roomTopic(room.processId);
    return (
      (await requestFromIPC<Seat | null>(matchMaker.presence, topic, "seat", [room, ticket])) ?? undefined
    );
  } catch {
    await matchMaker.healthCheckProcessId(room.processId);
    return undefined;
  }
}

/** A seat in that very room, if it is still open and takes players. */
export async function seatInRoom(roomId: string, ticket: Ticket): Promise<Seat | undefined> {
  const room = await matchMaker.getRoomById(roomId);
  // An instance's listing always says locked, and the room itself decides.
  return room && (!room.locked || instanceOf(room) !== undefined) ? seatIn(room, ticket) : undefined;
}

/** Whether it is a duplicate that is handing its players over. */
export function isMerging(room: IRoomCache): boolean {
  return room.metadata?.merging === true;
}

/** Of two rooms of one channel, the fuller comes first and stays. Every process arrives at the same order. */
export function byPrecedence(a: IRoomCache, b: IRoomCache): number {
  return (b.metadata?.players ?? 0) - (a.metadata?.players ?? 0) || (a.roomId < b.roomId ? -1 : 1);
}
