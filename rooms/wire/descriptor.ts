import { writeSync } from "node:fs";
import type { Socket } from "node:net";

/** On Windows a socket has no descriptor, and other runtimes keep queues that cannot be seen from here. */
const HAS_DESCRIPTORS = process.platform !== "win32" && !process.versions.bun && !process.versions.deno;

interface Handle {
  readonly fd?: number;
  readonly writeQueueSize: number;
  readStop(): void;
}
type WithHandle = { readonly _handle?: Handle | null };

/** Negative if every write has to take the socket's stream. */
export function descriptorOf(socket: Socket): number {
  const handle = (socket as WithHandle)._handle;
  // The handle of a TLS socket gives the descriptor beneath it, which must get only encrypted bytes.
  return HAS_DESCRIPTORS && handle?.constructor.name === "TCP" ? (handle.fd ?? -1) : -1;
}

/** Whether the stream waits for the client to read, and not just for a send thread. */
export function isWaitingForReader(socket: Socket): boolean {
  return (socket as WithHandle)._handle?.writeQueueSize !== 0;
}

/** For a destroyed socket whose descriptor has to stay open. Node would throw on the next bytes that it read. */
export function stopReading(socket: Socket): void {
  (socket as WithHandle)._handle?.readStop();
}

/** Returns how many bytes the system took. */
export function writeNow(descriptor: number, bytes: Uint8Array, start: number, count: number): number {
  try {
    return writeSync(descriptor, bytes, start, count, null);
  } catch {
    // The system's buffer is full, or the connection has failed. The stream waits for the one and reports the other.
    return 0;
  }
}
