import { Protocol } from "@colyseus/core";
import { $changes, type ChangeTree, Encoder, OPERATION, Reflection, type Schema } from "@colyseus/schema";
import { empty } from "../base/empty.js";
import type { Log } from "../base/log.js";
import type { News } from "../sight/aoi.js";
import type { Visibility } from "../sight/visibility.js";
import { ByteWriter } from "./byte-writer.js";
import { changeRoot, settleUnheard } from "./changes.js";
import { Copier, type Recipient } from "./copier.js";
import type { Copy, Part } from "./copy.js";
import { EntityBytes } from "./entity-bytes.js";
import type { PackPatch, Patches, Replica } from "./replica.js";
import { checkShape, ENTITIES_FIELD } from "./shape.js";
import { type Entity, entitiesOf, type MapState } from "./state.js";
import { View } from "./view.js";

/**
 * Turns changes of the state into ordinary schema patches. Each changed entity is encoded once, and those bytes
 * are joined once for each audience, whose viewers all get the same buffer. The few viewers who have news of
 * their own get a copy of it with a suffix.
 */
export class Replicator {
  /** The players. */
  readonly viewers: Replica[] = [];
  readonly #state: MapState;
  readonly #visibility: Visibility<Replica>;
  readonly #pack: PackPatch;
  /** Only for the handshake and the ids of classes. */
  readonly #encoder: Encoder;
  readonly #copier: Copier<Replica>;
  readonly #room: Copy;
  readonly #entitiesRefId: number;
  readonly #byEntity = new Map<Entity, Replica>();
  readonly #entityBytes: EntityBytes;
  /** The room-wide changes since the latest patch. */
  readonly #roomBytes = new ByteWriter();
  readonly #ownBytes = new ByteWriter();
  readonly #message = new ByteWriter();
  #handshake: Uint8Array | undefined;
  #idLimit = 0;
  #turn = 0;

  constructor(state: MapState, visibility: Visibility<Replica>, pack: PackPatch, log: Log) {
    checkShape(state);
    this.#state = state;
    this.#visibility = visibility;
    this.#pack = pack;
    this.#encoder = new Encoder(state as unknown as Schema, changeRoot);
    this.#copier = new Copier(this.#encoder, log);
    this.#entityBytes = new EntityBytes(this.#copier);
    this.#room = this.#copier.addTop(state[$changes] as ChangeTree);
    this.#entitiesRefId = this.#copier.takeRefId();
  }

  handshake(): Uint8Array {
    this.#handshake ??= Reflection.encode(this.#encoder);
    return this.#handshake;
  }

  add(replica: Replica): void {
    const { entity } = replica;
    if (replica.isViewer) {
      replica.view = this.#viewOf(replica);
      this.viewers.push(replica);
    }
    this.#idLimit = Math.max(this.#idLimit, replica.id + 1);
    replica.copy = this.#copier.addTop(entity[$changes] as ChangeTree, replica);
    this.#byEntity.set(entity, replica);
    entitiesOf(this.#state).set(replica.key, entity);
  }

  remove(replica: Replica): void {
    if (replica.isViewer) this.viewers.splice(this.viewers.indexOf(replica), 1);
    replica.view?.dispose();
    replica.copy.drop();
    this.#byEntity.delete(replica.entity);
    entitiesOf(this.#state).delete(replica.key);
  }

  /** An instance that outlives the room would otherwise keep it alive. */
  close(): void {
    this.#room.drop();
    for (const { copy } of this.#byEntity.values()) copy.drop();
  }

  /** The first message for a client that has joined or reconnected. */
  firstState(viewer: Replica): Uint8Array {
    const view = viewer.view as View;
    this.#updateRoom();
    viewer.knownRoomBytes = this.#roomBytes.offset;
    // Nobody has an entity that was in no patch yet, so its copy can catch up with what `onEnter` did.
    const isNew = viewer.block === null;
    if (isNew) this.#copier.update(viewer.copy.part, this.#ownBytes);
    for (const part of view.parts.values()) {
      if (!part.subject || (isNew && part.subject === viewer)) this.#copier.update(part, this.#ownBytes);
      part.sent = false;
    }
    const recipient = { reader: view, isReturning: viewer.hasJoined };
    this.#writeState(this.#visibility.firstSeen(viewer), recipient);
    this.#writeOwnParts(viewer, recipient);
    viewer.hasJoined = true;
    return this.#message.written().slice();
  }

  /** The first message without the fields that have tags. The monitor shows its size with everyone in it. */
  untaggedState(withEveryone: boolean): Uint8Array {
    this.#updateRoom();
    this.#writeState(withEveryone ? [...this.#byEntity.values()] : []);
    return this.#message.written().slice();
  }

  /** Encodes each change once. Call it between the visibility's `commit` and `buildPatches`. */
  encodeChanges(): void {
    const { staleParts, staleOwnParts } = this.#copier;
    this.#entityBytes.restart();
    this.#updateRoom();
    for (const { subject } of staleParts)
      if (subject?.copy.part.stale.length && this.#entityBytes.encodeChange(subject))
        this.#visibility.markChanged(subject);
    empty(staleParts);
    // These come last, since what is added above can bring tagged fields with it.
    const out = this.#ownBytes;
    out.offset = 0;
    for (const part of staleOwnParts) {
      if (part.stale.length === 0) continue;
      part.start = out.offset;
      this.#copier.update(part, out);
      part.end = out.offset;
      (part.reader as View).owner.mayHaveTaggedNews = true;
    }
    settleUnheard();
  }

  /** The patch of every listening viewer who has news. */
  buildPatches(): Patches {
    // New each time, since the collector has to remember every young frame that an old object points to.
    const patches: Patches = new Array(this.#idLimit);
    this.#visibility.tellAll((news, viewers) => {
      const sharedEnd = this.#writePatch(news, viewers.length === 1 ? viewers[0].knownRoomBytes : 0);
      let shared: Uint8Array | undefined;
      for (const viewer of viewers) {
        viewer.knownRoomBytes = 0;
        if (viewer.ownNews) this.#writeNews(viewer.ownNews);
        if (viewer.mayHaveTaggedNews) this.#writeOwnParts(viewer);
        if (this.#message.offset > sharedEnd) patches[viewer.id] = this.#pack(this.#message.written());
        else if (sharedEnd > 1) patches[viewer.id] = shared ??= this.#pack(this.#message.written());
        this.#message.offset = sharedEnd;
      }
    });
    this.#roomBytes.offset = 0;
    for (const part of this.#copier.staleOwnParts) part.start = part.end = 0;
    empty(this.#copier.staleOwnParts);
    return patches;
  }

  /**
   * Writes come after all the encoding, since each one pushes the encoder's data out of the cache. With an
   * interval above 1 the viewers' turns are spread evenly, and one whose patch has left early with a reply waits
   * a whole interval again, which saves a write.
   */
  deliver(patches: Patches, intervalTurns: number): void {
    const turn = this.#turn++;
    for (const viewer of this.viewers) {
      const { sink, id, sentAtTurn } = viewer;
      if (
        sink?.ready &&
        sink.deliver(patches[id], (turn - sentAtTurn) % intervalTurns === 0) &&
        intervalTurns > 1
      )
        viewer.sentAtTurn = turn;
    }
  }

  #viewOf(viewer: Replica): View {
    return new View(this.#copier, viewer, this.#room.tree, {
      has: (entity) => {
        const other = this.#byEntity.get(entity);
        return other !== undefined && this.#visibility.has(viewer, other);
      },
      setWatching: (entity, watching) => {
        const other = this.#byEntity.get(entity);
        if (other) this.#visibility.setWatching(viewer, other, watching);
      },
    });
  }

  #updateRoom(): void {
    this.#copier.update(this.#room.part, this.#roomBytes);
  }

  #writeState(entered: Replica[], recipient?: Recipient): void {
    const message = this.#message;
    message.offset = 0;
    message.byte(Protocol.ROOM_STATE);
    this.#copier.writeWhole(this.#room, message, recipient);
    message.switchTo(this.#room.refId);
    const index = this.#room.tree.encDescriptor.names.indexOf(ENTITIES_FIELD);
    message.operation(OPERATION.ADD | index, this.#entitiesRefId);
    this.#entityBytes.restart();
    this.#writeNews({ left: [], entered, updated: [] }, recipient);
  }

  /** Returns its length. */
  #writePatch(news: News<Replica>, knownRoomBytes: number): number {
    const message = this.#message;
    message.offset = 0;
    message.byte(Protocol.ROOM_STATE_PATCH);
    message.copy(this.#roomBytes, knownRoomBytes, this.#roomBytes.offset);
    this.#writeNews(news);
    return message.offset;
  }

  #writeNews({ left, entered, updated }: News<Replica>, recipient?: Recipient): void {
    const message = this.#message;
    const { out } = this.#entityBytes;
    if (left.length + entered.length > 0) message.switchTo(this.#entitiesRefId);
    for (const { copy } of left) message.operation(OPERATION.DELETE, copy.refId);
    for (const replica of entered) {
      this.#entityBytes.encodeEntrance(replica, recipient);
      message.copy(out, replica.entryStart, replica.wholeStart);
    }
    for (const replica of entered) message.copy(out, replica.wholeStart, replica.wholeEnd);
    for (const replica of updated) message.copy(out, replica.changeStart, replica.changeEnd);
  }

  /** The tagged fields that the viewer may read: the changes of those that its client has, and all of the others. */
  #writeOwnParts(viewer: Replica, recipient?: Recipient): void {
    const { parts } = viewer.view as View;
    viewer.mayHaveTaggedNews = false;
    for (const [common, part] of parts as Map<Part, Part<Replica>>) {
      const { subject, overlays } = part;
      const isAnothers = subject !== undefined && subject !== viewer;
      const shown = !isAnothers || this.#visibility.has(viewer, subject);
      // That one may come into view in any patch.
      viewer.mayHaveTaggedNews ||= isAnothers;
      if (shown && part.sent) this.#message.copy(this.#ownBytes, part.start, part.end);
      else if (shown)
        for (const overlay of overlays ?? []) this.#copier.writeWhole(overlay, this.#message, recipient);
      part.sent = shown;
      if (overlays?.size === 0) parts.delete(common);
    }
  }
}
