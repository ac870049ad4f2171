import { Protocol } from "@colyseus/core";
import { type Decoder, Reflection, type Schema } from "@colyseus/schema";
import { Counters } from "../../rooms/base/counters.js";
import { resolveLimits } from "../../rooms/base/limits.js";
import { Pacer } from "../../rooms/pacer.js";
import { type MapState, PlainMapState } from "../../rooms/replication/state.js";
import { Inbox } from "../../rooms/session/client-session.js";
import { MESSAGE_HEADER_BYTES, payloadsOf } from "../../rooms/session/frames.js";
import { MessageMeter } from "../../rooms/session/message-meter.js";
import { Link } from "../../rooms/session/send-queue.js";
import { Zone, type ZoneEvents } from "../../rooms/zone/zone.js";
import type { Occupant } from "../../rooms/zone/zone-actor.js";
import type { GameMap } from "../../shared/map/game-map.js";
import { type Random, seededRandom } from "../../shared/math/random.js";
import { allowanceCap } from "../../shared/movement/track.js";
import { viewOf } from "../../shared/protocol/messages.js";
import { DelayLine, type NetworkConditions } from "../../src/client/connection/bad-network.js";
import { Emitter } from "../../src/client/connection/events.js";
import { MapSession } from "../../src/client/connection/map-session.js";
import type { Avatar } from "../../src/client/prediction/avatar.js";
import type { Intent } from "../../src/client/prediction/move-planner.js";

const STEP_MS = 2;
const UPDATE_INTERVAL_MS = 20;
const ignore = (): void => {};

export interface SimulatedRoomOptions {
  readonly map: GameMap;
  readonly seed: number;
  readonly speed?: number;
  readonly events?: Partial<ZoneEvents>;
}

/** A real zone and real client sessions, joined by bad networks, in time that passes only when told to. */
export class SimulatedRoom {
  nowMs = 0;
  readonly zone: Zone;
  readonly pacer = new Pacer(() => this.nowMs, false);
  readonly inbox: Inbox;
  readonly random: Random;
  readonly clients: SimulatedClient[] = [];
  readonly #speed: number;

  constructor({ map, seed, speed = 32, events }: SimulatedRoomOptions) {
    this.random = seededRandom(seed);
    this.#speed = speed;
    this.zone = new Zone({
      map,
      state: new PlainMapState(),
      aoiBlockCells: 16,
      tuned: true,
      counters: new Counters(),
      random: this.random,
      events: {
        refused: ignore,
        changedCell: ignore,
        enteredPortal: ignore,
        arrived: ignore,
        ticked: ignore,
        ...events,
      },
    });
    this.inbox = new Inbox(this.zone, this.pacer);
  }

  /** Returns when the client is ready to play. */
  join(conditions: NetworkConditions): SimulatedClient {
    const key = `player${this.clients.length}`;
    const speed = this.#speed;
    const at = this.zone.placeFor({});
    const occupant = this.zone.add({
      key,
      name: key,
      isPlayer: true,
      at,
      speed,
      allowance: allowanceCap(speed),
    });
    const client = new SimulatedClient(this, occupant, conditions);
    this.clients.push(client);
    while (!client.session.ready) this.run(STEP_MS);
    return client;
  }

  run(ms: number): void {
    for (const endMs = this.nowMs + ms; this.nowMs < endMs; ) {
      this.nowMs += STEP_MS;
      for (const client of this.clients) client.deliver();
      if (this.pacer.takeDueTicks() > 0) {
        this.zone.step();
        this.zone.publish(this.pacer.patchIntervalTicks);
      }
    }
  }
}

export class SimulatedClient {
  readonly occupant: Occupant;
  readonly session: MapSession;
  readonly events = new Emitter();
  /** Whether its timers are held back, as a background tab's are. Messages still arrive. */
  asleep = false;
  /** Whether the room's rate limit would have disconnected it. */
  flooded = false;
  readonly #room: SimulatedRoom;
  readonly #up: DelayLine<{ type: number; payload: Uint8Array }>;
  readonly #down: DelayLine<Uint8Array>;
  readonly #meter: MessageMeter;
  readonly #decoder: Decoder<MapState & Schema>;
  readonly #clockOffsetMs: number;
  #entitiesSynced = false;

  constructor(room: SimulatedRoom, occupant: Occupant, conditions: NetworkConditions) {
    const { zone, random } = room;
    this.#room = room;
    this.occupant = occupant;
    this.#up = new DelayLine(conditions, random);
    this.#down = new DelayLine(conditions, random);
    this.#meter = new MessageMeter(resolveLimits(), room.nowMs);
    const write = (frames: Uint8Array): void => this.#down.push(frames, room.nowMs);
    occupant.replica.link = new Link({ write, backlogBytes: 0, carriesPings: false }, occupant.epoch);
    this.#decoder = Reflection.decode<MapState & Schema>(zone.replicator.handshake());
    this.#decoder.decode(zone.firstState(occupant), { offset: 1 });

    this.#clockOffsetMs = random() * 1e6;
    this.events.release();
    this.session = new MapSession(occupant.id, {
      nowMs: () => this.nowMs,
      emit: (name, event) => this.events.emit(name, event),
      send: (type, payload) => this.#up.push({ type, payload }, room.nowMs),
    });
  }

  /** Its clock has an origin of its own, as a real client's has. */
  get nowMs(): number {
    return this.#room.nowMs + this.#clockOffsetMs;
  }

  get avatar(): Avatar {
    return this.session.avatar as Avatar;
  }

  set conditions(conditions: NetworkConditions) {
    this.#up.conditions = conditions;
    this.#down.conditions = conditions;
  }

  want(intent: Intent): void {
    this.avatar.pilot.intent = intent;
    this.avatar.update();
  }

  deliver(): void {
    const { nowMs, inbox } = this.#room;
    for (const { type, payload } of this.#up.takeDue(nowMs)) {
      const rate = this.#meter.count(nowMs);
      this.flooded ||= rate === "flood";
      inbox.receive(this.occupant, type, payload, rate !== "within");
    }
    for (const frames of this.#down.takeDue(nowMs))
      for (const message of payloadsOf(frames)) this.#receive(message);
    if (!this.#entitiesSynced) this.#syncEntities();
    if (!this.asleep && nowMs % UPDATE_INTERVAL_MS === 0) this.session.update();
  }

  #receive(message: Uint8Array): void {
    if (message[0] === Protocol.ROOM_STATE_PATCH) {
      this.#decoder.decode(message, { offset: 1 });
      this.#syncEntities();
    } else {
      this.session.receive(viewOf(message).getUint16(2, true), message.subarray(MESSAGE_HEADER_BYTES));
    }
  }

  #syncEntities(): void {
    if (!this.session.ready) return;
    this.#entitiesSynced = true;
    this.session.syncEntities(this.#decoder.state.entities);
  }
}
