import type { Point } from "../../shared/math/geometry.js";
import type { Random } from "../../shared/math/random.js";
import { decodePong, encodeU32, HELLO } from "../../shared/protocol/control.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { decodeOwnState, type OwnState } from "../../shared/protocol/own-state.js";
import { decodeReply } from "../../shared/protocol/reply.js";
import { type RequestName, requestAnsweredBy } from "../../shared/simulation/requests.js";
import type { Connection } from "./connection.js";
import type { KnownRoom } from "./known-room.js";
import type { Tally } from "./tally.js";
import type { ViewCheck } from "./view-check.js";
import { type Gait, Walker } from "./walker.js";

/** How long after its join the others are sure to have been told of a bot. */
const INTRODUCTION_TICKS = 10;

export interface BotOptions {
  readonly connection: Connection;
  readonly room: KnownRoom;
  readonly gait: Gait;
  readonly random: Random;
  /** The measurements under way. */
  readonly tallies: readonly Tally[];
}

/** One player. It speaks as the shipped client does, with timed requests, but has only one in flight. */
export class Bot {
  readonly connection: Connection;
  readonly room: KnownRoom;
  /** Only on the bots that decode the state. */
  view: ViewCheck | undefined = undefined;
  /** Once the room has said where the bot is. */
  walker: Walker | undefined = undefined;
  /** When the request that awaits its reply was sent. */
  sentAtMs: number | undefined = undefined;
  /** It stands still until then. */
  startAtMs = Number.POSITIVE_INFINITY;
  readonly #options: BotOptions;
  #joinedAtTick = 0;
  #acknowledgedEpoch = 0;

  constructor(options: BotOptions) {
    this.#options = options;
    this.connection = options.connection;
    this.room = options.room;
    this.connection.send(MessageType.Hello, HELLO);
  }

  /** Sends what is due. */
  update(nowMs: number): void {
    const { walker, room } = this;
    if (!walker) return;
    if (room.takePingTurn(nowMs)) this.connection.send(MessageType.Ping, encodeU32(performance.now()));
    const tick = room.tickAt(nowMs);
    if (!(tick >= walker.dueTick) || this.sentAtMs !== undefined || nowMs < this.startAtMs) return;
    const request = walker.next(tick);
    if (!request) return;
    this.sentAtMs = performance.now();
    this.connection.send(request.type, request.payload);
  }

  /** Where the room has it at `tick`, unless the room may yet say otherwise. */
  certainPositionAt(tick: number): Point | undefined {
    const certain = this.sentAtMs === undefined && tick > this.#joinedAtTick + INTRODUCTION_TICKS;
    return certain ? this.walker?.positionAt(tick) : undefined;
  }

  receive(type: number, payload: Uint8Array): void {
    const request = requestAnsweredBy(type);
    if (request && request !== "Shoot") {
      this.#hearReply(request, payload);
    } else if (type === MessageType.OwnState) {
      const decoded = decodeOwnState(payload);
      if (decoded.ok) this.#hearMotion(decoded.own);
    } else if (type === MessageType.TerrainInfo) {
      this.room.hearTerrain(payload);
    } else if (type === MessageType.Pong) {
      const decoded = decodePong(payload);
      if (decoded.ok) this.room.hearPong(decoded.pong);
    } else if (type === MessageType.MapInfo) {
      this.room.hearMap(payload);
    } else if (type === MessageType.CellChanges) {
      this.room.hearCellChanges(payload);
    }
  }

  #hearReply(request: RequestName, payload: Uint8Array): void {
    const decoded = decodeReply(payload);
    if (!decoded.ok || this.sentAtMs === undefined) return;
    const { reply } = decoded;
    const { room } = this;
    const nowMs = performance.now();
    for (const tally of this.#options.tallies) {
      tally.reply(request, reply.reason, nowMs - this.sentAtMs);
      if (reply.tick > room.latestTick) tally.tick(this.connection.roomId, reply.tick, nowMs);
    }
    room.latestTick = Math.max(room.latestTick, reply.tick);
    this.sentAtMs = undefined;
    this.view?.replied(reply);
  }

  #hearMotion(own: OwnState): void {
    const { room } = this;
    if (!room.map) return;
    const { motion, epoch } = own;
    if (epoch !== this.#acknowledgedEpoch) this.connection.send(MessageType.MotionAck, encodeU32(epoch));
    this.#acknowledgedEpoch = epoch;
    if (this.walker) {
      for (const tally of this.#options.tallies) tally.corrections++;
    } else {
      this.#joinedAtTick = motion.track[0].tick;
      const { gait, random } = this.#options;
      this.walker = new Walker(room.map, gait, random, motion, (near) => room.walkerNear(near, this.walker));
      room.walkers.add(this.walker);
    }
    this.walker.correct(motion, room.groundFor(own), room.map.portals);
  }
}
