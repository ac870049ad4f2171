import { Protocol, type Room } from "@colyseus/sdk";
import { TRUESTEP_TYPES, U16_MARKER } from "../../../shared/protocol/messages.js";
import { DelayedStream, type NetworkConditions } from "./bad-network.js";
import type { Platform } from "./platform.js";

/** Shared by the connections of one player. */
export interface Traffic {
  conditions: NetworkConditions | undefined;
  bytesReceived: number;
  bytesSent: number;
}

/**
 * Counts a room's bytes, and delays them when asked to. `admitGameMessage` is asked about each of the game's own,
 * however it is sent. Returns a function that cuts both directions off.
 */
export function tapSocket(
  room: Room,
  traffic: Traffic,
  { clock, random }: Platform,
  admitGameMessage: (frame: Uint8Array) => boolean,
): () => void {
  const { connection } = room;
  let cut = false;

  const delayed = <Message>(deliver: (message: Message) => void): ((message: Message) => void) => {
    const stream = new DelayedStream<Message>(clock, random, (message) => cut || deliver(message));
    return (message) => stream.push(message, traffic.conditions);
  };

  // The SDK has just confirmed the join from this buffer. With compression `ws` reads it only later, in
  // another thread, and by then the next message would have been written over it.
  const buffers = room as unknown as { sharedBuffer: Uint8Array };
  buffers.sharedBuffer = new Uint8Array(buffers.sharedBuffer.length);

  const send = connection.send.bind(connection);
  const sendLater = delayed<Uint8Array>((bytes) => connection.isOpen && send(bytes));
  connection.send = (bytes: Uint8Array): void => {
    // The SDK writes its next message into the same buffer.
    const copy = new Uint8Array(bytes);
    if (isGameMessage(copy) && !admitGameMessage(copy)) return;
    traffic.bytesSent += copy.length;
    sendLater(copy);
  };
  const receiveLater = delayed(connection.events.onmessage as (event: MessageEvent) => void);
  connection.events.onmessage = (event: MessageEvent): void => {
    traffic.bytesReceived += event.data.byteLength;
    receiveLater(event);
  };
  return () => {
    cut = true;
  };
}

function isGameMessage([code, marker, , highByte]: Uint8Array): boolean {
  if (code === Protocol.ROOM_DATA_BYTES) return !(marker === U16_MARKER && highByte === TRUESTEP_TYPES);
  return code === Protocol.ROOM_DATA || code === Protocol.ROOM_REQUEST;
}
