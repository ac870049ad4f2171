import { type Client, type ClientPrivate, CloseCode, Protocol, type Room } from "@colyseus/core";
import { LeaveCode } from "../../shared/protocol/messages.js";
import { internalsOf } from "./internals.js";
import { afterReceivingDelay, delaysReceiving, stockOnMessage } from "./latency.js";
import { nativeSocketOf } from "./uwebsockets.js";

/** The bits of a Colyseus frame's first byte that hold its protocol code. */
export const PROTOCOL_CODE_MASK = 0x1f;
/** A string of no characters, in its shortest form and in the next longer one. */
const EMPTY_TEXT = 0xa0;
const LONGER_EMPTY_TEXT = [0xd9, 0];

/**
 * Lets `handle` see every frame from a client first; it calls `passOn` for those that Colyseus should
 * get. Colyseus has no rate limit that allows bursts, and catches nothing that its own decoding throws.
 */
export function interceptFrames(
  room: Room,
  handle: (client: Client, frame: Buffer, passOn: () => void) => void,
): void {
  const arrive = (client: Client, frame: Buffer): void =>
    handle(client, frame, () => stockOnMessage.call(room, client, frame));
  let onUWebSockets: boolean | undefined;
  internalsOf(room)._onMessage = (client, received): void => {
    onUWebSockets ??= nativeSocketOf(client) !== undefined;
    // uWebSockets takes a frame's memory back when this returns, and a request waits for the next tick.
    const frame = onUWebSockets ? Buffer.from(received) : received;
    if (delaysReceiving()) afterReceivingDelay(room, frame, () => arrive(client, frame));
    else arrive(client, frame);
  };
}

/**
 * Colyseus writes the game's messages at once, and Truestep queues its own until the end of the tick.
 * `flush` runs before each such write, so that it overtakes nothing. Only the first state goes ahead.
 */
export function beforeEachSend(client: Client, flush: () => void): void {
  client.raw = (data, options, done): void => {
    if ((data[0] & PROTOCOL_CODE_MASK) !== Protocol.ROOM_STATE) flush();
    Object.getPrototypeOf(client).raw.call(client, withReadableType(data), options, done);
  };
}

/** The SDK throws on the short form of an empty message type, which the monitor's Send lets through. */
function withReadableType(data: Uint8Array): Uint8Array {
  const isMessage = data[0] === Protocol.ROOM_DATA || data[0] === Protocol.ROOM_DATA_BYTES;
  if (!isMessage || data[1] !== EMPTY_TEXT) return data;
  return Buffer.concat([Buffer.of(data[0], ...LONGER_EMPTY_TEXT), data.subarray(2)]);
}

/**
 * A close with no code or the normal one, as by the monitor's Disconnect or the idle-kick plugin, looks to
 * both ends like a lost connection, and the client would be back at once. This makes it a removal.
 */
export function removeOnPlainLeave(client: Client, remove: (reason: string) => void): void {
  client.leave = (code, reason): void => {
    const { leave } = Object.getPrototypeOf(client) as Client;
    if (code === undefined || code === CloseCode.NORMAL_CLOSURE) {
      const why = reason ?? "removed by the server";
      remove(why);
      leave.call(client, LeaveCode.Kicked, why);
    } else {
      leave.call(client, code, reason);
    }
  };
}

/** For a frame that Colyseus does not see. Its idle-kick plugin would take a walking player for idle. */
export function noteActivity(room: Room, client: Client): void {
  (client as Client & ClientPrivate)._lastMessageTime = room.clock.currentTime;
}

/** Sends as the transport does, past `beforeEachSend`. */
export function sendDirectly(client: Client, data: Uint8Array): void {
  Object.getPrototypeOf(client).raw.call(client, data);
}

/** Without a catch-all, an unknown type goes into the close reason, and a long one ends the process. */
export function ignoreUnknownMessages(room: Room): void {
  room.onMessage("*", () => {});
}
