import type { RequestListener } from "node:http";
import type { Socket } from "node:net";
import type { Log } from "../../rooms/base/log.js";
import type { AddressLimits } from "./addresses.js";

/** No browser or proxy sends a request before the last is answered. One read can hold thousands. */
const MAX_PIPELINED_REQUESTS = 16;
/** A browser's idle sockets count against its address, which a whole school may share. */
const DIRECT_KEEP_ALIVE_MS = 5000;

/** Turns excess HTTP requests away before any route has spent time on them. */
export function limitRequests(routes: RequestListener, addresses: AddressLimits, log: Log): RequestListener {
  let hasWarned = false;
  const unanswered = new WeakMap<Socket, number>();
  return (request, response) => {
    const { socket } = request;
    const count = (unanswered.get(socket) ?? 0) + 1;
    if (count > MAX_PIPELINED_REQUESTS) socket.destroy();
    if (socket.destroyed) return;
    unanswered.set(socket, count);
    response.once("close", () => {
      const left = (unanswered.get(socket) as number) - 1;
      unanswered.set(socket, left);
      if (left === 0 && addresses.isDirect(request)) socket.setTimeout(DIRECT_KEEP_ALIVE_MS);
    });
    if (!hasWarned && addresses.isFromUnnamedProxy(request)) {
      hasWarned = true;
      log.warn(
        { address: socket.remoteAddress },
        "this address forwards for others, who share its limits; if it is your proxy, name it with --trust-proxy",
      );
    }
    if (addresses.allowRequest(request)) routes(request, response);
    else response.writeHead(429, { "Retry-After": 1 }).end("Too many requests from this address.\n");
  };
}
