import { type Client, CloseCode, matchMaker, type Room, type Serializer } from "@colyseus/core";
import type { GameMap } from "../../shared/map/game-map.js";
import { withDeadline } from "../../shared/time/clock.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Counters } from "../base/counters.js";
import { empty } from "../base/empty.js";
import type { GameTimestep } from "../colyseus/game-timestep.js";
import { ignoreUnknownMessages, interceptFrames } from "../colyseus/messages.js";
import { countSeatsOnlyNearTheLimit } from "../colyseus/seats.js";
import { runRoomClockOn, stopPatchTimerAfterSimulationStarts } from "../colyseus/timers.js";
import { RoomData } from "../players/room-data.js";
import type { Ticket } from "../players/ticket.js";
import { runCallback } from "../players/undo-log.js";
import type { MapState } from "../replication/state.js";
import { ClientGuard, INPUT_RATE_FACTOR } from "../session/client-guard.js";
import { hasInputs, withTiming } from "../session/inputs.js";
import { Sessions, type SessionsEvents } from "../session/sessions.js";
import { MAX_CATCH_UP_TICKS, Pacer } from "../timing/pacer.js";
import { TickSchedule, type TickWork } from "../timing/tick-schedule.js";
import type { RunningRoom, WorldHost } from "../world/host.js";
import { InstanceLifetime } from "../world/instance-lifetime.js";
import type { ExitReason } from "../zone/actor.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import { ListingFigures } from "./listing-figures.js";
import { RoomPlayers } from "./room-players.js";
import { type SeenMap, seenMap } from "./seen-map.js";
import { guardStateEditing } from "./state-editing.js";
import { runTick, sendTick } from "./tick.js";

const BACKLOG_CHECK_INTERVAL_TICKS = TICK_HZ / 4;

/** What the room passes on to the game. None of these may throw. */
export interface GameHooks extends SessionsEvents {
  /** Called while the player is still on the map. */
  exiting(player: ZoneActor, why: ExitReason): void;
  reloaded(previous: GameMap): void;
}

export interface EngineOptions {
  readonly room: Room<{ state: MapState }>;
  readonly host: WorldHost;
  readonly map: GameMap;
  readonly channel: number;
  readonly instance: string | undefined;
  readonly hooks: GameHooks;
  readonly gameTimestep: GameTimestep;
}

/** Runs a zone inside a Colyseus room: on its simulation interval, its serializer and its connections. */
export class RoomEngine implements RunningRoom, TickWork {
  readonly roomId: string;
  readonly channel: number;
  readonly instance: string | undefined;
  readonly zone: Zone;
  readonly players: RoomPlayers;
  readonly host: WorldHost;
  readonly pacer: Pacer;
  readonly saved: RoomData;
  readonly reportReload: GameHooks["reloaded"];
  lastTickAtMs: number;
  open = true;
  readonly #room: Room<{ state: MapState }>;
  readonly #sessions: Sessions;
  readonly #guard: ClientGuard;
  readonly #counters: Counters;
  readonly #schedule: TickSchedule;
  readonly #figures: ListingFigures;
  readonly #gameTimestep: GameTimestep;
  readonly #lifetime: InstanceLifetime | undefined;
  /** Whether the game's `onReady` has ended. */
  #ready = false;
  #reportedTick = 0;
  /** How long each run of ticks since that one took. */
  readonly #unreportedMs: number[] = [];
  #ticksSinceBacklogCheck = 0;

  constructor({ room, host, map, channel, instance, hooks, gameTimestep }: EngineOptions) {
    const { limits, log, nowMs, maxRewindMs, random } = host;
    const { state } = room;
    const counters = host.counters.get(map.name) as Counters;

    this.roomId = room.roomId;
    this.channel = channel;
    this.instance = instance;
    this.#lifetime = instance === undefined ? undefined : new InstanceLifetime(room, host, instance);
    this.host = host;
    this.reportReload = hooks.reloaded;
    this.#room = room;
    this.#counters = counters;
    this.#gameTimestep = gameTimestep;
    this.pacer = new Pacer(nowMs, host.overloadHandling);
    this.lastTickAtMs = nowMs();
    const sessions = new Sessions({
      map,
      state,
      aoiBlockCells: host.aoiBlockCellsOn(map),
      steps: host.steps,
      maxRewindMs,
      log,
      random,
      limits,
      counters,
      nowMs,
      time: this.pacer,
      events: hooks,
    });
    this.#sessions = sessions;
    this.zone = sessions.zone;
    this.#schedule = new TickSchedule({ room, host, zone: this.zone, pacer: this.pacer, work: this });
    this.#figures = new ListingFigures(room, this.zone, channel, log);
    this.saved = new RoomData({
      host,
      roomId: room.roomId,
      map: map.name,
      channelOrInstance: instance ?? channel,
      closeRoom: () => this.#closeForLostData(),
    });
    this.#guard = new ClientGuard({
      room,
      sessions,
      limits,
      log,
      nowMs,
      sendThreads: host.sendThreads,
      kick: (actor, code, reason) => this.players.kick(actor, code, reason),
    });
    this.players = new RoomPlayers({
      room,
      instance,
      host,
      sessions,
      guard: this.#guard,
      onExit: hooks.exiting,
    });
  }

  get map(): GameMap {
    return this.zone.map;
  }

  get patchIntervalTicks(): number {
    return this.pacer.patchIntervalTicks;
  }

  planReload(map: GameMap): () => void {
    return this.#sessions.planReload(map);
  }

  seenBy(player: ZoneActor): SeenMap<ZoneActor> {
    return seenMap(this.#sessions, this.host, player);
  }

  /** What Colyseus calls for the handshake, a client's first state and each patch. */
  serializer(): Serializer<MapState> {
    const { replicator } = this.zone;
    const serializer = {
      id: "schema",
      // The monitor asks for the state's size only if this is set.
      state: this.#room.state,
      reset: (): void => {},
      handshake: () => replicator.handshake(),
      getFullState: (client?: Client): Uint8Array => {
        if (!client) return replicator.untaggedState(true);
        const state = this.#guard.sessionOf(client)?.firstState() ?? replicator.untaggedState(false);
        return hasInputs(client) ? withTiming(state, this.#room, client) : state;
      },
      applyPatches: (): boolean => {
        sendTick(this.#sessions);
        return true;
      },
    };
    return serializer;
  }

  /** While `onReady` runs, the room's clock and its timers run too, but no tick does. */
  async start(onReady: () => Promise<void>, readyMs = this.host.limits.readySeconds * 1000): Promise<void> {
    const room = this.#room;
    const { clock, rooms, observers, log } = this.host;
    const map = this.map.name;
    interceptFrames(room, (client, frame, passOn) =>
      this.#guard.receive(client, frame, () => runCallback(passOn, undefined, [])),
    );
    ignoreUnknownMessages(room);
    countSeatsOnlyNearTheLimit(room);
    guardStateEditing(room, this.host.limits.maxNameLength, (path, why) =>
      log.warn({ map, path, why }, "an edit in the monitor was refused"),
    );
    this.#saveBeforeStopping();
    runRoomClockOn(room, clock);
    this.#schedule.open();
    stopPatchTimerAfterSimulationStarts(room, () =>
      log.warn(
        { map },
        "patchRate is ignored: a patch leaves with each tick, and overloadHandling thins them out",
      ),
    );
    room.metadata = this.#figures.metadata();
    rooms.add(this);
    for (const observer of observers) observer.opened?.(this);

    await withDeadline(clock, onReady(), readyMs, "onReady");
    this.#ready = true;
    this.pacer.restart();
    if (!this.open) return;
    this.#schedule.start();
    this.#gameTimestep.start(clock);
    if (this.#lifetime) this.#counters.instancesOpened++;
    const tickRate = room.inputs?.tickRate ?? 0;
    if (tickRate >= INPUT_RATE_FACTOR * this.host.limits.messagesPerSecond)
      log.warn({ map, tickRate }, "inputs at this rate count as a flood: raise limits.messagesPerSecond");
  }

  async join(client: Client, ticket: Ticket): Promise<ZoneActor> {
    const player = await this.players.join(client, ticket, () => this.open);
    this.#lifetime?.entered(ticket);
    return player;
  }

  stop(): void {
    this.open = false;
    if (!this.host.rooms.delete(this)) return;
    this.#schedule.stop();
    this.#report();
    this.#gameTimestep.stop();
    this.players.removeAll();
    for (const npc of this.zone.actors.values()) this.zone.leaveAreas(npc);
    this.zone.replicator.close();
    this.saved.close();
    this.#lifetime?.closed();
    for (const observer of this.host.observers) observer.closed?.(this);
  }

  /** Runs the ticks that are due, and sends what they changed. */
  runFullTick(): void {
    this.#schedule.wake(1);
    const startedMs = this.host.nowMs();
    if (!this.#ready) this.lastTickAtMs = startedMs;
    const ticks = this.#ready ? this.pacer.takeDueTicks(startedMs) : 0;
    if (ticks === 0) return;
    if (ticks === MAX_CATCH_UP_TICKS) this.#sessions.paused();
    for (let count = 0; count < ticks; count++) runTick(this.#sessions);
    // Colyseus calls the serializer, which calls `sendTick`, and then sends its `afterNextPatch` messages.
    this.#room.broadcastPatch();
    this.#checkBacklogs(ticks);

    const intervalBefore = this.patchIntervalTicks;
    this.#finishTicks(ticks, startedMs);
    const { patchIntervalTicks } = this;
    if (patchIntervalTicks !== intervalBefore)
      this.host.log.warn({ map: this.map.name, patchIntervalTicks }, "the patch rate changed with the load");
    this.#report();
    if (this.open) this.#lifetime?.update();
    this.#schedule.fullTickEnded(this.#lifetime?.updateAtMs);
  }

  runBareTicks(): void {
    const startedMs = this.host.nowMs();
    const ticks = this.pacer.takeDueTicks(startedMs);
    for (let count = 0; count < ticks; count++) runTick({ zone: this.zone });
    if (ticks > 0) this.#finishTicks(ticks, startedMs);
  }

  skipTicks(count: number): void {
    for (let left = count; left > 0; left--) {
      this.zone.simulation.step();
      this.#unreportedMs.push(0);
    }
  }

  /**
   * Once its rooms are disposed of, a stopping Colyseus leaves the cluster, and other processes take its players
   * without asking. So their last writes come first, also if the game's own `onDispose` returns nothing.
   */
  #saveBeforeStopping(): void {
    const onDispose = this.#room.onDispose?.bind(this.#room);
    this.#room.onDispose = async (): Promise<void> => {
      await onDispose?.();
      if (matchMaker.state === matchMaker.MatchMakerState.SHUTTING_DOWN) await this.host.leases.saver.drain();
    };
  }

  /** With this code its players join again, and so open a room that begins with what is stored. */
  #closeForLostData(): void {
    const { log } = this.host;
    log.warn({ map: this.map.name }, "a room closes, because its saved data has to be read again");
    this.#room
      .disconnect(CloseCode.SERVER_SHUTDOWN)
      .catch((err) => log.error({ err }, "a room could not be closed"));
  }

  #finishTicks(ticks: number, startedMs: number): void {
    const endedMs = this.host.nowMs();
    this.lastTickAtMs = endedMs;
    this.#unreportedMs.push(endedMs - startedMs);
    if (this.pacer.finishTicks(ticks, endedMs)) this.#counters.overruns++;
  }

  /** Brings the metrics and the listing up to date. */
  #report(): void {
    const ticks = this.zone.simulation.tick - this.#reportedTick;
    this.#reportedTick += ticks;
    this.#counters.ticks += ticks;
    let workMs = 0;
    for (const durationMs of this.#unreportedMs) {
      workMs += durationMs;
      for (const observer of this.host.observers) observer.ticked?.(this, durationMs);
    }
    empty(this.#unreportedMs);
    // A room that is being shut down is already unlisted, and writing its listing would bring that back.
    if (this.open) this.#figures.update(ticks, workMs);
  }

  #checkBacklogs(ticks: number): void {
    this.#ticksSinceBacklogCheck += ticks;
    if (this.#ticksSinceBacklogCheck < BACKLOG_CHECK_INTERVAL_TICKS) return;
    this.#ticksSinceBacklogCheck = 0;
    this.#guard.dropNonReaders();
  }
}
