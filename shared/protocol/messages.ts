/** The numeric types of Truestep's byte messages. 0x0200 to 0x02ff are reserved for it. */
export const MessageType = {
  MoveReq: 0x0201,
  MoveResp: 0x0202,
  PathClaim: 0x0203,
  PathResp: 0x0204,
  Ping: 0x0205,
  Pong: 0x0206,
  Hello: 0x0207,
  MapInfo: 0x0208,
  CellChanges: 0x0209,
  MotionAck: 0x020b,
  Transfer: 0x020c,
  TerrainInfo: 0x020d,
  OwnState: 0x020e,
  RouteClaim: 0x020f,
  Pace: 0x0210,
  PaceResp: 0x0211,
  Dash: 0x0212,
  DashResp: 0x0213,
  PongAck: 0x0214,
  ViewTime: 0x0215,
  FarMoveReq: 0x0216,
  SightInfo: 0x0217,
  Shoot: 0x0218,
  ShootResp: 0x0219,
  ShotInfo: 0x021a,
  Shots: 0x021b,
  TakePortal: 0x0220,
  Face: 0x0230,
} as const;

/** The high byte of every type above. */
export const TRUESTEP_TYPES = 0x02;
/** In a Colyseus byte message, the byte before a type that is a little-endian u16. */
export const U16_MARKER = 0xcd;

/** WebSocket close codes with which a room says why it let a client go. */
export const LeaveCode = {
  Replaced: 4101,
  Transferred: 4102,
  Flooding: 4103,
  NotReading: 4104,
  Kicked: 4105,
  OtherVersion: 4106,
} as const;

/** Codes of refused joins. They are HTTP statuses, since matchmaking answers with them. */
export const JoinErrorCode = {
  BadOptions: 400,
  Unauthorized: 401,
  Forbidden: 403,
  Replaced: 409,
  TooManyJoins: 429,
  TryAgain: 503,
} as const;

/** What the server adds to a Colyseus seat, so that a client can tell travel from a reconnection. */
export interface SeatNotes {
  /** The seat is in an instance. */
  readonly inInstance?: boolean;
  /** For a transfer: to another place, or to the same spot in a room that takes over from this one. */
  readonly transfer?: "travel" | "inPlace";
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}
