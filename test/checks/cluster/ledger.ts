import { cellCenter, cellOf, type Point, samePlace } from "../../../shared/math/geometry.js";
import { RING } from "./ring.js";

export interface Place extends Point {
  readonly map: string;
}

/** A server's word that an entity came onto one of its maps, or left it. */
export interface Sighting extends Place {
  readonly kind: "enter" | "exit";
  readonly playerId: string;
  readonly sessionId: string;
  readonly process: number;
  /** On the machine's monotonic clock, which all processes share. */
  readonly atMs: number;
}

export interface Audit {
  readonly faults: string[];
  /** By player. */
  readonly present: Map<string, Sighting>;
  readonly crossings: number;
  readonly crossingsBetweenProcesses: number;
  readonly rejoins: number;
}

export function machineNowMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

/** A player must leave before entering again, and enter where they left or where that place's portal leads. */
export function audit(sightings: readonly Sighting[]): Audit {
  const counts = { crossings: 0, crossingsBetweenProcesses: 0, rejoins: 0 };
  const faults: string[] = [];
  const present = new Map<string, Sighting>();
  const lastExits = new Map<string, Sighting>();
  for (const sighting of [...sightings].sort((a, b) => a.atMs - b.atMs)) {
    const { playerId } = sighting;
    const twin = present.get(playerId);
    if (sighting.kind === "exit") {
      if (twin?.sessionId === sighting.sessionId) present.delete(playerId);
      lastExits.set(playerId, sighting);
      continue;
    }
    present.set(playerId, sighting);
    const left = lastExits.get(playerId);
    if (twin) {
      faults.push(`${playerId} was duplicated: on ${twin.map} and on ${sighting.map} at once`);
    } else if (left && isSame(left, sighting)) {
      counts.rejoins++;
    } else if (left && isSame(beyondPortal(left), sighting)) {
      counts.crossings++;
      if (left.process !== sighting.process) counts.crossingsBetweenProcesses++;
    } else if (left) {
      faults.push(`${playerId} was misplaced: left ${describe(left)} and came back on ${describe(sighting)}`);
    }
  }
  return { faults, present, ...counts };
}

function beyondPortal(place: Place): Place | undefined {
  const portal = RING.find(({ name }) => name === place.map)?.portals.find(({ x }) => x === cellOf(place).x);
  return portal?.cell && { map: portal.map, ...cellCenter(portal.cell.x, portal.cell.y) };
}

function isSame(a: Place | undefined, b: Place): boolean {
  return a?.map === b.map && samePlace(a, b);
}

function describe({ map, x, y }: Place): string {
  return `${map} at (${x}, ${y})`;
}
