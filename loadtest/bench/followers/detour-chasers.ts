import * as core from "recast-navigation";
import * as generators from "recast-navigation/generators";
import type { Grid } from "../../../shared/map/grid.js";
import { GRID_SIZE, type Point } from "../../../shared/math/geometry.js";
import { TICK_HZ, TICK_SECONDS } from "../../../shared/time/ticks.js";
import { type Chase, type Chasers, RADIUS, SPEED } from "./chase.js";

interface Vector {
  readonly x: number;
  readonly y: number;
  readonly z: number;
}

interface Agent {
  requestMoveTarget(to: Vector): boolean;
  position(): Vector;
}

/** The package's own declarations import without extensions, which Node's module resolution cannot follow. */
interface Recast {
  init(): Promise<void>;
  generateSoloNavMesh(
    positions: number[],
    indices: number[],
    config: object,
  ): { navMesh?: object; error?: string };
  Crowd: new (
    navMesh: object,
    options: object,
  ) => { addAgent(at: Vector, options: object): Agent; update(seconds: number): void };
}

const { init, generateSoloNavMesh, Crowd } = { ...core, ...generators } as Recast;

/** Detour's `DT_CROWD_SEPARATION`. */
const SEPARATION_ONLY = 4;
const RETARGET_TICKS = TICK_HZ / 4;
const RADIUS_CELLS = RADIUS / GRID_SIZE;

/** DetourCrowd, in cells. Each agent is told where its target is four times a second, a fifth of them each tick. */
export async function detourChasers(grid: Grid, chase: Chase): Promise<Chasers> {
  await init();
  const { positions, indices } = floorOf(grid);
  const mesh = generateSoloNavMesh(positions, indices, { cs: 0.25, ch: 0.25, walkableRadius: 1 });
  if (!mesh.navMesh) throw new Error(`Recast made no mesh of this map: ${mesh.error}`);
  const crowd = new Crowd(mesh.navMesh, { maxAgents: chase.starts.length, maxAgentRadius: RADIUS_CELLS });
  const inCells = ({ x, y }: Point): Vector => ({ x: x / GRID_SIZE, y: 0, z: y / GRID_SIZE });
  const agents = chase.starts.map((at) =>
    crowd.addAgent(inCells(at), {
      radius: RADIUS_CELLS,
      maxSpeed: SPEED / GRID_SIZE,
      maxAcceleration: 40,
      collisionQueryRange: 4 * RADIUS_CELLS,
      separationWeight: 2,
      updateFlags: SEPARATION_ONLY,
    }),
  );
  let tick = 0;
  return {
    tick(): void {
      for (let index = tick++ % RETARGET_TICKS; index < agents.length; index += RETARGET_TICKS)
        agents[index].requestMoveTarget(inCells(chase.targetOf(index).position));
      crowd.update(TICK_SECONDS);
    },
    positions: () =>
      agents.map((agent) => agent.position()).map(({ x, z }) => ({ x: x * GRID_SIZE, y: z * GRID_SIZE })),
  };
}

/** A quad for each run of free cells in a row. */
function floorOf(grid: Grid): { positions: number[]; indices: number[] } {
  const positions: number[] = [];
  const indices: number[] = [];
  for (let y = 0; y < grid.height; y++) {
    for (let x = 0; x < grid.width; x++) {
      const left = x;
      while (!grid.blocked(x, y)) x++;
      if (x === left) continue;
      const first = positions.length / 3;
      positions.push(left, 0, y, left, 0, y + 1, x, 0, y + 1, x, 0, y);
      indices.push(first, first + 1, first + 2, first, first + 2, first + 3);
    }
  }
  return { positions, indices };
}
