import { CloseCode, connectClientToRoom, createAuthContext, matchMaker } from "@colyseus/core";
import { Client, type Room } from "@colyseus/sdk";
import { WebSocketClient } from "@colyseus/ws-transport";
import type { WebSocket } from "ws";
import type { WorldHost } from "../../rooms/world/host.js";
import type { Random } from "../../shared/math/random.js";
import { DelayedStream, type NetworkConditions } from "../client/connection/bad-network.js";
import type { SimulatedClock } from "./simulated-clock.js";
import { type Carry, SimulatedSocket } from "./simulated-socket.js";

/** One player's way to the world: the real SDK and Colyseus's real rooms, with only HTTP and TCP left out. */
export class SimulatedNetwork {
  conditions: NetworkConditions | undefined;
  readonly #host: WorldHost;
  readonly #clock: SimulatedClock;
  readonly #up: Carry;
  readonly #down: Carry;
  readonly #sockets = new Set<SimulatedSocket>();
  #awayUntilMs = 0;

  constructor(host: WorldHost, clock: SimulatedClock, random: Random, conditions?: NetworkConditions) {
    this.conditions = conditions;
    this.#host = host;
    this.#clock = clock;
    [this.#up, this.#down] = [0, 1].map((): Carry => {
      // As on a real socket, each message gets a turn of the event loop to itself.
      const stream = new DelayedStream<() => void>(clock, random, (arrive) => clock.after(0, arrive));
      return (arrive) => stream.push(arrive, this.conditions);
    });
  }

  /** Cuts every connection, and lets no new one through for a while. */
  cut(awayMs: number): void {
    this.#awayUntilMs = this.#clock.nowMs() + awayMs;
    for (const socket of this.#sockets) socket.terminate();
  }

  createClient(url: string): Client {
    const connect = (room: Room, address: URL): SimulatedSocket => this.#connect(room, address);
    class SimulatedClient extends Client {
      protected override createRoom<T>(name: string): Room<unknown, T> {
        return withSocket(super.createRoom<T>(name), connect);
      }
    }
    return new SimulatedClient(url, {
      fetchFn: (address, init) => this.#fetch(new URL(String(address)), init),
    });
  }

  get #away(): boolean {
    return this.#clock.nowMs() < this.#awayUntilMs;
  }

  async #fetch({ pathname }: URL, init: RequestInit | undefined): Promise<Response> {
    await new Promise<void>((arrive) => this.#up(arrive));
    if (this.#away) throw new TypeError("fetch failed");
    const response = await this.#clock.waitFor(this.#answer(pathname, init));
    await new Promise<void>((arrive) => this.#down(arrive));
    return response;
  }

  async #answer(path: string, init: RequestInit | undefined): Promise<Response> {
    const [, route, method, target] = path.split("/");
    if (route === "world") return Response.json({ entry: this.#host.entries[0] });
    const context = createAuthContext({ headers: new Headers(init?.headers), remoteAddress: "127.0.0.1" });
    try {
      const options = JSON.parse(String(init?.body));
      return Response.json(
        await matchMaker.controller.invokeMethod(method, decodeURIComponent(target), options, context),
      );
    } catch (error) {
      const { code, message } = error as { code: number; message: string };
      return Response.json({ code, error: message }, { status: code >= 400 && code < 600 ? code : 500 });
    }
  }

  /** Does for a new socket what Colyseus's WebSocket transport does. */
  #connect({ roomId, sessionId }: Room, address: URL): SimulatedSocket {
    const { client, server } = SimulatedSocket.pair(this.#up, this.#down, this.#host.limits.maxPayloadBytes);
    this.#sockets.add(client);
    client.once("close", () => this.#sockets.delete(client));
    this.#up(() => {
      if (this.#away || !this.#sockets.has(client)) return client.terminate();
      const reconnectionToken = address.searchParams.get("reconnectionToken") ?? undefined;
      const joining = new WebSocketClient(sessionId, server as unknown as WebSocket);
      const context = createAuthContext({ headers: {} });
      const closeCode = reconnectionToken ? CloseCode.FAILED_TO_RECONNECT : CloseCode.WITH_ERROR;
      connectClientToRoom(matchMaker.getLocalRoomById(roomId), joining, context, { reconnectionToken }).catch(
        ({ code, message }) => joining.error(code, message, () => server.close(closeCode)),
      );
    });
    return client;
  }
}

/** The SDK has no way to give a room its socket, so this steps in when the room makes its connection. */
function withSocket<R extends Room>(room: R, connect: (room: Room, address: URL) => SimulatedSocket): R {
  let connection: Room["connection"];
  return Object.defineProperty(room, "connection", {
    get: () => connection,
    set(made: Room["connection"]): void {
      connection = made;
      const { transport, events } = made;
      transport.connect = (address: string): void => {
        const socket = connect(room, new URL(address));
        const ws = Object.assign(socket, { onclose: (event: object) => events.onclose?.(event) });
        socket.on("message", ({ buffer }: Buffer) => events.onmessage?.({ data: buffer }));
        // The SDK clears `onclose` when it gives a socket up.
        socket.on("close", (code, reason) => ws.onclose?.({ code, reason }));
        Object.assign(transport, { ws });
      };
    },
  });
}
