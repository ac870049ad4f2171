import { WebSocket } from "ws";

/** Reconnection reads `WebSocket.OPEN` from a global that Node 20 lacks. */
export function provideWebSocketGlobal(): void {
  (globalThis as { WebSocket?: unknown }).WebSocket ??= WebSocket;
}
