export type { GameMap, Portal, Spawn, TileGeometry } from "./game-map.js";
export { type Cell, cellCenter, cellOf, distance, GRID_SIZE, normalize, type Point } from "./geometry.js";
export { type Blocker, Grid } from "./grid.js";
export { type Leg, legPosition } from "./leg.js";
export { cellLineBlocked, lineBlocked } from "./line.js";
export { MAX_REQUEST_DISTANCE, Mover } from "./mover.js";
export { findPath, type PathFailure, type PathOptions, type PathResult } from "./pathfinding/find-path.js";
export { planRoute, type RouteResult } from "./pathfinding/plan-route.js";
export { smoothPath } from "./pathfinding/smooth.js";
export { type Failure, REASONS, type Reason, type RefusalReason } from "./reasons.js";
export { pixelsToUnits, unitsToPixels } from "./tiles.js";
export { TICK_HZ, TICK_MS } from "./time.js";
export {
  type Claim,
  PathValidator,
  type Segment,
  type Validation,
  type ValidatorLimits,
} from "./validator.js";
export { JoinErrorCode, LeaveCode, MessageType } from "./wire/messages.js";
export { decodeMoveReq, encodeMoveReq } from "./wire/move-req.js";
export { decodePathPacket, encodePathPacket, type PathPacket, type PathPoint } from "./wire/path-packet.js";
export { decodeReply, type Reply } from "./wire/reply.js";
export { World } from "./world.js";
