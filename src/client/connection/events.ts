import type { Cell, Point } from "../../../shared/math/geometry.js";
import type { RefusalReason } from "../../../shared/movement/reasons.js";
import type { CellChange, MapInfo } from "../../../shared/protocol/map-info.js";
import type { Other } from "../interpolation/others.js";

export type Status = "connected" | "reconnecting" | "travelling" | "closed";

export interface Correction {
  /** What had been predicted for this moment. */
  readonly from: Point;
  /** What is predicted now. */
  readonly to: Point;
  /** In units. */
  readonly distance: number;
  /** The game moved the player, so the avatar jumps and does not glide. */
  readonly teleported: boolean;
}

export interface RefusedRequest {
  readonly request: "MoveReq" | "PathClaim";
  readonly reason: RefusalReason;
  /** Where the server has the player. */
  readonly position: Point;
}

export interface Closure {
  /** "left" after `leave`, "replaced" when the player logged in elsewhere, "kicked" by the server, or "lost". */
  readonly cause: "left" | "replaced" | "kicked" | "lost";
  readonly message: string;
  /** The WebSocket close code or the join error's code, when there was one. */
  readonly code?: number;
}

export interface PlayerEvents<Fields = unknown> {
  /** Someone came into view. */
  enter: Other<Fields>;
  /** Someone went out of view, or off the map. */
  leave: Other<Fields>;
  /** The server moved the avatar from where it was predicted. */
  correction: Correction;
  /** A request was refused. The library plans again by itself. */
  refusal: RefusedRequest;
  /** The server has confirmed the route of a `moveTo`, and the avatar is at its end. */
  arrive: Point;
  /** The `moveTo` for this cell is given up: the game took over, or the search for a route was too long. */
  abandon: Cell;
  /** The player is on a map: at first, after travel, and after a reconnection. */
  map: MapInfo;
  /** Cells opened or closed. `map.grid` has the change already. */
  cells: readonly CellChange[];
  status: Status;
  close: Closure;
}

export type Emit = <Name extends keyof PlayerEvents>(name: Name, event: PlayerEvents[Name]) => void;

/** Holds events back until `release`, so that none is missed by listeners added right after `connect`. */
export class Emitter {
  readonly #listeners = new Map<string, Set<(event: never) => void>>();
  #held: [string, unknown][] | undefined = [];

  on(name: string, listener: (event: never) => void): () => void {
    const listeners = this.#listeners.get(name) ?? new Set();
    this.#listeners.set(name, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  emit(name: string, event: unknown): void {
    if (this.#held) {
      this.#held.push([name, event]);
      return;
    }
    for (const listener of [...(this.#listeners.get(name) ?? [])]) {
      try {
        listener(event as never);
      } catch (error) {
        // Reported as uncaught, without leaving the library halfway through a message.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const [name, event] of held) this.emit(name, event);
  }
}
