import { writeSync } from "node:fs";
import type { Socket } from "node:net";

// Writing to a socket's descriptor skips Node's stream and libuv's request, which are a quarter of a write's cost.

/** On Windows a socket has no descriptor, and other runtimes keep queues that cannot be seen from here. */
const HAS_DESCRIPTORS = process.platform !== "win32" && !process.versions.bun && !process.versions.deno;

type SocketWithHandle = Socket & { readonly _handle?: { readonly fd?: number } | null };

/** Writes to a socket in the order of its stream, and past that stream whenever it is empty. */
export class DirectWriter {
  readonly #socket: SocketWithHandle;
  readonly #handle: object | undefined;
  /** Negative if every write has to take the stream. */
  readonly #descriptor: number;

  constructor(socket: SocketWithHandle) {
    const handle = socket._handle ?? undefined;
    // The handle of a TLS socket gives the descriptor beneath it, which must get only encrypted bytes.
    const isPlain = HAS_DESCRIPTORS && handle?.constructor.name === "TCP";
    this.#socket = socket;
    this.#handle = handle;
    this.#descriptor = isPlain ? (handle?.fd ?? -1) : -1;
  }

  write(bytes: Uint8Array): void {
    const socket = this.#socket;
    const waiting = socket.writableLength > 0;
    // A socket lets go of its handle before that closes, after which the descriptor may be another client's.
    const direct = this.#descriptor >= 0 && socket._handle === this.#handle && !socket.writableEnded;
    const written = direct && !waiting ? this.#writeNow(bytes) : 0;
    if (written === bytes.length) return;
    // Bytes that have to wait would keep their whole slab alive, so they wait as a copy.
    socket.write(waiting || direct ? new Uint8Array(bytes.subarray(written)) : bytes);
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
