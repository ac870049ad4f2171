import type { Room } from "@colyseus/sdk";
import { cellOf, isFinitePoint, normalize, type Point, samePlace } from "../../shared/math/geometry.js";
import type { MapInfo } from "../../shared/protocol/map-info.js";
import { type ConnectOptions, Journey } from "./connection/connection-manager.js";
import type { PlayerEvents, Status } from "./connection/events.js";
import { Debug } from "./debug.js";
import type { EntityState, Other } from "./interpolation/others.js";
import type { Avatar } from "./prediction/avatar.js";
import type { Intent } from "./prediction/move-planner.js";

/** Joins a world. Resolves once the map is here and the clock is set. `Fields` are the game's entity fields. */
export async function connect<Fields = unknown>(options: ConnectOptions): Promise<Player<Fields>> {
  return new Player<Fields>(await Journey.begin(options));
}

/** The local player. Read its positions on every frame; they are computed for the moment of reading. */
export class Player<Fields = unknown> {
  readonly debug: Debug;
  readonly #journey: Journey;

  /** @internal */
  constructor(journey: Journey) {
    this.#journey = journey;
    this.debug = new Debug(journey);
  }

  /** Its key in the state. It changes with travel. */
  get id(): string {
    return this.#journey.visit.session.id;
  }

  get status(): Status {
    return this.#journey.status;
  }

  get map(): MapInfo {
    return this.#journey.visit.session.map as MapInfo;
  }

  /** Where to draw the avatar, in units. */
  get position(): Point {
    return this.#avatar.position;
  }

  get moving(): boolean {
    return this.#avatar.moving;
  }

  /** Units a second. */
  get speed(): number {
    return this.#avatar.speed;
  }

  /** Whether the game holds the player still. */
  get rooted(): boolean {
    return this.#avatar.rooted;
  }

  /** The corners that the avatar has yet to pass, in units. */
  get route(): Point[] {
    return this.#avatar.route;
  }

  /** The player's own replicated fields. */
  get entity(): EntityState & Fields {
    return this.#journey.visit.session.self?.entity as EntityState & Fields;
  }

  /** Everyone else in view, by id. */
  get others(): ReadonlyMap<string, Other<Fields>> {
    return this.#journey.visit.session.others as ReadonlyMap<string, Other> as ReadonlyMap<
      string,
      Other<Fields>
    >;
  }

  /** The Colyseus room. It is another object after each `map` event. */
  get room(): Room {
    return this.#journey.visit.room;
  }

  /** Walks to the centre of the cell that holds `point`, or of the nearest reachable one, however far. */
  moveTo(point: Point): void {
    const target = cellOf(finite(point, "moveTo"));
    const { intent } = this.#avatar.pilot;
    if (intent?.kind !== "route" || !samePlace(intent.target, target)) this.#want({ kind: "route", target });
  }

  /** Walks in a direction, sliding along walls, until told otherwise. The zero vector stops. */
  steer(vector: Point): void {
    const direction = normalize(finite(vector, "steer"));
    const { intent } = this.#avatar.pilot;
    if (direction.x === 0 && direction.y === 0) {
      // A game may call this on every frame with no key held, and that must not cancel a click.
      if (intent?.kind === "steer") this.stop();
    } else if (intent?.kind !== "steer" || !samePlace(intent.direction, direction)) {
      this.#want({ kind: "steer", direction });
    }
  }

  stop(): void {
    this.#want({ kind: "stop" });
  }

  /** Returns a function that removes the listener. */
  on<Name extends keyof PlayerEvents>(
    name: Name,
    listener: (event: PlayerEvents<Fields>[Name]) => void,
  ): () => void {
    return this.#journey.events.on(name, listener);
  }

  /** Listens for one of the game's own messages, on this and every later map. */
  onMessage<Message = unknown>(type: string | number, listener: (message: Message) => void): () => void {
    return this.#journey.events.on(`message:${type}`, listener);
  }

  /** Sends one of the game's own messages. Returns false, and sends nothing, unless connected. */
  send(type: string | number, message?: unknown): boolean {
    if (this.status === "connected") this.room.send(type, message);
    return this.status === "connected";
  }

  leave(): Promise<void> {
    return this.#journey.leave();
  }

  get #avatar(): Avatar {
    return this.#journey.visit.session.avatar as Avatar;
  }

  /** While the connection is away the intent only waits, to be planned on the next one. */
  #want(intent: Intent): void {
    this.#avatar.pilot.intent = intent;
    if (!this.#journey.visit.ending) this.#avatar.update();
  }
}

function finite(point: Point, method: string): Point {
  if (!isFinitePoint(point))
    throw new RangeError(`${method} needs finite x and y; got (${point.x}, ${point.y})`);
  return point;
}
