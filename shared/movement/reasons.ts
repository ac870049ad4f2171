/** Every verdict on a request. A name's index is its code on the wire, so only ever append. */
export const REASONS = [
  "Ok",
  "ShortPayload",
  "GoalTooFar",
  "BadSpeed",
  "NotFinite",
  "ThroughWall",
  "EmptyPath",
  "BadDuration",
  "TooFast",
  "Discontinuous",
  "TimeOrder",
  "Expired",
  "BadLength",
  "BadChecksum",
  "StalePath",
  "MapVersion",
  "TooLong",
  "RateLimited",
  "OffGrid",
] as const;

export type Reason = (typeof REASONS)[number];
export type RefusalReason = Exclude<Reason, "Ok">;

export interface Failure {
  readonly ok: false;
  readonly reason: RefusalReason;
}

export type Result<Success> = ({ readonly ok: true } & Success) | Failure;

export function failure(reason: RefusalReason): Failure {
  return { ok: false, reason };
}
