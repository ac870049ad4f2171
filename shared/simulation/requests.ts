import type { Grid } from "../map/grid.js";
import { type Admission, admitClaim, admitMove, MAX_LEAD_TICKS, type Motion } from "../movement/admission.js";
import type { Waypoint } from "../movement/track.js";
import { MessageType } from "../protocol/messages.js";
import { decodeMoveReq } from "../protocol/move-req.js";
import { decodePathPacket } from "../protocol/path-packet.js";
import { TICK_MS } from "../time/ticks.js";
import type { RequestCommand } from "./commands.js";

export interface Judgement {
  readonly admission: Admission;
  /** What the reply echoes. */
  readonly echo: number;
  /** The tick at which the request asked to take over. */
  readonly wantedTick: number;
  /** The tick at which it does. When the two differ, the client has predicted it wrongly. */
  readonly startTick: number;
}

/** Decodes and judges a request without changing anything. */
export function judgeRequest(
  grid: Grid,
  motion: Motion,
  now: Waypoint,
  { type, payload, timed }: Pick<RequestCommand, "type" | "payload" | "timed">,
): Judgement {
  const { tick } = now;
  if (type === MessageType.MoveReq) {
    const move = decodeMoveReq(payload);
    if (!move.ok) return { admission: move, echo: 0, wantedTick: tick, startTick: tick };
    // A signed 32-bit difference, since the field wraps after 49 days.
    const wantedTick = timed ? tick + Math.floor(((move.clientTimeMs - tick * TICK_MS) | 0) / TICK_MS) : tick;
    const startTick = Math.min(Math.max(wantedTick, tick), tick + MAX_LEAD_TICKS);
    const admission = admitMove(grid, motion, now, move.goal, startTick);
    return { admission, echo: move.clientTimeMs, wantedTick, startTick };
  }
  const claim = decodePathPacket(payload);
  if (!claim.ok) return { admission: claim, echo: 0, wantedTick: tick, startTick: tick };
  const { packet } = claim;
  const wantedTick = packet.startTick + (packet.points[0]?.tick ?? 0);
  const admission = admitClaim(grid, motion, now, packet);
  return { admission, echo: packet.pathId, wantedTick, startTick: Math.max(wantedTick, tick) };
}
