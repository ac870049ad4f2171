export type { GameMap, Portal, Spawn, TileGeometry } from "./map/game-map.js";
export { type Blocker, Grid } from "./map/grid.js";
export { cellLineBlocked, lineBlocked } from "./map/line.js";
export type { MapObject, Properties, PropertyValue } from "./map/map-object.js";
export type { MapPart } from "./map/parts.js";
export { type OpenSides, type Side, Sides } from "./map/sides.js";
export type { Steps } from "./map/steps.js";
export { Terrain, type TerrainKind } from "./map/terrain.js";
export { pixelsToUnits, unitsToPixels } from "./map/tiles.js";
export {
  type Cell,
  cellCenter,
  cellOf,
  distance,
  GRID_SIZE,
  normalize,
  type Point,
} from "./math/geometry.js";
export { type Leg, legPosition } from "./movement/leg.js";
export { MAX_REQUEST_DISTANCE, Mover } from "./movement/mover.js";
export type { PathPacket, PathPoint } from "./movement/path-packet.js";
export { type Failure, REASONS, type Reason, type RefusalReason } from "./movement/reasons.js";
export {
  type Claim,
  PathValidator,
  type Segment,
  type Validation,
  type ValidatorLimits,
} from "./movement/validator.js";
export { World } from "./movement/world.js";
export {
  findPath,
  type PathFailure,
  type PathOptions,
  type PathResult,
  type TerrainOptions,
} from "./pathfinding/find-path.js";
export { planRoute, type RouteOptions, type RouteResult } from "./pathfinding/plan-route.js";
export { smoothPath } from "./pathfinding/smooth.js";
export { JoinErrorCode, LeaveCode, MessageType } from "./protocol/messages.js";
export { decodeMoveReq, encodeMoveReq } from "./protocol/move-req.js";
export { decodePathPacket, encodePathPacket } from "./protocol/path-packet.js";
export { decodeReply, type Reply } from "./protocol/reply.js";
export { PROTOCOL_VERSION } from "./protocol/version.js";
export { TICK_HZ, TICK_MS } from "./time/ticks.js";
