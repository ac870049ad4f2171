import { LeaveCode } from "../../shared/protocol/messages.js";
import { nameFault } from "../../shared/protocol/name.js";
import { type PageFacts, type PageFields, RENAME_MESSAGE } from "../../shared/protocol/page.js";
import { isAnswer } from "../client/connection/dialer.js";
import { type Closure, connect, type Player, type Status } from "../client/index.js";
import type { Guest } from "./guest.js";
import { isVisibleText } from "./names.js";

const RETRY_MS = 2000;
const FACTS_TIMEOUT_MS = 10_000;
/** The page's own folder, which is the origin unless a proxy adds a prefix. */
const SERVER_URL = new URL(".", location.href).href.replace(/\/$/, "");

/** Why the page is out of the world, until the player chooses a way back in. */
export interface Absence {
  readonly cause: Exclude<Closure["cause"], "left"> | "refused" | "noSuchMap" | "otherVersion";
  readonly message: string;
}

export interface SessionListener {
  joined(player: Player): void;
  statusChanged(status: Status | "joining"): void;
  ended(absence: Absence): void;
}

/** This tab's guest and their connection, across renames and returns. */
export class Session {
  guest: Guest;
  /** Unset while joining and after the connection has closed. */
  player: Player<PageFields> | undefined;
  /** About the portals of the player's map. */
  facts: PageFacts = { maxNameLength: Number.POSITIVE_INFINITY, missingMaps: [] };
  readonly #listener: SessionListener;
  #joining = false;
  /** A game may give the player another name, and joining again would not change its mind. */
  #hasJoinedWithName = false;

  constructor(guest: Guest, listener: SessionListener) {
    this.guest = guest;
    this.#listener = listener;
  }

  /** Tries until a server lets the guest in or turns them away. */
  async join(): Promise<void> {
    if (this.#joining) return;
    this.#joining = true;
    const left = this.leave();
    this.#listener.statusChanged("joining");
    await left;
    while (!(await this.#tryToJoin())) {
      this.#listener.statusChanged("reconnecting");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    this.#joining = false;
  }

  async leave(): Promise<void> {
    const { player } = this;
    this.player = undefined;
    if (player) this.guest.save();
    await player?.leave();
  }

  /** Returns what is wrong with the name, and then nothing has changed. */
  rename(name: string): string | undefined {
    const fault = isVisibleText(name)
      ? nameFault(name, this.facts.maxNameLength)
      : "a name needs a character that can be seen";
    if (fault) return fault;
    this.guest.rename(name);
    this.#hasJoinedWithName = false;
    if (this.player) this.guest.save();
    void this.#tellName();
    return undefined;
  }

  /** False if no server has answered. */
  async #tryToJoin(): Promise<boolean> {
    const { guest } = this;
    try {
      await this.#askAbout(guest.map === undefined ? [] : [guest.map]);
      this.#hasJoinedWithName = true;
      const player = await connect<PageFields>({
        url: SERVER_URL,
        get name(): string {
          return guest.name;
        },
        map: guest.map,
        guestKey: guest.key,
        joinOptions: { pageLook: guest.look } satisfies PageFields,
        reconnectMs: Number.POSITIVE_INFINITY,
      });
      this.#adopt(player);
    } catch (error) {
      if (!isAnswer(error)) return false;
      const cause = this.facts.missingMaps.length > 0 ? "noSuchMap" : "refused";
      this.#listener.statusChanged("closed");
      this.#end(cause, error as Error);
    }
    return true;
  }

  async #askAbout(maps: readonly string[]): Promise<void> {
    const query = new URLSearchParams([...new Set(maps)].map((map) => ["map", map]));
    const signal = AbortSignal.timeout(FACTS_TIMEOUT_MS);
    const response = await fetch(`${SERVER_URL}/page.json?${query}`, { signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    this.facts = await response.json();
  }

  #adopt(player: Player<PageFields>): void {
    this.player = player;
    this.guest.save();
    player.on("status", (status) => {
      if (player !== this.player) return;
      this.#listener.statusChanged(status);
      if (status === "connected" && player.entity.name !== this.guest.name) void this.#tellName();
    });
    player.on("map", ({ portals }) => {
      // If the server has gone meanwhile, its return brings another `map` event.
      if (portals.length > 0) this.#askAbout(portals.map(({ map }) => map)).catch(() => {});
    });
    player.on("close", (closure) => {
      if (closure.cause === "left") return;
      this.player = undefined;
      this.#end(closure.cause, closure);
    });
    this.#listener.joined(player);
  }

  #end(cause: Absence["cause"], { code, message }: { code?: number; message: string }): void {
    this.#listener.ended({ cause: code === LeaveCode.OtherVersion ? "otherVersion" : cause, message });
  }

  /** Without a connection it does nothing, and is called again when there is one. */
  async #tellName(): Promise<void> {
    const { player, guest } = this;
    if (player?.status !== "connected") return;
    if (player.entity.pageLook !== undefined) {
      player.send(RENAME_MESSAGE, guest.name);
    } else if (!this.#hasJoinedWithName) {
      // A game's own room takes a name only on joining, where the game has its say.
      const destination = player.route.at(-1);
      await this.join();
      if (destination) this.player?.moveTo(destination);
    }
  }
}
