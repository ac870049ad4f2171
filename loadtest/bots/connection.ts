/** A bot's place in a room, whatever carries its messages. */
export interface Connection {
  readonly roomId: string;
  readonly sessionId: string;
  send(type: number, payload: Uint8Array): void;
  /** Leaves with the room's consent. */
  leave(): void;
  /** Cuts the socket, as a lost network does. */
  drop(): void;
}

export interface ConnectionListener {
  /** `payload` is valid only during the call. */
  message(type: number, payload: Uint8Array): void;
  /** Bytes at the socket, WebSocket framing included. */
  traffic(receivedBytes: number, sentBytes: number): void;
  closed(why: string): void;
}

export interface JoinRequest {
  /** The server's HTTP address, without a trailing slash. */
  readonly url: string;
  readonly map: string;
  readonly options: { readonly name: string; readonly guestKey?: string };
}

export const JOIN_TIMEOUT_MS = 30_000;

/** The cause of a failure in a few words. `fetch` hides it behind "fetch failed". */
export function causeOf(error: unknown): string {
  const { message, cause } = error as { message?: string; cause?: { message?: string; code?: string } };
  return cause?.message || cause?.code || message || String(error);
}
