import { matchMaker } from "@colyseus/core";
import { monitor } from "@colyseus/monitor";
import express, { type ErrorRequestHandler, type Express, type RequestHandler } from "express";
import { packagePath } from "../../rooms/base/package-root.js";
import type { WorldHost } from "../../rooms/world/host.js";
import type { PageFacts } from "../../shared/protocol/page.js";
import type { AddressLimits } from "./addresses.js";
import { healthRoutes } from "./health.js";
import { matchmakingRoute } from "./matchmaking-route.js";
import { createMetrics } from "./metrics.js";
import { type GuardRules, operatorGuard } from "./operator-guard.js";

export interface HttpOptions {
  readonly host: WorldHost;
  readonly addresses: AddressLimits;
  readonly guard: GuardRules;
  readonly artRoutes: RequestHandler;
  readonly addRoutes?: (app: Express) => void | Promise<void>;
}

export async function createHttpApp({
  host,
  addresses,
  guard,
  artRoutes,
  addRoutes,
}: HttpOptions): Promise<Express> {
  const app = express().disable("x-powered-by");
  const operatorsOnly = operatorGuard(guard);
  const metrics = createMetrics(host, addresses);

  const noteJoin: RequestHandler = (request, _response, next) => {
    guard.exposure.noteJoin(request);
    next();
  };
  app.use("/matchmake", noteJoin, openToAllOrigins, matchmakingRoute(addresses, host));
  app.get("/world", openToAllOrigins, (_request, response) => {
    response.json({ entry: host.entries[0] });
  });
  app.use(healthRoutes(host));
  app.use("/metrics", operatorsOnly);
  app.get("/metrics", async (_request, response) => {
    response.type(metrics.contentType).send(await metrics.metrics());
  });
  const figures = ["channel", "instance", "players", "npcs", "tickMs"].map((metadata) => ({ metadata }));
  app.use(
    "/monitor",
    operatorsOnly,
    ignoreBackPressure,
    express.Router().get("/api/room/call", editState),
    monitor({ columns: ["name", ...figures, "roomId", "clients", "maxClients", "processId", "elapsedTime"] }),
  );

  await addRoutes?.(app);
  app.get("/page.json", (request, response) => {
    const asked = [request.query.map].flat().filter((map) => typeof map === "string");
    const missingMaps = asked.filter((map) => !host.membership.directory.knows(map));
    response.json({ maxNameLength: host.limits.maxNameLength, missingMaps } satisfies PageFacts);
  });
  app.use(artRoutes);
  app.use(express.static(packagePath("dist/page")));
  const answerError: ErrorRequestHandler = (err, _request, response, _next) => {
    const status = err.status >= 400 && err.status < 500 ? err.status : 500;
    if (status === 500) host.log.error({ err }, "an HTTP request failed");
    if (response.headersSent) response.end();
    else response.sendStatus(status);
  };
  return app.use(answerError);
}

/** The monitor itself would answer 200 to an edit that a room on another process has refused. */
const editState: RequestHandler = async ({ query: { roomId, method, args } }, response, next) => {
  const isEdit = method === "_editStateProperty" || method === "_deleteStateProperty";
  if (!isEdit || matchMaker.getLocalRoomById(String(roomId))) return next();
  const answer = await matchMaker.remoteRoomCall(String(roomId), method, JSON.parse(String(args)));
  response.status(answer?.refused ? 400 : 200).json(answer ?? {});
};

/** The monitor writes each answer in one piece, and never ends one for which `write` returned false. */
const ignoreBackPressure: RequestHandler = (_request, response, next) => {
  const { write } = response;
  response.write = (...args: unknown[]): boolean => {
    Reflect.apply(write, response, args);
    return true;
  };
  next();
};

/** A game's page is usually served from elsewhere. The SDK sends credentials, so `*` would not do. */
const openToAllOrigins: RequestHandler = (request, response, next) => {
  const { controller } = matchMaker;
  const headers = new Headers(request.headers.origin ? { origin: request.headers.origin } : {});
  response.set({ ...controller.DEFAULT_CORS_HEADERS, ...controller.getCorsHeaders(headers), Vary: "Origin" });
  if (request.method === "OPTIONS") response.sendStatus(204);
  else next();
};
