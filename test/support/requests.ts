import { cellOf, distance, GRID_SIZE, type Point } from "../../shared/math/geometry.js";
import { pick, type Random } from "../../shared/math/random.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { encodeMoveReq } from "../../shared/protocol/move-req.js";
import { encodePathPacket } from "../../shared/protocol/path-packet.js";
import { encodeDash, encodePace, encodeRoute } from "../../shared/protocol/timed-requests.js";
import type { Body } from "../../shared/simulation/body.js";
import type { RequestCommand } from "../../shared/simulation/commands.js";
import { REQUEST_TYPES, type RequestType } from "../../shared/simulation/requests.js";
import { TICK_MS, TICK_SECONDS } from "../../shared/time/ticks.js";
import { mutate, ODD_NUMBERS } from "../checks/abuse/hostile-bytes.js";

const START_TICKS = [0, 0, 0, 0, 1, 1, 2, 5, 10, 11, 300, -1, -3, -10, -40, -41];
const PACES = [0.1, 0.35, 1, 1, 1.75, 3, 100, 0, -2];
const SPOILT_SHARE = 0.08;

/** A request near the edge of what is allowed, so that many are accepted. Now and then it is badly formed. */
export function randomRequest(
  { id, mover, ground, motion }: Body,
  tick: number,
  random: Random,
  type: RequestType = pick(REQUEST_TYPES, random),
): RequestCommand {
  const between = (low: number, high: number): number => low + Math.floor(random() * (high - low + 1));
  const rarelyOdd = (usual: number): number => (random() < 0.02 ? pick(ODD_NUMBERS, random) : usual);
  const startTick = Math.max(0, tick + pick(START_TICKS, random));
  const coordinate = (from: number): number => {
    const gridLine = Math.round(from / GRID_SIZE + between(-2, 2)) * GRID_SIZE;
    const byWall = gridLine + pick([-1, 1], random) * (ground.radius + pick([0, 1e-13, 1e-9, 1e-6], random));
    const anywhere = from + (random() - 0.5) * 40;
    return rarelyOdd(pick([anywhere, anywhere, from, gridLine + GRID_SIZE / 2, byWall], random));
  };
  const near = ({ x, y }: Point): Point => ({ x: coordinate(x), y: coordinate(y) });

  const payloads: Record<RequestType, () => Uint8Array> = {
    [MessageType.MoveReq]: () => encodeMoveReq(near(mover.pos), startTick * TICK_MS),
    [MessageType.FarMoveReq]: () => encodeMoveReq(near(near(near(mover.pos))), startTick * TICK_MS),
    [MessageType.PathClaim]() {
      const { x, y } = cellOf(mover.pos);
      const points = [{ x: x + between(-1, 1), y: y + between(-1, 1), tick: pick([0, 0, 0, 3, 30], random) }];
      const unitsPerTick = motion.speed * TICK_SECONDS * pick([0.3, 1, 1, 1, 1.5, 2.5], random);
      for (let left = between(1, 4); left > 0; left--) {
        const from = points[points.length - 1];
        const to = { x: from.x + between(-2, 2), y: from.y + between(-2, 2) };
        const ticks = Math.ceil(((distance(from, to) - random() * 0.75) * GRID_SIZE) / unitsPerTick);
        points.push({ ...to, tick: from.tick + Math.min(Math.max(1, ticks), 1000) });
      }
      const pathId = (motion.lastPathId ?? 0) + (random() < 0.05 ? 0 : 1);
      const packet = { pathId, mapVersion: ground.grid.version, startTick, points };
      // A step that is overdue is taken in one tick, which drains the allowance.
      const overdue = {
        startTick: Math.max(0, tick - 39),
        points: [
          { x, y, tick: 0 },
          { ...points[0], tick: 40 },
        ],
      };
      return encodePathPacket(random() < 0.4 ? { ...packet, ...overdue } : packet);
    },
    [MessageType.RouteClaim]() {
      const corners = [near(mover.pos)];
      for (let left = between(0, 3); left > 0; left--) corners.push(near(corners[corners.length - 1]));
      return encodeRoute({ startTick, corners });
    },
    [MessageType.Pace]: () => encodePace({ startTick, pace: rarelyOdd(pick(PACES, random)) }),
    [MessageType.Dash]() {
      const scale = pick([1, 1, 1e-320, 1e-160, 1e300], random);
      const part = (): number => rarelyOdd(pick([-1, 0, 1, random() - 0.5], random) * scale);
      return encodeDash({ startTick, direction: { x: part(), y: part() } });
    },
  };
  const payload = payloads[type]();
  return {
    op: "request",
    id,
    type,
    payload: random() < SPOILT_SHARE ? mutate(payload, random) : payload,
    timed: random() < 0.7,
    stale: random() < 0.03,
  };
}
