import { cellCenter, cellOf, type Point, samePlace } from "../../../shared/math/geometry.js";
import { DOOR_COUNT, mapsOfRelease } from "./ring.js";

const MOST_LOST_MS = 5000;
/** A frozen process cannot give up its entities. This is how long it may take to, once it runs again. */
export const MOST_STALE_MS = 2000;
const MAPS = mapsOfRelease(DOOR_COUNT);

export interface Place extends Point {
  readonly map: string;
}

/** Where a server had a player. */
export interface Footprint extends Place {
  readonly playerId: string;
  /** On the machine's monotonic clock, which all processes share. */
  readonly atMs: number;
}

/** A server's word that an entity came onto one of its maps, or left it. */
export interface Sighting extends Footprint {
  readonly kind: "enter" | "exit";
  readonly sessionId: string;
  readonly process: number;
}

/** A process was killed or frozen, so that its players could come back only as they were last saved. */
export interface Halt {
  readonly process: number;
  readonly atMs: number;
  /** Infinite for a kill, and while it is frozen. */
  wokeAtMs: number;
  /** By player: each new position up to then, and those that the process still gave them just after waking. */
  readonly trails: ReadonlyMap<string, Footprint[]>;
}

export interface Audit {
  readonly faults: string[];
  /** By player, without the entities of processes that are halted. */
  readonly present: Map<string, Sighting>;
  crossings: number;
  crossingsBetweenProcesses: number;
  rejoins: number;
  /** Players who came back from a halted process. */
  rescues: number;
  /** Those of them whom that process had saved once more after waking. */
  rescuesAfterWaking: number;
  mostLostMs: number;
  /** The longest that a process, having woken, still had a player who was elsewhere by then. */
  mostStaleMs: number;
}

export function machineNowMs(): number {
  return Number(process.hrtime.bigint() / 1000n) / 1000;
}

/**
 * A player must leave before entering again, and enter where they left or where that place's portal leads.
 * After a halt of their process, they must enter where they were, or were going, shortly before it.
 */
export function audit(
  sightings: readonly Sighting[],
  halts: readonly Halt[] = [],
  nowMs = machineNowMs(),
): Audit {
  const counts = {
    crossings: 0,
    crossingsBetweenProcesses: 0,
    rejoins: 0,
    rescues: 0,
    rescuesAfterWaking: 0,
  };
  const result: Audit = { ...counts, faults: [], present: new Map(), mostLostMs: 0, mostStaleMs: 0 };
  const { faults, present } = result;
  const lastExits = new Map<string, Sighting>();
  /** By session: the entities left behind in a halted process. */
  const stale = new Map<string, { readonly playerId: string; readonly halt: Halt; goneAtMs?: number }>();
  for (const sighting of [...sightings].sort((a, b) => a.atMs - b.atMs)) {
    const { playerId, atMs } = sighting;
    const twin = present.get(playerId);
    if (sighting.kind === "exit") {
      const leftBehind = stale.get(sighting.sessionId);
      if (leftBehind) leftBehind.goneAtMs = atMs;
      else lastExits.set(playerId, sighting);
      if (twin?.sessionId === sighting.sessionId) present.delete(playerId);
      continue;
    }
    present.set(playerId, sighting);
    const left = twin ?? lastExits.get(playerId);
    if (!left) continue;
    const halt = haltAround(halts, left.process, twin ? atMs : left.atMs, atMs);
    if (twin && !halt) {
      faults.push(`${playerId} was duplicated: on ${twin.map} and on ${sighting.map} at once`);
    } else if (!twin && isSame(left, sighting)) {
      result.rejoins++;
    } else if (!twin && isSame(beyondPortal(left), sighting)) {
      result.crossings++;
      if (left.process !== sighting.process) result.crossingsBetweenProcesses++;
    } else if (halt) {
      if (twin) stale.set(twin.sessionId, { playerId, halt });
      auditRescue(result, halt, sighting);
    } else {
      faults.push(`${playerId} was misplaced: left ${describe(left)} and came back on ${describe(sighting)}`);
    }
  }
  for (const { playerId, halt, goneAtMs = nowMs } of stale.values()) {
    const staleMs = goneAtMs - halt.wokeAtMs;
    result.mostStaleMs = Math.max(result.mostStaleMs, staleMs);
    if (staleMs > MOST_STALE_MS) faults.push(`${playerId} was duplicated: a process that woke kept them`);
  }
  for (const [playerId, { process }] of present)
    if (halts.some((halt) => halt.process === process && halt.wokeAtMs > nowMs)) present.delete(playerId);
  return result;
}

/** The halt that may have kept a process from saving, or handing over, a player whom it had until `leftAtMs`. */
function haltAround(
  halts: readonly Halt[],
  process: number,
  leftAtMs: number,
  enteredAtMs: number,
): Halt | undefined {
  return halts.findLast(
    (halt) =>
      halt.process === process &&
      halt.atMs <= enteredAtMs &&
      leftAtMs >= halt.atMs - MOST_LOST_MS &&
      leftAtMs <= halt.wokeAtMs + MOST_STALE_MS,
  );
}

function auditRescue(result: Audit, halt: Halt, entry: Sighting): void {
  const trail = (halt.trails.get(entry.playerId) ?? []).filter(({ atMs }) => atMs < entry.atMs);
  const index = trail.findLastIndex(
    (footprint) => isSame(footprint, entry) || isSame(beyondPortal(footprint), entry),
  );
  if (index < 0) {
    result.faults.push(
      `${entry.playerId} was misplaced: came back on ${describe(entry)}, and had not been there`,
    );
    return;
  }
  // A player who has stood still since being saved has lost nothing.
  const lostMs = halt.atMs - (trail[index + 1]?.atMs ?? halt.atMs);
  if (lostMs > MOST_LOST_MS) result.faults.push(`${entry.playerId} lost ${Math.round(lostMs)} ms of walking`);
  result.mostLostMs = Math.max(result.mostLostMs, lostMs);
  result.rescues++;
  if (trail[index].atMs >= halt.wokeAtMs) result.rescuesAfterWaking++;
}

function beyondPortal(place: Place): Place | undefined {
  const cell = cellOf(place);
  const portal = MAPS.find(({ name }) => name === place.map)?.portals.find(
    ({ x, y, height }) => x === cell.x && cell.y >= y && cell.y < y + height,
  );
  return portal?.cell && { map: portal.map, ...cellCenter(portal.cell.x, portal.cell.y) };
}

export function isSame(a: Place | undefined, b: Place): boolean {
  return a?.map === b.map && samePlace(a, b);
}

function describe({ map, x, y }: Place): string {
  return `${map} at (${x}, ${y})`;
}
