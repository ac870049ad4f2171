import type { Grid } from "../map/grid.js";
import type { Directions } from "../map/ground.js";
import { DEFAULT_PROFILE, type MovementProfile } from "../map/profile.js";
import type { Terrain } from "../map/terrain.js";
import type { Point } from "../math/geometry.js";
import type { Leg } from "../movement/leg.js";
import type { Motion } from "../movement/motion.js";
import { Body, type BodyIdentity } from "./body.js";
import { Simulation } from "./simulation.js";

// Recordings store these. Changing a field or its meaning needs a new recording format version.

export interface BodySnapshot extends BodyIdentity {
  readonly motion: Motion;
  readonly profile?: MovementProfile;
  readonly solid?: boolean;
  readonly leg: Leg;
  /** The mover's own numbers. Working them out again from the track would round differently. */
  readonly glide: { readonly at: Point; readonly goal: Point; readonly unitsPerSecond: number };
}

/** With the map, everything that decides a simulation's future. */
export interface Snapshot {
  readonly tick: number;
  readonly bodies: readonly BodySnapshot[];
}

export function takeSnapshot({ tick, bodies }: Simulation): Snapshot {
  return { tick, bodies: bodies.flatMap((body) => (body ? [snapshotOf(body)] : [])) };
}

function snapshotOf({ id, key, name, playerId, profile, solid, motion, leg, mover }: Body): BodySnapshot {
  const [x, y, goalX, goalY, unitsPerSecond] = mover.copyNumbers();
  const glide = { at: { x, y }, goal: { x: goalX, y: goalY }, unitsPerSecond };
  return { id, key, name, playerId, profile, solid, motion, leg: { ...leg }, glide };
}

export function restoreSnapshot(
  grid: Grid,
  terrain: Terrain | undefined,
  { tick, bodies }: Snapshot,
  directions?: Directions,
): Simulation {
  const simulation = new Simulation(grid, tick, terrain, directions);
  for (const saved of bodies) {
    const { profile = DEFAULT_PROFILE } = saved;
    const body = new Body(saved, profile, simulation.grounds.for(profile), saved.motion);
    body.solid = saved.solid ?? false;
    Object.assign(body.leg, saved.leg);
    body.mover.glide(saved.glide.at, saved.glide.goal, saved.glide.unitsPerSecond);
    simulation.insert(body);
  }
  return simulation;
}
