import type { WebSocket } from "ws";

/** Time for the close frame to leave before the socket is destroyed. */
const FAREWELL_MS = 500;

/** For a socket that is being closed. Waiting for its goodbye would mean reading its flood, or holding its backlog. */
export function hangUp(socket: Partial<Pick<WebSocket, "pause" | "terminate">>): void {
  socket.pause?.();
  setTimeout(() => socket.terminate?.(), FAREWELL_MS).unref();
}
