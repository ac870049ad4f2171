import { Client, type Room } from "@colyseus/sdk";
import type { Connection, ConnectionListener, JoinRequest } from "./connection.js";

export interface SdkConnection extends Connection {
  readonly room: Room;
}

/** Joins with the stock SDK, which decodes the state as a player's client does. Its bytes are not counted. */
export async function joinWithSdk(
  { url, map, options }: JoinRequest,
  listener: ConnectionListener,
): Promise<SdkConnection> {
  const room = await new Client(url).joinOrCreate(encodeURIComponent(map), options);
  room.reconnection.enabled = false;
  room.onMessage("*", (type, payload) => typeof type === "number" && listener.message(type, payload));
  room.onLeave((code, reason = "") => listener.closed(`closed with ${code} ${reason}`.trim()));
  return {
    room,
    roomId: room.roomId,
    sessionId: room.sessionId,
    send: (type, payload) => room.connection.isOpen && room.sendBytes(type, payload),
    leave: () => void room.leave(),
    drop: () => room.connection.close(),
  };
}

/** The schema decoder prints most of its complaints and throws the rest. This reports both kinds. */
export function watchDecoder(room: Room, onError: () => void): void {
  const serializer = room.serializer as Record<
    "setState" | "patch",
    (bytes: Uint8Array, at?: object) => void
  >;
  for (const method of ["setState", "patch"] as const) {
    const decode = serializer[method].bind(serializer);
    serializer[method] = (bytes, at): void => {
      const { warn, error } = console;
      console.warn = console.error = onError;
      try {
        decode(bytes, at);
      } catch {
        onError();
      } finally {
        Object.assign(console, { warn, error });
      }
    };
  }
}
