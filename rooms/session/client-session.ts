import type { Ground } from "../../shared/map/ground.js";
import type { Cell } from "../../shared/math/geometry.js";
import type { Turn } from "../../shared/movement/facing.js";
import {
  decodeU32,
  decodeViewTime,
  encodePong,
  encodeRoomHello,
  encodeU32,
  HELLO,
  type ViewTime,
} from "../../shared/protocol/control.js";
import { decodeFace, encodeFace } from "../../shared/protocol/face.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeOwnState } from "../../shared/protocol/own-state.js";
import { type AnyRequestType, isRequestType } from "../../shared/simulation/requests.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Counters } from "../base/counters.js";
import type { RoomTime } from "../timing/pacer.js";
import { messageFrame, pingFrame } from "../wire/frames.js";
import type { Wire } from "../wire/wire.js";
import type { ActorOwner, GameChange } from "../zone/actor-host.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import { DelayMeter } from "./delay-meter.js";
import type { MapDownload } from "./map-download.js";
import type { Meters } from "./message-meter.js";
import { SendQueue } from "./send-queue.js";

/** How long requests stay void after a takeover when there is no way to learn that the client has heard. */
const BLIND_WAIT_TICKS = TICK_HZ / 2;
/** A WebSocket ping with this payload measures the delay. It is too short to be taken for an epoch. */
const PROBE = Uint8Array.of(1);
const PROBE_ID = -1;

/** What the sessions of one room share. */
export interface SessionContext {
  readonly zone: Zone;
  readonly time: RoomTime;
  readonly download: MapDownload;
  readonly counters: Counters;
  /** Those that are owed a correction at the end of this tick. */
  readonly needingCorrection: Set<ClientSession>;
  queueRequest(session: ClientSession, type: AnyRequestType, payload: Uint8Array, overRate: boolean): void;
}

/**
 * One connection of a player: its send queue, its rate meters, and what its client knows.
 *
 * When the game takes an actor over, the actor's epoch rises. The requests that the client sent before it
 * heard of that epoch were planned from a place that no longer holds, and are refused.
 */
export class ClientSession implements ActorOwner {
  readonly actor: ZoneActor;
  readonly wire: Wire;
  readonly queue: SendQueue;
  readonly meters: Meters;
  readonly openedAtMs: number;
  /** Whether the client times its MoveReqs and acknowledges OwnState and Pong. */
  predicts = false;
  /** When it last sent one of Truestep's messages. */
  heardAtTick: number;
  /** Requests judged so far. */
  requestCount = 0;
  /** When a request last arrived after the tick at which it was to start. */
  lateAtTick = Number.NEGATIVE_INFINITY;
  /** The actor's epoch after its latest teleport. A shot from before was aimed from elsewhere. */
  teleportEpoch = 0;
  /** The size of the map's download, which is no sign of a client not reading. 0 until the client asks for it. */
  downloadBytes = 0;
  readonly #context: SessionContext;
  #acknowledgedEpoch: number;
  #sentEpoch: number;
  readonly #delay = new DelayMeter();
  /** What the client has said of its screen, for the game's message that comes next. */
  #saidViewTime: ViewTime | undefined;
  /** Whether the actor has been teleported since the latest correction. */
  #teleported = false;
  /** Set if nothing but bumps has raised the epoch since the latest correction. */
  #bumpedInto: Cell | undefined;
  /** How the game has turned the actor, until the client has been told. */
  #untold: { readonly turn: Turn | undefined } | undefined;

  constructor(context: SessionContext, actor: ZoneActor, wire: Wire, meters: Meters, nowMs: number) {
    this.#context = context;
    this.actor = actor;
    this.wire = wire;
    this.queue = new SendQueue(wire, context.counters);
    this.meters = meters;
    this.openedAtMs = nowMs;
    this.heardAtTick = context.zone.simulation.tick;
    this.#acknowledgedEpoch = this.#sentEpoch = actor.epoch;
  }

  get open(): boolean {
    return this.actor.owner === this;
  }

  get roundTripTicks(): number | undefined {
    return this.#delay.roundTripTicks;
  }

  /** The latest of the actor's epochs that the client has heard of. */
  get acknowledgedEpoch(): number {
    const { actor } = this;
    const cannotAcknowledge = !this.predicts && !this.wire.carriesPings;
    if (cannotAcknowledge && this.#context.zone.simulation.tick - actor.changedAtTick > BLIND_WAIT_TICKS)
      this.#acknowledgedEpoch = actor.epoch;
    return this.#acknowledgedEpoch;
  }

  /** The client's first message. From then on it gets patches. */
  firstState(): Uint8Array {
    const { zone, counters } = this.#context;
    const state = zone.firstState(this.actor);
    // It shows whatever the game has done to the player so far, so nothing is left to acknowledge.
    this.#acknowledgedEpoch = this.#sentEpoch = this.actor.epoch;
    this.queue.ready = true;
    counters.bytesSent += state.length;
    return state;
  }

  /** Handles one of Truestep's own messages. */
  receive(type: number, payload: Uint8Array, overRate: boolean): void {
    this.heardAtTick = this.#context.zone.simulation.tick;
    if (isRequestType(type)) this.#context.queueRequest(this, type, payload, overRate);
    else if (type === MessageType.MotionAck) this.#acknowledge(payload);
    else if (type === MessageType.PongAck) this.#notePongAck(payload);
    else if (type === MessageType.ViewTime) this.#noteViewTime(payload);
    else if (type === MessageType.Hello) this.#greet(payload[0] === HELLO[0]);
    else if (type === MessageType.TakePortal && !overRate) this.#context.zone.clickPortal(this.actor);
    else if (type === MessageType.Face && !overRate) this.#face(payload);
    else if (type === MessageType.Ping && !overRate) this.#answerPing(payload);
  }

  receiveWebSocketPong(payload: Uint8Array): void {
    if (payload.length === PROBE.length) this.#delay.probeAnswered(PROBE_ID, this.#context.time.exactTick());
    else if (!this.predicts) this.#acknowledge(payload);
  }

  /** Whether a ViewTime waits for its message. Only one that follows another counts against the rate. */
  get hasViewTime(): boolean {
    return this.#saidViewTime !== undefined;
  }

  /** The times on the client's screen when it sent the message that is being handled, or else about now. */
  viewTime(): ViewTime {
    const { time } = this.#context;
    return this.#delay.viewTime(this.#saidViewTime, time.exactTick(), time.patchIntervalTicks);
  }

  /** The oldest tick that the client's screen can have shown, by the measured delay, for a message that arrives now. */
  oldestViewTick(): number {
    const { time } = this.#context;
    return this.#delay.oldestViewTick(time.exactTick(), time.patchIntervalTicks);
  }

  /** Call after each of Colyseus's and the game's own messages. */
  otherMessageHandled(): void {
    this.#saidViewTime = undefined;
    // Truestep's client acknowledges Pongs. For any other, a WebSocket ping has to do.
    const exactTick = this.#context.time.exactTick();
    const due = !this.#delay.awaitsAnswer && exactTick - this.#delay.probedAtTick > TICK_HZ;
    if (this.predicts || !due || !this.wire.carriesPings || !this.queue.ready) return;
    this.#delay.probeSent(PROBE_ID, exactTick);
    this.queue.push(pingFrame(PROBE));
    this.queue.flush();
  }

  /** Takes the epoch from a MotionAck, or from the pong of a client that does not predict. */
  #acknowledge(payload: Uint8Array): void {
    const epoch = decodeU32(payload);
    if (epoch.ok && epoch.value <= this.#sentEpoch)
      this.#acknowledgedEpoch = Math.max(this.#acknowledgedEpoch, epoch.value);
  }

  motionChanged(how: GameChange, bumpedInto?: Cell): void {
    const isFirst = this.#bumpedInto !== undefined || this.actor.epoch === this.#sentEpoch + 1;
    if (how !== "adjusted") this.#bumpedInto = isFirst ? bumpedInto : undefined;
    if (how === "teleported") {
      this.#teleported = true;
      this.teleportEpoch = this.actor.epoch;
    }
    this.oweCorrection();
  }

  turned(turn: Turn | undefined): void {
    this.#untold = { turn };
    this.oweCorrection();
  }

  #face(payload: Uint8Array): void {
    const face = decodeFace(payload);
    if (face.ok) this.actor.turnByClient(face.turn, this.#context.zone.simulation.tick);
  }

  /** The room's map has been reloaded. A client that has yet to ask for it gets the new one then. */
  mapChanged(): void {
    if (this.downloadBytes > 0) this.#sendMap();
  }

  oweCorrection(): void {
    if (this.open) this.#context.needingCorrection.add(this);
  }

  /** Tells the client its actor's true motion, or at least its epoch, if that is owed. */
  queueCorrection(): void {
    const { zone, needingCorrection } = this.#context;
    if (!needingCorrection.delete(this)) return;
    const { body, epoch } = this.actor;
    if (this.predicts) {
      const { tick } = zone.simulation;
      const motion = { ...body.motion, track: [body.now(tick), ...body.ahead(tick)] };
      const own = encodeOwnState({
        motion,
        requestCount: this.requestCount,
        epoch,
        teleported: this.#teleported,
        radius: body.ground.radius,
        factors: ownFactors(body.ground),
        bumpedInto: this.#bumpedInto,
      });
      this.queue.push(messageFrame(MessageType.OwnState, own));
      if (this.#untold) this.queue.push(messageFrame(MessageType.Face, encodeFace(this.#untold.turn)));
      this.#untold = undefined;
    } else if (this.#sentEpoch !== epoch) {
      // Every WebSocket answers a ping by itself, so the pong marks the end of the requests in flight.
      this.queue.push(pingFrame(encodeU32(epoch)));
    }
    this.#sentEpoch = epoch;
    this.#teleported = false;
    this.#bumpedInto = undefined;
  }

  /** Sends all the news so far, without waiting for the end of the tick. */
  flush(): void {
    this.queueCorrection();
    this.queue.flush();
  }

  /** The map goes out only once a connection, since it is large and the message that asks for it is not. */
  #greet(predicts: boolean): void {
    this.oweCorrection();
    if (this.downloadBytes > 0) return;
    this.predicts = predicts;
    const { limits } = this.meters;
    const maxPayloadBytes = this.wire.maxPayloadBytes ?? limits.maxPayloadBytes;
    this.queue.push(messageFrame(MessageType.Hello, encodeRoomHello({ ...limits, maxPayloadBytes })));
    this.#sendMap();
    const { replica } = this.actor;
    if (replica.sharedSight || replica.viewpoint !== replica)
      this.#context.zone.visibility.changedViewers.add(replica);
  }

  #sendMap(): void {
    const { download, zone } = this.#context;
    this.downloadBytes = Math.min(this.downloadBytes, this.wire.backlogBytes);
    for (const frame of download.frames(zone.simulation.doors.changes)) {
      this.queue.push(frame);
      this.downloadBytes += frame.length;
    }
  }

  #notePongAck(payload: Uint8Array): void {
    const echo = decodeU32(payload);
    if (echo.ok) this.#delay.probeAnswered(echo.value, this.#context.time.exactTick());
  }

  #noteViewTime(payload: Uint8Array): void {
    const said = decodeViewTime(payload);
    this.#saidViewTime = said.ok ? said : { othersTick: Number.POSITIVE_INFINITY, ownTick: 0 };
  }

  /** At once: waiting for the end of the tick would blur the client's measure of the delay. */
  #answerPing(payload: Uint8Array): void {
    const ping = decodeU32(payload);
    if (!ping.ok || !this.queue.ready) return;
    const { time } = this.#context;
    const pong = { echo: ping.value, tick: time.exactTick(), patchIntervalTicks: time.patchIntervalTicks };
    if (this.predicts) this.#delay.probeSent(pong.echo, pong.tick);
    this.queue.push(messageFrame(MessageType.Pong, encodePong(pong)));
    this.queue.flush();
  }
}

/** The factors that differ from the map's, by the terrain's index. */
function ownFactors({ terrain, factors }: Ground): [number, number][] {
  return (terrain?.kinds ?? []).flatMap(({ speed }, kind): [number, number][] =>
    factors[kind + 1] === speed ? [] : [[kind, factors[kind + 1]]],
  );
}
