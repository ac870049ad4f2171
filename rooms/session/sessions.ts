import type { Client } from "@colyseus/core";
import type { GameMap } from "../../shared/map/game-map.js";
import type { Motion } from "../../shared/movement/motion.js";
import type { CellChange } from "../../shared/protocol/map-info.js";
import type { AnyRequestType } from "../../shared/simulation/requests.js";
import type { Counters } from "../base/counters.js";
import type { Limits } from "../base/limits.js";
import type { RoomTime } from "../timing/pacer.js";
import { frameOf } from "../wire/frames.js";
import type { Wire } from "../wire/wire.js";
import { planMapChange } from "../zone/map-change.js";
import { Zone, type ZoneEvents, type ZoneOptions } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import { ClientSession, type SessionContext } from "./client-session.js";
import { cellChangesFrame, MapDownload } from "./map-download.js";
import { Meters } from "./message-meter.js";
import { type RefusalListener, RequestQueue } from "./request-queue.js";
import { ShotNews } from "./shot-news.js";
import { tellOfSights } from "./sight-news.js";

export interface SessionsEvents extends Omit<ZoneEvents, "cellsChanged"> {
  readonly refused: RefusalListener;
}

export interface SessionsOptions extends Omit<ZoneOptions, "pack" | "events"> {
  readonly events: SessionsEvents;
  readonly time: RoomTime;
  readonly limits: Limits;
  readonly counters: Counters;
  readonly nowMs: () => number;
}

/** A zone with its clients' sessions: requests in, replies and patches out. It needs no Colyseus room. */
export class Sessions implements SessionContext {
  readonly zone: Zone;
  readonly time: RoomTime;
  download: MapDownload;
  readonly counters: Counters;
  readonly needingCorrection = new Set<ClientSession>();
  readonly #options: SessionsOptions;
  readonly #requests: RequestQueue;
  readonly #byActor = new Map<ZoneActor, ClientSession>();
  /** Kept across reconnections, which would otherwise each bring a fresh burst. */
  readonly #meters = new WeakMap<ZoneActor, Meters>();
  #shotNews: ShotNews | undefined;

  constructor(options: SessionsOptions) {
    const { map, aoiBlockCells, events, counters } = options;
    this.#options = options;
    const cellsChanged = (changes: readonly CellChange[]): void => this.#cellsChanged(changes);
    this.zone = new Zone({ ...options, pack: frameOf, events: { ...events, cellsChanged } });
    this.time = options.time;
    this.counters = counters;
    this.download = new MapDownload(map, aoiBlockCells, options.steps);
    this.#requests = new RequestQueue(this.zone, counters, events.refused);
  }

  /** Opens a session for a player, in place of any earlier one. */
  openSession(actor: ZoneActor, wire: Wire, client?: Client): ClientSession {
    const { limits, nowMs } = this.#options;
    this.closeSession(actor);
    const meters = this.#meters.get(actor) ?? new Meters(limits, nowMs());
    const session = new ClientSession(this, actor, wire, meters, nowMs());
    this.#meters.set(actor, meters);
    this.#byActor.set(actor, session);
    actor.connect(session, client);
    actor.replica.sink = session.queue;
    if (client) actor.replica.view?.giveTo(client);
    return session;
  }

  closeSession(actor: ZoneActor): void {
    const session = this.#byActor.get(actor);
    if (!session) return;
    this.#byActor.delete(actor);
    this.needingCorrection.delete(session);
    actor.disconnect();
    actor.replica.sink = undefined;
  }

  sessionOf(actor: ZoneActor): ClientSession | undefined {
    return this.#byActor.get(actor);
  }

  all(): Iterable<ClientSession> {
    return this.#byActor.values();
  }

  queueRequest(session: ClientSession, type: AnyRequestType, payload: Uint8Array, overRate: boolean): void {
    this.#requests.push(session, type, payload, overRate);
  }

  expectedMotion(actor: ZoneActor): Motion {
    return this.#requests.expectedMotion(actor);
  }

  judgeRequests(): void {
    this.#requests.judgeAll();
  }

  /** Corrections go first, so that a client has the whole story when it sees a refusal. */
  queueReplies(): void {
    tellOfSights(this.zone.visibility, ({ key }, frame) => {
      const session = this.#byActor.get(this.zone.actors.get(key) as ZoneActor);
      if (session?.predicts) session.queue.push(frame);
    });
    for (const session of this.needingCorrection) session.queueCorrection();
    this.#requests.queueReplies();
  }

  queueShots(): void {
    const { zone } = this;
    if (!zone.shots) return;
    this.#shotNews ??= new ShotNews(zone, zone.shots, this.time);
    this.#shotNews.queue(this.all());
  }

  /** Throws if the zone cannot take up the map. Otherwise the function that it returns does so, and has to be called at once. */
  planReload(map: GameMap): () => void {
    const { aoiBlockCells, random, steps } = this.#options;
    const change = planMapChange(this.zone.simulation, this.zone.map, map, random, steps);
    const download = new MapDownload(map, aoiBlockCells, steps);
    return () => {
      this.download = download;
      this.zone.changeMap(map, change);
      for (const session of this.all()) session.mapChanged();
    };
  }

  /** Notes that the room has dropped time. */
  paused(): void {
    this.#requests.pausedAtTick = this.zone.simulation.tick;
  }

  #cellsChanged(changes: readonly CellChange[]): void {
    this.#requests.cellsChangedAtTick = this.zone.simulation.tick;
    const frame = cellChangesFrame(changes);
    for (const session of this.all()) if (session.downloadBytes > 0) session.queue.push(frame);
  }
}
