import { type Client, CloseCode, Protocol, type Room } from "@colyseus/core";
import type { WebSocket } from "ws";
import { LeaveCode, MessageType, TRUESTEP_TYPES, U16_MARKER } from "../../shared/protocol/messages.js";
import { PROTOCOL_VERSION, versionAdvice } from "../../shared/protocol/version.js";
import { isRequestType } from "../../shared/simulation/requests.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import { beforeEachSend, noteActivity, removeOnPlainLeave } from "../colyseus/messages.js";
import { decodingWeight, isGameMessage } from "../wire/decoding-weight.js";
import { MESSAGE_HEADER_BYTES } from "../wire/frames.js";
import { hangUp } from "../wire/hang-up.js";
import type { SendThreads } from "../wire/send-threads.js";
import { isOpen, wireOf } from "../wire/wire.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import type { ClientSession } from "./client-session.js";
import { hasInputs, isInput, timedSink } from "./inputs.js";
import { MessageMeter } from "./message-meter.js";
import type { Sessions } from "./sessions.js";

/** A client that has not confirmed its join by then never will, and what is queued for it only grows. */
const JOIN_TIMEOUT_MS = 10_000;
const STALL_SECONDS = 3;
/** Colyseus's inputs may come this many times as often as messages, so that 60 a second is well within. */
export const INPUT_RATE_FACTOR = 2;

export interface ClientGuardOptions {
  readonly room: Room;
  readonly sessions: Sessions;
  readonly limits: Limits;
  readonly log: Log;
  readonly sendThreads: SendThreads;
  readonly nowMs: () => number;
  /** Removes the player at once and closes its connection. */
  readonly kick: (actor: ZoneActor, code: number, reason: string) => void;
}

/** Joins Colyseus's clients to their sessions, sorts their frames, and disconnects those that break a limit. */
export class ClientGuard {
  readonly #options: ClientGuardOptions;
  readonly #byClient = new WeakMap<Client, ClientSession>();

  constructor(options: ClientGuardOptions) {
    this.#options = options;
  }

  connect(actor: ZoneActor, client: Client): ClientSession {
    const { room, sessions, sendThreads, kick } = this.#options;
    const session = sessions.openSession(actor, wireOf(client, sendThreads), client);
    const { controlFrames } = session.meters;
    this.#byClient.set(client, session);
    if (hasInputs(client)) actor.replica.sink = timedSink(session.queue, room, client);
    beforeEachSend(client, () => sessions.sessionOf(actor)?.flush());
    removeOnPlainLeave(client, (reason) => kick(actor, LeaveCode.Kicked, reason));
    client.ref.on("ping", () => this.#count(session, controlFrames));
    client.ref.on("pong", (payload: Buffer) => {
      this.#count(session, controlFrames);
      session.receiveWebSocketPong(payload);
    });
    return session;
  }

  sessionOf(client: Client): ClientSession | undefined {
    const session = this.#byClient.get(client);
    return session?.open ? session : undefined;
  }

  receive(client: Client, frame: Buffer, passOn: () => void): void {
    const session = this.sessionOf(client);
    if (!session) return;
    const { room, sessions, log, kick } = this.#options;
    sessions.counters.bytesReceived += frame.length;
    const { movement, gameMessages } = session.meters;
    try {
      if (frame[0] === Protocol.ROOM_DATA_BYTES && frame[1] === U16_MARKER && frame[3] === TRUESTEP_TYPES) {
        const type = frame.readUInt16LE(2);
        const isFree = type === MessageType.ViewTime && !session.hasViewTime;
        const overRate =
          !isFree &&
          !this.#count(session, type === MessageType.Shoot ? this.#shotMeterOf(session) : movement);
        if (isRequestType(type)) noteActivity(room, client);
        const payload = frame.subarray(MESSAGE_HEADER_BYTES);
        if (type === MessageType.Hello) this.#checkVersion(session, payload[0]);
        if (session.open) session.receive(type, payload, overRate);
        return;
      }
      const weight = decodingWeight(frame);
      const input = isInput(frame) && hasInputs(client);
      const meter = input ? this.#inputMeterOf(session) : isGameMessage(frame) ? gameMessages : movement;
      const withinRate = this.#count(session, meter, weight);
      // An input is a difference from the one before, so none may be left out, short of a flood.
      const wanted = input ? session.open : withinRate;
      const essential = frame[0] === Protocol.LEAVE_ROOM || frame[0] === Protocol.JOIN_ROOM;
      if (weight === undefined)
        log.warn({ sessionId: client.sessionId }, "an unreadable message was ignored");
      else if (essential || (wanted && isOpen(client))) passOn();
      if (frame[0] !== Protocol.PING) session.otherMessageHandled();
    } catch (err) {
      log.warn({ err, sessionId: client.sessionId }, "a client sent a frame that could not be read");
      kick(session.actor, CloseCode.WITH_ERROR, "a frame could not be read");
    }
  }

  dropNonReaders(): void {
    const { sessions, limits, nowMs } = this.#options;
    const joinedBeforeMs = nowMs() - JOIN_TIMEOUT_MS;
    for (const session of sessions.all()) {
      const stuck = session.queue.ready
        ? session.wire.backlogBytes > limits.maxBacklogBytes + session.downloadBytes
        : session.openedAtMs < joinedBeforeMs;
      if (stuck) this.#disconnect(session, "NotReading", "the client stopped reading");
    }
  }

  /** A Hello without a version only asks for the map. */
  #checkVersion({ actor }: ClientSession, version = 0): void {
    if (version === 0 || version === PROTOCOL_VERSION) return;
    const { log, kick } = this.#options;
    const advice = versionAdvice(version, PROTOCOL_VERSION);
    log.warn({ sessionId: actor.id, advice }, "a client of another protocol version was refused");
    kick(actor, LeaveCode.OtherVersion, advice);
  }

  #inputMeterOf({ meters }: ClientSession): MessageMeter {
    const { limits, nowMs } = this.#options;
    const messagesPerSecond = INPUT_RATE_FACTOR * limits.messagesPerSecond;
    meters.inputs ??= new MessageMeter({ ...limits, messagesPerSecond }, nowMs());
    return meters.inputs;
  }

  #shotMeterOf({ meters }: ClientSession): MessageMeter {
    meters.shots ??= new MessageMeter(this.#options.limits, this.#options.nowMs());
    return meters.shots;
  }

  /** Returns whether the message is within the client's rate. */
  #count(session: ClientSession, meter: MessageMeter, weight?: number): boolean {
    const { limits, nowMs } = this.#options;
    // Truestep's client keeps to the limits by its own clock, and a stall then bunches its messages up.
    const paced = session.predicts && meter === session.meters.gameMessages;
    const overdraft = paced ? limits.messageBurst + STALL_SECONDS * limits.messagesPerSecond : 0;
    const rate = meter.count(nowMs(), weight, overdraft);
    if (rate === "flood" && session.open) this.#disconnect(session, "Flooding", "too many messages");
    return rate === "within";
  }

  #disconnect({ actor }: ClientSession, why: "Flooding" | "NotReading", reason: string): void {
    const { sessions, log, kick } = this.#options;
    sessions.counters.disconnections[why]++;
    log.warn({ sessionId: actor.id, why }, "a client was disconnected");
    kick(actor, LeaveCode[why], reason);
    hangUp(actor.client?.ref as Partial<WebSocket>);
  }
}
