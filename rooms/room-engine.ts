import type { Client, Room, Serializer } from "@colyseus/core";
import type { GameMap } from "../shared/map/game-map.js";
import { TICK_HZ } from "../shared/time/ticks.js";
import type { Counters } from "./base/counters.js";
import {
  ignoreUnknownMessages,
  interceptFrames,
  stopPatchTimerAfterSimulationStarts,
} from "./colyseus/workarounds.js";
import type { RunningRoom, WorldHost } from "./host.js";
import { MAX_CATCH_UP_TICKS, Pacer } from "./pacer.js";
import { tunedObstacle } from "./replication/shape.js";
import type { MapState } from "./replication/state.js";
import { Players } from "./room-players.js";
import { Inbox } from "./session/client-session.js";
import { Doorman } from "./session/sessions.js";
import { Zone, type ZoneEvents } from "./zone/zone.js";
import type { Occupant } from "./zone/zone-actor.js";

const LISTING_INTERVAL_TICKS = 2 * TICK_HZ;
const PATROL_INTERVAL_TICKS = TICK_HZ / 4;

export interface EngineOptions {
  readonly room: Room<{ state: MapState }>;
  readonly host: WorldHost;
  readonly channel: number;
  readonly events: ZoneEvents;
  readonly onExit: (occupant: Occupant) => void;
}

/** Runs a zone inside a Colyseus room: on its simulation interval, its serializer and its connections. */
export class RoomEngine implements RunningRoom {
  readonly roomId: string;
  readonly map: GameMap;
  readonly channel: number;
  readonly zone: Zone;
  readonly players: Players;
  readonly host: WorldHost;
  lastTickAtMs: number;
  open = true;
  readonly #room: Room<{ state: MapState }>;
  readonly #pacer: Pacer;
  readonly #doorman: Doorman;
  readonly #counters: Counters;
  #sinceListing = { ticks: 0, workMs: 0 };
  #ticksSincePatrol = 0;

  constructor({ room, host, channel, events, onExit }: EngineOptions) {
    const { limits, log, nowMs, aoiBlockCells, random } = host;
    const map = host.maps.get(room.roomName) as GameMap;
    const counters = host.counters.get(map.name) as Counters;
    const obstacle = host.encoding === "tuned" ? tunedObstacle(room.state) : undefined;
    if (obstacle) log.warn({ map: map.name, because: obstacle }, "using the slower stock encoding");
    const tuned = host.encoding === "tuned" && !obstacle;

    this.roomId = room.roomId;
    this.map = map;
    this.channel = channel;
    this.host = host;
    this.#room = room;
    this.#counters = counters;
    this.zone = new Zone({ map, state: room.state, aoiBlockCells, tuned, counters, random, events });
    this.#pacer = new Pacer(nowMs, host.overloadHandling);
    this.lastTickAtMs = nowMs();
    this.#doorman = new Doorman({
      inbox: new Inbox(this.zone, this.#pacer),
      limits,
      counters,
      log,
      nowMs,
      expel: (occupant, code, reason) => this.players.expel(occupant, code, reason),
    });
    this.players = new Players({ room, map, host, zone: this.zone, doorman: this.#doorman, onExit });
  }

  get patchIntervalTicks(): number {
    return this.#pacer.patchIntervalTicks;
  }

  /** What Colyseus calls for the handshake, a client's first state and each patch. */
  serializer(): Serializer<MapState> {
    const { zone } = this;
    const { replicator } = zone;
    const serializer = {
      id: replicator.id,
      // The monitor asks for the state's size only if this is set.
      state: this.#room.state,
      reset: (): void => {},
      handshake: () => replicator.handshake(),
      getFullState: (client?: Client): Uint8Array => {
        const occupant = client && zone.occupants.get(client.sessionId);
        return occupant?.replica.link ? zone.firstState(occupant) : replicator.sharedState();
      },
      applyPatches: (): boolean => {
        zone.publish(this.#pacer.patchIntervalTicks);
        return true;
      },
    };
    return serializer;
  }

  /** The game's messages are sent at once, and Truestep's at the end of the tick. This keeps their order. */
  keepMessagesInOrder(client: Client): void {
    const enqueue = client.enqueueRaw.bind(client);
    client.enqueueRaw = (data, options): void => {
      const occupant = this.zone.occupants.get(client.sessionId);
      if (occupant) this.zone.sendNewsOf(occupant);
      enqueue(data, options);
    };
  }

  start(): void {
    const room = this.#room;
    interceptFrames(room, (client, frame, passOn) => this.#doorman.receive(client, frame, passOn));
    ignoreUnknownMessages(room);
    this.#scheduleBeat();
    stopPatchTimerAfterSimulationStarts(room);
    room.metadata = this.#listing();
    this.host.rooms.add(this);
    for (const observer of this.host.observers) observer.opened?.(this);
  }

  stop(): void {
    this.open = false;
    if (!this.host.rooms.delete(this)) return;
    this.#room.setSimulationInterval();
    this.players.removeAll();
    for (const observer of this.host.observers) observer.closed?.(this);
  }

  /** Runs the ticks that are due, and sends what they changed. */
  beat(): void {
    const ticks = this.#pacer.takeDueTicks();
    if (ticks === 0) return;
    const { nowMs, observers, log } = this.host;
    const startedMs = nowMs();
    if (ticks === MAX_CATCH_UP_TICKS) this.zone.desk.pausedAtTick = this.zone.simulation.tick;
    for (let count = 0; count < ticks; count++) this.zone.step();
    this.#room.broadcastPatch();
    this.#doChores(ticks);

    this.lastTickAtMs = nowMs();
    this.#sinceListing.workMs += this.lastTickAtMs - startedMs;
    const intervalBefore = this.patchIntervalTicks;
    if (this.#pacer.finishBeat(ticks)) this.#counters.overruns++;
    const { patchIntervalTicks } = this;
    if (patchIntervalTicks !== intervalBefore)
      log.warn({ map: this.map.name, patchIntervalTicks }, "the patch rate changed with the load");
    for (const observer of observers) observer.ticked?.(this, this.lastTickAtMs - startedMs);
  }

  /** A plain interval of 50 ms runs at 19.88 Hz, so each one is set for when the next tick is due. */
  #scheduleBeat(): void {
    this.#room.setSimulationInterval(
      () => {
        try {
          this.beat();
        } finally {
          if (this.open) this.#scheduleBeat();
        }
      },
      Math.max(1, Math.ceil(this.#pacer.msUntilNextTick())),
    );
  }

  #doChores(ticks: number): void {
    this.#ticksSincePatrol += ticks;
    if (this.#ticksSincePatrol >= PATROL_INTERVAL_TICKS) {
      this.#ticksSincePatrol = 0;
      this.#doorman.patrol();
    }
    this.#sinceListing.ticks += ticks;
    // A room that is being shut down is already unlisted, and writing its listing would bring that back.
    if (this.#sinceListing.ticks < LISTING_INTERVAL_TICKS || !this.open) return;
    this.#room
      .setMetadata(this.#listing())
      .catch((err) => this.host.log.warn({ err }, "a room's listing could not be updated"));
    this.#sinceListing = { ticks: 0, workMs: 0 };
  }

  /** What the monitor shows beside the room. */
  #listing(): object {
    const { ticks, workMs } = this.#sinceListing;
    const players = this.zone.viewers.length;
    const tickMs = ticks > 0 ? Number((workMs / ticks).toFixed(2)) : 0;
    return {
      ...this.#room.metadata,
      channel: this.channel,
      players,
      npcs: this.zone.occupants.size - players,
      tickMs,
    };
  }
}
