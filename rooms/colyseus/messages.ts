import { type Client, Protocol, type Room } from "@colyseus/core";
import { PROTOCOL_CODE_MASK } from "./frames.js";
import { internalsOf } from "./internals.js";

/**
 * Lets `handle` see every frame from a client first; it calls `passOn` for those that Colyseus should
 * get. Colyseus has no rate limit that allows bursts, and catches nothing that its own decoding throws.
 */
export function interceptFrames(
  room: Room,
  handle: (client: Client, frame: Buffer, passOn: () => void) => void,
): void {
  const internals = internalsOf(room);
  const stock = internals._onMessage;
  internals._onMessage = (client, frame) => handle(client, frame, () => stock.call(room, client, frame));
}

/**
 * Colyseus writes the game's messages at once, and Truestep queues its own until the end of the tick.
 * `flush` runs before each such write, so that it overtakes nothing. Only the first state goes ahead.
 */
export function beforeEachSend(client: Client, flush: () => void): void {
  client.raw = (data, options, done): void => {
    if ((data[0] & PROTOCOL_CODE_MASK) !== Protocol.ROOM_STATE) flush();
    Object.getPrototypeOf(client).raw.call(client, data, options, done);
  };
}

/** Sends as the transport does, past `beforeEachSend`. */
export function sendDirectly(client: Client, data: Uint8Array): void {
  Object.getPrototypeOf(client).raw.call(client, data);
}

/** Without a catch-all, an unknown type goes into the close reason, and a long one ends the process. */
export function ignoreUnknownMessages(room: Room): void {
  room.onMessage("*", () => {});
}
