import type { Socket } from "node:net";
import { descriptorOf, isWaitingForReader, writeNow } from "./descriptor.js";
import type { SendThreads } from "./send-threads.js";

/** All that can put bytes ahead of ours, or close the descriptor, after which it may be another client's. */
const STREAM_METHODS = ["write", "end", "_destroy"] as const;

/**
 * Writes to a socket in the order of its stream, and straight to its descriptor or its outbox while that stream is
 * empty. That skips Node's stream and libuv's request, and with thousands of sockets their objects are not in the cache.
 */
export class DirectWriter {
  /** Whether the socket was open and empty when last looked at, and nothing has used its stream since. */
  protected clear = false;
  readonly #socket: Socket;
  readonly #descriptor: number;
  readonly #threads: SendThreads | undefined;

  constructor(socket: Socket, threads?: SendThreads) {
    this.#socket = socket;
    this.#descriptor = descriptorOf(socket);
    this.#threads = threads?.adopt(socket, this.#descriptor) ? threads : undefined;
    for (const name of this.#descriptor >= 0 ? STREAM_METHODS : []) {
      const method = socket[name] as (...args: unknown[]) => never;
      socket[name] = (...args: unknown[]): never => {
        this.clear = false;
        return method.apply(socket, args);
      };
    }
  }

  get backlogBytes(): number {
    const isNone = this.clear || (this.#threads && !isWaitingForReader(this.#socket));
    return isNone ? 0 : this.#socket.writableLength;
  }

  write(bytes: Uint8Array): void {
    const socket = this.#socket;
    this.clear ||= this.#descriptor >= 0 && socket.writable && socket.writableLength === 0;
    const written = this.clear ? this.#writePastStream(bytes) : 0;
    if (written === bytes.length) return;
    // Bytes that have to wait would keep their whole slab alive, so they wait as a copy.
    socket.write(this.clear || socket.writableLength > 0 ? new Uint8Array(bytes.subarray(written)) : bytes);
  }

  #writePastStream(bytes: Uint8Array): number {
    const descriptor = this.#descriptor;
    if (this.#threads?.post(descriptor, bytes)) return bytes.length;
    const mustWait = this.#threads?.outboxes?.isEmpty(descriptor) === false;
    return mustWait ? 0 : writeNow(descriptor, bytes, 0, bytes.length);
  }
}
