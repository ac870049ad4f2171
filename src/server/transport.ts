import type { IncomingMessage } from "node:http";
import { WebSocketTransport } from "@colyseus/ws-transport";
import type { WebSocket } from "ws";

const PING_SLICES = 60;
/** With a ping every 3 s, a silent client is dropped after 9 to 12 s: well past an honest stall. */
const UNANSWERED_PINGS = 3;

export interface TransportRules {
  readonly maxPayloadBytes: number;
  readonly allowWebSocket: (request: IncomingMessage) => boolean;
}

/** Colyseus's WebSocket transport, with checks before the upgrade and with its pings spread over time. */
export class PacedTransport extends WebSocketTransport {
  constructor({ maxPayloadBytes, allowWebSocket }: TransportRules) {
    super({
      noServer: true,
      maxPayload: maxPayloadBytes,
      pingMaxRetries: UNANSWERED_PINGS,
      verifyClient: ({ req }, done) => {
        // Colyseus parses the URL where nothing catches a failure.
        if (!req.url?.startsWith("/")) done(false, 400);
        else if (allowWebSocket(req)) done(true);
        else done(false, 429, "Too many connections from this address");
      },
    });
  }

  /** The stock transport pings everyone at once, which at thousands of clients takes a whole tick. */
  protected override autoTerminateUnresponsiveClients(intervalMs: number, maxUnanswered: number): void {
    let round: (WebSocket & { pingCount: number })[] = [];
    let slice = 0;
    this.pingInterval = setInterval(() => {
      if (slice === 0) round = [...this.wss.clients] as typeof round;
      for (let index = slice; index < round.length; index += PING_SLICES) {
        const client = round[index];
        if (client.pingCount++ >= maxUnanswered) client.terminate();
        else if (client.readyState === client.OPEN) client.ping();
      }
      slice = (slice + 1) % PING_SLICES;
    }, intervalMs / PING_SLICES);
  }

  /** For the sockets that do not answer their close frame. */
  terminateAll(): void {
    for (const client of this.wss.clients) client.terminate();
  }
}
