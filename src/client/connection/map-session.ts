import { decodePong, encodeU32, encodeViewTime, HELLO } from "../../../shared/protocol/control.js";
import { decodeFace } from "../../../shared/protocol/face.js";
import {
  type CellChange,
  decodeCellChanges,
  decodeMapInfo,
  type MapInfo,
} from "../../../shared/protocol/map-info.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import { decodeOwnState, type OwnState } from "../../../shared/protocol/own-state.js";
import { decodeReply } from "../../../shared/protocol/reply.js";
import { decodeShotInfo, decodeShots } from "../../../shared/protocol/shots.js";
import { decodeSightInfo } from "../../../shared/protocol/sight-info.js";
import { decodeTerrainInfo } from "../../../shared/protocol/terrain-info.js";
import { requestAnsweredBy } from "../../../shared/simulation/requests.js";
import { ClockSync } from "../interpolation/clock-sync.js";
import { FieldOfView } from "../interpolation/field-of-view.js";
import { type EntityState, InterpolatedEntity } from "../interpolation/others.js";
import { Avatar, type AvatarLink } from "../prediction/avatar.js";
import { ShotsInView } from "../shots/shots-in-view.js";
import type { Emit } from "./events.js";

export interface SessionLink extends AvatarLink {
  emit: Emit;
}

export interface Entities {
  forEach(visit: (entity: EntityState, id: string) => void): void;
  has(id: string): boolean;
}

/** The client's side of one connection to one room. It has no socket and no timer of its own. */
export class MapSession {
  readonly id: string;
  readonly clock = new ClockSync();
  readonly others = new Map<string, InterpolatedEntity>();
  readonly fieldOfView = new FieldOfView();
  readonly shots: ShotsInView;
  /** The player's own entity as others see it. */
  self: InterpolatedEntity | undefined;
  map: MapInfo | undefined;
  /** The cells that are not as the map was drawn, by their place. */
  readonly changedCells = new Map<string, CellChange>();
  avatar: Avatar | undefined;
  readonly #link: SessionLink;
  /** A map whose terrain and doors may still be on their way. The player's own motion comes last. */
  #nextMap: MapInfo | undefined;

  constructor(id: string, link: SessionLink) {
    this.id = id;
    this.#link = link;
    this.shots = new ShotsInView(this, link);
    link.send(MessageType.Hello, HELLO);
  }

  /** Whether it has all that it needs in order to predict. */
  get ready(): boolean {
    return this.avatar !== undefined && this.clock.synced;
  }

  get viewTick(): number {
    return this.clock.viewTick(this.#link.nowMs());
  }

  /** Call it a few times a tick. */
  update(): void {
    // Pinging only once the map is here keeps its download out of the first sample.
    const pingId = this.avatar && this.clock.takePing(this.#link.nowMs());
    if (pingId) this.#link.send(MessageType.Ping, encodeU32(pingId));
    for (const other of this.others.values()) if (other.finished) this.#drop(other);
    if (!this.ready) return;
    this.avatar?.update(this.self);
    this.shots.update();
  }

  /** Tells the room what the screen shows. Call it just before each of the game's own messages. */
  sendViewTime(): void {
    if (!this.ready || !this.avatar) return;
    this.avatar.flushFacing();
    const view = { othersTick: this.viewTick, ownTick: this.avatar.drawnTick };
    this.#link.send(MessageType.ViewTime, encodeViewTime(view));
  }

  /** Messages that cannot be decoded are passed over. */
  receive(type: number, payload: Uint8Array): void {
    const request = requestAnsweredBy(type);
    if (request) {
      const decoded = decodeReply(payload);
      if (decoded.ok && request === "Shoot") this.shots.takeReply(decoded.reply);
      if (decoded.ok) this.avatar?.onReply(request, decoded.reply);
    } else if (type === MessageType.Pong) {
      const decoded = decodePong(payload);
      if (decoded.ok) this.avatar?.onPong(decoded.pong);
      // By this the room measures the delay for itself.
      if (decoded.ok) this.#link.send(MessageType.PongAck, encodeU32(decoded.pong.echo));
    } else if (type === MessageType.MapInfo) {
      const decoded = decodeMapInfo(payload);
      if (!decoded.ok) return;
      this.#nextMap = decoded.map;
      this.changedCells.clear();
    } else if (type === MessageType.CellChanges) {
      this.#changeCells(payload);
    } else if (type === MessageType.TerrainInfo && this.#nextMap) {
      const decoded = decodeTerrainInfo(payload, this.#nextMap.grid);
      if (decoded.ok) this.#nextMap = { ...this.#nextMap, terrain: decoded.terrain };
    } else if (type === MessageType.SightInfo) {
      const decoded = decodeSightInfo(payload);
      if (decoded.ok) this.fieldOfView.take(decoded.info);
    } else if (type === MessageType.Face) {
      const decoded = decodeFace(payload);
      if (decoded.ok) this.avatar?.onFace(decoded.turn);
    } else if (type === MessageType.Shots) {
      const decoded = decodeShots(payload);
      if (decoded.ok) for (const record of decoded.records) this.shots.take(record);
    } else if (type === MessageType.ShotInfo) {
      const decoded = decodeShotInfo(payload);
      if (decoded.ok) this.shots.takeInfo(decoded.info);
    } else if (type === MessageType.OwnState) {
      const decoded = decodeOwnState(payload);
      if (decoded.ok) this.#takeMotion(decoded.own);
    }
  }

  /** Call it after each patch, once the session is ready. */
  syncEntities(entities: Entities): void {
    const { emit, nowMs } = this.#link;
    for (const [id, other] of this.others) {
      if (!entities.has(id)) other.depart();
      // Whoever is back before the screen has lost them is a new object in the state.
      if (other.finished || (other.departed && entities.has(id))) this.#drop(other);
    }
    const walls = { blocked: (x: number, y: number) => (this.map as MapInfo).grid.blocked(x, y) };
    const scene = { walls, clock: this.clock, nowMs };
    entities.forEach((entity, id) => {
      const known = id === this.id ? this.self : this.others.get(id);
      if (known) {
        known.refresh();
        return;
      }
      const added = new InterpolatedEntity(id, entity, scene);
      if (id === this.id) {
        this.self = added;
      } else {
        this.others.set(id, added);
        emit("enter", added);
      }
    });
  }

  #drop(other: InterpolatedEntity): void {
    this.others.delete(other.id);
    this.#link.emit("leave", other);
  }

  #takeMotion(own: OwnState): void {
    const map = this.#nextMap;
    if (!map) {
      this.avatar?.onMotion(own);
      return;
    }
    this.#nextMap = undefined;
    this.map = map;
    if (this.avatar) {
      this.avatar.onMapReloaded(map, own);
      this.#link.emit("map", map);
    } else {
      this.avatar = new Avatar(map, this.clock, this.#link, own, this.others);
    }
  }

  #changeCells(payload: Uint8Array): void {
    const decoded = decodeCellChanges(payload);
    const map = this.#nextMap ?? this.map;
    if (!decoded.ok || !map) return;
    for (const change of decoded.changes) {
      const key = `${change.x} ${change.y}`;
      if (!map.grid.setBlocked(change.x, change.y, change.blocked)) continue;
      // A second change undoes the first.
      if (!this.changedCells.delete(key)) this.changedCells.set(key, change);
    }
    if (this.#nextMap) return;
    this.avatar?.onCellsChanged(decoded.changes);
    this.#link.emit("cells", decoded.changes);
  }
}
