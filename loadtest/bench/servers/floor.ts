import { type Client, ClientState, Protocol } from "@colyseus/core";
import { frameOf, MESSAGE_HEADER_BYTES } from "../../../rooms/wire/frames.js";
import { type Wire, wireOf } from "../../../rooms/wire/wire.js";
import type { Motion } from "../../../shared/movement/motion.js";
import { MessageType, U16_MARKER, viewOf } from "../../../shared/protocol/messages.js";
import { REPLY_BYTES, writeReply } from "../../../shared/protocol/reply.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { motionAtSpawn, PacedRoom } from "./paced-room.js";

const FRAME_BYTES = MESSAGE_HEADER_BYTES + REPLY_BYTES;

interface Visitor {
  readonly client: Client;
  readonly wire: Wire;
  /** The type of the reply that it is owed. Bots have one request in flight at most. */
  owed: number | undefined;
}

/**
 * What sockets alone cost: no game, every request read, and one small frame a client a tick. When a
 * request has come, that frame says Ok to it, which keeps the bots sending as they do to a real room.
 */
export class FloorRoom extends PacedRoom {
  readonly #visitors = new Map<Client, Visitor>();

  override onJoin(client: Client): void {
    this.#visitors.set(client, { client, wire: wireOf(client), owed: undefined });
  }

  override onLeave(client: Client): void {
    this.#visitors.delete(client);
  }

  protected motionOf(): Motion {
    return motionAtSpawn(this.options.map, this.options.random, this.tick);
  }

  protected receive(client: Client, type: RequestType): void {
    const visitor = this.#visitors.get(client);
    if (visitor) visitor.owed = type === MessageType.MoveReq ? MessageType.MoveResp : MessageType.PathResp;
  }

  protected advance(): void {
    const patch = this.prepare(Buffer.alloc(FRAME_BYTES, Protocol.ROOM_STATE_PATCH));
    const moveResp = this.prepare(replyMessage(MessageType.MoveResp, this.tick));
    const pathResp = this.prepare(replyMessage(MessageType.PathResp, this.tick));
    for (const visitor of this.#visitors.values()) {
      const { client, owed } = visitor;
      if (client.state !== ClientState.JOINED) continue;
      this.write(visitor, owed === undefined ? patch : owed === MessageType.MoveResp ? moveResp : pathResp);
      visitor.owed = undefined;
    }
  }

  protected prepare(message: Buffer): Buffer {
    return message;
  }

  protected write({ client }: Visitor, message: Buffer): void {
    client.raw(message);
  }
}

/** The floor with Truestep's cheaper write, which shows how much of our margin that write alone gives. */
export class WireFloorRoom extends FloorRoom {
  protected override prepare(message: Buffer): Buffer {
    return frameOf(message);
  }

  protected override write({ wire }: Visitor, frame: Buffer): void {
    wire.write(frame);
  }
}

function replyMessage(type: number, tick: number): Buffer {
  const message = Buffer.alloc(FRAME_BYTES);
  message.set([Protocol.ROOM_DATA_BYTES, U16_MARKER, type & 0xff, type >>> 8]);
  writeReply(viewOf(message), MESSAGE_HEADER_BYTES, { reason: "Ok", echo: 0, tick, x: 0, y: 0 });
  return message;
}
