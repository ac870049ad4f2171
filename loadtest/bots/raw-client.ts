import { Protocol } from "@colyseus/sdk";
import { MESSAGE_HEADER_BYTES } from "../../rooms/wire/frames.js";
import { MessageType, U16_MARKER } from "../../shared/protocol/messages.js";
import { decodeReply, type Reply } from "../../shared/protocol/reply.js";
import { BareSocket, type HttpHeaders } from "./bare-socket.js";
import { reserveSeat, seatPath } from "./seat.js";

/** A Colyseus client without the SDK, for bots and tests. It decodes no state, and sends only what it is told to. */
export class RawClient {
  readonly socket: BareSocket;
  /** Resolves to whether the WebSocket opened. */
  readonly opened: Promise<boolean>;
  /** Resolves to whether the room confirmed the seat. */
  readonly seated: Promise<boolean>;
  /** Resolves to whether the room's first state arrived. */
  readonly joined: Promise<boolean>;
  /** Resolves to the close code. */
  readonly closed: Promise<number>;
  /** For each message with a 16-bit type. `payload` is valid only during the call. */
  onBytes: ((type: number, payload: Uint8Array) => void) | undefined;
  onReply: ((reply: Reply) => void) | undefined;

  constructor(url: string, path: string, headers?: HttpHeaders) {
    const socket = new BareSocket(new URL(url + path), headers);
    this.socket = socket;
    this.closed = new Promise((resolve) => socket.once("close", resolve));
    const beforeClose = (listen: (happened: () => void) => void): Promise<boolean> =>
      new Promise((resolve) => {
        listen(() => resolve(true));
        socket.once("close", () => resolve(false));
      });
    this.opened = beforeClose((happened) => socket.once("open", happened));
    this.joined = beforeClose((happened) => socket.once("state", happened));
    this.seated = beforeClose((happened) =>
      socket.on("message", (message) => {
        if (message[0] === Protocol.ROOM_DATA_BYTES && message[1] === U16_MARKER) {
          this.#readBytes(message.readUInt16LE(2), message.subarray(MESSAGE_HEADER_BYTES));
        } else if (message[0] === Protocol.JOIN_ROOM) {
          socket.send([Protocol.JOIN_ROOM]);
          happened();
        }
      }),
    );
  }

  static async join(url: string, map: string, options?: object): Promise<RawClient> {
    const client = new RawClient(url, seatPath(await reserveSeat(url, map, options)));
    if (!(await client.joined)) throw new Error(`a join was closed with code ${await client.closed}`);
    return client;
  }

  get open(): boolean {
    return this.socket.open;
  }

  sendBytes(type: number, payload: Uint8Array): void {
    this.socket.send(bytesHeader(type), payload);
  }

  /** Leaves with the room's consent. */
  leave(): void {
    this.socket.send([Protocol.LEAVE_ROOM]);
  }

  /** Writes straight to TCP. Resolves when the system has taken the bytes, or never will. */
  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => this.socket.write(bytes, () => resolve()));
  }

  #readBytes(type: number, payload: Uint8Array): void {
    this.onBytes?.(type, payload);
    if (!this.onReply || (type !== MessageType.MoveResp && type !== MessageType.PathResp)) return;
    const decoded = decodeReply(payload);
    if (decoded.ok) this.onReply(decoded.reply);
  }
}

/** What goes before the payload of a message with a 16-bit type. */
export function bytesHeader(type: number): number[] {
  return [Protocol.ROOM_DATA_BYTES, U16_MARKER, type & 0xff, type >>> 8];
}
