import type { IncomingMessage } from "node:http";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { type HeardSocket, meteredSocketClass, readInTurns, type SocketRules } from "./metered-socket.js";

const PING_SLICES = 60;
/** With a ping every 3 s, a silent client is dropped after 9 to 12 s: well past an honest stall. */
const UNANSWERED_PINGS = 3;
/** A client's messages stand in for its pongs, but for one round in this many: some proxies close a socket that is idle one way. */
const ROUNDS_PER_SURE_PING = 5;
/** How long a closed socket may take to say goodbye. `ws` would wait, and read, for 30 s. */
const CLOSE_TIMEOUT_MS = 2000;
/** Fragments are not messages and so have no rate. Honest ones are far larger than this. */
const BYTES_PER_FRAGMENT = 256;
/** More than the largest map's download, which a room does not count as backlog. */
const SPARE_BACKLOG_BYTES = 8 * 1024 * 1024;

export interface TransportRules extends SocketRules {
  readonly allowWebSocket: (request: IncomingMessage) => boolean;
}

/** Colyseus's WebSocket transport, with limits on every socket and with its pings spread over time. */
export class PacedTransport extends WebSocketTransport {
  readonly #maxBacklogBytes: number;

  constructor(rules: TransportRules) {
    const { maxPayloadBytes, maxBacklogBytes } = rules.limits;
    super({
      noServer: true,
      WebSocket: meteredSocketClass(rules),
      maxPayload: maxPayloadBytes,
      maxFragments: Math.ceil(maxPayloadBytes / BYTES_PER_FRAGMENT),
      // Spread, since the types of `ws` lack these options. Its own limit on pings cuts the connection, which would
      // pass for a lost one, and keep the flooder's place on the map.
      ...{ closeTimeout: CLOSE_TIMEOUT_MS, maxPendingAutoPongs: 0 },
      pingMaxRetries: UNANSWERED_PINGS,
      verifyClient: ({ req }, done) => {
        // Colyseus parses the URL where nothing catches a failure.
        if (!req.url?.startsWith("/")) done(false, 400);
        else if (rules.allowWebSocket(req)) done(true);
        else done(false, 429, "Too many connections from this address");
      },
    });
    this.wss.on("connection", (webSocket, request) => readInTurns(webSocket, request.socket));
    this.#maxBacklogBytes = maxBacklogBytes + SPARE_BACKLOG_BYTES;
  }

  /** The stock transport pings everyone at once, which at thousands of clients takes a whole tick. */
  protected override autoTerminateUnresponsiveClients(intervalMs: number, maxUnanswered: number): void {
    let round: (HeardSocket & { pingCount: number })[] = [];
    let slice = 0;
    let roundCount = 0;
    this.pingInterval = setInterval(() => {
      if (slice === 0) {
        round = [...this.wss.clients] as typeof round;
        roundCount++;
      }
      for (let index = slice; index < round.length; index += PING_SLICES) {
        const client = round[index];
        const { heard } = client;
        client.heard = false;
        if (heard) client.pingCount = 0;
        const wanted = !heard || (roundCount + index) % ROUNDS_PER_SURE_PING === 0;
        if (client.pingCount++ >= maxUnanswered || client.bufferedAmount > this.#maxBacklogBytes)
          client.terminate();
        else if (wanted && client.readyState === client.OPEN) client.ping();
      }
      slice = (slice + 1) % PING_SLICES;
    }, intervalMs / PING_SLICES);
  }

  /** For the sockets that do not answer their close frame. */
  terminateAll(): void {
    for (const client of this.wss.clients) client.terminate();
  }
}
