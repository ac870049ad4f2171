import { type Closure, connect, type Player, type Status } from "../client/index.js";
import { Guest } from "./guest.js";

/** Why the page is out of the world. */
export interface Absence {
  readonly cause: Exclude<Closure["cause"], "left"> | "refused" | "unreachable";
  readonly message: string;
}

export interface SessionListener {
  joined(player: Player): void;
  statusChanged(status: Status | "joining"): void;
  ended(absence: Absence): void;
}

/** This tab's guest and their connection, across renames and returns. */
export class Session {
  readonly guest = new Guest();
  /** Unset while joining and after the connection has closed. */
  player: Player | undefined;
  readonly #listener: SessionListener;
  #joining = false;

  constructor(listener: SessionListener) {
    this.#listener = listener;
  }

  /** A name is given on joining, so this is also how to change it. The server keeps the guest's place. */
  async join(): Promise<void> {
    if (this.#joining) return;
    this.#joining = true;
    const left = this.leave();
    this.#listener.statusChanged("joining");
    await left;
    const { name, map, key: guestKey } = this.guest;
    // The page's own folder, which is the origin unless a proxy adds a prefix.
    const url = new URL(".", location.href).href.replace(/\/$/, "");
    await connect({ url, name, map, guestKey }).then(
      (player) => this.#adopt(player),
      (error: Error & { code?: unknown }) => {
        this.#listener.statusChanged("closed");
        const cause = typeof error.code === "number" ? "refused" : "unreachable";
        this.#listener.ended({ cause, message: error.message ?? "" });
      },
    );
    this.#joining = false;
  }

  async leave(): Promise<void> {
    const { player } = this;
    this.player = undefined;
    await player?.leave();
  }

  #adopt(player: Player): void {
    this.player = player;
    player.on("status", (status) => this.#listener.statusChanged(status));
    player.on("close", ({ cause, message }) => {
      if (cause === "left") return;
      this.player = undefined;
      this.#listener.ended({ cause, message });
    });
    this.#listener.joined(player);
  }
}
