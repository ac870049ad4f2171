import type { Socket } from "node:net";
import type { Client } from "@colyseus/core";
import { WebSocket } from "ws";
import { payloadsOf } from "./frames.js";
import { sendDirectly } from "./messages.js";

/** A connection, as far as sending goes. */
export interface Wire {
  /** Takes whole WebSocket frames. */
  write(frames: Uint8Array): void;
  readonly backlogBytes: number;
  /** Whether ping frames go out and their pongs are reported. */
  readonly carriesPings: boolean;
}

export function wireOf(client: Client): Wire {
  const ws = client.ref as WebSocket & { _socket?: Socket };
  // With compression, `ws` queues what it sends, and writing past that queue would reorder messages.
  return ws._socket && ws.extensions === "" ? new SocketWire(ws, ws._socket) : new TransportWire(client);
}

/** Colyseus would go on decoding for a client that it has closed for sending nonsense. */
export function isOpen(client: Client): boolean {
  return (client.ref as WebSocket).readyState === WebSocket.OPEN;
}

class SocketWire implements Wire {
  readonly carriesPings = true;
  readonly #ws: WebSocket;
  readonly #socket: Socket;

  constructor(ws: WebSocket, socket: Socket) {
    this.#ws = ws;
    this.#socket = socket;
  }

  get backlogBytes(): number {
    return this.#socket.writableLength;
  }

  write(frames: Uint8Array): void {
    if (this.#ws.readyState !== this.#ws.OPEN) return;
    // A frame that has to wait would keep its whole slab alive, so it waits as a copy.
    this.#socket.write(this.#socket.writableLength > 0 ? new Uint8Array(frames) : frames);
  }
}

class TransportWire implements Wire {
  readonly carriesPings = false;
  readonly #client: Client;

  constructor(client: Client) {
    this.#client = client;
  }

  get backlogBytes(): number {
    return (this.#client.ref as Partial<WebSocket>).bufferedAmount ?? 0;
  }

  write(frames: Uint8Array): void {
    for (const payload of payloadsOf(frames)) sendDirectly(this.#client, payload);
  }
}
