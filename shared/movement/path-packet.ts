import type { Cell } from "../math/geometry.js";

export interface PathPoint extends Cell {
  /** Ticks after the packet's `startTick`. */
  readonly tick: number;
}

export interface PathPacket {
  readonly pathId: number;
  readonly mapVersion: number;
  readonly startTick: number;
  readonly points: readonly PathPoint[];
}
