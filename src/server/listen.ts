import { createServer, type Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";

/** Joins come in bursts after a restart. */
const ACCEPT_BACKLOG = 4096;
/** A request that trickles in holds a socket. Node's defaults allow it five minutes. */
const TIMEOUTS_MS = { requestTimeout: 15_000, headersTimeout: 10_000, connectionsCheckingInterval: 2000 };
/** A balancer answers 502 if we close a connection just as it uses it again. Google's keeps one for 600 s, most for 60. */
const KEEP_ALIVE_MS = 620_000;

export interface Listening {
  readonly http: Server;
  readonly port: number;
  /** `HOST:PORT`. */
  readonly authority: string;
}

/** Takes the port before anything else is opened, and answers 503 until the real routes are set. */
export function listen(host: string, port: number): Promise<Listening> {
  const http = createServer({ ...TIMEOUTS_MS, keepAliveTimeout: KEEP_ALIVE_MS }, (_request, response) => {
    response.writeHead(503).end("starting\n");
  });
  const shownHost = isIPv6(host) ? `[${host}]` : host;
  return new Promise((resolve, reject) => {
    http.once("error", (error: NodeJS.ErrnoException) => {
      const cause = error.code === "EADDRINUSE" ? "the port is already in use" : error.message;
      reject(new Error(`cannot listen on ${shownHost}:${port}: ${cause}`));
    });
    http.listen({ host, port, backlog: ACCEPT_BACKLOG }, () => {
      const bound = (http.address() as AddressInfo).port;
      resolve({ http, port: bound, authority: `${shownHost}:${bound}` });
    });
  });
}
