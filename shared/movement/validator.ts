import type { Blocker } from "../map/grid.js";
import { cellLineBlocked } from "../map/line.js";
import { type Cell, distance, samePlace } from "../math/geometry.js";
import { type Failure, failure } from "./reasons.js";

/** A stretch walked at constant speed between the centres of two cells. */
export interface Segment {
  readonly from: Cell;
  readonly to: Cell;
  readonly startMs: number;
  readonly durationMs: number;
}

export interface Claim {
  /** Unset is refused; 0 is a time like any other. */
  readonly sentAtMs?: number | null;
  readonly segments: readonly Segment[];
}

export interface ValidatorLimits {
  /** How much farther than its speed allows one segment may go. */
  readonly toleranceCells: number;
  readonly maxAgeMs: number;
  readonly futureSkewMs: number;
  /** How far past now a segment may end. */
  readonly horizonMs: number;
}

export interface TooFast extends Failure {
  readonly reason: "TooFast";
  readonly distanceCells: number;
  readonly durationMs: number;
  readonly allowedCells: number;
}

/** On success, `distance` is in cells. */
export type Validation = { readonly ok: true; readonly distance: number } | TooFast | Failure;

export const DEFAULT_LIMITS: ValidatorLimits = {
  toleranceCells: 0.75,
  maxAgeMs: 2000,
  futureSkewMs: 500,
  horizonMs: 500,
};
const DEFAULT_CELLS_PER_SECOND = 8;

/** Judges one claim alone. That is not enough against cheats: a room adds `admitClaim`. */
export class PathValidator {
  readonly #blocker: Blocker;
  readonly #cellsPerSecond: number;
  readonly #limits: ValidatorLimits;

  /** `maxSpeed` is in cells a second. */
  constructor(blocker: Blocker, maxSpeed = 0, limits: Partial<ValidatorLimits> = {}) {
    this.#blocker = blocker;
    this.#cellsPerSecond = maxSpeed > 0 ? maxSpeed : DEFAULT_CELLS_PER_SECOND;
    this.#limits = {
      toleranceCells: limits.toleranceCells ?? DEFAULT_LIMITS.toleranceCells,
      maxAgeMs: limits.maxAgeMs ?? DEFAULT_LIMITS.maxAgeMs,
      futureSkewMs: limits.futureSkewMs ?? DEFAULT_LIMITS.futureSkewMs,
      horizonMs: limits.horizonMs ?? DEFAULT_LIMITS.horizonMs,
    };
  }

  /** The order of the checks is part of the protocol. Comparisons are written so that NaN fails them. */
  validate({ sentAtMs, segments }: Claim, nowMs: number): Validation {
    const { toleranceCells, maxAgeMs, futureSkewMs, horizonMs } = this.#limits;
    if (segments.length === 0) return failure("EmptyPath");
    if (sentAtMs === undefined || sentAtMs === null) return failure("TimeOrder");
    if (nowMs - sentAtMs > maxAgeMs) return failure("Expired");
    if (!(sentAtMs <= nowMs + futureSkewMs)) return failure("TimeOrder");

    let totalCells = 0;
    let previous: Segment | undefined;
    for (const segment of segments) {
      const { from, to, startMs, durationMs } = segment;
      if (!(durationMs > 0)) return failure("BadDuration");
      if (previous) {
        if (!samePlace(from, previous.to)) return failure("Discontinuous");
        if (startMs !== previous.startMs + previous.durationMs) return failure("TimeOrder");
      } else if (this.#blocker.blocked(from.x, from.y)) {
        return failure("ThroughWall");
      }
      if (!(startMs + durationMs <= nowMs + horizonMs)) return failure("TimeOrder");

      const distanceCells = distance(from, to);
      const allowedCells = this.#cellsPerSecond * (durationMs / 1000) + toleranceCells;
      if (!(distanceCells <= allowedCells)) {
        return { ok: false, reason: "TooFast", distanceCells, durationMs, allowedCells };
      }
      if (cellLineBlocked(this.#blocker, from, to)) return failure("ThroughWall");
      totalCells += distanceCells;
      previous = segment;
    }
    return { ok: true, distance: totalCells };
  }
}
