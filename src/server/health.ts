import { matchMaker } from "@colyseus/core";
import { Router } from "express";
import type { WorldHost } from "../../rooms/world/host.js";

/** A room that has not finished a tick for this long has stalled. */
const STALL_MS = 2000;
const STORE_PARTS = ["loads", "claims", "saves"] as const;

export interface PartHealth {
  readonly part: (typeof STORE_PARTS)[number] | "matchmaking" | "rooms";
  readonly failing: boolean;
  /** Since the process started. */
  readonly failureCount: number;
}

/** The things that a join needs. */
export function partsOf({ leases: { store }, channels, membership, upkeep }: WorldHost): PartHealth[] {
  const { heartbeat } = membership;
  const { failures } = channels;
  return [
    ...STORE_PARTS.map((part) => ({
      part,
      failing: store.failing.has(part),
      failureCount: store.failureCounts[part],
    })),
    {
      part: "matchmaking",
      failing: heartbeat.failing || upkeep.failing,
      failureCount: heartbeat.failureCount + upkeep.failureCount,
    },
    { part: "rooms", failing: failures.maps.length > 0, failureCount: failures.total },
  ];
}

export function isStoreFailing({ leases }: WorldHost): boolean {
  return leases.saver.failing || leases.store.failing.size > 0;
}

/** `/healthz` says whether to restart the process, and `/readyz` whether to send it players. */
export function healthRoutes(host: WorldHost): Router {
  const router = Router();
  router.get("/healthz", (_request, response) => {
    const status = liveness(host);
    response.status(status === "ok" ? 200 : 503).json({ status, ...details(host) });
  });
  router.get("/readyz", async (_request, response) => {
    // An idle process has not used its store lately. One that is known to fail is being probed already.
    if (readiness(host) === "ok") await host.leases.store.probe();
    const status = readiness(host);
    response.status(status === "ok" ? 200 : 503).json({ status, ...details(host) });
  });
  return router;
}

function liveness(host: WorldHost): "ok" | "stopping" | "stalled" {
  if (matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN) return "stopping";
  return [...host.rooms].some(({ lastTickAtMs }) => host.nowMs() - lastTickAtMs > STALL_MS)
    ? "stalled"
    : "ok";
}

function readiness(host: WorldHost): ReturnType<typeof liveness> | "failing" {
  const status = liveness(host);
  return status === "ok" && (isStoreFailing(host) || partsOf(host).some(({ failing }) => failing))
    ? "failing"
    : status;
}

function details(host: WorldHost): Record<string, string> {
  const failingParts = partsOf(host).filter(({ failing }) => failing);
  return {
    store: isStoreFailing(host) ? "failing" : "ok",
    ...Object.fromEntries(failingParts.map(({ part }) => [part, "failing"])),
  };
}
