import { CloseCode, type Room, type SeatReservation } from "@colyseus/sdk";
import { JoinErrorCode, LeaveCode } from "../../../shared/protocol/messages.js";
import { sleep } from "../../../shared/time/clock.js";
import type { Avatar } from "../prediction/avatar.js";
import { Dialer, type DialOptions, isAnswer, isRefusal } from "./dialer.js";
import { type Closure, Emitter, type Status } from "./events.js";
import { type GameMessage, GameMessages } from "./game-messages.js";
import type { MapSession } from "./map-session.js";
import type { Platform } from "./platform.js";
import { retryDelayMs } from "./retry.js";
import { type Ending, RoomConnection } from "./room-connection.js";
import { SendBudget } from "./send-budget.js";
import type { Traffic } from "./socket-tap.js";

export interface ConnectOptions extends DialOptions {
  /** How long to keep trying after the connection is lost. 60 s by default. */
  readonly reconnectMs?: number;
  /** With this, the first join too is tried for `reconnectMs`, unless it is refused. It is told of each failure. */
  readonly onRetry?: (error: Error) => void;
  /** A monotonic clock. */
  readonly nowMs?: () => number;
}

const DEFAULT_RECONNECT_MS = 60_000;
/** Codes from here up are the server's or the game's own decision. */
const FIRST_DELIBERATE_CODE = 4000;
const RECOVERABLE_CODES: readonly number[] = [
  CloseCode.SERVER_SHUTDOWN,
  CloseCode.MAY_TRY_RECONNECT,
  LeaveCode.Transferred,
  LeaveCode.NotReading,
];

/** A player's connections one after another: it follows transfers, and comes back when one is lost. */
export class ConnectionManager {
  readonly events = new Emitter();
  readonly gameMessages: GameMessages;
  readonly traffic: Traffic = { conditions: undefined, bytesReceived: 0, bytesSent: 0 };
  status: Status = "reconnecting";
  /** The latest that became ready. While it is away, it still says where to draw things. */
  #connection!: RoomConnection;
  /** The game's messages from a connection that is not yet the player's. They follow its `map` event. */
  #earlyMessages: GameMessage[] = [];
  /** Whether a transfer or a reconnection is under way. */
  #busy = false;
  #inInstance = false;
  readonly #budget = new SendBudget();
  readonly #platform: Platform;
  readonly #dialer: Dialer;
  readonly #nowMs: () => number;
  readonly #reconnectMs: number;

  private constructor(options: ConnectOptions, platform: Platform) {
    this.#platform = platform;
    this.#dialer = new Dialer(options, platform);
    this.#nowMs = options.nowMs ?? (() => platform.clock.nowMs());
    this.#reconnectMs = options.reconnectMs ?? DEFAULT_RECONNECT_MS;
    this.gameMessages = new GameMessages(platform.clock);
    // By way of `events`, so that messages keep their order with the other events.
    this.events.on("gameMessage", (message: GameMessage) => this.gameMessages.receive(message));
  }

  static async connect(options: ConnectOptions, platform: Platform): Promise<ConnectionManager> {
    const manager = new ConnectionManager(options, platform);
    manager.#adopt(await manager.#joinFirst(options.onRetry));
    void manager.#attend();
    platform.clock.after(0, () => manager.events.release());
    return manager;
  }

  get room(): Room {
    return this.#connection.room;
  }

  get session(): MapSession {
    return this.#connection.session;
  }

  get avatar(): Avatar {
    return this.session.avatar as Avatar;
  }

  /** Whether requests can be sent now. */
  get online(): boolean {
    return !this.#connection.ending;
  }

  /** Returns whether the game's message was sent. During a stall it waits in the socket. */
  send(type: string | number, message: unknown): boolean {
    const isOpen = this.status === "connected" || (this.status === "reconnecting" && !this.#busy);
    if (!this.online || !isOpen) return false;
    return this.#budget.sending(type, () => this.room.send(type, message));
  }

  async leave(): Promise<void> {
    this.#close({ cause: "left", message: "the player left" });
    await this.#connection.leave();
  }

  get #closed(): boolean {
    return this.status === "closed";
  }

  async #joinFirst(onRetry: ConnectOptions["onRetry"]): Promise<RoomConnection> {
    const deadlineMs = this.#nowMs() + this.#reconnectMs;
    for (let attempt = 0; ; attempt++) {
      try {
        const connection = await this.#open(await this.#dialer.join());
        if (connection.session.ready) return connection;
        const { code, reason } = connection.ending as Ending;
        throw Object.assign(new Error(`the connection closed while joining: ${reason || code}`), { code });
      } catch (error) {
        const isFinal = isAnswer(error) || isDismissal((error as { code?: number }).code ?? 0);
        if (!onRetry || isFinal || this.#nowMs() >= deadlineMs) throw error;
        onRetry(error as Error);
      }
      await sleep(this.#platform.clock, retryDelayMs(attempt, this.#platform.random));
    }
  }

  async #open(room: Room): Promise<RoomConnection> {
    const connection = new RoomConnection(room, {
      traffic: this.traffic,
      budget: this.#budget,
      nowMs: this.#nowMs,
      emit: (name, event) => this.events.emit(name, event),
      platform: this.#platform,
      gameMessage: (message, from) => {
        if (from === this.#connection) this.events.emit("gameMessage", message);
        else this.#earlyMessages.push(message);
      },
    });
    await connection.ready;
    return connection;
  }

  #adopt(connection: RoomConnection): void {
    const previous: RoomConnection | undefined = this.#connection;
    const { session } = connection;
    this.#connection = connection;
    connection.goLive();
    if (previous) {
      previous.retire();
      previous.abandon();
      const sameEntity = previous.session.id === session.id;
      this.avatar.continueFrom(previous.session.avatar as Avatar, sameEntity, this.#hasTravelled(previous));
      for (const other of previous.session.others.values()) this.events.emit("leave", other);
    }
    this.#inInstance = this.#dialer.latestSeat.inInstance === true;
    connection.onChange = () => void this.#attend();
    this.gameMessages.waitForListeners();
    this.#setStatus("connected");
    this.events.emit("map", session.map);
    for (const message of this.#earlyMessages.splice(0)) this.events.emit("gameMessage", message);
    connection.syncEntities();
  }

  /** Two rooms of one map may be two places. But whoever joins a channel again is where they were. */
  #hasTravelled(previous: RoomConnection): boolean {
    const { transfer, inInstance = false } = this.#dialer.latestSeat;
    if (previous.room.roomId === this.room.roomId || transfer === "inPlace") return false;
    return transfer === "travel" || inInstance || this.#inInstance;
  }

  /** Follows the connection's transfer or recovers from its loss, one at a time. */
  async #attend(): Promise<void> {
    if (this.#busy) return;
    this.#busy = true;
    while (!this.#closed && (this.#connection.ending || this.#connection.offer)) {
      const { ending, offer } = this.#connection;
      this.#connection.offer = undefined;
      const next = await (ending ? this.#recover(this.#connection) : this.#travel(offer as SeatReservation));
      if (next && this.#closed) await next.leave();
      else if (next) this.events.batch(() => this.#adopt(next));
    }
    this.#busy = false;
    this.#setStatus(this.#connection.stalled ? "reconnecting" : "connected");
  }

  /** If it fails, the old room either still has the player or has closed, and then `#recover` finds them. */
  async #travel(seat: SeatReservation): Promise<RoomConnection | undefined> {
    this.#setStatus("travelling");
    const connection = await this.#dialer.takeSeat(seat).then(
      (room) => this.#open(room),
      () => undefined,
    );
    // A room that has let the player in has taken them from the old one, so that is the session to resume.
    if (connection) return connection.session.ready ? connection : this.#recover(connection);
    return undefined;
  }

  async #recover(lost: RoomConnection): Promise<RoomConnection | undefined> {
    const deadlineMs = this.#nowMs() + this.#reconnectMs;
    let ending = lost.ending as Ending;
    let room: Room | undefined = lost.room;
    for (let attempt = 0; !this.#closed; attempt++) {
      const { code, reason } = ending;
      if (isDismissal(code)) return this.#close(dismissal(code, reason));
      if (this.#nowMs() >= deadlineMs)
        return this.#close({ cause: "lost", message: "the connection was lost", code });
      this.#setStatus("reconnecting");
      try {
        const resumable = code < FIRST_DELIBERATE_CODE || code === CloseCode.MAY_TRY_RECONNECT;
        // Asking again for a session that is over would send every join to the same side of a round robin.
        room = room && resumable ? await this.#dialer.resume(room) : undefined;
        if (!room && this.#closed) break;
        room ??= await this.#dialer.join(this.#connection.session.map?.name);
        const connection = await this.#open(room);
        if (connection.session.ready) return connection;
        ending = connection.ending as Ending;
      } catch (error) {
        const refusal = error as { code: number; message: string };
        if (isRefusal(error) || isDismissal(refusal.code))
          return this.#close(dismissal(refusal.code, refusal.message));
      }
      await sleep(this.#platform.clock, retryDelayMs(attempt, this.#platform.random));
    }
    return undefined;
  }

  #close(closure: Closure): undefined {
    if (this.#closed) return;
    this.#setStatus("closed");
    this.#connection.retire();
    this.gameMessages.close();
    this.events.emit("close", closure);
  }

  #setStatus(status: Status): void {
    if (status === this.status || this.#closed) return;
    this.status = status;
    this.events.emit("status", status);
  }
}

function isDismissal(code: number): boolean {
  return code >= FIRST_DELIBERATE_CODE && !RECOVERABLE_CODES.includes(code);
}

function dismissal(code: number, message: string): Closure {
  const replaced = code === LeaveCode.Replaced || code === JoinErrorCode.Replaced;
  return { cause: replaced ? "replaced" : "kicked", message, code };
}
