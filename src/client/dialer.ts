import { Client, type Room, type SeatReservation } from "@colyseus/sdk";

export interface DialOptions {
  /** The server, such as `http://127.0.0.1:2567`. In a cluster give several, and each is tried in turn. */
  readonly url: string | readonly string[];
  /** Where a new player begins; the server's entry map by default. A known player goes to where they are. */
  readonly map?: string;
  readonly name?: string;
  /** A secret of 16 to 128 characters that makes a guest the same player next time. See `createGuestKey`. */
  readonly guestKey?: string;
  /** For worlds with accounts. */
  readonly token?: string;
  /** Passed on to the game's `onAuth` and `onEnter`. */
  readonly joinOptions?: Readonly<Record<string, unknown>>;
}

/** A fresh secret for `guestKey`. Keep it, in `localStorage` for instance. */
export function createGuestKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

/** Makes one player's connections, on whichever of the servers answers. */
export class Dialer {
  readonly #options: DialOptions;
  readonly #clients: Client[];
  /** Lets the server tell this client's earlier sessions from those of another login. */
  readonly #login = createGuestKey();
  #current = 0;

  constructor(options: DialOptions) {
    this.#options = options;
    this.#clients = [options.url].flat().map((url) => new Client(url));
    if (this.#clients.length === 0) throw new TypeError("connect needs a url");
    // Not `auth.token`, whose setter would also keep the token in the browser's storage.
    for (const client of this.#clients) client.http.authToken = options.token;
  }

  /** `lastMap` is given when coming back, and then the join gives way to a newer login. */
  join(lastMap?: string): Promise<Room> {
    const { name, guestKey, joinOptions } = this.#options;
    const options = { ...joinOptions, name, guestKey, login: this.#login, rejoin: lastMap !== undefined };
    return this.#onAnyServer(async (client) => {
      const map = lastMap ?? this.#options.map ?? (await entryMapOf(client));
      return client.joinOrCreate(encodeURIComponent(map), options);
    });
  }

  resume(room: Room): Promise<Room> {
    return this.#onAnyServer((client) => client.reconnect(room.reconnectionToken));
  }

  takeSeat(seat: SeatReservation): Promise<Room> {
    return this.#clients[this.#current].consumeSeatReservation(seat);
  }

  async #onAnyServer(attempt: (client: Client) => Promise<Room>): Promise<Room> {
    for (let left = this.#clients.length; ; left--) {
      try {
        return await attempt(this.#clients[this.#current]);
      } catch (error) {
        if (isAnswer(error)) throw error;
        this.#current = (this.#current + 1) % this.#clients.length;
        if (left === 1) throw error;
      }
    }
  }
}

async function entryMapOf(client: Client): Promise<string> {
  return ((await client.http.get("/world")).data as { entry: string }).entry;
}

/** Whether a server answered, and asking again or asking another would change nothing. */
export function isAnswer(error: unknown): boolean {
  const code = (error as { code?: unknown } | undefined)?.code;
  return (
    typeof code === "number" && ((code >= 400 && code < 429) || (code >= 520 && code <= 525 && code !== 523))
  );
}
