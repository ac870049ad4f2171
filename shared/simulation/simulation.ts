import type { Grid } from "../map/grid.js";
import { type Directions, Grounds } from "../map/ground.js";
import { DEFAULT_PROFILE } from "../map/profile.js";
import type { Terrain } from "../map/terrain.js";
import { type Cell, type Point, samePlace } from "../math/geometry.js";
import { type Bump, cutShort } from "../movement/bump.js";
import { keepUntil, type Motion, withTrack } from "../movement/motion.js";
import { failure } from "../movement/reasons.js";
import { walksAlike } from "../movement/retime.js";
import { allowanceCap, indexAfter, lastWaypoint } from "../movement/track.js";
import { World } from "../movement/world.js";
import { MessageType } from "../protocol/messages.js";
import { TICK_SECONDS } from "../time/ticks.js";
import { Body } from "./body.js";
import type {
  AddCommand,
  BodyCommand,
  CellsCommand,
  Command,
  MotionCommand,
  RequestCommand,
} from "./commands.js";
import { closingEffect, type Disturbed, Doors } from "./doors.js";
import { motionAfter } from "./game-commands.js";
import { type Judgement, REQUEST_KINDS } from "./requests.js";
import { boxAround, passesNear, RouteBoxes } from "./route-boxes.js";
import { type Blocked, Solids } from "./solids.js";

/** Hears every input in order. Feeding the same to a copy of the simulation gives the same positions. */
export interface Journal {
  /** Called before the command is carried out. */
  command(command: Command): void;
  /** Called when a tick has finished. */
  stepped(): void;
}

/** Another map to go on with. */
export interface MapChange {
  readonly grounds: Grounds;
  readonly doors: Doors;
  /** By id, where to put those who do not fit where they are. */
  readonly moves: ReadonlyMap<number, Point>;
}

const NEVER = Number.POSITIVE_INFINITY;
const NOBODY: readonly number[] = [];

/** One map's movement rules: no sockets, no clock and no randomness. */
export class Simulation {
  grounds: Grounds;
  doors = new Doors();
  /** For an owner who puts off stepping while it is at rest. Whatever could end the rest reads the tick first. */
  beforeTickIsRead: (() => void) | undefined;
  journal: Journal | undefined;
  /** By id, with holes. */
  readonly bodies: (Body | undefined)[] = [];
  /** Bodies with a new leg, perhaps more than once. Whoever steps the simulation empties it. */
  readonly newLegs: Body[] = [];
  /** Bodies that reached the end of their track in the latest tick. */
  readonly arrivals: Body[] = [];
  /** Bodies whose dash began with the latest tick. */
  readonly dashes: Body[] = [];
  /** Those whom a solid body stopped in the latest tick. */
  readonly blocked: Blocked[] = [];
  /** None until a body is solid, so that other maps pay nothing for it. */
  solids: Solids | undefined;
  readonly world = new World();
  /** By id, the tick at which the body reaches its next waypoint. Scanning it touches no objects. */
  readonly #wakeTicks: number[] = [];
  readonly #routeBoxes = new RouteBoxes();
  readonly #aboutToDash = new Set<Body>();
  #tick: number;
  #atRest = false;

  constructor(grid: Grid, tick = 0, terrain?: Terrain, directions?: Directions) {
    this.grounds = new Grounds(grid, terrain, directions);
    this.#tick = tick;
  }

  /** The latest finished tick. */
  get tick(): number {
    this.beforeTickIsRead?.();
    return this.#tick;
  }

  set tick(tick: number) {
    this.#tick = tick;
  }

  get grid(): Grid {
    return this.grounds.grid;
  }

  /** Whether nothing happened in the latest tick, and nothing will until the next command. */
  get atRest(): boolean {
    return this.#atRest;
  }

  /** Returns the ids that moved. */
  step(): readonly number[] {
    if (this.#atRest) {
      this.#tick++;
      this.journal?.stepped();
      return NOBODY;
    }
    if (this.solids) this.blocked.length = 0;
    this.solids?.stopBlocked(this.#tick);
    const moved = this.world.stepAll(TICK_SECONDS);
    const tick = ++this.#tick;
    const wakeTicks = this.#wakeTicks;
    this.arrivals.length = 0;
    this.dashes.length = 0;
    if (this.#aboutToDash.size > 0) this.#noteDashes();
    for (let id = 0; id < wakeTicks.length; id++) {
      if (wakeTicks[id] > tick) continue;
      const body = this.#body(id);
      const legChanged = this.#beginLeg(body);
      if (!legChanged && wakeTicks[id] === NEVER && body.arrives && !endsInDashOrPush(body.motion))
        this.arrivals.push(body);
    }
    this.#atRest =
      moved.length +
        this.arrivals.length +
        this.dashes.length +
        this.blocked.length +
        this.#aboutToDash.size ===
        0 && wakeTicks.every((wakeTick) => wakeTick === NEVER);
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
    const { at, speed, profile = DEFAULT_PROFILE, lastDashTick } = command;
    const start = {
      x: at.x,
      y: at.y,
      tick: this.tick,
      allowance: Math.min(command.allowance, allowanceCap(speed)),
    };
    const track = [start];
    const motion = withTrack({ track, speed, rooted: false, lastPathId: null, lastDashTick }, track);
    const body = new Body(command, profile, this.grounds.for(profile), motion);
    this.insert(body);
    if (command.solid) this.#setSolid(body, true);
    return body;
  }

  /** Takes in a body whose mover is already on its current leg, as a restored snapshot's is. */
  insert(body: Body): void {
    this.world.add(body.id, body.mover);
    while (this.bodies.length <= body.id) {
      this.bodies.push(undefined);
      this.#wakeTicks.push(NEVER);
    }
    if (body.solid) this.#startSolids();
    this.bodies[body.id] = body;
    this.solids?.add(body, this.tick);
    this.#routeBoxes.set(body.id, body.motion.track, body.ground.bodyRadius);
    this.#scheduleWake(body);
    const { dashOrPush } = body.motion;
    if (dashOrPush?.kind === "dash" && dashOrPush.startTick >= this.tick) this.#aboutToDash.add(body);
  }

  request(command: RequestCommand): Judgement {
    this.journal?.command(command);
    const body = this.#body(command.id);
    const { ground, motion } = body;
    const { type, payload, timed } = command;
    const judgement = REQUEST_KINDS[type].judge({ ground, motion, now: body.now(this.tick), timed }, payload);
    if (!judgement.admission.ok) return judgement;
    if (command.stale) return { ...judgement, admission: failure("Discontinuous") };

    const next = judgement.admission.motion;
    this.#atRest = false;
    if (type !== MessageType.Pace) body.arrives = true;
    if (next.dashOrPush !== motion.dashOrPush) this.#aboutToDash.add(body);
    // A request that starts later leaves the current leg true until then, so observers hear nothing yet.
    this.#setMotion(body, next, judgement.startTick <= this.tick);
    return judgement;
  }

  /** Carries out one of the game's own calls. */
  control(command: BodyCommand): void {
    this.journal?.command(command);
    const body = this.#body(command.id);
    if (command.op === "remove") {
      this.world.remove(body.id);
      this.bodies[body.id] = undefined;
      this.#wakeTicks[body.id] = NEVER;
      this.#routeBoxes.delete(body.id);
      this.#aboutToDash.delete(body);
      this.solids?.remove(body);
    } else if (command.op === "solid") this.#setSolid(body, command.solid);
    else this.#move(body, command);
  }

  /** Routes that now touch a wall stop. The journal is not told: a recording goes on from a new snapshot. */
  changeMap({ grounds, doors, moves }: MapChange): void {
    this.grounds = grounds;
    this.doors = doors;
    this.solids = undefined;
    this.blocked.length = 0;
    const bodies = this.bodies.filter((body) => body !== undefined);
    // Those who stay take their cells again first.
    const solid = bodies.filter((body) => body.solid).sort((a, b) => +moves.has(a.id) - +moves.has(b.id));
    for (const body of bodies) {
      body.solid = false;
      this.#move(body, { op: "profile", id: body.id, profile: body.profile, to: moves.get(body.id) });
    }
    for (const body of solid) this.#setSolid(body, true);
  }

  /** The bodies that stand on or beside the cells, or are going to pass there; perhaps a few more. */
  bodiesNear(cells: readonly Cell[]): Body[] {
    const box = boxAround(cells);
    return this.#routeBoxes
      .idsMeeting(box)
      .map((id) => this.#body(id))
      .filter(({ motion, ground }) => passesNear(motion.track, ground.bodyRadius, box));
  }

  setCells(command: CellsCommand): Disturbed {
    this.journal?.command(command);
    // Read before the cells change, or someone on a closing cell's edge would count as off by rounding.
    const near = (command.blocked ? this.bodiesNear(command.cells) : []).map((body) => ({
      body,
      now: body.now(this.tick),
    }));
    const changed = command.cells.filter(({ x, y }) => this.grid.setBlocked(x, y, command.blocked));
    for (const cell of changed) this.doors.note(cell, command.blocked);
    const disturbed: Disturbed = { stopped: [], pushed: [], cutShort: [] };
    if (changed.length === 0) return disturbed;

    const justClosed = new Set(changed.map(({ x, y }) => `${x},${y}`));
    const canCross = ({ x, y }: Cell): boolean => justClosed.has(`${x},${y}`);
    for (const { body, now } of near) {
      const refuge = command.ownRefuges?.find(({ id }) => id === body.id)?.at ?? command.refuge;
      const effect = closingEffect(body, now, canCross, refuge);
      if (!effect) continue;
      if (lastWaypoint(body.motion.track).tick > now.tick) disturbed.cutShort.push(body);
      body.arrives = false;
      this.#setMotion(body, effect.motion, true, effect.isPlaced);
      (effect.isPlaced ? disturbed.pushed : disturbed.stopped).push(body);
    }
    return disturbed;
  }

  #body(id: number): Body {
    const body = this.bodies[id];
    if (!body) throw new RangeError(`no entity has the id ${id}`);
    return body;
  }

  #move(body: Body, command: MotionCommand): void {
    const now = body.now(this.tick);
    if (command.op === "profile") {
      const before = body.ground;
      body.setProfile(command.profile, this.grounds.for(command.profile));
      this.#routeBoxes.set(body.id, body.motion.track, body.ground.bodyRadius);
      this.solids?.legBegan(body, this.tick);
      // Timing it anew would round differently, and correct the client for nothing.
      if (!command.to && walksAlike([now, ...body.ahead(this.tick)], before, body.ground)) return;
    }
    const motion = motionAfter(command, body, now);
    const { op } = command;
    const endsElsewhere = !samePlace(lastWaypoint(motion.track), lastWaypoint(body.motion.track));
    if (op === "route" || op === "walk") body.arrives = true;
    else if (op === "stop" || (op === "root" && command.rooted) || endsElsewhere) body.arrives = false;
    this.#setMotion(body, motion, true, op === "teleport" || (op === "profile" && command.to !== undefined));
  }

  #startSolids(): Solids {
    if (this.solids) return this.solids;
    const stopAt = (body: Body, bump: Bump, by: Body): void => {
      const kept = keepUntil(body.ground, body.motion, body.now(this.#tick), this.#tick);
      body.arrives = false;
      this.#takeMotion(body, cutShort(body.motion, kept, bump), true);
      this.blocked.push({ ...bump, body, by });
    };
    this.solids = new Solids({ bodies: this.bodies, stopAt });
    for (const body of this.bodies) if (body) this.solids.add(body, this.tick);
    return this.solids;
  }

  #setSolid(body: Body, solid: boolean): void {
    const solids = this.#startSolids();
    body.solid = solid;
    this.#setMotion(body, body.motion, true, true);
    solids.legBegan(body, this.tick);
  }

  #setMotion(body: Body, motion: Motion, startsNow: boolean, isPlaced = false): void {
    const admitted = this.solids?.admit(body, motion, this.#tick, isPlaced) ?? motion;
    this.#takeMotion(body, admitted, startsNow || admitted !== motion);
  }

  #takeMotion(body: Body, motion: Motion, startsNow: boolean): void {
    const sameTrack = motion.track === body.motion.track;
    body.motion = motion;
    if (sameTrack) return;
    this.#routeBoxes.set(body.id, motion.track, body.ground.bodyRadius);
    if (startsNow) this.#beginLeg(body);
    else this.#scheduleWake(body);
  }

  #noteDashes(): void {
    for (const body of this.#aboutToDash) {
      const { dashOrPush } = body.motion;
      if (dashOrPush?.kind === "dash" && dashOrPush.startTick >= this.tick) continue;
      this.#aboutToDash.delete(body);
      // Otherwise the game has called it off before it began.
      if (dashOrPush?.kind === "dash" && dashOrPush.startTick === this.tick - 1) this.dashes.push(body);
    }
  }

  #beginLeg(body: Body): boolean {
    const changed = body.beginLeg(this.tick);
    if (changed) this.newLegs.push(body);
    this.solids?.legBegan(body, this.#tick);
    this.#scheduleWake(body);
    return changed;
  }

  #scheduleWake({ id, motion: { track } }: Body): void {
    const next = indexAfter(track, this.tick);
    this.#atRest = false;
    this.#wakeTicks[id] = next < track.length ? track[next].tick : NEVER;
  }
}

/** The end of a dash or push is no arrival. */
function endsInDashOrPush({ track, dashOrPush }: Motion): boolean {
  return dashOrPush !== undefined && track[track.length - 1].tick <= dashOrPush.endTick;
}
