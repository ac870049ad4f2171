import type { Socket } from "node:net";
import type { Client, ClientPrivate } from "@colyseus/core";
import { WebSocket } from "ws";
import { delaysSending } from "../colyseus/latency.js";
import { sendDirectly } from "../colyseus/messages.js";
import { nativeSocketOf, watchBacklog } from "../colyseus/uwebsockets.js";
import { DirectWriter } from "./direct-write.js";
import { payloadsOf } from "./frames.js";
import type { SendThreads } from "./send-threads.js";

/** A connection, as far as sending goes. */
export interface Wire {
  /** Takes whole WebSocket frames. */
  write(frames: Uint8Array): void;
  readonly backlogBytes: number;
  /** Whether ping frames go out and their pongs are reported. */
  readonly carriesPings: boolean;
  /** The largest message that the transport takes, if it tells. An app of the game's own has set that itself. */
  readonly maxPayloadBytes?: number;
}

export function wireOf(client: Client, threads?: SendThreads): Wire {
  const ws = client.ref as WebSocket & { _socket?: Socket };
  // With compression, `ws` queues what it sends, and writing past that queue would reorder messages.
  return ws._socket && ws.extensions === ""
    ? new SocketWire(client, ws._socket, threads)
    : new TransportWire(client);
}

/** Colyseus would go on decoding for a client that it has closed for sending nonsense. */
export function isOpen(client: Client): boolean {
  return (client as Client & ClientPrivate).readyState === WebSocket.OPEN;
}

function maxPayloadOf({ ref }: Client): number | undefined {
  const bytes = (ref as { _receiver?: { _maxPayload: number } })._receiver?._maxPayload;
  return bytes === 0 ? Number.POSITIVE_INFINITY : bytes;
}

class SocketWire extends DirectWriter implements Wire {
  readonly maxPayloadBytes: number | undefined;
  readonly #client: Client;
  readonly #clientPrototype: Client;

  constructor(client: Client, socket: Socket, threads?: SendThreads) {
    super(socket, threads);
    this.#client = client;
    this.maxPayloadBytes = maxPayloadOf(client);
    this.#clientPrototype = Object.getPrototypeOf(client);
  }

  get carriesPings(): boolean {
    return !delaysSending(this.#clientPrototype);
  }

  override write(frames: Uint8Array): void {
    // A WebSocket cannot begin to close without using its stream.
    if (!this.clear && !isOpen(this.#client)) return;
    if (delaysSending(this.#clientPrototype)) sendEach(this.#client, frames);
    else super.write(frames);
  }
}

class TransportWire implements Wire {
  readonly carriesPings = false;
  readonly maxPayloadBytes: number | undefined;
  readonly #client: Client;
  readonly #readBacklog: () => number;

  constructor(client: Client) {
    const native = nativeSocketOf(client);
    this.#client = client;
    this.maxPayloadBytes = maxPayloadOf(client);
    this.#readBacklog = native
      ? watchBacklog(native)
      : () => (client.ref as Partial<WebSocket>).bufferedAmount ?? 0;
  }

  get backlogBytes(): number {
    return this.#readBacklog();
  }

  write(frames: Uint8Array): void {
    sendEach(this.#client, frames);
  }
}

function sendEach(client: Client, frames: Uint8Array): void {
  for (const payload of payloadsOf(frames)) sendDirectly(client, payload);
}
