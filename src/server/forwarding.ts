import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";

const FORWARDING_HEADERS = [
  "forwarded",
  "via",
  "x-forwarded-for",
  "x-forwarded-host",
  "x-forwarded-proto",
  "x-real-ip",
];

export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[|\]$/g, "");
  return bare === "localhost" || (ipaddr.isValid(bare) && ipaddr.process(bare).range() === "loopback");
}

/** Unless told otherwise, nginx adds no header and speaks HTTP/1.0. Its manual's lines for WebSockets mark every request. */
export function isProxied({ headers, httpVersion }: IncomingMessage): boolean {
  return (
    FORWARDING_HEADERS.some((name) => name in headers) ||
    httpVersion === "1.0" ||
    headers.connection?.toLowerCase() === "upgrade"
  );
}

/** The client's address, as told by a proxy that writes no X-Forwarded-For. */
export function otherForwardedAddress({ headers }: IncomingMessage): string | undefined {
  if (headers["x-forwarded-for"]) return undefined;
  const lastHop = headers.forwarded?.split(",").at(-1) ?? "";
  return (headers["x-real-ip"] as string | undefined) ?? /\bfor="?([^";\s]+)/i.exec(lastHop)?.[1];
}

/** The name in `HOST`, `HOST:PORT` or `HOST/PATH`, in lower case; empty if there is none. */
export function hostNameOf(address: string): string {
  return parsedUrl(`http://${address}`)?.hostname ?? "";
}

/** Clients put a scheme before a public address, so with one of its own nobody could connect. */
export function checkAddress(what: string, address: string): void {
  if (address.includes("://") || !hostNameOf(address))
    throw new RangeError(
      `the ${what} must be HOST, HOST:PORT or HOST/PATH, with no scheme; got "${address}"`,
    );
}

export function parsedUrl(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}

/** Whether anyone but this machine can reach the server. */
export class Exposure {
  #isExposed: boolean;

  constructor(bySettings: boolean) {
    this.#isExposed = bySettings;
  }

  get isExposed(): boolean {
    return this.#isExposed;
  }

  /** A player on a page from elsewhere gives away even a proxy or a tunnel that leaves no mark of its own. */
  noteJoin({ headers: { origin } }: IncomingMessage): void {
    const page = parsedUrl(origin ?? "");
    if (page?.protocol.startsWith("http") && !isLoopback(page.hostname)) this.#isExposed = true;
  }

  /** Whether this request may be from another machine. */
  mayBeRemote(request: IncomingMessage): boolean {
    return this.#isExposed || isProxied(request);
  }
}
