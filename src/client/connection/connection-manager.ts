import { CloseCode, type Room, type SeatReservation } from "@colyseus/sdk";
import type { MapInfo } from "../../../shared/protocol/map-info.js";
import { JoinErrorCode, LeaveCode } from "../../../shared/protocol/messages.js";
import type { Avatar } from "../prediction/avatar.js";
import { Dialer, type DialOptions, isRefusal } from "./dialer.js";
import { type Closure, Emitter, type Status } from "./events.js";
import { type Ending, Visit } from "./room-connection.js";
import type { Traffic } from "./socket-tap.js";

export interface ConnectOptions extends DialOptions {
  /** How long to keep trying after the connection is lost. 60 s by default. */
  readonly reconnectMs?: number;
  /** A monotonic clock. */
  readonly nowMs?: () => number;
}

const DEFAULT_RECONNECT_MS = 60_000;
const FIRST_RETRY_MS = 100;
const LONGEST_RETRY_MS = 2000;
/** Codes from here up are the server's or the game's own decision. */
const FIRST_DELIBERATE_CODE = 4000;
const RECOVERABLE_CODES: readonly number[] = [
  CloseCode.SERVER_SHUTDOWN,
  CloseCode.MAY_TRY_RECONNECT,
  LeaveCode.Transferred,
  LeaveCode.NotReading,
];

/** A player's visits one after another: it follows transfers, and comes back when a connection is lost. */
export class Journey {
  readonly events = new Emitter();
  readonly traffic: Traffic = { conditions: undefined, bytesReceived: 0, bytesSent: 0 };
  status: Status = "reconnecting";
  #visit: Visit | undefined;
  /** Whether a transfer or a reconnection is under way. */
  #busy = false;
  readonly #dialer: Dialer;
  readonly #nowMs: () => number;
  readonly #reconnectMs: number;

  private constructor(options: ConnectOptions) {
    this.#dialer = new Dialer(options);
    this.#nowMs = options.nowMs ?? (() => performance.now());
    this.#reconnectMs = options.reconnectMs ?? DEFAULT_RECONNECT_MS;
  }

  static async begin(options: ConnectOptions): Promise<Journey> {
    const journey = new Journey(options);
    const visit = await journey.#open(await journey.#dialer.join());
    if (!visit.session.ready)
      throw new Error(`the connection closed while joining: ${visit.ending?.reason || visit.ending?.code}`);
    journey.#adopt(visit);
    void journey.#attend();
    setTimeout(() => journey.events.release(), 0);
    return journey;
  }

  /** The latest visit that became ready. While its connection is away, it still says where to draw things. */
  get visit(): Visit {
    return this.#visit as Visit;
  }

  async leave(): Promise<void> {
    this.#close({ cause: "left", message: "the player left" });
    await this.visit.leave();
  }

  get #closed(): boolean {
    return this.status === "closed";
  }

  async #open(room: Room): Promise<Visit> {
    const visit = new Visit(room, {
      traffic: this.traffic,
      nowMs: this.#nowMs,
      emit: (name, event) => this.events.emit(name, event),
      gameMessage: (type, message) => this.events.emit(`message:${type}`, message),
    });
    await visit.ready;
    return visit;
  }

  #adopt(visit: Visit): void {
    const previous = this.#visit;
    const map = visit.session.map as MapInfo;
    this.#visit = visit;
    if (previous) {
      previous.retire();
      previous.abandon();
      const [before, after] = [previous, visit].map(({ session }) => session.avatar as Avatar);
      const sameMap = previous.session.map?.name === map.name;
      const takenOver = previous.session.id === visit.session.id && before.epoch !== after.epoch;
      const { intent } = before.pilot;
      if (sameMap) after.startFrom(before.position);
      if ((sameMap && !takenOver) || intent?.kind === "steer") after.pilot.intent = intent;
      else if (intent?.kind === "route") this.events.emit("abandon", intent.target);
      for (const other of previous.session.others.values()) this.events.emit("leave", other);
    }
    visit.onChange = () => void this.#attend();
    this.#setStatus("connected");
    this.events.emit("map", map);
    visit.goLive();
  }

  /** Deals with whatever has befallen the current visit, one thing at a time. */
  async #attend(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (!this.#closed && (this.visit.ending || this.visit.offer)) {
      const { ending, offer } = this.visit;
      this.visit.offer = undefined;
      const next = await (ending ? this.#recover(this.visit) : this.#travel(offer as SeatReservation));
      if (next && this.#closed) await next.leave();
      else if (next) this.#adopt(next);
    }
    this.#busy = false;
  }

  /** If it fails, the old room either still has the player or has closed, and then `#recover` finds them. */
  async #travel(seat: SeatReservation): Promise<Visit | undefined> {
    this.#setStatus("travelling");
    const visit = await this.#dialer.takeSeat(seat).then(
      (room) => this.#open(room),
      () => undefined,
    );
    // A room that has let the player in has taken them from the old one, so that is the session to resume.
    if (visit) return visit.session.ready ? visit : this.#recover(visit);
    if (!this.visit.ending) this.#setStatus("connected");
    return undefined;
  }

  async #recover(lost: Visit): Promise<Visit | undefined> {
    const deadlineMs = this.#nowMs() + this.#reconnectMs;
    let ending = lost.ending as Ending;
    let room: Room | undefined = lost.room;
    for (let waitMs = FIRST_RETRY_MS; !this.#closed; waitMs = Math.min(2 * waitMs, LONGEST_RETRY_MS)) {
      const { code, reason } = ending;
      if (code >= FIRST_DELIBERATE_CODE && !RECOVERABLE_CODES.includes(code)) {
        return this.#close(dismissal(code, reason));
      }
      if (this.#nowMs() >= deadlineMs)
        return this.#close({ cause: "lost", message: "the connection was lost", code });
      this.#setStatus("reconnecting");
      try {
        const resumable = code < FIRST_DELIBERATE_CODE || code === CloseCode.MAY_TRY_RECONNECT;
        // Asking again for a session that is over would send every join to the same side of a round robin.
        room = room && resumable ? await this.#dialer.resume(room) : undefined;
        if (!room && this.#closed) break;
        room ??= await this.#dialer.join(this.visit.session.map?.name);
        const visit = await this.#open(room);
        if (visit.session.ready) return visit;
        ending = visit.ending as Ending;
      } catch (error) {
        const refusal = error as { code: number; message: string };
        if (isRefusal(error)) return this.#close(dismissal(refusal.code, refusal.message));
      }
      // The jitter keeps the players of a restarted server from all knocking at once.
      await new Promise((resolve) => setTimeout(resolve, waitMs * (0.5 + Math.random())));
    }
    return undefined;
  }

  #close(closure: Closure): undefined {
    if (this.#closed) return;
    this.#setStatus("closed");
    this.visit.retire();
    this.events.emit("close", closure);
  }

  #setStatus(status: Status): void {
    if (status === this.status || this.#closed) return;
    this.status = status;
    this.events.emit("status", status);
  }
}

function dismissal(code: number, message: string): Closure {
  const replaced = code === LeaveCode.Replaced || code === JoinErrorCode.Replaced;
  return { cause: replaced ? "replaced" : "kicked", message, code };
}
