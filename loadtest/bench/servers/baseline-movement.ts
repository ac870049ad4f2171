import type { Client } from "@colyseus/core";
import { Encoder, type MapSchema, type Schema, StateView, schema, t } from "@colyseus/schema";
import { DEFAULT_AOI_BLOCK_CELLS } from "../../../rooms/base/defaults.js";
import { Aoi, AoiMember, type BlockKey } from "../../../rooms/sight/aoi.js";
import type { GameMap } from "../../../shared/map/game-map.js";
import type { Random } from "../../../shared/math/random.js";
import type { Motion } from "../../../shared/movement/motion.js";
import { viewOf } from "../../../shared/protocol/messages.js";
import { REPLY_BYTES, writeReply } from "../../../shared/protocol/reply.js";
import type { Body } from "../../../shared/simulation/body.js";
import { type Judgement, REQUEST_KINDS, type RequestType } from "../../../shared/simulation/requests.js";
import { Simulation } from "../../../shared/simulation/simulation.js";
import { othersSeenIn, type Stage } from "../workload.js";
import { motionAtSpawn, sendMotion } from "./paced-room.js";

export const Position = schema({ name: t.string(), x: t.float32(), y: t.float32() }, "Position");
type Position = Schema & { name: string; x: number; y: number };

/** A moved entity takes 14 bytes of a patch, and one that enters a view about 45. */
const BUFFER_BYTES_PER_SEEN_ENTITY = 24;

/** An entity that is added to the views around it. */
export class Shown<E extends Position = Position> extends AoiMember {
  constructor(readonly entity: E) {
    super();
  }
}

class Player extends Shown {
  readonly view = new StateView();
  viewBlock: BlockKey | null = null;

  constructor(
    readonly client: Client,
    readonly body: Body,
    entity: Position,
  ) {
    super(entity);
  }
}

interface Request {
  readonly player: Player;
  readonly type: RequestType;
  readonly payload: Uint8Array;
}

/**
 * Movement as Colyseus's documentation would have it: x and y in the state, and a StateView a client.
 * It borrows Truestep's rules and AOI grid, so that only replication and sending differ.
 */
export class BaselineMovement<E extends Position> {
  readonly state: Schema & { readonly entities: MapSchema<E> };
  readonly #entityClass: new () => E;
  readonly #map: GameMap;
  readonly #random: Random;
  readonly #simulation: Simulation;
  readonly #aoi = new Aoi<Shown>(DEFAULT_AOI_BLOCK_CELLS);
  readonly #players = new Map<Client, Player>();
  readonly #byId: Player[] = [];
  readonly #requests: Request[] = [];
  readonly #reply = new Uint8Array(REPLY_BYTES);
  readonly #replyView = viewOf(this.#reply);
  refusals = 0;

  constructor(
    { map, workload, random }: Stage,
    state: BaselineMovement<E>["state"],
    entityClass: new () => E,
  ) {
    // One buffer takes every view's patch, and outgrowing it would cost the baseline a second encoding.
    Encoder.BUFFER_SIZE += workload.players * othersSeenIn(workload) * BUFFER_BYTES_PER_SEEN_ENTITY;
    this.state = state;
    this.#entityClass = entityClass;
    this.#map = map;
    this.#random = random;
    this.#simulation = new Simulation(map.grid, 0, map.terrain);
  }

  join(client: Client, name: string, hidden = false): E {
    const simulation = this.#simulation;
    const { track, speed } = motionAtSpawn(this.#map, this.#random, simulation.tick);
    const [{ x, y, allowance }] = track;
    const id = simulation.freeId();
    const body = simulation.add({
      op: "add",
      id,
      key: client.sessionId,
      name,
      at: { x, y },
      speed,
      allowance,
    });
    const entity = new this.#entityClass();
    entity.name = name;
    const player = new Player(client, body, entity);
    this.#players.set(client, player);
    this.#byId[id] = player;
    this.show(player, x, y);
    this.#aoi.setHidden(player, hidden);
    this.state.entities.set(client.sessionId, entity);
    client.view = player.view;
    player.view.add(entity);
    return entity;
  }

  leave(client: Client): void {
    const player = this.#players.get(client);
    if (!player) return;
    this.#players.delete(client);
    this.#simulation.control({ op: "remove", id: player.body.id });
    this.takeOff(player, client.sessionId);
    player.view.dispose();
  }

  motionOf(client: Client): Motion {
    const { body } = this.#players.get(client) as Player;
    const { tick } = this.#simulation;
    return { ...body.motion, track: [body.now(tick), ...body.ahead(tick)] };
  }

  receive(client: Client, type: RequestType, payload: Uint8Array): void {
    const player = this.#players.get(client);
    if (player) this.#requests.push({ player, type, payload });
  }

  /** Everything in a full tick but the patch. */
  advance(ticks: number): void {
    const simulation = this.#simulation;
    const requests = this.#requests.splice(0).filter(({ player }) => this.#players.has(player.client));
    const judgements = requests.map(({ player: { body }, type, payload }) =>
      simulation.request({ op: "request", id: body.id, type, payload, timed: true, stale: false }),
    );
    for (let count = 0; count < ticks; count++) {
      for (const id of simulation.step()) {
        const player = this.#byId[id];
        this.show(player, player.body.mover.rawX, player.body.mover.rawY);
      }
      this.ticked();
    }
    simulation.newLegs.length = 0;
    this.#updateViews();
    for (let index = 0; index < requests.length; index++) this.#answer(requests[index], judgements[index]);
  }

  /** The players have moved. */
  protected ticked(): void {}

  protected show(shown: Shown, x: number, y: number): void {
    shown.entity.x = x;
    shown.entity.y = y;
    this.#aoi.place(shown, x, y);
  }

  protected takeOff(shown: Shown, key: string): void {
    this.#aoi.remove(shown);
    this.state.entities.delete(key);
  }

  /** Only those who crossed the edge of a view are added to it or removed. */
  #updateViews(): void {
    this.#aoi.commit();
    for (const player of this.#players.values()) {
      const { left, entered } = this.#aoi.diff(player.viewBlock, player.block as BlockKey);
      // An entity that left the map has to stay in the view, or its deletion would be filtered out.
      for (const other of left) if (other.block !== null) player.view.remove(other.entity);
      for (const other of entered) if (other !== player) player.view.add(other.entity);
      player.viewBlock = player.block;
    }
    this.#aoi.settle();
  }

  #answer({ player: { client, body }, type }: Request, judgement: Judgement): void {
    const { admission, echo, wantedTick, startTick } = judgement;
    if (!admission.ok) this.refusals++;
    if (!admission.ok || wantedTick !== startTick) sendMotion(client, this.motionOf(client));
    const reason = admission.ok ? "Ok" : admission.reason;
    const { x, y } = body.mover.pos;
    writeReply(this.#replyView, 0, { reason, echo, tick: this.#simulation.tick, x, y });
    client.sendBytes(REQUEST_KINDS[type].replyType, this.#reply);
  }
}
