import { setImmediate } from "node:timers/promises";
import { CloseCode, type Room } from "@colyseus/core";

/**
 * A stopping Colyseus waits for Redis before it closes a room's clients, and again before `onDispose`. Call this
 * before the stop. It returns a function that does both without Redis, unless they have been done by then.
 */
export function prepareForcedClose(room: Room): () => Promise<void> {
  const onDispose = room.onDispose?.bind(room);
  let disposing: Promise<unknown> | undefined;
  const disposeOnce = (): Promise<unknown> => {
    disposing ??= Promise.resolve(onDispose?.());
    return disposing;
  };
  room.onDispose = disposeOnce;
  return async () => {
    room.disconnect(CloseCode.SERVER_SHUTDOWN).catch(() => {});
    // Its clients leave first, some promise steps later.
    await setImmediate();
    // The room's `onUncaughtException` has had any error.
    disposeOnce().catch(() => {});
  };
}
