import type { Point } from "../../shared/math/geometry.js";
import { indexAfter, type Track } from "../../shared/movement/track.js";

/**
 * A point that is moved from one candidate to the next. Most are turned down, and each would be garbage. It is no
 * class: a function that is given both that and plain points boxes every coordinate that it reads.
 */
export interface Probe {
  x: number;
  y: number;
}

export function newProbe(): Probe {
  const probe = { x: 0.5, y: 0.5 };
  // The first write to any point discards the compiled code that reads points, so it comes before there is any.
  moveAlong(probe, probe, probe, 1);
  return probe;
}

/** As `along`. */
export function moveAlong(probe: Probe, from: Point, direction: Point, units: number): void {
  probe.x = from.x + direction.x * units;
  probe.y = from.y + direction.y * units;
}

/** To where `waypointAt` says. */
export function moveOnTrack(probe: Probe, track: Track, tick: number): void {
  const index = indexAfter(track, tick);
  const from = track[Math.max(index - 1, 0)];
  const to = track[Math.min(index, track.length - 1)];
  const fraction = from === to ? 0 : (tick - from.tick) / (to.tick - from.tick);
  probe.x = from.x + (to.x - from.x) * fraction;
  probe.y = from.y + (to.y - from.y) * fraction;
}

/** For the candidate that is taken. */
export function pointAt({ x, y }: Probe): Point {
  return { x, y };
}
