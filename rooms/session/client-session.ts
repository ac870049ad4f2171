import { decodeU32, encodePong, HELLO_PREDICTS } from "../../shared/protocol/control.js";
import { MessageType } from "../../shared/protocol/messages.js";
import type { Zone } from "../zone/zone.js";
import type { Occupant } from "../zone/zone-actor.js";
import { messageFrame } from "./frames.js";
import type { Link } from "./send-queue.js";

/** What a Pong reports. */
export interface RoomTime {
  /** The tick, with the fraction of it that has passed. */
  exactTick(): number;
  readonly patchIntervalTicks: number;
}

/** Handles Truestep's own messages from clients. */
export class Inbox {
  readonly #zone: Zone;
  readonly #time: RoomTime;

  constructor(zone: Zone, time: RoomTime) {
    this.#zone = zone;
    this.#time = time;
  }

  receive(occupant: Occupant, type: number, payload: Uint8Array, overRate: boolean): void {
    const { link } = occupant.replica;
    if (!link) return;
    if (type === MessageType.MoveReq || type === MessageType.PathClaim) {
      this.#zone.desk.queue(occupant, link, type, payload, overRate);
    } else if (type === MessageType.MotionAck) {
      this.acknowledge(link, payload);
    } else if (type === MessageType.Hello) {
      this.#greet(occupant, link, payload[0] ?? 0);
    } else if (type === MessageType.Ping && !overRate) {
      this.#answerPing(link, payload);
    }
  }

  /** Takes the epoch from a MotionAck, or from the pong of a client that does not predict. */
  acknowledge(link: Link, payload: Uint8Array): void {
    const epoch = decodeU32(payload);
    if (epoch.ok && epoch.value <= link.toldEpoch) link.heardEpoch = Math.max(link.heardEpoch, epoch.value);
  }

  /** The map goes out only once a connection, since it is large and the message that asks for it is not. */
  #greet(occupant: Occupant, link: Link, flags: number): void {
    this.#zone.desk.tellMotion(occupant);
    if (link.hasMap) return;
    link.hasMap = true;
    link.predicts = (flags & HELLO_PREDICTS) !== 0;
    for (const frame of this.#zone.download.frames()) {
      link.queueUrgent(frame);
      link.extraBacklogBytes += frame.length;
    }
  }

  /** At once: waiting for the end of the tick would blur the client's measure of the delay. */
  #answerPing(link: Link, payload: Uint8Array): void {
    const ping = decodeU32(payload);
    if (!ping.ok || !link.ready) return;
    const { patchIntervalTicks } = this.#time;
    const pong = encodePong({ echo: ping.value, tick: this.#time.exactTick(), patchIntervalTicks });
    this.#zone.sendNow(link, messageFrame(MessageType.Pong, pong));
  }
}
