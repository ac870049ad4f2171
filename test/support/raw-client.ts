import { Protocol } from "@colyseus/core";
import { WebSocket } from "ws";
import { MESSAGE_HEADER_BYTES, U16_MARKER } from "../../rooms/session/frames.js";
import type { Point } from "../../shared/math/geometry.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { decodeReply, type Reply } from "../../shared/protocol/reply.js";

export interface Seat {
  readonly processId: string;
  readonly roomId: string;
  readonly sessionId: string;
}

type HttpHeaders = Record<string, string>;

export function postJoin(url: string, path: string, body: string, headers?: HttpHeaders): Promise<Response> {
  return fetch(`${url}/matchmake/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body,
  });
}

export async function reserveSeat(url: string, map: string, options: object = {}): Promise<Seat> {
  const response = await postJoin(url, `joinOrCreate/${map}`, JSON.stringify(options));
  if (!response.ok) throw new Error(`a join was refused: ${await response.text()}`);
  return (await response.json()) as Seat;
}

export function seatPath({ processId, roomId, sessionId }: Seat): string {
  return `/${processId}/${roomId}?sessionId=${sessionId}`;
}

export function byteMessage(type: number, payload: Uint8Array): Buffer {
  return Buffer.concat([
    Uint8Array.of(Protocol.ROOM_DATA_BYTES, U16_MARKER, type & 0xff, type >>> 8),
    payload,
  ]);
}

export function moveMessage(goal: Point, echo: number): Buffer {
  return byteMessage(MessageType.MoveReq, encodeMoveReq(goal, echo));
}

/** A client's frame as it goes over TCP, for what `ws` would refuse to send, or send too slowly. */
export function wireFrame(firstByte: number, payload: Uint8Array): Buffer {
  const { length } = payload;
  const size = length < 126 ? [0x80 | length] : [0x80 | 126, length >>> 8, length & 0xff];
  // A mask of zeros leaves the payload as it is.
  return Buffer.concat([Uint8Array.of(firstByte, ...size, 0, 0, 0, 0), payload]);
}

/** A client without the SDK, and so without its manners. It reads replies and leaves the state undecoded. */
export class RawClient {
  readonly socket: WebSocket;
  /** Resolves to the close code. */
  readonly closed: Promise<number>;
  /** Resolves to whether the WebSocket opened. */
  readonly opened: Promise<boolean>;
  /** Resolves to whether a room's first state arrived. */
  readonly joined: Promise<boolean>;
  onReply: (reply: Reply) => void = () => {};
  #tcp: { write(bytes: Uint8Array, done: () => void): void } | undefined;

  constructor(url: string, path: string, headers?: HttpHeaders) {
    const socket = new WebSocket(url.replace(/^http/, "ws") + path, { headers });
    this.socket = socket;
    // Each error is followed by a close, which is what callers go by.
    socket.on("error", () => {});
    socket.on("upgrade", (response) => {
      this.#tcp = response.socket;
    });
    this.closed = new Promise((resolve) => socket.on("close", resolve));
    this.opened = new Promise((resolve) => {
      socket.on("open", () => resolve(true)).on("close", () => resolve(false));
    });
    this.joined = new Promise((resolve) => {
      socket.on("close", () => resolve(false));
      socket.on("message", (frame: Buffer) => {
        if (frame[0] === Protocol.JOIN_ROOM) socket.send(Uint8Array.of(Protocol.JOIN_ROOM));
        else if (frame[0] === Protocol.ROOM_STATE) resolve(true);
        else if (frame[0] === Protocol.ROOM_DATA_BYTES && frame[1] === U16_MARKER) this.#read(frame);
      });
    });
  }

  static async join(url: string, map: string, options?: object): Promise<RawClient> {
    const client = new RawClient(url, seatPath(await reserveSeat(url, map, options)));
    if (!(await client.joined)) throw new Error(`a join was closed with code ${await client.closed}`);
    return client;
  }

  get open(): boolean {
    return this.socket.readyState === WebSocket.OPEN;
  }

  /** Writes past `ws`, straight to TCP. Resolves when the system has taken the bytes, or never will. */
  write(bytes: Uint8Array): Promise<void> {
    return new Promise((resolve) => (this.#tcp ? this.#tcp.write(bytes, () => resolve()) : resolve()));
  }

  #read(frame: Buffer): void {
    const type = frame.readUInt16LE(2);
    if (type !== MessageType.MoveResp && type !== MessageType.PathResp) return;
    const decoded = decodeReply(frame.subarray(MESSAGE_HEADER_BYTES));
    if (decoded.ok) this.onReply(decoded.reply);
  }
}
