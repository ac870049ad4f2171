// @colyseus/uwebsockets-transport needs a native package from GitHub. This has its ways on top of `ws`: the
// client's `ref` is a bare emitter, a frame's memory is only lent, and a congested socket discards messages.
import { EventEmitter } from "node:events";
import { CloseCode, connectClientToRoom, createAuthContext, matchMaker } from "@colyseus/core";
import { WebSocketClient, WebSocketTransport } from "@colyseus/ws-transport";

const SEND_STATUS = { buffered: 0, sent: 1, discarded: 2 };

class NativeSocket {
  /** While set, nothing leaves. */
  congested = false;
  #bufferedBytes = 0;
  #socket;
  #maxBackpressure;

  constructor(socket, maxBackpressure) {
    this.#socket = socket;
    this.#maxBackpressure = maxBackpressure;
  }

  send(data) {
    if (this.getBufferedAmount() > this.#maxBackpressure) return SEND_STATUS.discarded;
    if (this.congested) this.#bufferedBytes += data.length;
    else this.#socket.send(Buffer.from(data));
    return this.congested ? SEND_STATUS.buffered : SEND_STATUS.sent;
  }

  getBufferedAmount() {
    if (this.#socket.readyState !== this.#socket.OPEN) throw new Error("the socket is closed");
    return this.#bufferedBytes;
  }

  end(code, reason) {
    this.#socket.close(code, reason);
  }
}

class NativeClient extends WebSocketClient {
  #open = true;

  constructor(sessionId, ref) {
    super(sessionId, ref);
    ref.on("close", () => {
      this.#open = false;
    });
  }

  get readyState() {
    return this.#open ? 1 : 3;
  }

  raw(data) {
    try {
      if (this.#open) this.ref.ws.send(data, true, false);
    } catch {
      this.#open = false;
    }
  }

  leave(code, reason) {
    if (this.#open) this.ref.ws.end(code, reason);
    this.#open = false;
  }
}

export class UWebSocketsStandIn extends WebSocketTransport {
  constructor({ maxBackpressure = 1024 * 1024 } = {}) {
    super({ pingInterval: 0 });
    this.wss.removeAllListeners("connection").on("connection", (socket, request) => {
      const { pathname, searchParams } = new URL(request.url, "ws://server");
      const ref = Object.assign(new EventEmitter(), { ws: new NativeSocket(socket, maxBackpressure) });
      socket.on("close", (code) => ref.emit("close", code));
      socket.on("message", (frame) => {
        ref.emit("message", frame);
        frame.fill(0xff);
      });
      const room = matchMaker.getLocalRoomById(pathname.split("/").at(-1));
      const client = new NativeClient(searchParams.get("sessionId"), ref);
      connectClientToRoom(room, client, createAuthContext({ headers: {} }), {}).catch(() =>
        client.leave(CloseCode.WITH_ERROR),
      );
    });
  }
}
