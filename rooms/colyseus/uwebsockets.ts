import type { Client } from "@colyseus/core";

/** What uWebSockets' `send` returns for a message that it has discarded, being past its `maxBackpressure`. */
const DISCARDED = 2;

interface NativeSocket {
  send(...args: unknown[]): number;
  getBufferedAmount(): number;
}

/** The socket of a client of the uWebSockets transport, and nothing for any other. */
export function nativeSocketOf(client: Client): NativeSocket | undefined {
  const { ws } = client.ref as { ws?: Partial<NativeSocket> };
  return ws?.getBufferedAmount ? (ws as NativeSocket) : undefined;
}

/**
 * Returns a function that reads the socket's backlog. Colyseus ignores a discarded message, though the
 * client cannot decode the patches after it, so from then on the backlog counts as endless.
 */
export function watchBacklog(socket: NativeSocket): () => number {
  const { send } = socket;
  let discarded = false;
  socket.send = (...args): number => {
    const status = send.apply(socket, args);
    discarded ||= status === DISCARDED;
    return status;
  };
  return () => {
    try {
      return discarded ? Number.POSITIVE_INFINITY : socket.getBufferedAmount();
    } catch {
      // Any use of a closed socket throws.
      return 0;
    }
  };
}
