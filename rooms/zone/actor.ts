import type { Client } from "@colyseus/core";
import type { TerrainSpeeds } from "../../shared/map/profile.js";
import type { Cell, Point } from "../../shared/math/geometry.js";
import type { FaceOptions } from "../../shared/movement/facing.js";
import type { RefusalReason } from "../../shared/movement/reasons.js";
import type { PathOptions } from "../../shared/pathfinding/find-path.js";
import type { RequestName } from "../../shared/simulation/requests.js";
import type { Entity } from "../replication/state.js";
import type { ShotOf, ShotOptions } from "../shots/shot.js";

/** A player or an NPC, as a game sees it. Once it has left the map, its methods do nothing. */
export interface Actor<E extends Entity = Entity> {
  /** Its key in `state.entities`. A player's is its `sessionId`. */
  readonly id: string;
  /** Its replicated fields. The leg's are Truestep's to write; the others are the game's. */
  readonly entity: E;
  readonly isPlayer: boolean;
  /** `account:…` or `guest:…`: the same on every map and visit. NPCs and nameless guests have none. */
  readonly playerId: string | undefined;
  /** A player's latest connection. */
  readonly client: Client | undefined;
  /** Whether it is still on this map. */
  readonly present: boolean;
  /** In units, at the latest finished tick. */
  readonly position: Point;
  readonly cell: Cell;
  /** Whether it has somewhere left to go. */
  readonly moving: boolean;
  /** Units a second. */
  readonly speed: number;
  readonly rooted: boolean;
  /** False while it is rooted, pushed, dashing, travelling or without speed. Check it before a `walkTo` that a client asks for. */
  readonly canMove: boolean;
  /** The unit vector of its latest motion, kept while it stands. */
  readonly heading: Point;
  /** The unit vector in which it looks. It follows its own walking, and no push turns it. */
  readonly facing: Point;
  /** Turns it until it next walks, or with `hold` until `face(undefined)`. */
  face(direction: Point | undefined, options?: FaceOptions): void;
  /** Where its route ends, while it has one. */
  readonly destination: Point | undefined;
  /** The name of the terrain under it, if any. */
  readonly terrain: string | undefined;
  /** Half the side of its square body, in units. */
  readonly radius: number;
  /** The factor on its speed that its client has picked. */
  readonly pace: number;
  /** Whom it follows. */
  readonly following: Actor<E> | undefined;
  /** Whether it has reached whom it follows, and is still within range with a clear line. */
  readonly inRange: boolean;
  readonly solid: boolean;
  /** Nobody walks, dashes or is pushed into a cell that a solid actor holds. While it is hidden it holds none. */
  setSolid(solid: boolean): void;
  readonly hidden: boolean;
  /** While it is hidden, no client but its own and its watchers' is sent anything about it. */
  setHidden(hidden: boolean): void;
  /** This player sees the actor anywhere on the map, hidden or not, until `unwatch` or until either leaves. */
  watch(actor: Actor): void;
  unwatch(actor: Actor): void;
  /** How far it sees, in units, if it has been given a sight. */
  readonly sight: number | undefined;
  readonly team: string | undefined;
  /**
   * From now on a player is sent only their team, and those whom they or a team mate can see. Up to 512 units.
   * `undefined` returns to the nine blocks. An NPC with a sight and a team is a ward.
   */
  setSight(range: number | undefined): void;
  /** Whether someone at the point would be in its own sight, or within 512 units if it has none: for a monster's aim. */
  canSee(point: Point): boolean;
  /** Team mates with a sight share it, anywhere on the map. */
  setTeam(name: string | undefined): void;
  /** This player is sent what the actor would be, and the actor itself, until `undefined` or until either leaves. */
  viewFrom(actor: Actor | undefined): void;
  /** The game's own JSON for a player, frozen. `undefined` until the first `setData`. */
  readonly data: unknown;
  /** Replaces a player's data. Throws, and changes nothing, if it is not JSON or has more than 64 KiB. */
  setData(json: unknown): void;
  /** Resolves when a player's data and position are stored, and rejects if that cannot be confirmed. */
  save(): Promise<void>;
  /** The rest of its route is walked at the new speed. 0 ends the route. */
  setSpeed(unitsPerSecond: number): void;
  /** Its own factors by the terrain's name, in place of its earlier ones. If it now stands in a wall, it is moved out. */
  setTerrainSpeeds(speeds: TerrainSpeeds): void;
  /** From 0 to 16. If the body does not fit where it stands, it is moved to where it does. */
  setRadius(radius: number): void;
  /** The highest pace that its client may pick. 1 at first. */
  setMaxPace(maxPace: number): void;
  /** Lets its client dash, or with `undefined` no longer. */
  allowDash(options: DashOptions | undefined): void;
  /** Lets it fire shots of this kind, or with `undefined` no longer. */
  allowShot(kind: string, options: ShotOptions | undefined): void;
  /** Fires from where it is, for monsters and traps. False if it has no such shot, or the cooldown is running. */
  shoot(kind: string, direction: Point): boolean;
  /** Knockback: straight, ending at a wall. Its client's requests are void meanwhile. */
  push(offset: Point, durationMs: number): void;
  stop(): void;
  /**
   * Stops it, and refuses its player's requests until `unroot`. The game can still move it. With a duration it also
   * ends by itself, and until then lasts through travel, logout and a second login.
   */
  root(durationMs?: number): void;
  unroot(): void;
  /** Throws if the position is in or on a wall. With steps it ends on the cell's centre, or the nearest that it can hold. */
  teleport(to: Point): void;
  /** Walks to the cell of `to`, or the nearest reachable one. Returns false if no route was found. */
  walkTo(to: Point, options?: WalkToOptions): boolean;
  /** Goes after another actor and stays within range of it, until another movement call or `onGiveUp`. */
  follow(target: Actor, options?: FollowOptions): void;
}

export type Shot<A = Actor> = ShotOf<A>;

export interface FollowOptions {
  /** In units, from centre to centre. By default, one cell more than their two radii. */
  readonly range?: number;
  /** It gives up when the target is farther than this, in a straight line. No limit by default. */
  readonly giveUpDistance?: number;
}

/** Why a player leaves a map. */
export type ExitReason = "travel" | "left" | "replaced" | "kicked" | "lost" | "closing";

export interface WalkToOptions extends PathOptions {
  /** Ends on the point itself, and not on its cell's centre, if the actor fits there. */
  readonly exact?: boolean;
}

export interface DashOptions {
  /** In units. */
  readonly distance: number;
  readonly durationMs: number;
  /** From the start of one dash to the start of the next. */
  readonly cooldownMs: number;
}

export interface Refusal {
  readonly request: RequestName;
  readonly reason: RefusalReason;
  /** The game had just moved, stopped or slowed the player or changed cells, or the server had paused. */
  readonly excused: boolean;
  /** This request, or one just before it, came after its start tick, as honest ones do after a stall. */
  readonly late: boolean;
}
