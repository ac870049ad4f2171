import type { Room } from "@colyseus/sdk";
import { DelayLine, type NetworkConditions } from "./bad-network.js";

/** Shared by the connections of one player. */
export interface Traffic {
  conditions: NetworkConditions | undefined;
  bytesReceived: number;
  bytesSent: number;
}

/** Counts a room's bytes, and delays them when asked to. Returns a function that cuts both directions off. */
export function tapSocket(room: Room, traffic: Traffic): () => void {
  const { connection } = room;
  let cut = false;

  const delayed = <Message>(deliver: (message: Message) => void): ((message: Message) => void) => {
    const line = new DelayLine<Message>({ roundTripMs: 0, jitterMs: 0 }, Math.random);
    const drain = (): void => {
      for (const message of line.takeDue(performance.now())) if (!cut) deliver(message);
      if (line.nextDueMs !== undefined && !cut)
        setTimeout(drain, Math.max(1, line.nextDueMs - performance.now()));
    };
    return (message) => {
      const idle = line.nextDueMs === undefined;
      if (cut) return;
      if (idle && !traffic.conditions) return deliver(message);
      line.conditions = traffic.conditions ?? { roundTripMs: 0, jitterMs: 0 };
      line.push(message, performance.now());
      if (idle) drain();
    };
  };

  const send = connection.send.bind(connection);
  const sendLater = delayed<Uint8Array>((bytes) => connection.isOpen && send(bytes));
  connection.send = (bytes: Uint8Array): void => {
    traffic.bytesSent += bytes.length;
    // The SDK writes its next message into the same buffer.
    sendLater(new Uint8Array(bytes));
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
