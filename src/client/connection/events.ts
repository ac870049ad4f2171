import type { CellChange, MapInfo } from "../../../shared/protocol/map-info.js";
import type { Other } from "../interpolation/others.js";
import type { AvatarEvents } from "../prediction/avatar-events.js";
import type { ShotEvents } from "../shots/shots-in-view.js";

export type Status = "connected" | "reconnecting" | "travelling" | "closed";

export interface Closure {
  /** "left" after `leave`, "replaced" when the player logged in elsewhere, "kicked" by the server, or "lost". */
  readonly cause: "left" | "replaced" | "kicked" | "lost";
  readonly message: string;
  /** The WebSocket close code or the join error's code, when there was one. */
  readonly code?: number;
}

export interface PlayerEvents<Fields = unknown> extends AvatarEvents, ShotEvents {
  /** Someone came into view. */
  enter: Other<Fields>;
  /** Someone went out of view, or off the map. */
  leave: Other<Fields>;
  /** The player is on a map: at first, after travel, after a reconnection, and when the server has reloaded the map. */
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

  /** Runs listeners only after `change`, so that none sees it half done. */
  batch(change: () => void): void {
    const heldAlready = this.#held !== undefined;
    this.#held ??= [];
    change();
    if (!heldAlready) this.release();
  }

  release(): void {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const [name, event] of held) this.emit(name, event);
  }
}
