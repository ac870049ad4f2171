import { nearestFreeCell } from "../map/free-cell.js";
import type { Grid } from "../map/grid.js";
import { pointBlocked } from "../map/line.js";
import { type Cell, cellCenter, type Point, samePlace } from "../math/geometry.js";
import type { Motion } from "../movement/admission.js";
import { cornerPoints } from "../movement/claims.js";
import { failure } from "../movement/reasons.js";
import {
  allowanceCap,
  crossesWall,
  indexAfter,
  type Track,
  timeCorners,
  type Waypoint,
} from "../movement/track.js";
import { World } from "../movement/world.js";
import { TICK_SECONDS } from "../time/ticks.js";
import { Body } from "./body.js";
import type { AddCommand, BodyCommand, CellsCommand, Command, RequestCommand } from "./commands.js";
import { type Judgement, REQUEST_KINDS } from "./requests.js";

/** Hears every input in order. Feeding the same to a copy of the simulation gives the same positions. */
export interface Journal {
  /** Called before the command is carried out. */
  command(command: Command): void;
  /** Called when a tick has finished. */
  stepped(): void;
}

/** What closing cells did to the entities. */
export interface Disturbed {
  readonly stopped: Body[];
  readonly pushed: Body[];
}

const NEVER = Number.POSITIVE_INFINITY;

/** One map's movement rules: no sockets, no clock and no randomness. */
export class Simulation {
  readonly grid: Grid;
  /** The latest finished tick. */
  tick: number;
  journal: Journal | undefined;
  /** By id, with holes. */
  readonly bodies: (Body | undefined)[] = [];
  /** Bodies with a new leg, perhaps more than once. Whoever steps the simulation empties it. */
  readonly newLegs: Body[] = [];
  /** Bodies that reached the end of their track in the latest tick. */
  readonly arrivals: Body[] = [];
  readonly world = new World();
  /** By id, the tick at which the body reaches its next waypoint. Scanning it touches no objects. */
  readonly #wakeTicks: number[] = [];

  constructor(grid: Grid, tick = 0) {
    this.grid = grid;
    this.tick = tick;
  }

  /** Returns the ids that moved. */
  step(): readonly number[] {
    const moved = this.world.stepAll(TICK_SECONDS);
    const tick = ++this.tick;
    const wakeTicks = this.#wakeTicks;
    this.arrivals.length = 0;
    for (let id = 0; id < wakeTicks.length; id++) {
      if (wakeTicks[id] > tick) continue;
      const body = this.#body(id);
      const legChanged = this.#beginLeg(body);
      if (!legChanged && wakeTicks[id] === NEVER) this.arrivals.push(body);
    }
    this.journal?.stepped();
    return moved;
  }

  /** The lowest id that no body has. */
  freeId(): number {
    const hole = this.bodies.indexOf(undefined);
    return hole < 0 ? this.bodies.length : hole;
  }

  add(command: AddCommand): Body {
    this.journal?.command(command);
    const { at, speed } = command;
    const start = {
      x: at.x,
      y: at.y,
      tick: this.tick,
      allowance: Math.min(command.allowance, allowanceCap(speed)),
    };
    const body = new Body(command, this.grid, { track: [start], speed, rooted: false, lastPathId: null });
    this.insert(body);
    return body;
  }

  /** Takes in a body whose mover is already on its current leg, as a restored snapshot's is. */
  insert(body: Body): void {
    this.world.add(body.id, body.mover);
    while (this.bodies.length <= body.id) {
      this.bodies.push(undefined);
      this.#wakeTicks.push(NEVER);
    }
    this.bodies[body.id] = body;
    this.#scheduleWake(body);
  }

  request(command: RequestCommand): Judgement {
    this.journal?.command(command);
    const body = this.#body(command.id);
    const judgement = REQUEST_KINDS[command.type].judge(
      { grid: this.grid, motion: body.motion, now: body.now(this.tick), timed: command.timed },
      command.payload,
    );
    if (!judgement.admission.ok) return judgement;
    if (command.stale) return { ...judgement, admission: failure("Discontinuous") };

    body.motion = judgement.admission.motion;
    // A request that starts later leaves the current leg true until then, so observers hear nothing yet.
    if (judgement.startTick > this.tick) this.#scheduleWake(body);
    else this.#beginLeg(body);
    return judgement;
  }

  /** Carries out one of the game's own calls. */
  control(command: BodyCommand): void {
    this.journal?.command(command);
    const body = this.#body(command.id);
    const now = body.now(this.tick);
    const { speed } = body.motion;
    switch (command.op) {
      case "remove":
        this.world.remove(body.id);
        this.bodies[body.id] = undefined;
        this.#wakeTicks[body.id] = NEVER;
        break;
      case "speed":
        this.#follow(body, retime(now, body.ahead(this.tick), command.speed), { speed: command.speed });
        break;
      case "root":
        if (command.rooted) this.#follow(body, [now], { rooted: true });
        else body.motion = { ...body.motion, rooted: false };
        break;
      case "stop":
        this.#follow(body, [now]);
        break;
      case "teleport":
        this.#place(body, command.to);
        break;
      case "walk":
        this.#follow(
          body,
          speed > 0 ? timeCorners(now, cornerPoints(this.grid, now, command.corners), speed) : [now],
        );
        break;
    }
  }

  setCells(command: CellsCommand): Disturbed {
    this.journal?.command(command);
    const { grid } = this;
    // Read before the cells change, or someone on a closing cell's edge would count as off by rounding.
    const standing = command.blocked
      ? this.bodies.flatMap((body) => (body ? [{ body, now: body.now(this.tick) }] : []))
      : [];
    const changed = command.cells.filter(({ x, y }) => grid.setBlocked(x, y, command.blocked));
    const disturbed: Disturbed = { stopped: [], pushed: [] };
    if (changed.length === 0) return disturbed;

    const justClosed = new Set(changed.map(({ x, y }) => `${x},${y}`));
    const canCross = ({ x, y }: Cell): boolean => justClosed.has(`${x},${y}`);
    for (const { body, now } of standing) {
      if (pointBlocked(grid, now)) {
        const cell = nearestFreeCell(grid, now, canCross);
        this.#place(body, cell ? cellCenter(cell.x, cell.y) : command.refuge);
        disturbed.pushed.push(body);
      } else if (crossesWall(grid, [now, ...body.ahead(this.tick)])) {
        this.#follow(body, [now]);
        disturbed.stopped.push(body);
      }
    }
    return disturbed;
  }

  #body(id: number): Body {
    const body = this.bodies[id];
    if (!body) throw new RangeError(`no entity has the id ${id}`);
    return body;
  }

  #place(body: Body, { x, y }: Point): void {
    this.#follow(body, [{ ...body.now(this.tick), x, y }]);
  }

  #follow(body: Body, track: Track, changes?: Partial<Motion>): void {
    body.motion = { ...body.motion, ...changes, track };
    this.#beginLeg(body);
  }

  #beginLeg(body: Body): boolean {
    const changed = body.beginLeg(this.tick);
    if (changed) this.newLegs.push(body);
    this.#scheduleWake(body);
    return changed;
  }

  #scheduleWake({ id, motion: { track } }: Body): void {
    const next = indexAfter(track, this.tick);
    this.#wakeTicks[id] = next < track.length ? track[next].tick : NEVER;
  }
}

/** The rest of a route at a new speed. Waits are dropped, since they were timed for the old one. */
function retime(now: Waypoint, ahead: Track, speed: number): Track {
  const start = { ...now, allowance: Math.min(now.allowance, allowanceCap(speed)) };
  if (speed === 0) return [start];
  const corners = ahead.filter((waypoint, index) => !samePlace(waypoint, ahead[index - 1] ?? now));
  return timeCorners(start, corners, speed);
}
