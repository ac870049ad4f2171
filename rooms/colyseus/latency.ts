import { type Client, ClientState, Room } from "@colyseus/core";
import { internalsOf } from "./internals.js";

// `simulateLatency` and COLYSEUS_LATENCY work by replacing two methods, at any time, and tell nobody.
// Truestep's own messages pass by both, so they go through them for as long as they are replaced.

/** Colyseus's own handling of a frame, with no delay. */
export const stockOnMessage = internalsOf(Room.prototype)._onMessage;

const replacedByMethod = new WeakMap<object, boolean>();

export function delaysReceiving(): boolean {
  return internalsOf(Room.prototype)._onMessage !== stockOnMessage;
}

/** Takes a client's prototype. Each transport has a class of its own, so the method is known only by its name. */
export function delaysSending({ raw }: Pick<Client, "raw">): boolean {
  let replaced = replacedByMethod.get(raw);
  if (replaced === undefined) {
    replaced = raw.name !== "raw";
    replacedByMethod.set(raw, replaced);
  }
  return replaced;
}

/**
 * Calls `arrive` when Colyseus would handle the frame. The delay is nowhere to be read, so Colyseus is
 * given a stand-in for the client: the first thing that it does then is to ask whether that is leaving.
 */
export function afterReceivingDelay(room: Room, frame: Buffer, arrive: () => void): void {
  let arrived = false;
  const standIn = {
    get state(): ClientState {
      if (!arrived) arrive();
      arrived = true;
      return ClientState.LEAVING;
    },
  };
  internalsOf(Room.prototype)._onMessage.call(room, standIn as Client, frame);
}
