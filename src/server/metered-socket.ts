import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import type { Limits } from "../../rooms/base/limits.js";
import { MessageMeter } from "../../rooms/session/message-meter.js";
import { hangUp } from "../../rooms/wire/hang-up.js";
import { LeaveCode } from "../../shared/protocol/messages.js";

/** A map's room applies the limits itself: once each to movement, the game's messages and their view times, and twice to inputs. */
const LENIENCE = 5;
/** More than an honest client sends between two turns of the event loop, unless it has stalled. */
const BYTES_PER_TURN = 2048;

export interface SocketRules {
  readonly limits: Limits;
  readonly nowMs: () => number;
  /** A socket flooded while no map's room was listening to it. */
  readonly onFlood: () => void;
}

export interface HeardSocket extends WebSocket {
  /** Set by each message. Whoever reads it resets it. */
  heard: boolean;
}

/**
 * A socket can also send before it has joined, after it has left, and without naming a room at all.
 * The count is kept in `emit`, since Colyseus removes every message listener from a client that leaves.
 */
export function meteredSocketClass({ limits, nowMs, onFlood }: SocketRules): typeof WebSocket {
  const lenient = {
    messagesPerSecond: limits.messagesPerSecond * LENIENCE,
    messageBurst: limits.messageBurst * LENIENCE,
    floodSeconds: limits.floodSeconds * LENIENCE,
    floodMessages: limits.floodMessages,
  };
  return class MeteredSocket extends WebSocket implements HeardSocket {
    heard = false;
    readonly #meter = new MessageMeter(lenient, nowMs());

    override emit(event: string | symbol, ...args: unknown[]): boolean {
      if (event !== "message" && event !== "ping" && event !== "pong") return super.emit(event, ...args);
      if (this.isPaused) return false;
      if (event === "message") this.heard = true;
      if (this.#meter.count(nowMs()) !== "flood") return super.emit(event, ...args);
      onFlood();
      this.close(LeaveCode.Flooding, "too many messages");
      hangUp(this);
      return false;
    }
  } as typeof WebSocket;
}

/**
 * `ws` parses all of a read at once, and one read can hold 10,000 frames: a few flooders together
 * would hold up several ticks. So a large read is handed over in pieces, with timers run in between.
 */
export function readInTurns(webSocket: WebSocket, tcp: Duplex): void {
  const { emit } = tcp;
  tcp.emit = (event: string | symbol, ...args: unknown[]): boolean => {
    const chunk = args[0] as Buffer;
    if (event === "data" && chunk.length > BYTES_PER_TURN) {
      if (tcp.destroyed) return false;
      tcp.pause().unshift(chunk.subarray(BYTES_PER_TURN));
      setImmediate(() => webSocket.isPaused || tcp.resume());
      return emit.call(tcp, event, chunk.subarray(0, BYTES_PER_TURN));
    }
    // When a connection is cut, `ws` would parse all that is left at once. Reading it here discards it.
    if (event === "close" && tcp.readableLength > BYTES_PER_TURN) tcp.read(tcp.readableLength);
    return emit.call(tcp, event, ...args);
  };
}
