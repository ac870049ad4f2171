import type { Reason } from "../../shared/movement/reasons.js";
import { encodeU32 } from "../../shared/protocol/control.js";
import { MessageType, type RequestType } from "../../shared/protocol/messages.js";
import { encodeOwnMotion } from "../../shared/protocol/own-motion.js";
import { judgeRequest } from "../../shared/simulation/requests.js";
import type { Simulation } from "../../shared/simulation/simulation.js";
import { TICK_HZ } from "../../shared/time/ticks.js";
import type { Counters } from "../base/counters.js";
import { empty } from "../replication/aoi.js";
import type { Refusal } from "../zone/actor.js";
import type { Interference, Occupant } from "../zone/zone-actor.js";
import { messageFrame, pingFrame, replyFrame } from "./frames.js";
import type { Link } from "./send-queue.js";

/** How long a client may go on not knowing what happened: a 2 s stall each way, and a round trip. */
const EXCUSE_TICKS = 5 * TICK_HZ;
/** How long requests stay void after a takeover when there is no way to learn that the client has heard. */
const BLIND_WAIT_TICKS = TICK_HZ / 2;

interface Request {
  readonly occupant: Occupant;
  readonly link: Link;
  readonly type: RequestType;
  readonly payload: Uint8Array;
  /** What the client had heard of when it sent this. */
  readonly heardEpoch: number;
  reason: Reason;
  echo: number;
}

/** Queues requests, has them judged at the start of a tick, and answers each in order at its end. */
export class RequestDesk {
  cellsChangedAtTick = Number.NEGATIVE_INFINITY;
  /** When the room last fell so far behind that it dropped time, which puts every client's clock off. */
  pausedAtTick = Number.NEGATIVE_INFINITY;
  readonly #simulation: Simulation;
  readonly #counters: Counters;
  readonly #onRefusal: (occupant: Occupant, refusal: Refusal) => void;
  readonly #requests: Request[] = [];
  #judgedCount = 0;
  /** Players whose clients cannot have predicted their motion. */
  readonly #surprised = new Set<Occupant>();

  constructor(
    simulation: Simulation,
    counters: Counters,
    onRefusal: (occupant: Occupant, refusal: Refusal) => void,
  ) {
    this.#simulation = simulation;
    this.#counters = counters;
    this.#onRefusal = onRefusal;
  }

  queue(occupant: Occupant, link: Link, type: RequestType, payload: Uint8Array, overRate: boolean): void {
    if (
      !link.predicts &&
      !link.wire.carriesPings &&
      this.#ticksSince(occupant.interferedAtTick) > BLIND_WAIT_TICKS
    ) {
      link.heardEpoch = occupant.epoch;
    }
    const reason = overRate ? "RateLimited" : "Ok";
    this.#requests.push({ occupant, link, type, payload, heardEpoch: link.heardEpoch, reason, echo: 0 });
  }

  judgeQueued(): void {
    while (this.#judgedCount < this.#requests.length) {
      const request = this.#requests[this.#judgedCount++];
      if (request.occupant.present) this.#judge(request);
    }
  }

  interfered(occupant: Occupant, how: Interference): void {
    occupant.interferedAtTick = this.#simulation.tick;
    if (how !== "adjusted") occupant.epoch++;
    if (how === "teleported" && occupant.replica.link) occupant.replica.link.teleported = true;
    this.tellMotion(occupant);
  }

  tellMotion(occupant: Occupant): void {
    if (occupant.replica.link) this.#surprised.add(occupant);
  }

  queueMotionIfDue(occupant: Occupant): void {
    if (this.#surprised.delete(occupant)) this.#queueMotion(occupant);
  }

  /** OwnMotion goes first, so that a predicting client has the whole story when it sees a refusal. */
  queueAnswers(): void {
    const { tick } = this.#simulation;
    for (const occupant of this.#surprised) this.#queueMotion(occupant);
    this.#surprised.clear();

    for (let index = 0; index < this.#judgedCount; index++) {
      const { occupant, link, type, reason, echo } = this.#requests[index];
      if (occupant.replica.link !== link) continue;
      const { x, y } = occupant.position;
      const replyType = type === MessageType.MoveReq ? MessageType.MoveResp : MessageType.PathResp;
      link.queueUrgent(replyFrame(replyType, { reason, echo, tick, x, y }));
      this.#counters.replies[reason]++;
    }
    if (this.#judgedCount === this.#requests.length) empty(this.#requests);
    else this.#requests.splice(0, this.#judgedCount);
    this.#judgedCount = 0;
  }

  #judge(request: Request): void {
    const { occupant, link, type, payload } = request;
    const { body } = occupant;
    const simulation = this.#simulation;
    const overtaken = request.heardEpoch !== occupant.epoch;
    const command = { op: "request", id: body.id, type, payload, timed: link.predicts, overtaken } as const;
    const overRate = request.reason === "RateLimited";
    // Past the rate only the echo is wanted. A rooted motion is refused before any costly check.
    const { admission, echo, wantedTick, startTick } = overRate
      ? judgeRequest(simulation.grid, { ...body.motion, rooted: true }, body.now(simulation.tick), command)
      : simulation.request(command);
    link.requestCount++;
    request.echo = echo;
    if (wantedTick < startTick) link.lateAtTick = simulation.tick;
    if (link.predicts && (!admission.ok || wantedTick !== startTick)) this.tellMotion(occupant);
    if (admission.ok) return;

    const reason = overRate ? "RateLimited" : admission.reason;
    request.reason = reason;
    const wallsChanged = this.#ticksSince(this.cellsChangedAtTick) <= EXCUSE_TICKS;
    const excused =
      overtaken ||
      this.#ticksSince(this.pausedAtTick) <= EXCUSE_TICKS ||
      this.#ticksSince(occupant.interferedAtTick) <= EXCUSE_TICKS ||
      (wallsChanged && (reason === "MapVersion" || reason === "ThroughWall"));
    this.#onRefusal(occupant, {
      request: type === MessageType.MoveReq ? "MoveReq" : "PathClaim",
      reason,
      excused: excused && !overRate,
      late: this.#ticksSince(link.lateAtTick) <= EXCUSE_TICKS,
    });
  }

  #queueMotion({ body, replica: { link }, epoch }: Occupant): void {
    if (!link) return;
    if (link.predicts) {
      const { tick } = this.#simulation;
      const motion = { ...body.motion, track: [body.now(tick), ...body.ahead(tick)] };
      const own = { motion, requestCount: link.requestCount, epoch, teleported: link.teleported };
      link.queueUrgent(messageFrame(MessageType.OwnMotion, encodeOwnMotion(own)));
    } else if (link.toldEpoch !== epoch) {
      // Every WebSocket answers a ping by itself, so the pong marks the end of the requests in flight.
      link.queueUrgent(pingFrame(encodeU32(epoch)));
    }
    link.toldEpoch = epoch;
    link.teleported = false;
  }

  #ticksSince(tick: number): number {
    return this.#simulation.tick - tick;
  }
}
