import { CloseCode, type Room, type SeatReservation } from "@colyseus/sdk";
import { decodeRoomHello } from "../../../shared/protocol/control.js";
import { LeaveCode, MessageType, TRUESTEP_TYPES } from "../../../shared/protocol/messages.js";
import { PROTOCOL_VERSION, versionAdvice } from "../../../shared/protocol/version.js";
import { type Clock, repeat, withDeadline } from "../../../shared/time/clock.js";
import type { Emit } from "./events.js";
import type { GameMessage } from "./game-messages.js";
import { type Entities, MapSession } from "./map-session.js";
import type { Platform } from "./platform.js";
import type { SendBudget } from "./send-budget.js";
import { type Traffic, tapSocket } from "./socket-tap.js";

const UPDATE_INTERVAL_MS = 20;
/** Longer than a 2 s stall in each direction, and shorter than TCP takes to notice a dead link. */
const SILENCE_MS = 8000;
/** A walker that has heard nothing for this long asks whether the room is still there. */
const QUIET_MS = 400;
/** With a ping unanswered and nothing else heard for this long, the avatar stands. Longer than one honest stall. */
const STALL_MS = 2800;
/** Allows for the download of the largest map. */
const READY_TIMEOUT_MS = 60_000;
/** Rooms up to this version send their map without saying Hello, and refuse no client by its version. */
const UNSTATED_VERSION = 3;

export interface RoomConnectionOwner {
  readonly traffic: Traffic;
  readonly budget: SendBudget;
  readonly platform: Platform;
  readonly emit: Emit;
  nowMs(): number;
  gameMessage(message: GameMessage, from: RoomConnection): void;
}

export interface Ending {
  readonly code: number;
  readonly reason: string;
}

/** A MapSession on a real connection, from its join to its end. */
export class RoomConnection {
  readonly room: Room;
  readonly session: MapSession;
  /** Settles, to whether the session became ready, when it does or the connection ends. */
  readonly ready: Promise<boolean>;
  ending: Ending | undefined;
  /** The seat that the room has offered on another map, until someone takes it up. */
  offer: SeatReservation | undefined;
  /** Whether the room has gone silent, though the connection is still open. */
  stalled = false;
  /** Called when `ending`, `offer` or `stalled` changes. */
  onChange: (() => void) | undefined;
  #live = false;
  #heardAtMs: number;
  readonly #clock: Clock;
  readonly #end: (ending: Ending) => void;

  constructor(room: Room, owner: RoomConnectionOwner) {
    const { nowMs, platform } = owner;
    this.#clock = platform.clock;
    this.room = room;
    // The SDK's own reconnection loses byte messages, and cannot follow a player to another process.
    room.reconnection.enabled = false;
    const cutOff = tapSocket(room, owner.traffic, platform, (frame) => {
      const admitted = owner.budget.admit(frame, nowMs(), session.clock.silenceMs(nowMs()));
      if (admitted) session.sendViewTime();
      return admitted;
    });
    const session = new MapSession(room.sessionId, {
      nowMs,
      messagesPerSecond: () => owner.budget.messagesPerSecond,
      emit: (name, event) => this.#live && owner.emit(name, event),
      send: (type, payload) => room.connection.isOpen && room.sendBytes(type, payload),
    });
    this.session = session;

    let settleReady: (ready: boolean) => void;
    this.ready = new Promise((resolve) => {
      settleReady = resolve;
    });
    const startedMs = nowMs();
    this.#heardAtMs = startedMs;
    const stopUpdates = repeat(platform.clock, UPDATE_INTERVAL_MS, () => {
      this.#watchForStall(nowMs());
      session.update();
      const overdue = !session.ready && nowMs() - startedMs > READY_TIMEOUT_MS;
      if (overdue || session.clock.silenceMs(nowMs()) > SILENCE_MS) this.abandon();
    });
    this.#end = (ending) => {
      if (this.ending) return;
      this.ending = ending;
      session.avatar?.setPaused(true);
      stopUpdates();
      cutOff();
      settleReady(false);
      session.shots.loseAll();
      this.onChange?.();
    };

    room.onLeave((code, reason = "") => this.#end({ code, reason }));
    room.onStateChange(() => {
      this.#heardAtMs = nowMs();
      if (this.#live) this.syncEntities();
    });
    let roomVersion = UNSTATED_VERSION;
    room.onMessage("*", (type, message) => {
      this.#heardAtMs = nowMs();
      if (type === MessageType.Transfer) {
        this.offer = JSON.parse(new TextDecoder().decode(message));
        this.onChange?.();
      } else if (type === MessageType.Hello) {
        [roomVersion] = message;
        const hello = decodeRoomHello(message);
        if (hello.ok) owner.budget.setLimits(hello.limits, nowMs());
      } else if (type === MessageType.MapInfo && roomVersion !== PROTOCOL_VERSION) {
        this.#end({ code: LeaveCode.OtherVersion, reason: versionAdvice(PROTOCOL_VERSION, roomVersion) });
        room.connection.close(CloseCode.CONSENTED);
      } else if (typeof type === "number" && type >> 8 === TRUESTEP_TYPES) {
        session.receive(type, message);
        if (session.ready) settleReady(true);
      } else {
        owner.gameMessage({ type, payload: message }, this);
      }
    });
  }

  /** Starts reporting events. Call `syncEntities` next, which reports everyone in view. */
  goLive(): void {
    this.#live = true;
  }

  syncEntities(): void {
    this.session.syncEntities(this.room.state.entities as Entities);
  }

  /** Gives up on a connection without giving up the player's place. */
  abandon(): void {
    if (this.ending) return;
    this.#end({ code: CloseCode.ABNORMAL_CLOSURE, reason: "the server stopped answering" });
    // To the server, a close with this code is a drop, after which the entity is kept.
    this.room.connection.close(CloseCode.MAY_TRY_RECONNECT);
  }

  /** Stops reporting events, once its shots have ended. */
  retire(): void {
    this.session.shots.loseAll();
    this.#live = false;
    this.onChange = undefined;
  }

  async leave(): Promise<void> {
    if (this.ending) return;
    await withDeadline(this.#clock, this.room.leave(), SILENCE_MS, "the server").catch(() => {});
    this.abandon();
  }

  #watchForStall(nowMs: number): void {
    const { avatar, clock } = this.session;
    const quietMs = nowMs - this.#heardAtMs;
    if (avatar?.moving && quietMs > QUIET_MS) clock.pingSoon();
    const stalled = Math.min(quietMs, clock.silenceMs(nowMs)) > STALL_MS;
    if (stalled === this.stalled) return;
    this.stalled = stalled;
    avatar?.setPaused(stalled);
    this.onChange?.();
  }
}
