import { randomBytes } from "node:crypto";
import { type IncomingMessage, request } from "node:http";
import { request as requestSecurely } from "node:https";
import { connect, isIP, type Socket } from "node:net";
import { json } from "node:stream/consumers";
import { connect as connectSecurely } from "node:tls";
import { Protocol } from "@colyseus/sdk";
import { MESSAGE_HEADER_BYTES, U16_MARKER } from "../../rooms/session/frames.js";
import { type Connection, type ConnectionListener, JOIN_TIMEOUT_MS, type JoinRequest } from "./connection.js";
import { clientFrame, FrameReader, Opcode } from "./frame-reader.js";

interface Seat {
  readonly processId: string;
  readonly roomId: string;
  readonly sessionId: string;
  readonly publicAddress?: string;
}

/** Every socket reads into this, so that receiving allocates nothing. */
const readBuffer = Buffer.allocUnsafeSlow(256 * 1024);

/** Joins on a bare socket that decodes no state, which lets one process carry thousands of bots. */
export async function joinBare(join: JoinRequest, listener: ConnectionListener): Promise<Connection> {
  const seat = await reserveSeat(join);
  const base = seat.publicAddress ? `${new URL(join.url).protocol}//${seat.publicAddress}` : join.url;
  const address = new URL(`${base}/${seat.processId}/${seat.roomId}?sessionId=${seat.sessionId}`);
  return new Promise((resolve, reject) => {
    const connection: Connection = new BareConnection(seat, address, listener, (failure) =>
      failure ? reject(new Error(failure)) : resolve(connection),
    );
  });
}

/** Not with `fetch`, which takes far more CPU a request. */
async function reserveSeat({ url, map, options }: JoinRequest): Promise<Seat> {
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const post = (url.startsWith("https:") ? requestSecurely : request)(
      `${url}/matchmake/joinOrCreate/${encodeURIComponent(map)}`,
      { method: "POST", headers: { "content-type": "application/json" }, timeout: JOIN_TIMEOUT_MS },
      resolve,
    );
    post.on("timeout", () => post.destroy(new Error("matchmaking did not answer")));
    post.on("error", reject).end(JSON.stringify(options));
  });
  const answer = (await json(response).catch(() => undefined)) as (Seat & { error?: string }) | undefined;
  if (answer?.sessionId) return answer;
  throw new Error(answer?.error ?? `matchmaking answered HTTP ${response.statusCode} without a seat`);
}

class BareConnection implements Connection {
  readonly roomId: string;
  readonly sessionId: string;
  readonly #socket: Socket;
  readonly #listener: ConnectionListener;
  readonly #reader = new FrameReader((opcode, payload) => this.#onFrame(opcode, payload));
  /** Until the room has confirmed the join. */
  #settleJoin: ((failure?: string) => void) | undefined;
  /** The answer to the upgrade, until it is complete. */
  #httpHead: string | undefined = "";
  #whyClosed: string | undefined;

  constructor(
    seat: Seat,
    address: URL,
    listener: ConnectionListener,
    settleJoin: (failure?: string) => void,
  ) {
    this.roomId = seat.roomId;
    this.sessionId = seat.sessionId;
    this.#listener = listener;
    this.#settleJoin = settleJoin;

    const secure = address.protocol === "https:";
    const host = address.hostname.replace(/^\[|\]$/g, "");
    const onread = { buffer: readBuffer, callback: (length: number): boolean => this.#onRead(length) };
    const options = { host, port: Number(address.port || (secure ? 443 : 80)), onread };
    const socket = secure
      ? connectSecurely({ ...options, servername: isIP(host) ? undefined : host })
      : connect(options);
    this.#socket = socket;
    socket.setNoDelay(true);
    socket.setTimeout(JOIN_TIMEOUT_MS, () => this.#fail("the room did not answer"));
    socket.on("error", (error: NodeJS.ErrnoException) => this.#fail(error.code ?? error.message));
    socket.on("close", () => {
      const why = this.#whyClosed ?? "the connection was cut";
      if (this.#settleJoin) this.#settleJoin(why);
      else listener.closed(why);
    });
    socket.write(
      `GET ${address.pathname}${address.search} HTTP/1.1\r\nHost: ${address.host}\r\n` +
        "Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\n" +
        `Sec-WebSocket-Key: ${randomBytes(16).toString("base64")}\r\n\r\n`,
    );
  }

  send(type: number, payload: Uint8Array): void {
    const head = [Protocol.ROOM_DATA_BYTES, U16_MARKER, type & 0xff, type >>> 8];
    this.#write(clientFrame(Opcode.Binary, head, payload));
  }

  leave(): void {
    this.#write(clientFrame(Opcode.Binary, [Protocol.LEAVE_ROOM]));
  }

  drop(): void {
    this.#socket.destroy();
  }

  #write(frame: Buffer): void {
    if (!this.#socket.writable) return;
    this.#socket.write(frame);
    this.#listener.traffic(0, frame.length);
  }

  #fail(why: string): void {
    this.#whyClosed ??= why;
    this.#socket.destroy();
  }

  #onRead(length: number): boolean {
    this.#listener.traffic(length, 0);
    if (this.#httpHead === undefined) this.#reader.read(readBuffer, length);
    else this.#readUpgrade(this.#httpHead + readBuffer.toString("latin1", 0, length));
    return true;
  }

  #readUpgrade(head: string): void {
    const headEnd = head.indexOf("\r\n\r\n");
    this.#httpHead = headEnd < 0 ? head : undefined;
    if (headEnd < 0) return;
    const rest = Buffer.from(head.slice(headEnd + 4), "latin1");
    if (head.startsWith("HTTP/1.1 101")) this.#reader.read(rest, rest.length);
    else this.#fail(`the WebSocket was refused: ${head.slice(0, head.indexOf("\r"))}`);
  }

  #onFrame(opcode: number, payload: Buffer): void {
    if (opcode === Opcode.Ping) {
      this.#write(clientFrame(Opcode.Pong, [], payload));
    } else if (opcode === Opcode.Close) {
      const code = payload.length >= 2 ? payload.readUInt16BE(0) : "no code";
      this.#whyClosed ??= `closed with ${code} ${payload.subarray(2)}`.trim();
      this.#write(clientFrame(Opcode.Close, [], payload.subarray(0, 2)));
      this.#socket.end();
    } else if (payload[0] === Protocol.ROOM_DATA_BYTES && payload[1] === U16_MARKER) {
      this.#listener.message(payload.readUInt16LE(2), payload.subarray(MESSAGE_HEADER_BYTES));
    } else if (payload[0] === Protocol.JOIN_ROOM) {
      this.#socket.setTimeout(0);
      this.#write(clientFrame(Opcode.Binary, [Protocol.JOIN_ROOM]));
      this.#settleJoin?.();
      this.#settleJoin = undefined;
    }
  }
}
