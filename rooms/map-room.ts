import {
  type Client,
  CloseCode,
  type FixedTimestepCallback,
  Room,
  type Serializer,
  ServerError,
  type SimulationCallback,
} from "@colyseus/core";
import type { GameMap, Portal } from "../shared/map/game-map.js";
import type { Blocker } from "../shared/map/grid.js";
import type { MapObject } from "../shared/map/map-object.js";
import type { TerrainSpeeds } from "../shared/map/profile.js";
import type { Cell, Point } from "../shared/math/geometry.js";
import { allowanceCap } from "../shared/movement/track.js";
import { NPC_KEY_PREFIX } from "../shared/protocol/entity.js";
import { LeaveCode } from "../shared/protocol/messages.js";
import { isReload, restoreCache, saveCache } from "./colyseus/dev-mode.js";
import { GameTimestep } from "./colyseus/game-timestep.js";
import { rejectFailedRequests } from "./colyseus/requests.js";
import { creationRefusal, seatRefusal } from "./colyseus/room-types.js";
import { cancelUnusedSeats } from "./colyseus/seats.js";
import { RoomEngine } from "./engine/room-engine.js";
import type { SeenMap } from "./engine/seen-map.js";
import type { GiveUpReason } from "./following/follower.js";
import { callHook, guardBeforePatch, hooksOf, separateTimers } from "./game-hooks.js";
import type { CreateOptions } from "./matchmaking/local-rooms.js";
import { ticketIn } from "./matchmaking/signed-ticket.js";
import { NPC_DATA } from "./players/leased-data.js";
import type { SavedData } from "./players/room-data.js";
import type { TravelTarget } from "./players/ticket.js";
import { type GameFields, type MapState, PlainMapState } from "./replication/state.js";
import { type RoomMap, roomMap } from "./room-map.js";
import type { ShotEndReason } from "./shots/shot.js";
import { checkedTarget } from "./travel/targets.js";
import type { WorldHost } from "./world/host.js";
import type { Actor, ExitReason, Refusal, Shot } from "./zone/actor.js";
import { checkSolid } from "./zone/actor-solid.js";
import { checkCircle } from "./zone/checks.js";
import { ZoneActor } from "./zone/zone-actor.js";

/** An actor of a room with the given state, so that `entity` has the game's own fields. */
export type ActorOf<State extends MapState> = Actor<EntityOf<State>>;
type EntityOf<State extends MapState> = State extends MapState<infer E> ? E : never;

export interface NpcOptions<State extends MapState = MapState> {
  readonly name: string;
  /** In units. A spawn of the map by default. */
  readonly at?: Point;
  /** Units a second. The world's speed by default. */
  readonly speed?: number;
  /** Half the side of its square body, in units. The world's radius by default. */
  readonly radius?: number;
  /** Its own factors for terrain, so that it can start where only it can stand. */
  readonly terrainSpeeds?: TerrainSpeeds;
  /** Whether it stands in others' way. The world's option by default. */
  readonly solid?: boolean;
  /** First values for the game's own fields of its entity. */
  readonly fields?: GameFields<EntityOf<State>>;
}

/**
 * One channel or instance of a map. A game subclasses it, sets `state` to add fields, and writes the hooks
 * that it needs. A hook that throws is logged, and the tick goes on.
 */
export class MapRoom<State extends MapState = MapState> extends Room<{ state: State }> {
  override state: State = new PlainMapState() as unknown as State;
  readonly #gameTimestep = new GameTimestep(this);
  #engine: RoomEngine | undefined;
  #npcCount = 0;

  /** Spawn NPCs, close doors and register messages here. No tick runs, and nobody joins, until it has ended. */
  onReady?(): void | Promise<void>;
  /** A player is on the map. `options` are the client's join options, and not to be trusted. */
  onEnter?(player: ActorOf<State>, options: Readonly<Record<string, unknown>>): void;
  /** A player is about to be off the map, for whatever reason. A dropped connection alone is none. */
  onExit?(player: ActorOf<State>, why: ExitReason): void;
  /** Everyone has moved. What this changes goes out with the same tick's patch. */
  onTick?(tick: number): void;
  /** A player or NPC has entered a cell, by walking or by teleport. A fast one may be past it already. */
  onCellChange?(actor: ActorOf<State>, cell: Cell): void;
  /** The centre of a player or NPC is now inside one of `map.objects`, by walking, teleport or appearing there. */
  onAreaEnter?(actor: ActorOf<State>, object: MapObject): void;
  /** Follows each `onAreaEnter` once, at the latest just before the actor is off the map. */
  onAreaLeave?(actor: ActorOf<State>, object: MapObject): void;
  /** A player or NPC has reached the end of its route. */
  onArrive?(actor: ActorOf<State>): void;
  /** A route, dash or push has been cut short by a solid actor, or by a door, when `by` is `undefined`. */
  onBlocked?(actor: ActorOf<State>, by: ActorOf<State> | undefined): void;
  /** A follower has come within range of its target, with a clear line. */
  onReach?(actor: ActorOf<State>, target: ActorOf<State>): void;
  /** Following has ended by itself, and the follower has stopped. */
  onGiveUp?(actor: ActorOf<State>, target: ActorOf<State>, why: GiveUpReason): void;
  /** A player has begun a dash. */
  onDash?(player: ActorOf<State>): void;
  /** A shot has left its shooter. */
  onShot?(shot: Shot<ActorOf<State>>): void;
  /** A shot has touched someone who is neither its shooter nor of their team. */
  onHit?(shot: Shot<ActorOf<State>>, target: ActorOf<State>): void;
  /** Follows each `onShot` once, unless the room closes first. */
  onShotEnd?(shot: Shot<ActorOf<State>>, why: ShotEndReason): void;
  /** A player has stepped on a portal. Return false to keep them here, or a destination to send them there instead. */
  // biome-ignore lint/suspicious/noConfusingVoidType: a hook that only watches need not return anything
  onPortal?(player: ActorOf<State>, portal: Portal): boolean | TravelTarget | void;
  /** `reloadMap` has replaced `map`, and everyone is out of the new walls. Bring what `onReady` made from it up to date. */
  onMapReload?(previous: RoomMap): void;
  /** A request was refused. Truestep punishes nobody for that; whether to is the game's choice. */
  onRefusal?(player: ActorOf<State>, refusal: Refusal): void;

  /** The map as it was last loaded. `walls` has the cells as they are now. */
  get map(): RoomMap {
    return roomMap(this.engine.map);
  }

  /** 1 for a map's first room, and higher for those opened when it was full. 0 in an instance. */
  get channel(): number {
    return this.engine.channel;
  }

  /** The text that names this private room, if it is one. */
  get instance(): string | undefined {
    return this.engine.instance;
  }

  /** The room's own data, such as its chests and doors. It is there from `onReady` on. */
  get saved(): SavedData {
    return this.engine.saved;
  }

  /** The latest finished tick. */
  get tick(): number {
    return this.engine.zone.simulation.tick;
  }

  get walls(): Blocker {
    return this.engine.zone.simulation.grid;
  }

  /** Players and NPCs by id. A player's id is its `sessionId`. */
  get actors(): ReadonlyMap<string, ActorOf<State>> {
    return this.engine.zone.actors as ReadonlyMap<string, unknown> as ReadonlyMap<string, ActorOf<State>>;
  }

  /** Everyone within `radius` units of a position whom `filter` accepts, nearest first. */
  near(point: Point, radius: number, filter?: (actor: ActorOf<State>) => unknown): ActorOf<State>[] {
    checkCircle(point, radius);
    if (filter !== undefined && typeof filter !== "function")
      throw new TypeError("near()'s filter must be a function such as (actor) => actor.isPlayer");
    return this.engine.zone
      .near(point, radius, filter && ((actor) => filter(actorOf(actor))))
      .map(actorOf<State>);
  }

  /** In a message's handler, before any `await`: the map as the player's screen showed it when they sent it. */
  seenBy(player: Actor): SeenMap<ActorOf<State>> {
    if (!(player instanceof ZoneActor && player.isPlayer && player.isOf(this.engine.zone)))
      throw new TypeError("seenBy() needs a player of this room, such as this.actors.get(client.sessionId)");
    return this.engine.seenBy(player) as unknown as SeenMap<ActorOf<State>>;
  }

  /** The players whose clients have this actor now, its own included. */
  viewers(actor: Actor): ActorOf<State>[] {
    if (!(actor instanceof ZoneActor && actor.isOf(this.engine.zone)))
      throw new TypeError("viewers() and sendToViewers() need an actor of this room");
    return this.engine.zone.viewersOf(actor).map(actorOf<State>);
  }

  /** A message for just those: a swing, a sound, a speech bubble. */
  sendToViewers(actor: Actor, type: string | number, message?: unknown): void {
    for (const { client } of this.viewers(actor)) client?.send(type, message);
  }

  spawnNpc(options: NpcOptions<State>): ActorOf<State> {
    const { zone, host } = this.engine;
    const {
      name,
      at,
      speed = host.speedOn(zone.map),
      radius = host.profile.radius,
      terrainSpeeds = {},
      solid = host.solid,
    } = options;
    checkSolid(solid, "an NPC's solid");
    const ground = zone.simulation.grounds.for({ radius, terrainSpeeds });
    const profile = { radius, terrainSpeeds: { ...terrainSpeeds } };
    const { x, y } = at ?? zone.placeFor({}, ground);
    const key = `${NPC_KEY_PREFIX}${++this.#npcCount}`;
    return actorOf(
      zone.add({
        key,
        name,
        isPlayer: false,
        dataKeeper: NPC_DATA,
        at: { x, y },
        speed,
        allowance: allowanceCap(speed),
        profile,
        solid,
        entityFields: options.fields,
      }),
    );
  }

  removeNpc(npc: Actor): void {
    if (npc.isPlayer) throw new TypeError("a player is not an NPC: use kickClient to remove one");
    const own = this.#zoneActorOf(npc);
    if (own) this.engine.zone.remove(own);
  }

  /** Routes through the cells stop, and whoever stands in one is moved to the nearest free cell. */
  closeCells(cells: readonly Cell[]): void {
    this.engine.zone.setCells(cells, true);
  }

  openCells(cells: readonly Cell[]): void {
    this.engine.zone.setCells(cells, false);
  }

  /**
   * Moves a player to a map or an instance, or to another player's room, even if they log out. Resolves to false if
   * the destination cannot take them, and then they are where they were.
   */
  travel(player: Actor, to: TravelTarget): Promise<boolean> {
    const target = checkedTarget(this.engine.host.membership.directory, to);
    if (!player.isPlayer)
      throw new TypeError("only players travel: remove the NPC, and spawn one on the other map");
    const actor = this.#zoneActorOf(player);
    return actor ? this.engine.players.travel(actor, target) : Promise.resolve(false);
  }

  // Colyseus's own lifecycle. A subclass that overrides one of these must call it too.

  constructor() {
    super();
    rejectFailedRequests(this);
  }

  override async onCreate(options: object): Promise<void> {
    const { host, channel, instance, generated, readyMs } = options as {
      host?: WorldHost;
      generated?: GameMap;
    } & Partial<CreateOptions>;
    if (!(host?.maps instanceof Map)) throw new Error("define a MapRoom with mountWorld() or startServer()");
    const map = generated ?? host.maps.get(this.roomName);
    if (channel === undefined || !map) throw creationRefusal(this.roomName);
    const gameTimestep = this.#gameTimestep;
    let hasRunOnReady = false;
    const engine = new RoomEngine({
      room: this,
      host,
      map,
      channel,
      instance,
      hooks: hooksOf(this, () => hasRunOnReady),
      gameTimestep,
    });
    this.#engine = engine;
    super.setSerializer(engine.serializer());
    this.maxClients = host.limits.roomSize;
    this.autoDispose = channel > 1;
    separateTimers(this.clock);
    await engine.start(async () => {
      await engine.saved.open();
      await this.onReady?.();
      hasRunOnReady = true;
      guardBeforePatch(this);
      if (engine.map !== map) engine.reportReload(map);
      if (instance === undefined) await restoreCache(this, channel);
    }, readyMs);
  }

  override async onJoin(client: Client, options: object): Promise<void> {
    const ticket = ticketIn(this.roomId, options);
    if (!ticket) throw seatRefusal(this.roomName);
    const player = await this.engine.join(client, ticket);
    const entering = callHook(this, this.onEnter, actorOf(player), ticket.options);
    this.engine.players.throwIfKicked(client);
    // Only now is it known whether the game gives a boat back to someone who logged out on a lake.
    if (!entering) return player.settleProfile();
    player.awaitProfile();
    void entering.then(() => callHook(this, () => player.settleProfile()));
  }

  override onDrop(client: Client, code?: number): void {
    this.engine.players.drop(client, code);
  }

  override onReconnect(client: Client): void {
    this.engine.players.reconnect(client);
  }

  override onLeave(client: Client, _code?: number): void {
    this.engine.players.leave(client);
  }

  override kickClient(sessionId: string, closeCode: number = LeaveCode.Kicked, reason?: string): void {
    this.#engine?.players.noteKick(sessionId, closeCode, reason);
    super.kickClient(sessionId, closeCode, reason);
  }

  override onDispose(): void {
    this.#engine?.stop();
  }

  override disconnect(closeCode?: number): Promise<unknown> {
    const reloading = isReload(closeCode);
    if (reloading && this.#engine?.open && this.instance === undefined)
      callHook(this, saveCache, this, this.channel);
    if (this.#engine) this.#engine.open = false;
    cancelUnusedSeats(this);
    // With a reload's own code, the SDK would try again and again to resume a session that is over.
    return super.disconnect(reloading ? CloseCode.SERVER_SHUTDOWN : closeCode);
  }

  /** Runs beside movement, which keeps its own ticks. */
  override setTimestep(run?: SimulationCallback, delayMs?: number): void {
    this.#gameTimestep.set(run, delayMs);
  }

  override setFixedTimestep(
    step: FixedTimestepCallback,
    tickRate?: number,
    options?: { subSteps?: number },
  ): void {
    this.#gameTimestep.setFixed(step, tickRate, options?.subSteps);
  }

  /** Without this method, Colyseus lets an error in any handler end the process. */
  override onUncaughtException(error: Error, methodName: string): void {
    const err = error.cause ?? error;
    if (err instanceof ServerError) return;
    this.#engine?.host.log.error({ err, map: this.roomName, in: methodName }, "the game's code threw");
  }

  /** Colyseus calls this with its own serializer whenever `state` is assigned. */
  override setSerializer(_serializer: Serializer<State>): void {
    if (this.#engine) throw new Error("set a MapRoom's state as a class field: it cannot be replaced later");
  }

  /** @internal */
  get engine(): RoomEngine {
    if (!this.#engine)
      throw new Error("the room is not ready yet: use onReady, or call super.onCreate first");
    return this.#engine;
  }

  #zoneActorOf(actor: Actor): ZoneActor | undefined {
    const own = this.engine.zone.actors.get(actor.id);
    return own === actor ? own : undefined;
  }
}

function actorOf<State extends MapState>(actor: ZoneActor): ActorOf<State> {
  return actor as unknown as ActorOf<State>;
}
