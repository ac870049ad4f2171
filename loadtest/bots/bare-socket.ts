import { randomBytes } from "node:crypto";
import { EventEmitter } from "node:events";
import { connect, isIP, type Socket } from "node:net";
import { connect as connectSecurely } from "node:tls";
import { clientFrame, FrameReader, Opcode } from "./frame-reader.js";

export type HttpHeaders = Readonly<Record<string, string>>;

/** The WebSocket standard's codes for a close frame that had none, and for no close frame. */
const NO_STATUS = 1005;
const ABNORMAL_CLOSURE = 1006;

/** Every socket reads into this, so that receiving allocates nothing. */
const readBuffer = Buffer.allocUnsafeSlow(256 * 1024);

interface Events {
  open: [];
  /** Anything but state and patches. As with `pong`, the bytes are valid only during the call. */
  message: [payload: Buffer];
  pong: [payload: Buffer];
  /** Once, when the first state arrives. */
  state: [];
  /** Bytes at the socket, WebSocket framing included. */
  traffic: [receivedBytes: number, sentBytes: number];
  close: [code: number, why: string];
}

/**
 * A WebSocket client that steps over a room's state unread, which lets one process carry thousands of
 * bots. Unlike `ws`, it also writes frames that break the rules.
 */
export class BareSocket extends EventEmitter<Events> {
  readonly #tcp: Socket;
  readonly #reader = new FrameReader((opcode, payload) => this.#onFrame(opcode, payload));
  /** The answer to the upgrade, until it is complete. */
  #httpHead: string | undefined = "";
  #closeCode = ABNORMAL_CLOSURE;
  #whyClosed: string | undefined;

  constructor(address: URL, headers: HttpHeaders = {}) {
    super();
    const secure = address.protocol === "https:";
    const host = address.hostname.replace(/^\[|\]$/g, "");
    const onread = { buffer: readBuffer, callback: (length: number): boolean => this.#onRead(length) };
    const options = { host, port: Number(address.port || (secure ? 443 : 80)), onread };
    const tcp = secure
      ? connectSecurely({ ...options, servername: isIP(host) ? undefined : host })
      : connect(options);
    this.#tcp = tcp;
    tcp.setNoDelay(true);
    tcp.on("error", (error: NodeJS.ErrnoException) => this.#fail(error.code ?? error.message));
    tcp.on("close", () => this.emit("close", this.#closeCode, this.#whyClosed ?? "the connection was cut"));
    const lines = Object.entries({
      host: address.host,
      connection: "Upgrade",
      upgrade: "websocket",
      "sec-websocket-version": "13",
      "sec-websocket-key": randomBytes(16).toString("base64"),
      ...headers,
    }).map(([name, value]) => `${name}: ${value}\r\n`);
    tcp.write(`GET ${address.pathname}${address.search} HTTP/1.1\r\n${lines.join("")}\r\n`);
  }

  get open(): boolean {
    return this.#httpHead === undefined && this.#tcp.writable;
  }

  /** Sends one binary message of less than 64 KiB: `head`, and then `body`. */
  send(head: ArrayLike<number>, body?: Uint8Array): void {
    this.write(clientFrame(Opcode.Binary, head, body));
  }

  ping(payload: ArrayLike<number> = []): void {
    this.write(clientFrame(Opcode.Ping, payload));
  }

  pong(payload: ArrayLike<number> = []): void {
    this.write(clientFrame(Opcode.Pong, payload));
  }

  /** Writes the bytes as they are. `done` is called when the system has taken them, or never will. */
  write(bytes: Uint8Array, done?: () => void): void {
    if (this.#tcp.writable) {
      this.#tcp.write(bytes, done);
      this.emit("traffic", 0, bytes.length);
    } else done?.();
  }

  /** Stops reading, for good. */
  pause(): void {
    this.#tcp.pause();
  }

  /** Cuts the connection, as a lost network does. */
  terminate(): void {
    this.#tcp.destroy();
  }

  #fail(why: string): void {
    this.#whyClosed ??= why;
    this.#tcp.destroy();
  }

  #onRead(length: number): boolean {
    this.emit("traffic", length, 0);
    if (this.#httpHead === undefined) this.#readFrames(readBuffer, length);
    else this.#readUpgrade(this.#httpHead + readBuffer.toString("latin1", 0, length));
    return true;
  }

  #readUpgrade(head: string): void {
    const headEnd = head.indexOf("\r\n\r\n");
    if (headEnd < 0) {
      this.#httpHead = head;
    } else if (head.startsWith("HTTP/1.1 101")) {
      this.#httpHead = undefined;
      this.emit("open");
      const rest = Buffer.from(head.slice(headEnd + 4), "latin1");
      this.#readFrames(rest, rest.length);
    } else {
      this.#fail(`the WebSocket was refused: ${head.slice(0, head.indexOf("\r"))}`);
    }
  }

  #readFrames(bytes: Buffer, length: number): void {
    const { sawState } = this.#reader;
    this.#reader.read(bytes, length);
    if (!sawState && this.#reader.sawState) this.emit("state");
  }

  #onFrame(opcode: number, payload: Buffer): void {
    if (opcode === Opcode.Ping) {
      this.pong(payload);
    } else if (opcode === Opcode.Pong) {
      this.emit("pong", payload);
    } else if (opcode === Opcode.Close) {
      this.#closeCode = payload.length >= 2 ? payload.readUInt16BE(0) : NO_STATUS;
      this.#whyClosed ??= `closed with ${this.#closeCode} ${payload.subarray(2)}`.trim();
      this.write(clientFrame(Opcode.Close, payload.subarray(0, 2)));
      this.#tcp.end();
    } else {
      this.emit("message", payload);
    }
  }
}
