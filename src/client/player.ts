import type { Room } from "@colyseus/sdk";
import {
  cellOf,
  isFinitePoint,
  normalize,
  type Point,
  samePlace,
  unitVector,
} from "../../shared/math/geometry.js";
import { checkFace, type FaceOptions } from "../../shared/movement/facing.js";
import type { MapInfo } from "../../shared/protocol/map-info.js";
import { ConnectionManager, type ConnectOptions } from "./connection/connection-manager.js";
import type { PlayerEvents, Status } from "./connection/events.js";
import { realPlatform } from "./connection/platform.js";
import { Debug } from "./debug.js";
import type { Eye } from "./interpolation/field-of-view.js";
import type { EntityState, Other } from "./interpolation/others.js";
import { steerIntent } from "./prediction/intent.js";
import { Pursuit } from "./prediction/pursuit.js";
import type { Shot } from "./shots/drawn-shot.js";

const DEFAULT_FOLLOW_RANGE_UNITS = 12;

/** Joins a world. Resolves once the map is here and the clock is set. `Fields` are the game's entity fields. */
export async function connect<Fields = unknown>(options: ConnectOptions): Promise<Player<Fields>> {
  return new Player<Fields>(await ConnectionManager.connect(options, realPlatform));
}

/** The local player. Read its positions on every frame; they are computed for the moment of reading. */
export class Player<Fields = unknown> {
  readonly debug: Debug;
  readonly #connection: ConnectionManager;

  /** @internal */
  constructor(connection: ConnectionManager) {
    this.#connection = connection;
    this.debug = new Debug(connection);
  }

  /** Its key in the state. It changes with travel. */
  get id(): string {
    return this.#connection.session.id;
  }

  get status(): Status {
    return this.#connection.status;
  }

  get map(): MapInfo {
    return this.#connection.session.map as MapInfo;
  }

  /** Where to draw the avatar, in units. */
  get position(): Point {
    return this.#connection.avatar.position;
  }

  get moving(): boolean {
    return this.#connection.avatar.moving;
  }

  /** Units a second. */
  get speed(): number {
    return this.#connection.avatar.speed;
  }

  /** The factor on that speed: what `setPace` asked for, as far as the game allows. */
  get pace(): number {
    return this.#connection.avatar.pace;
  }

  /** The highest pace that the game allows. */
  get maxPace(): number {
    return this.#connection.avatar.maxPace;
  }

  /** What is left of the dash's cooldown: 0 when it is over, and `undefined` if the game allows no dash. */
  get dashReadyInMs(): number | undefined {
    return this.#connection.avatar.dashReadyInMs;
  }

  /** The unit vector of the avatar's latest motion, kept while it stands. */
  get heading(): Point {
    return this.#connection.avatar.heading;
  }

  /** The unit vector in which the avatar looks. It follows its own walking and a key held against a wall. */
  get facing(): Point {
    return this.#connection.avatar.facing;
  }

  /** Whether the game holds the player still. */
  get rooted(): boolean {
    return this.#connection.avatar.rooted;
  }

  /** The corners that the avatar has yet to pass, in units. The last is its destination. */
  get route(): Point[] {
    return this.#connection.avatar.route;
  }

  /** Whom it goes after, from `follow` until that ends. */
  get following(): Other<Fields> | undefined {
    const pursuit = this.#pursuit;
    return pursuit && this.others.get(pursuit.id);
  }

  /** Whether it has reached whom it follows, and is still within range with a clear line. */
  get inRange(): boolean {
    return this.following !== undefined && this.#pursuit?.inRange === true;
  }

  get #pursuit(): Pursuit | undefined {
    const { intent } = this.#connection.avatar;
    return intent?.kind === "follow" ? intent.pursuit : undefined;
  }

  /** The player's own replicated fields. */
  get entity(): EntityState & Fields {
    return this.#connection.session.self?.entity as EntityState & Fields;
  }

  /** Everyone else in view, by id. */
  get others(): ReadonlyMap<string, Other<Fields>> {
    return this.#connection.session.others as ReadonlyMap<string, Other> as ReadonlyMap<
      string,
      Other<Fields>
    >;
  }

  /** The shots in view, by id. The player's own are among them from `shoot` on. */
  get shots(): ReadonlyMap<number, Shot> {
    return this.#connection.session.shots.drawn;
  }

  /** How far the player sees, in units, if the game has given them a sight. */
  get sight(): number | undefined {
    return this.#connection.session.fieldOfView.own.sight;
  }

  get team(): string | undefined {
    return this.#connection.session.fieldOfView.own.team;
  }

  /** From whom the game has the player look, if not from their own avatar: where to point the camera. */
  get viewingFrom(): Other<Fields> | undefined {
    const { from } = this.#connection.session.fieldOfView.own;
    return from === undefined ? undefined : this.others.get(from);
  }

  /** Everyone by whom the player sees, as drawn at this moment: themselves, team mates and wards. Nothing without fog. */
  get eyes(): Eye[] | undefined {
    const { fieldOfView, id: ownId } = this.#connection.session;
    return fieldOfView.eyes(ownId, (id) => (id === ownId ? this : this.others.get(id))?.position);
  }

  /** Whether someone at the point would be in the sight of one of `eyes`, by the room's own rule. Pass them in when asking for many points. */
  canSee(point: Point, eyes = this.eyes): boolean {
    const lines = this.#connection.session.fieldOfView.linesOn(this.map);
    finite(point, "canSee");
    return eyes?.some(({ position, range }) => lines.canSee(position, range, point)) ?? true;
  }

  /** The Colyseus room. It is another object after each `map` event. */
  get room(): Room {
    return this.#connection.room;
  }

  /** Walks to the centre of the cell that holds `point`, or of the nearest reachable one, however far. */
  moveTo(point: Point): void {
    this.#connection.avatar.moveTo(cellOf(finite(point, "moveTo")));
  }

  /** Walks in a direction, sliding along walls, until told otherwise. The zero vector stops. */
  steer(vector: Point): void {
    const direction = normalize(finite(vector, "steer"));
    const { intent } = this.#connection.avatar;
    if (direction.x === 0 && direction.y === 0) {
      // A game may call this on every frame with no key held, and that must not cancel a click.
      if (intent?.kind === "steer") this.stop();
    } else if (intent?.kind !== "steer" || !samePlace(intent.direction, direction)) {
      this.#connection.avatar.want(steerIntent(direction, intent));
    }
  }

  /** Goes after someone in view, and stays within `range` units with a clear line until other input. False if they are not in view. */
  follow(id: string, { range = DEFAULT_FOLLOW_RANGE_UNITS }: { readonly range?: number } = {}): boolean {
    if (!(Number.isFinite(range) && range > 0))
      throw new RangeError(`follow needs a range above 0; got ${range}`);
    const target = this.others.get(id);
    if (target && !this.#pursuit?.isAfter(id, range))
      this.#connection.avatar.want({ kind: "follow", pursuit: new Pursuit(id, range, target.position) });
    return target !== undefined;
  }

  stop(): void {
    this.#connection.avatar.want({ kind: "stop" });
  }

  /** Turns the avatar until it next walks, or with `hold` until `face(undefined)`. It may be called on every frame. */
  face(direction: Point | undefined, options: FaceOptions = {}): void {
    checkFace(direction, options);
    const unit = direction && unitVector(direction);
    if (unit || !direction)
      this.#connection.avatar.face(unit && { direction: unit, hold: options.hold ?? false });
  }

  /** Picks a factor on the speed, from 0.1 to the game's maximum: a stick's tilt, or a sprint. It lasts through travel. */
  setPace(pace: number): void {
    if (!(typeof pace === "number" && pace >= 0))
      throw new RangeError(`setPace needs a number, 0 or more; got ${pace}`);
    this.#connection.avatar.wantPace(pace);
  }

  /** Dashes, if the game allows it now. Held keys carry on afterwards, and a `moveTo` is given up. */
  dash(direction: Point): boolean {
    return this.#connection.avatar.dash(finite(direction, "dash"));
  }

  /** Fires, if the game allows a shot of this kind now. It leaves the avatar in the next frame. */
  shoot(kind: string, direction: Point): boolean {
    finite(direction, "shoot");
    return this.status === "connected" && this.#connection.session.shots.shoot(kind, direction);
  }

  /** What is left of a shot's cooldown: 0 when it is over, and `undefined` if the game allows no such shot. */
  shotReadyInMs(kind: string): number | undefined {
    return this.#connection.session.shots.readyInMs(kind);
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof PlayerEvents>(
    name: Name,
    listener: (event: PlayerEvents<Fields>[Name]) => void,
  ): () => void {
    return this.#connection.events.on(name, listener);
  }

  /** Listens for one of the game's own messages, on this and every later map. */
  onMessage<Message = unknown>(type: string | number, listener: (message: Message) => void): () => void {
    return this.#connection.gameMessages.on(type, listener);
  }

  /** Sends one of the game's own messages. Returns false, and sends nothing, while there is no connection or past the room's limits. */
  send(type: string | number, message?: unknown): boolean {
    return this.#connection.send(type, message);
  }

  leave(): Promise<void> {
    return this.#connection.leave();
  }
}

function finite(point: Point, method: string): Point {
  if (!(point && isFinitePoint(point)))
    throw new RangeError(`${method} needs finite x and y; got (${point?.x}, ${point?.y})`);
  return point;
}
