import { Client, CloseCode, type Room, type SeatReservation } from "@colyseus/sdk";
import { Grid } from "../../../shared/map/grid.js";
import { cellCenter, cellOf, type Point } from "../../../shared/math/geometry.js";
import { MAX_REQUEST_DISTANCE } from "../../../shared/movement/mover.js";
import type { Reason } from "../../../shared/movement/reasons.js";
import { encodeU32, HELLO } from "../../../shared/protocol/control.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import { decodeReply } from "../../../shared/protocol/reply.js";
import { encodeDash, encodePace, encodeRoute } from "../../../shared/protocol/timed-requests.js";
import { type RequestType, requestAnsweredBy } from "../../../shared/simulation/requests.js";
import { TICK_MS, TICK_SECONDS } from "../../../shared/time/ticks.js";
import { createGuestKey } from "../../../src/client/index.js";
import { courseRows, LANE_ROW, START_COLUMN } from "./course.js";

export interface Request {
  readonly type: RequestType;
  readonly payload: Uint8Array;
}

/** A column, a tick after the claim's start, and a row unless it is the lane's. */
export type ClaimPoint = readonly [column: number, tick: number, row?: number];

export interface BotOptions {
  readonly url: string;
  readonly name: string;
  readonly map: string;
  readonly speed: number;
  /** Whether to ask for MoveReqs that name their own start time. */
  readonly timed: boolean;
}

/** A client on the stock SDK that writes its own requests. It knows what its latest reply said. */
export class Bot {
  position: Point = cellCenter(START_COLUMN, LANE_ROW);
  tick = 0;
  readonly replies: Partial<Record<Reason, number>> = {};
  readonly unitsPerTick: number;
  readonly #options: BotOptions;
  readonly #client: Client;
  readonly #guestKey = createGuestKey();
  readonly #mapVersion: number;
  #room: Room | undefined;
  #pathId = 0;
  #seat: SeatReservation | undefined;
  #awaited: { readonly reasons: Reason[]; readonly count: number; done(error?: Error): void } | undefined;

  constructor(options: BotOptions) {
    this.#options = options;
    this.#client = new Client(options.url);
    this.#mapVersion = Grid.fromRows(courseRows(options.map)).version;
    this.unitsPerTick = options.speed * TICK_SECONDS;
  }

  get column(): number {
    return cellOf(this.position).x;
  }

  /** The whole ticks that an honest walk over so many cells takes. */
  ticksFor(cells: number): number {
    return Math.ceil((cellCenter(cells, 0).x - cellCenter(0, 0).x) / this.unitsPerTick);
  }

  move(goal: Point, startTick = this.tick): Request {
    return { type: MessageType.MoveReq, payload: encodeMoveReq(goal, startTick * TICK_MS) };
  }

  farMove(goal: Point, startTick?: number): Request {
    return { ...this.move(goal, startTick), type: MessageType.FarMoveReq };
  }

  /** Full speed along the lane. Sent before a cheat, it is what a refusal falls back on. */
  walk(): Request {
    return this.move({ x: this.position.x + MAX_REQUEST_DISTANCE - 1, y: cellCenter(0, LANE_ROW).y });
  }

  claim(startTick: number, points: readonly ClaimPoint[]): Request {
    const payload = encodePathPacket({
      pathId: ++this.#pathId,
      mapVersion: this.#mapVersion,
      startTick: Math.max(0, startTick),
      points: points.map(([x, tick, y = LANE_ROW]) => ({ x, y, tick })),
    });
    return { type: MessageType.PathClaim, payload };
  }

  route(corners: readonly Point[], startTick = this.tick): Request {
    return {
      type: MessageType.RouteClaim,
      payload: encodeRoute({ startTick: Math.max(0, startTick), corners }),
    };
  }

  pace(pace: number, startTick = this.tick): Request {
    return { type: MessageType.Pace, payload: encodePace({ startTick: Math.max(0, startTick), pace }) };
  }

  dash(direction: Point, startTick = this.tick): Request {
    return { type: MessageType.Dash, payload: encodeDash({ startTick: Math.max(0, startTick), direction }) };
  }

  /** Resolves to the verdicts, which come with the next tick. Follows a transfer if one is offered. */
  async send(...requests: Request[]): Promise<Reason[]> {
    const room = this.#room as Room;
    if (!room.connection.isOpen) throw new Error(`"${this.#options.name}" lost its connection`);
    const reasons: Reason[] = [];
    await new Promise<void>((resolve, reject) => {
      this.#awaited = {
        reasons,
        count: requests.length,
        done: (error) => (error ? reject(error) : resolve()),
      };
      for (const { type, payload } of requests) room.sendBytes(type, payload);
    });
    if (this.#seat) await this.#adopt(this.#client.consumeSeatReservation(this.#seat));
    return reasons;
  }

  /** The answer is sent at once, and takes along whatever was waiting for the end of the tick. */
  ping(): void {
    this.#room?.sendBytes(MessageType.Ping, encodeU32(0));
  }

  /** With a session still open, this is a second login. */
  join(): Promise<void> {
    const { map, name } = this.#options;
    return this.#adopt(this.#client.joinOrCreate(map, { name, guestKey: this.#guestKey }));
  }

  async reconnect(): Promise<void> {
    const room = this.#room as Room;
    await new Promise((resolve) => {
      room.onLeave(resolve);
      // The SDK drops its state at once, and would complain of each patch that is still on its way.
      room.connection.events.onmessage = undefined;
      room.connection.close(CloseCode.MAY_TRY_RECONNECT);
    });
    await this.#adopt(this.#client.reconnect(room.reconnectionToken));
  }

  async leave(): Promise<void> {
    if (this.#room?.connection.isOpen) await this.#room.leave();
  }

  async #adopt(joining: Promise<Room>): Promise<void> {
    const room = await joining;
    this.#room = room;
    this.#seat = undefined;
    room.reconnection.enabled = false;
    room.onMessage("*", (type, message) => this.#room === room && this.#receive(type, message));
    room.onLeave((code) => {
      if (this.#room === room) this.#awaited?.done(new Error(`"${this.#options.name}" was dropped: ${code}`));
    });
    if (this.#options.timed) room.sendBytes(MessageType.Hello, HELLO);
    await this.send(this.walk());
  }

  #receive(type: string | number, message: Uint8Array): void {
    if (type === MessageType.Transfer) {
      this.#seat = JSON.parse(new TextDecoder().decode(message));
      this.#awaited?.done();
    }
    if (!requestAnsweredBy(Number(type))) return;
    const decoded = decodeReply(message);
    if (!decoded.ok) return;
    const { reason, tick, x, y } = decoded.reply;
    this.position = { x, y };
    this.tick = tick;
    this.replies[reason] = (this.replies[reason] ?? 0) + 1;
    const awaited = this.#awaited;
    if (awaited && awaited.reasons.push(reason) === awaited.count) awaited.done();
  }
}
