import { createHash, timingSafeEqual } from "node:crypto";
import { isIP } from "node:net";
import type { Request, RequestHandler } from "express";
import { variableOf } from "./environment.js";
import { type Exposure, hostNameOf, isLoopback, parsedUrl } from "./forwarding.js";

const PASSWORD_VARIABLE = variableOf("monitor-password");

export interface GuardRules {
  readonly exposure: Exposure;
  readonly password: string | undefined;
  /** The names that the server goes by, besides IP addresses and localhost. */
  readonly hostNames: readonly string[];
}

/**
 * Guards the monitor and the metrics. The monitor has no authentication of its own, and calls room
 * methods on a GET, so any page open in the operator's browser could otherwise use it.
 */
export function operatorGuard({ exposure, password, hostNames }: GuardRules): RequestHandler {
  return (request, response, next) => {
    const refuse = (status: number, why: string): void =>
      void response.status(status).type("text/plain").send(`${why}\n`);
    if (!password && exposure.mayBeRemote(request)) {
      return refuse(404, `This is off on public addresses until ${PASSWORD_VARIABLE} is set.`);
    }
    const hostName = hostNameOf(request.headers.host ?? "");
    // An attacker can point a name of theirs at this server, but cannot serve a page from its IP address.
    const ours =
      isLoopback(hostName) ||
      (password && (isIP(hostName.replace(/^\[|\]$/g, "")) || hostNames.includes(hostName)));
    if (!ours) return refuse(403, `Other host names need --allow-host and ${PASSWORD_VARIABLE}.`);
    if (isCrossSite(request))
      return refuse(403, "Requests from other sites are refused. Type the address in yourself.");
    if (password && !hasPassword(request, password)) {
      response.set("WWW-Authenticate", 'Basic realm="Truestep", charset="UTF-8"');
      return refuse(401, "A password is needed, with any user name.");
    }
    response.set({ "Content-Security-Policy": "frame-ancestors 'none'", "Cache-Control": "no-store" });
    next();
  };
}

function isCrossSite(request: Request): boolean {
  const { origin, referer, host, "sec-fetch-site": site, "user-agent": agent } = request.headers;
  if (site !== undefined && site !== "same-origin" && site !== "none") return true;
  if ([origin, referer].some((url) => url !== undefined && parsedUrl(url)?.host !== host?.toLowerCase()))
    return true;
  // Over plain HTTP a browser sends no Sec-Fetch-Site, and a page can have it send no Referer either.
  const unproven = site === undefined && referer === undefined && agent?.startsWith("Mozilla/") === true;
  return unproven && request.path !== "/";
}

function hasPassword(request: Request, password: string): boolean {
  const [, scheme = "", credentials = ""] = /^(\S+) (.*)$/.exec(request.headers.authorization ?? "") ?? [];
  const pair = Buffer.from(credentials, "base64");
  // Node reads a header's bytes as Latin-1, so this gives them back as they were sent.
  const given = /^bearer$/i.test(scheme)
    ? Buffer.from(credentials, "latin1")
    : pair.subarray(pair.indexOf(":") + 1);
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  // curl and Prometheus send UTF-8, while `fetch` and Python send Latin-1.
  return [given.toString("utf8"), given.toString("latin1")].some((text) =>
    timingSafeEqual(digest(text), digest(password)),
  );
}
