import { type AuthContext, createAuthContext, matchMaker } from "@colyseus/core";
import express, { type ErrorRequestHandler, type Request, Router } from "express";
import type { WorldHost } from "../../rooms/world/host.js";
import { JoinErrorCode } from "../../shared/protocol/messages.js";
import type { AddressLimits } from "./addresses.js";

/**
 * Colyseus's matchmaking route, in the same words. Its own reads bodies of any size, believes any
 * X-Forwarded-For, and opens every other route of the server to all origins.
 */
export function matchmakingRoute(addresses: AddressLimits, { limits, log }: WorldHost): Router {
  const router = Router();
  router.post(
    "/:method/:roomName",
    (request, response, next) => {
      if (addresses.allowJoin(request)) next();
      else
        response
          .status(JoinErrorCode.TooManyJoins)
          .json(refusal(JoinErrorCode.TooManyJoins, "too many joins from this address"));
    },
    express.json({ limit: limits.maxPayloadBytes }),
    async (request, response) => {
      if (matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN) {
        throw Object.assign(new Error("the server is stopping"), { code: JoinErrorCode.TryAgain });
      }
      const { method, roomName } = request.params as Record<string, string>;
      response.json(
        await matchMaker.controller.invokeMethod(
          method,
          roomName,
          request.body ?? {},
          contextOf(request, addresses),
        ),
      );
    },
  );
  const answerError: ErrorRequestHandler = (error, _request, response, _next) => {
    const code = [error.code, error.status].find((value) => Number.isInteger(value));
    if (code === undefined) {
      // What went wrong inside is for the operator, not for a stranger.
      log.error({ err: error }, "matchmaking failed");
      response.status(500).json(refusal(500, "matchmaking failed on the server"));
    } else {
      response.status(code >= 400 && code < 600 ? code : 500).json(refusal(code, String(error.message)));
    }
  };
  return router.use(answerError);
}

function refusal(code: number, error: string): object {
  return { code, error };
}

function contextOf(request: Request, addresses: AddressLimits): AuthContext {
  const context = createAuthContext({ headers: request.headers as Record<string, string>, req: request });
  context.ip = addresses.addressOf(request);
  return context;
}
