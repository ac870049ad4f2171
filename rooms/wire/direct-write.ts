import { writeSync } from "node:fs";
import type { Socket } from "node:net";

/** On Windows a socket has no descriptor, and other runtimes keep queues that cannot be seen from here. */
const HAS_DESCRIPTORS = process.platform !== "win32" && !process.versions.bun && !process.versions.deno;
/** All that can put bytes ahead of ours, or close the descriptor, after which it may be another client's. */
const STREAM_METHODS = ["write", "end", "_destroy"] as const;

type SocketWithHandle = Socket & { readonly _handle?: { readonly fd?: number } | null };

/**
 * Writes to a socket in the order of its stream, and straight to its descriptor while that stream is empty.
 * That skips Node's stream and libuv's request, and with thousands of sockets their objects are not in the cache.
 */
export class DirectWriter {
  /** Whether the socket was open and empty when last looked at, and nothing has used its stream since. */
  protected clear = false;
  readonly #socket: Socket;
  /** Negative if every write has to take the stream. */
  readonly #descriptor: number;

  constructor(socket: SocketWithHandle) {
    const handle = socket._handle;
    // The handle of a TLS socket gives the descriptor beneath it, which must get only encrypted bytes.
    const isPlain = HAS_DESCRIPTORS && handle?.constructor.name === "TCP";
    this.#socket = socket;
    this.#descriptor = isPlain ? (handle.fd ?? -1) : -1;
    for (const name of isPlain ? STREAM_METHODS : []) {
      const method = socket[name] as (...args: unknown[]) => never;
      socket[name] = (...args: unknown[]): never => {
        this.clear = false;
        return method.apply(socket, args);
      };
    }
  }

  get backlogBytes(): number {
    return this.clear ? 0 : this.#socket.writableLength;
  }

  write(bytes: Uint8Array): void {
    const socket = this.#socket;
    this.clear ||= this.#descriptor >= 0 && socket.writable && socket.writableLength === 0;
    const written = this.clear ? this.#writeNow(bytes) : 0;
    if (written === bytes.length) return;
    // Bytes that have to wait would keep their whole slab alive, so they wait as a copy.
    socket.write(this.clear || socket.writableLength > 0 ? new Uint8Array(bytes.subarray(written)) : bytes);
  }

  #writeNow(bytes: Uint8Array): number {
    try {
      return writeSync(this.#descriptor, bytes, 0, bytes.length, null);
    } catch {
      // The system's buffer is full, or the connection has failed. The stream waits for the one and reports the other.
      return 0;
    }
  }
}
