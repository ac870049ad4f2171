import { type IRoomCache, matchMaker } from "@colyseus/core";

/** A map's rooms on all processes, in the order in which they are filled. Nothing else on a join's way lists rooms. */
export async function roomsOf(map: string): Promise<IRoomCache[]> {
  // The Redis driver looks for the name in each room's JSON text, unescaped; this compares properly.
  const rooms = (await matchMaker.query({})).filter((room) => room.name === map && !isMerging(room));
  return rooms.sort((a, b) => channelOf(a) - channelOf(b) || byPrecedence(a, b));
}

export function channelOf(room: IRoomCache): number {
  return room.metadata?.channel ?? 1;
}

/** Whether it is a duplicate that is handing its players over. */
export function isMerging(room: IRoomCache): boolean {
  return room.metadata?.merging === true;
}

/** Of two rooms of one channel, the fuller comes first and stays. Every process arrives at the same order. */
export function byPrecedence(a: IRoomCache, b: IRoomCache): number {
  return (b.metadata?.players ?? 0) - (a.metadata?.players ?? 0) || (a.roomId < b.roomId ? -1 : 1);
}
