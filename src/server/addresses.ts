import type { IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import ipaddr from "ipaddr.js";
import proxyaddr from "proxy-addr";
import type { Limits } from "../../rooms/base/limits.js";
import { TokenBucket } from "../../shared/time/token-bucket.js";
import { isProxied, otherForwardedAddress } from "./forwarding.js";

/** A browser keeps some HTTP connections open beside its WebSocket. */
const SOCKETS_PER_CONNECTION = 4;
/** Transfers and reconnections open a WebSocket with no join before it. */
const UPGRADES_PER_JOIN = 2;
const REQUEST_BURST_SECONDS = 10;
const SWEEP_INTERVAL_MS = 10_000;

/** What limits count an address as; nothing for loopback. One IPv6 customer has a whole /64. */
function limitKey(address: string | undefined): string | undefined {
  // Some proxies forward the client's port too.
  const bare = address?.replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  if (!bare || !ipaddr.isValid(bare)) return "unknown";
  const parsed = ipaddr.process(bare);
  if (parsed.range() === "loopback") return undefined;
  return parsed instanceof ipaddr.IPv6 ? parsed.parts.slice(0, 4).join(":") : parsed.toString();
}

/** Limits requests, joins and connections for each address. */
export class AddressLimits {
  /** How often each limit has turned someone away. */
  readonly refusals = { requestsPerSecond: 0, joinsPerMinute: 0, connectionsPerAddress: 0 };
  readonly #trusts: (address: string, hop: number) => boolean;
  readonly #requests: Rates;
  readonly #joins: Rates;
  readonly #upgrades: Rates;
  readonly #webSockets: OpenSockets;
  readonly #sockets: OpenSockets;

  /** `X-Forwarded-For` is believed only as far as it was written by `trustedProxies`, or on this machine. */
  constructor(limits: Limits, trustedProxies: readonly string[], nowMs: () => number) {
    const { requestsPerSecond, joinsPerMinute, connectionsPerAddress } = limits;
    const upgradesPerMinute = joinsPerMinute * UPGRADES_PER_JOIN;
    this.#requests = new Rates(requestsPerSecond, requestsPerSecond * REQUEST_BURST_SECONDS, nowMs);
    this.#joins = new Rates(joinsPerMinute / 60, joinsPerMinute, nowMs);
    this.#upgrades = new Rates(upgradesPerMinute / 60, upgradesPerMinute, nowMs);
    this.#webSockets = new OpenSockets(connectionsPerAddress);
    this.#sockets = new OpenSockets(connectionsPerAddress * SOCKETS_PER_CONNECTION);
    try {
      this.#trusts = proxyaddr.compile(["loopback", ...trustedProxies]);
    } catch (error) {
      throw new RangeError(`bad trusted proxy: ${(error as Error).message}`);
    }
  }

  addressOf(request: IncomingMessage): string {
    const told = this.#isProxy(request.socket) ? otherForwardedAddress(request) : undefined;
    return told ?? proxyaddr(request, this.#trusts);
  }

  /** Whether a request has come through a proxy whose clients all count as one. */
  isFromUnnamedProxy(request: IncomingMessage): boolean {
    return !this.#isProxy(request.socket) && "x-forwarded-for" in request.headers;
  }

  /** Whether a request is from a client on another machine, with nothing in between. */
  isDirect(request: IncomingMessage): boolean {
    return !this.#isProxy(request.socket) && !isProxied(request);
  }

  allowRequest(request: IncomingMessage): boolean {
    return this.#allow("requestsPerSecond", this.addressOf(request), (key) => this.#requests.take(key));
  }

  allowJoin(request: IncomingMessage): boolean {
    return this.#allow("joinsPerMinute", this.addressOf(request), (key) => this.#joins.take(key));
  }

  /** Counts the WebSocket until its socket closes. Each costs a first state, so they have a rate too. */
  allowWebSocket(request: IncomingMessage): boolean {
    const address = this.addressOf(request);
    return (
      this.#allow("connectionsPerAddress", address, (key) => this.#webSockets.add(key, request.socket)) &&
      this.#allow("joinsPerMinute", address, (key) => this.#upgrades.take(key))
    );
  }

  /** Bounds the sockets that never become a WebSocket. A proxy's are many clients', and not counted. */
  allowSocket(socket: Socket): boolean {
    if (this.#isProxy(socket)) return true;
    return this.#allow("connectionsPerAddress", socket.remoteAddress, (key) =>
      this.#sockets.add(key, socket),
    );
  }

  #isProxy({ remoteAddress }: Socket): boolean {
    return remoteAddress !== undefined && this.#trusts(remoteAddress, 0);
  }

  #allow(
    limit: keyof AddressLimits["refusals"],
    address: string | undefined,
    fits: (key: string) => boolean,
  ): boolean {
    const key = limitKey(address);
    if (key === undefined || fits(key)) return true;
    this.refusals[limit]++;
    return false;
  }
}

/** A token bucket for each address that has used one lately. */
class Rates {
  readonly #buckets = new Map<string, TokenBucket>();
  readonly #newBucket: (nowMs: number) => TokenBucket;
  readonly #nowMs: () => number;
  #sweptAtMs: number;

  constructor(perSecond: number, burst: number, nowMs: () => number) {
    this.#newBucket = (atMs) => new TokenBucket(perSecond, burst, atMs);
    this.#nowMs = nowMs;
    this.#sweptAtMs = nowMs();
  }

  take(key: string): boolean {
    const nowMs = this.#nowMs();
    if (nowMs - this.#sweptAtMs >= SWEEP_INTERVAL_MS) {
      this.#sweptAtMs = nowMs;
      for (const [idle, bucket] of this.#buckets) if (bucket.isFull(nowMs)) this.#buckets.delete(idle);
    }
    const bucket = this.#buckets.get(key) ?? this.#newBucket(nowMs);
    this.#buckets.set(key, bucket);
    return bucket.take(nowMs);
  }
}

class OpenSockets {
  readonly #counts = new Map<string, number>();
  readonly #limit: number;

  constructor(limit: number) {
    this.#limit = limit;
  }

  add(key: string, socket: Socket): boolean {
    const count = this.#counts.get(key) ?? 0;
    if (count >= this.#limit || socket.destroyed) return false;
    this.#counts.set(key, count + 1);
    socket.once("close", () => {
      const left = (this.#counts.get(key) as number) - 1;
      if (left > 0) this.#counts.set(key, left);
      else this.#counts.delete(key);
    });
    return true;
  }
}
