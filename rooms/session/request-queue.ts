import type { Motion } from "../../shared/movement/motion.js";
import type { Reason, RefusalReason } from "../../shared/movement/reasons.js";
import { MessageType } from "../../shared/protocol/messages.js";
import { shootCodec } from "../../shared/protocol/shots.js";
import { type AnyRequestType, REQUEST_KINDS, type RequestType } from "../../shared/simulation/requests.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Counters } from "../base/counters.js";
import { empty } from "../base/empty.js";
import { replyFrame } from "../wire/frames.js";
import type { Refusal } from "../zone/actor.js";
import type { Zone } from "../zone/zone.js";
import type { ZoneActor } from "../zone/zone-actor.js";
import type { ClientSession } from "./client-session.js";

/** How long a client may go on not knowing what happened: a 2 s stall each way, and a round trip. */
const EXCUSE_TICKS = 5 * TICK_HZ;
/** More than an honest client sends in a tick. */
const MAX_FORESEEN_REQUESTS = 4;

export type RefusalListener = (actor: ZoneActor, refusal: Refusal) => void;

interface QueuedRequest {
  readonly session: ClientSession;
  readonly type: AnyRequestType;
  readonly payload: Uint8Array;
  /** What the client had heard of when it sent this. */
  readonly epoch: number;
  /** For a shot: how far back the client's screen can have been when this arrived. */
  readonly oldestViewTick: number;
  reason: Reason;
  echo: number;
}

/** Queues requests, has them judged at the start of a tick, and answers each in order at its end. */
export class RequestQueue {
  cellsChangedAtTick = Number.NEGATIVE_INFINITY;
  /** When the room last fell so far behind that it dropped time, which puts every client's clock off. */
  pausedAtTick = Number.NEGATIVE_INFINITY;
  readonly #zone: Zone;
  readonly #simulation: Simulation;
  readonly #counters: Counters;
  readonly #onRefusal: RefusalListener;
  readonly #requests: QueuedRequest[] = [];
  #judgedCount = 0;

  constructor(zone: Zone, counters: Counters, onRefusal: RefusalListener) {
    this.#zone = zone;
    this.#simulation = zone.simulation;
    this.#counters = counters;
    this.#onRefusal = onRefusal;
  }

  push(session: ClientSession, type: AnyRequestType, payload: Uint8Array, overRate: boolean): void {
    const reason = overRate ? "RateLimited" : "Ok";
    const oldestViewTick = type === MessageType.Shoot ? session.oldestViewTick() : 0;
    const epoch = session.acknowledgedEpoch;
    this.#requests.push({ session, type, payload, epoch, oldestViewTick, reason, echo: 0 });
  }

  judgeAll(): void {
    while (this.#judgedCount < this.#requests.length) {
      const request = this.#requests[this.#judgedCount++];
      if (!request.session.actor.present) continue;
      const { type } = request;
      if (type !== MessageType.Shoot) request.session.requestCount++;
      if (request.reason === "RateLimited") this.#refuseUnjudged(request);
      else if (type === MessageType.Shoot) this.#judgeShot(request);
      else this.#judge(request, type);
    }
  }

  /** The actor's motion as it will be once its latest requests have been judged. */
  expectedMotion(actor: ZoneActor): Motion {
    const { ground, motion } = actor.body;
    const now = actor.body.now(this.#simulation.tick);
    return this.#requests
      .filter(
        ({ session, type, epoch, reason }, index) =>
          type !== MessageType.Shoot &&
          session.actor === actor &&
          index >= this.#judgedCount &&
          epoch === actor.epoch &&
          reason === "Ok",
      )
      .slice(0, MAX_FORESEEN_REQUESTS)
      .reduce((before, { session, type, payload }) => {
        const situation = { ground, motion: before, now, timed: session.predicts };
        const { admission } = REQUEST_KINDS[type as RequestType].judge(situation, payload);
        return admission.ok ? admission.motion : before;
      }, motion);
  }

  queueReplies(): void {
    const { tick } = this.#simulation;
    for (let index = 0; index < this.#judgedCount; index++) {
      const { session, type, reason, echo } = this.#requests[index];
      if (!session.open) continue;
      const { x, y } = session.actor.position;
      session.queue.push(replyFrame(REQUEST_KINDS[type].replyType, { reason, echo, tick, x, y }));
      this.#counters.replies[reason]++;
    }
    if (this.#judgedCount === this.#requests.length) empty(this.#requests);
    else this.#requests.splice(0, this.#judgedCount);
    this.#judgedCount = 0;
  }

  #refuseUnjudged(request: QueuedRequest): void {
    request.echo = REQUEST_KINDS[request.type].echoOf(request.payload);
    this.#refuse(request, "RateLimited", false);
  }

  #judge(request: QueuedRequest, type: RequestType): void {
    const { session, payload } = request;
    const { actor, predicts } = session;
    const stale = request.epoch !== actor.epoch;
    const { admission, echo, wantedTick, startTick } = this.#simulation.request({
      op: "request",
      id: actor.body.id,
      type,
      payload,
      timed: predicts,
      stale,
    });
    request.echo = echo;
    if (admission.ok) actor.ownRequestAccepted(type !== MessageType.Pace);
    if (wantedTick < startTick) session.lateAtTick = this.#simulation.tick;
    if (!admission.ok)
      this.#refuse(request, admission.reason, stale || this.#isExcused(actor, admission.reason));
    else if (predicts && wantedTick !== startTick) this.#correct(session);
  }

  /** A push or a root voids no shot, since it leaves from wherever the room has its shooter. */
  #judgeShot(request: QueuedRequest): void {
    const { session, payload, oldestViewTick } = request;
    const { actor } = session;
    const weapons = actor.arm();
    const now = actor.body.now(this.#simulation.tick);
    const situation = { motion: actor.body.motion, now, weapons };
    const { admission, echo, wantedTick, startTick } = REQUEST_KINDS[MessageType.Shoot].judge(
      situation,
      payload,
    );
    const shot = shootCodec.decode(payload);
    request.echo = echo;
    if (wantedTick < now.tick) {
      session.lateAtTick = now.tick;
      // Its cooldown ends later than its client thinks.
      weapons.isNews = true;
    }
    if (!admission.ok) {
      const excused = this.#isRecent(weapons.changedAtTick) || this.#isRecent(this.pausedAtTick);
      this.#refuse(request, admission.reason, excused);
    } else if (actor.held || request.epoch < session.teleportEpoch) {
      this.#refuse(request, "Discontinuous", true);
    } else if (shot.ok) {
      this.#zone.startShots().order(actor, shot, startTick, Math.max(shot.viewTick, oldestViewTick));
    }
  }

  #refuse(request: QueuedRequest, reason: RefusalReason, excused: boolean): void {
    const { session, type } = request;
    request.reason = reason;
    if (type === MessageType.Shoot) session.actor.arm().isNews = true;
    else if (session.predicts) this.#correct(session);
    const late = this.#isRecent(session.lateAtTick);
    this.#onRefusal(session.actor, { request: REQUEST_KINDS[type].name, reason, excused, late });
  }

  /** The client may be on a newer connection than the request came by. */
  #correct({ actor }: ClientSession): void {
    actor.owner?.motionChanged("adjusted");
  }

  #isExcused(actor: ZoneActor, reason: RefusalReason): boolean {
    return (
      this.#isRecent(this.pausedAtTick) ||
      this.#isRecent(actor.changedAtTick) ||
      (this.#isRecent(this.cellsChangedAtTick) && (reason === "MapVersion" || reason === "ThroughWall"))
    );
  }

  #isRecent(tick: number): boolean {
    return this.#simulation.tick - tick <= EXCUSE_TICKS;
  }
}
