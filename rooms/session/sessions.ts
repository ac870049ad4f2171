import { type Client, CloseCode, Protocol } from "@colyseus/core";
import { WebSocket } from "ws";
import { LeaveCode, TRUESTEP_TYPES } from "../../shared/protocol/messages.js";
import type { Counters } from "../base/counters.js";
import type { Limits } from "../base/limits.js";
import type { Log } from "../base/log.js";
import { hangUp } from "../colyseus/hang-up.js";
import { wireOf } from "../colyseus/wire.js";
import { decodingWeight } from "../colyseus/workarounds.js";
import type { Occupant } from "../zone/zone-actor.js";
import type { Inbox } from "./client-session.js";
import { MESSAGE_HEADER_BYTES, U16_MARKER } from "./frames.js";
import { MessageMeter } from "./message-meter.js";
import { Link } from "./send-queue.js";

/** A client that has not confirmed its join by then never will, and what is queued for it only grows. */
const JOIN_TIMEOUT_MS = 10_000;

export interface DoormanOptions {
  readonly inbox: Inbox;
  readonly limits: Limits;
  readonly counters: Counters;
  readonly log: Log;
  readonly nowMs: () => number;
  /** Removes the client's entity at once and closes its connection. */
  readonly expel: (occupant: Occupant, code: number, reason: string) => void;
}

/** Pings and pongs cost the room time too. They count apart, since most pongs are asked for. */
interface Meters {
  readonly messages: MessageMeter;
  readonly controlFrames: MessageMeter;
}

interface Visitor {
  readonly occupant: Occupant;
  readonly link: Link;
  readonly meters: Meters;
  readonly sinceMs: number;
}

/** Stands between a room and its connections: sorts their frames, and shows out those that do harm. */
export class Doorman {
  readonly #options: DoormanOptions;
  readonly #visitors = new Map<Client, Visitor>();
  /** Kept across reconnections, which would otherwise each bring a fresh burst. */
  readonly #meters = new WeakMap<Occupant, Meters>();

  constructor(options: DoormanOptions) {
    this.#options = options;
  }

  connect(occupant: Occupant, client: Client): void {
    const { limits, nowMs, inbox } = this.#options;
    const link = new Link(wireOf(client), occupant.epoch);
    const meters = this.#meters.get(occupant) ?? {
      messages: new MessageMeter(limits, nowMs()),
      controlFrames: new MessageMeter(limits, nowMs()),
    };
    const visitor: Visitor = { occupant, link, meters, sinceMs: nowMs() };
    this.#meters.set(occupant, meters);
    this.#visitors.set(client, visitor);
    occupant.client = client;
    occupant.replica.link = link;
    client.ref.on("ping", () => this.#count(client, meters.controlFrames));
    client.ref.on("pong", (payload: Buffer) => {
      this.#count(client, meters.controlFrames);
      if (!link.predicts) inbox.acknowledge(link, payload);
    });
  }

  disconnect(occupant: Occupant): void {
    this.#visitors.delete(occupant.client as Client);
    occupant.replica.link = undefined;
  }

  receive(client: Client, frame: Buffer, passOn: () => void): void {
    const visitor = this.#visitors.get(client);
    if (!visitor) return;
    const { counters, inbox, log, expel } = this.#options;
    counters.bytesReceived += frame.length;
    const { messages } = visitor.meters;
    try {
      if (frame[0] === Protocol.ROOM_DATA_BYTES && frame[1] === U16_MARKER && frame[3] === TRUESTEP_TYPES) {
        const overRate = !this.#count(client, messages);
        inbox.receive(
          visitor.occupant,
          frame.readUInt16LE(2),
          frame.subarray(MESSAGE_HEADER_BYTES),
          overRate,
        );
        return;
      }
      const weight = decodingWeight(frame);
      const withinRate = this.#count(client, messages, weight);
      const essential = frame[0] === Protocol.LEAVE_ROOM || frame[0] === Protocol.JOIN_ROOM;
      if (weight === undefined)
        log.warn({ sessionId: client.sessionId }, "an unreadable message was ignored");
      // Colyseus would go on decoding for a client that it has closed for sending nonsense.
      else if (essential || (withinRate && (client.ref as WebSocket).readyState === WebSocket.OPEN)) passOn();
    } catch (err) {
      log.warn({ err, sessionId: client.sessionId }, "a client sent a frame that could not be read");
      expel(visitor.occupant, CloseCode.WITH_ERROR, "a frame could not be read");
    }
  }

  /** Drops the clients that have stopped reading. */
  patrol(): void {
    const { limits, nowMs } = this.#options;
    const joinedBeforeMs = nowMs() - JOIN_TIMEOUT_MS;
    for (const [client, visitor] of this.#visitors) {
      const { link, sinceMs } = visitor;
      const backlog = link.wire.backlogBytes;
      const stuck = link.ready
        ? backlog > limits.maxBacklogBytes + link.extraBacklogBytes
        : sinceMs < joinedBeforeMs;
      if (stuck) this.#showOut(client, visitor, "NotReading", "the client stopped reading");
    }
  }

  /** Returns whether the message is within the client's rate. */
  #count(client: Client, meter: MessageMeter, weight?: number): boolean {
    const rate = meter.count(this.#options.nowMs(), weight);
    const flooder = rate === "flood" && this.#visitors.get(client);
    if (flooder) this.#showOut(client, flooder, "Flooding", "too many messages");
    return rate === "within";
  }

  #showOut(client: Client, { occupant }: Visitor, why: "Flooding" | "NotReading", reason: string): void {
    const { counters, log, expel } = this.#options;
    counters.disconnections[why]++;
    log.warn({ sessionId: client.sessionId, why }, "a client was disconnected");
    expel(occupant, LeaveCode[why], reason);
    hangUp(client.ref as Partial<WebSocket>);
  }
}
