import { type Client, ErrorCode, type Room, type SeatReservation } from "@colyseus/sdk";
import { JoinErrorCode, LeaveCode, type SeatNotes } from "../../../shared/protocol/messages.js";
import { type Clock, withDeadline } from "../../../shared/time/clock.js";
import type { Platform } from "./platform.js";

/** Longer than a server takes to give up on a join. Neither fetch nor WebSocket has a useful limit. */
const ANSWER_TIMEOUT_MS = 15_000;
const SEAT_ATTEMPTS = 3;

export interface DialOptions {
  /** The server, such as `http://127.0.0.1:2567`. In a cluster give several, and each is tried in turn. */
  readonly url: string | readonly string[];
  /** Where a new player begins; the server's entry map by default. A known player goes to where they are. */
  readonly map?: string;
  /** It is read at each join, so a getter can give a name that has changed since. */
  readonly name?: string;
  /** A secret of 16 to 128 characters that makes a guest the same player next time. See `createGuestKey`. */
  readonly guestKey?: string;
  /** For worlds with accounts. */
  readonly token?: string;
  /** Passed on to the game's `onAuth` and `onEnter`. */
  readonly joinOptions?: Readonly<Record<string, unknown>>;
  /** From the server's `reserveSeat`, for the first join. The options above then serve for joining again. */
  readonly seat?: SeatReservation;
}

/** A fresh secret for `guestKey`. Keep it, in `localStorage` for instance. */
export function createGuestKey(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");
}

/** Makes one player's connections, on whichever of the servers answers. */
export class Dialer {
  /** The seat by which the player last came into a room. Resuming a session leaves it. */
  latestSeat: SeatNotes = {};
  readonly #options: DialOptions;
  readonly #clients: Client[];
  readonly #clock: Clock;
  /** Lets the server tell this client's earlier sessions from those of another login. */
  readonly #login: string;
  #current = 0;

  constructor(options: DialOptions, { clock, createClient }: Platform) {
    this.#clock = clock;
    this.#options = options;
    this.#login = (options.seat as { login?: string } | undefined)?.login ?? createGuestKey();
    this.#clients = [options.url].flat().map((url) => createClient(url));
    if (this.#clients.length === 0) throw new TypeError("connect needs a url");
    // The SDK would put a token that it knows in the WebSocket's URL, and so in the logs of proxies.
    for (const client of this.#clients) client.http.authToken = undefined;
  }

  /** `lastMap` is given when coming back, and then the join gives way to a newer login. */
  join(lastMap?: string): Promise<Room> {
    if (this.#options.seat && lastMap === undefined) return this.takeSeat(this.#options.seat);
    return this.#onAnyServer(async (client) => {
      for (let left = SEAT_ATTEMPTS; ; left--) {
        const seat = await this.#askForSeat(client, lastMap);
        try {
          return await this.takeSeat(seat);
        } catch (error) {
          // The player may have changed maps since the seat was given.
          if (codeOf(error) !== JoinErrorCode.TryAgain || left === 1) throw error;
        }
      }
    });
  }

  /** Resolves to nothing if a server says that the session is over, and rejects if none could be asked. */
  resume(room: Room): Promise<Room | undefined> {
    const [roomId, reconnectionToken] = room.reconnectionToken.split(":");
    return this.#onAnyServer(async (client) => {
      try {
        const seat = await this.#matchmake(client, "reconnect", roomId, { reconnectionToken });
        return await this.takeSeat({ ...seat, reconnectionToken });
      } catch (error) {
        // Colyseus's answer when the room's process is silent, as one that was killed is.
        if (isAnswer(error) || codeOf(error) === ErrorCode.MATCHMAKE_UNHANDLED) return undefined;
        throw error;
      }
    });
  }

  async takeSeat(seat: SeatReservation): Promise<Room> {
    const joining = this.#clients[this.#current].consumeSeatReservation(seat);
    try {
      const room = await this.#inTime(joining);
      if (!seat.reconnectionToken) this.latestSeat = seat as SeatNotes;
      return room;
    } catch (error) {
      joining.then((late) => late.leave()).catch(() => {});
      throw error;
    }
  }

  async #askForSeat(client: Client, lastMap: string | undefined): Promise<SeatReservation> {
    const { name, guestKey, joinOptions, map } = this.#options;
    const options = { ...joinOptions, name, guestKey, login: this.#login, rejoin: lastMap !== undefined };
    try {
      return await this.#matchmake(
        client,
        "joinOrCreate",
        lastMap ?? map ?? (await this.#entryMapOf(client)),
        options,
      );
    } catch (error) {
      if (codeOf(error) !== ErrorCode.MATCHMAKE_NO_HANDLER) throw error;
      // Colyseus's own words are about rooms.
      if (lastMap === undefined)
        throw map === undefined
          ? error
          : Object.assign(error as Error, { message: `the server has no map named "${map}"` });
      // The server has come back without that map.
      const other = map !== undefined && map !== lastMap ? map : await this.#entryMapOf(client);
      return this.#matchmake(client, "joinOrCreate", other, options);
    }
  }

  /** Apart from taking the seat, so that an answer that comes too late cannot unseat a later attempt. */
  async #matchmake(client: Client, method: string, target: string, body: object): Promise<SeatReservation> {
    const headers = { ...this.#headers, "Content-Type": "application/json" };
    const path = `/matchmake/${method}/${encodeURIComponent(target)}`;
    return (await this.#inTime(client.http.post(path, { headers, body }))).data as SeatReservation;
  }

  async #entryMapOf(client: Client): Promise<string> {
    const { data } = await this.#inTime(client.http.get("/world", { headers: this.#headers }));
    return (data as { entry: string }).entry;
  }

  get #headers(): Record<string, string> {
    const { token } = this.#options;
    return { Accept: "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  }

  #inTime<T>(answer: Promise<T>): Promise<T> {
    return withDeadline(this.#clock, answer, ANSWER_TIMEOUT_MS, "the server");
  }

  async #onAnyServer<T>(attempt: (client: Client) => Promise<T>): Promise<T> {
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

function codeOf(error: unknown): number | undefined {
  const code = (error as { code?: unknown } | undefined)?.code;
  return typeof code === "number" ? code : undefined;
}

/** Whether a server has turned this player away for good. */
export function isRefusal(error: unknown): boolean {
  const code = codeOf(error) ?? 0;
  const timedOut = code === 408;
  return (
    (code >= 400 && code < JoinErrorCode.TooManyJoins && !timedOut) ||
    code === ErrorCode.AUTH_FAILED ||
    code === LeaveCode.Replaced ||
    code === LeaveCode.Kicked ||
    code === LeaveCode.OtherVersion
  );
}

/** Whether a server answered, and asking another would change nothing. */
export function isAnswer(error: unknown): boolean {
  const code = codeOf(error) ?? 0;
  const noSuchSeat = code >= ErrorCode.MATCHMAKE_NO_HANDLER && code <= ErrorCode.MATCHMAKE_EXPIRED;
  return isRefusal(error) || (noSuchSeat && code !== ErrorCode.MATCHMAKE_UNHANDLED);
}
