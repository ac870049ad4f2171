import { EventEmitter } from "node:events";
import { CloseCode } from "@colyseus/core";
import { WebSocket } from "ws";

const MESSAGE_TOO_BIG = 1009;

/** Carries something to the other end, in order, whenever the network gets it there. */
export type Carry = (arrive: () => void) => void;

/** One end of a WebSocket without a port, with as much of `ws`'s interface as Colyseus and Truestep use. */
export class SimulatedSocket extends EventEmitter {
  readyState: number = WebSocket.OPEN;
  readonly #carry: Carry;
  readonly #maxPayloadBytes: number;
  #peer!: SimulatedSocket;

  private constructor(carry: Carry, maxPayloadBytes: number) {
    super();
    this.#carry = carry;
    this.#maxPayloadBytes = maxPayloadBytes;
  }

  static pair(
    up: Carry,
    down: Carry,
    maxPayloadBytes: number,
  ): { client: SimulatedSocket; server: SimulatedSocket } {
    const client = new SimulatedSocket(up, Number.POSITIVE_INFINITY);
    const server = new SimulatedSocket(down, maxPayloadBytes);
    client.#peer = server;
    server.#peer = client;
    return { client, server };
  }

  send(data: Uint8Array, _options?: unknown, done?: () => void): void {
    // Both the SDK and Colyseus write their next message into the same buffer.
    const copy = Buffer.from(new Uint8Array(data).buffer);
    if (this.readyState === WebSocket.OPEN) this.#carry(() => this.#peer.#receive(copy));
    if (done) queueMicrotask(done);
  }

  close(code: number = CloseCode.NO_STATUS_RECEIVED, reason = ""): void {
    if (this.readyState !== WebSocket.OPEN) return;
    this.readyState = WebSocket.CLOSING;
    this.#carry(() => {
      this.#peer.#end(code, reason);
      this.#peer.#carry(() => this.#end(code, reason));
    });
  }

  /** Ends both ends at once, with no goodbye. What is on its way is lost. */
  terminate(): void {
    for (const end of [this, this.#peer]) end.#end(CloseCode.ABNORMAL_CLOSURE, "");
  }

  #receive(data: Buffer): void {
    if (data.length > this.#maxPayloadBytes) this.close(MESSAGE_TOO_BIG);
    else if (this.readyState !== WebSocket.CLOSED) this.emit("message", data);
  }

  #end(code: number, reason: string): void {
    if (this.readyState === WebSocket.CLOSED) return;
    this.readyState = WebSocket.CLOSED;
    queueMicrotask(() => this.emit("close", code, reason));
  }
}
