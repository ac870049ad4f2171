import type { Grid } from "../../../shared/map/grid.js";
import { cellLineBlocked } from "../../../shared/map/line.js";
import { type Cell, cellCenter, distance, GRID_SIZE, samePlace } from "../../../shared/math/geometry.js";
import { CLAIM_HORIZON_MS, segmentsOf } from "../../../shared/movement/claim-rule.js";
import { timeClaim } from "../../../shared/movement/claims.js";
import type { PathPacket } from "../../../shared/movement/path-packet.js";
import { lastWaypoint } from "../../../shared/movement/track.js";
import { PathValidator } from "../../../shared/movement/validator.js";
import { planRoute } from "../../../shared/pathfinding/plan-route.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { encodePathPacket } from "../../../shared/protocol/path-packet.js";
import { Simulation } from "../../../shared/simulation/simulation.js";
import { TICK_MS } from "../../../shared/time/ticks.js";

const UNITS_PER_SECOND = 32;
const ARRIVED_UNITS = 1e-6;
const WALKER_ID = 0;

/**
 * Sends a route, claim by claim, through the validator and a room's simulation, and walks it to its end.
 * Gives what went wrong, if anything did. The walker starts with no allowance, which is the hardest case.
 */
export function faultWalking(grid: Grid, corners: readonly Cell[]): string | undefined {
  const speed = UNITS_PER_SECOND;
  const validator = new PathValidator(grid, speed / GRID_SIZE, { horizonMs: CLAIM_HORIZON_MS });
  const room = new Simulation(grid);
  const at = cellCenter(corners[0].x, corners[0].y);
  const body = room.add({ op: "add", id: WALKER_ID, key: "walker", name: "Walker", at, speed, allowance: 0 });

  for (let rest = corners, pathId = 1; rest.length > 1; pathId++) {
    if (pathId > grid.cells.length) return "the claims never reach the goal";
    const packet = timeClaim(grid, { start: body.now(room.tick), corners: rest, speed, pathId });
    if (!packet) return `claim ${pathId} could not be timed`;

    const claim = { sentAtMs: packet.startTick * TICK_MS, segments: segmentsOf(packet) };
    const validation = validator.validate(claim, room.tick * TICK_MS);
    if (!validation.ok) return `the validator refused claim ${pathId}: ${validation.reason}`;

    const { admission } = room.request({
      op: "request",
      id: WALKER_ID,
      type: MessageType.PathClaim,
      payload: encodePathPacket(packet),
      timed: true,
      stale: false,
    });
    if (!admission.ok) return `the room refused claim ${pathId}: ${admission.reason}`;

    const endTick = lastWaypoint(body.motion.track).tick;
    while (room.tick < endTick) room.step();
    room.newLegs.length = 0;

    rest = routeAfter(grid, rest, packet);
    if (rest.length === 0) return `no route leads on from claim ${pathId}`;
    if (distance(body.mover.pos, cellCenter(rest[0].x, rest[0].y)) > ARRIVED_UNITS) {
      return `claim ${pathId} did not bring the walker to its last point`;
    }
  }
  return undefined;
}

/** A claim that was cut in the middle of a leg can end out of the next corner's sight. */
function routeAfter(grid: Grid, corners: readonly Cell[], { points }: PathPacket): Cell[] {
  const { x, y } = points[points.length - 1];
  const end = { x, y };
  const ahead = corners.slice(points.length - 1);
  if (samePlace(end, ahead[0])) return ahead;
  if (!cellLineBlocked(grid, end, ahead[0])) return [end, ...ahead];
  const route = planRoute(grid, end, ahead[ahead.length - 1]);
  return route.ok && samePlace(route.corners[route.corners.length - 1], ahead[ahead.length - 1])
    ? route.corners
    : [];
}
