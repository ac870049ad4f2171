import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import ipaddr from "ipaddr.js";
import proxyaddr from "proxy-addr";
import type { Limits } from "../../rooms/limits.js";
import { TokenBucket } from "../../rooms/net/token-bucket.js";

/** A browser keeps some HTTP connections open beside its WebSocket. */
const SOCKETS_PER_CONNECTION = 4;
const SWEEP_INTERVAL_MS = 60_000;

export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[|\]$/g, "");
  return bare === "localhost" || (ipaddr.isValid(bare) && ipaddr.process(bare).range() === "loopback");
}

/** What limits count an address as; nothing for loopback. One IPv6 customer has a whole /64. */
function limitKey(address: string | undefined): string | undefined {
  if (!address || !ipaddr.isValid(address)) return "unknown";
  const parsed = ipaddr.process(address);
  if (parsed.range() === "loopback") return undefined;
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(":") : parsed.toString();
}

/** Limits joins and connections for each address. */
export class AddressLimits {
  readonly #limits: Limits;
  readonly #nowMs: () => number;
  readonly #trusts: (address: string, hop: number) => boolean;
  readonly #joins = new Map<string, TokenBucket>();
  readonly #webSockets = new Map<string, number>();
  readonly #sockets = new Map<string, number>();
  #sweptAtMs: number;

  /** `X-Forwarded-For` is believed only as far as it was written by `trustedProxies`. */
  constructor(limits: Limits, trustedProxies: readonly string[], nowMs: () => number) {
    this.#limits = limits;
    this.#nowMs = nowMs;
    this.#sweptAtMs = nowMs();
    try {
      this.#trusts = proxyaddr.compile([...trustedProxies]);
    } catch (error) {
      throw new RangeError(`bad trusted proxy: ${(error as Error).message}`);
    }
  }

  addressOf(request: IncomingMessage): string {
    return proxyaddr(request, this.#trusts);
  }

  allowJoin(request: IncomingMessage): boolean {
    const key = limitKey(this.addressOf(request));
    if (key === undefined) return true;
    const nowMs = this.#nowMs();
    this.#sweep(nowMs);
    const { joinsPerMinute } = this.#limits;
    const bucket = this.#joins.get(key) ?? new TokenBucket(joinsPerMinute / 60, joinsPerMinute, nowMs);
    this.#joins.set(key, bucket);
    return bucket.take(nowMs);
  }

  /** Counts the WebSocket until its socket closes. */
  allowWebSocket(request: IncomingMessage): boolean {
    return occupy(
      this.#webSockets,
      limitKey(this.addressOf(request)),
      this.#limits.connectionsPerAddress,
      request.socket,
    );
  }

  /** Bounds the sockets that never become a WebSocket. A proxy's are many clients', and not counted. */
  allowSocket(socket: Socket): boolean {
    const { remoteAddress } = socket;
    if (remoteAddress && this.#trusts(remoteAddress, 0)) return true;
    return occupy(
      this.#sockets,
      limitKey(remoteAddress),
      this.#limits.connectionsPerAddress * SOCKETS_PER_CONNECTION,
      socket,
    );
  }

  #sweep(nowMs: number): void {
    if (nowMs - this.#sweptAtMs < SWEEP_INTERVAL_MS) return;
    this.#sweptAtMs = nowMs;
    for (const [key, bucket] of this.#joins) if (bucket.isFull(nowMs)) this.#joins.delete(key);
  }
}

function occupy(
  counts: Map<string, number>,
  key: string | undefined,
  limit: number,
  socket: Socket,
): boolean {
  if (key === undefined) return true;
  const count = counts.get(key) ?? 0;
  if (count >= limit || socket.destroyed) return false;
  counts.set(key, count + 1);
  socket.once("close", () => {
    const left = (counts.get(key) as number) - 1;
    if (left > 0) counts.set(key, left);
    else counts.delete(key);
  });
  return true;
}
