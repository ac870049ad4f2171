import type { RequestListener } from "node:http";
import type { Socket } from "node:net";
import type { AddressLimits } from "./addresses.js";

/** No browser or proxy sends a request before the last is answered. One read can hold thousands. */
const MAX_PIPELINED_REQUESTS = 16;

/** Turns excess HTTP requests away before any route has spent time on them. */
export function limitRequests(routes: RequestListener, addresses: AddressLimits): RequestListener {
  const unanswered = new WeakMap<Socket, number>();
  return (request, response) => {
    const { socket } = request;
    const count = (unanswered.get(socket) ?? 0) + 1;
    if (count > MAX_PIPELINED_REQUESTS) socket.destroy();
    if (socket.destroyed) return;
    unanswered.set(socket, count);
    response.once("close", () => unanswered.set(socket, (unanswered.get(socket) as number) - 1));
    if (addresses.allowRequest(request)) routes(request, response);
    else response.writeHead(429, { "Retry-After": 1 }).end("Too many requests from this address.\n");
  };
}
