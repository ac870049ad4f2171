import type { Ground } from "../../../shared/map/ground.js";
import type { HeldTest } from "../../../shared/map/held-cells.js";
import type { Admission } from "../../../shared/movement/admission.js";
import { cutShort, firstBump } from "../../../shared/movement/bump.js";
import { type Motion, standpoint } from "../../../shared/movement/motion.js";
import type { Reason } from "../../../shared/movement/reasons.js";
import { crossesWall, indexAfter, type Track, type Waypoint } from "../../../shared/movement/track.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import type { OwnMotion } from "../../../shared/protocol/own-motion.js";
import type { RequestType } from "../../../shared/simulation/requests.js";
import { REQUEST_KINDS } from "../../../shared/simulation/requests.js";

/** How much of the past a track keeps, for an avatar that is drawn behind its true place. */
const PAST_TICKS = 20;

interface Pending {
  /** Counts from 1 on each connection. */
  readonly number: number;
  readonly type: RequestType;
  readonly payload: Uint8Array;
  readonly tick: number;
  /** Sent before a takeover was known, so the room will refuse it. */
  void: boolean;
  /** The motion after it, if it is expected to be accepted. */
  outcome: Motion | undefined;
}

/** The room's word on the player's motion, with the unanswered requests run on top by the room's own rules. */
export class Predictor {
  motion: Motion;
  ground: Ground;
  /** When a dash or push is expected to meet someone solid, until the room has said whether it did. */
  bumpTick: number | undefined;
  readonly #heldCells: () => HeldTest | undefined;
  #confirmed: Motion;
  /** The room's tick when it last described the motion. Nothing pending can start earlier. */
  #confirmedTick: number;
  #pending: Pending[] = [];
  #sentCount = 0;
  #replyCount = 0;

  constructor(ground: Ground, motion: Motion, heldCells: () => HeldTest | undefined = () => undefined) {
    this.#heldCells = heldCells;
    this.ground = ground;
    this.motion = motion;
    this.#confirmed = motion;
    this.#confirmedTick = motion.track[0].tick;
  }

  get hasPending(): boolean {
    return this.#pending.length > 0;
  }

  at(tick: number): Waypoint {
    return standpoint(this.ground, this.motion, tick);
  }

  wouldAccept(type: RequestType, payload: Uint8Array, tick: number): boolean {
    return this.#judge(type, payload, tick).ok;
  }

  /** Notes a request that is being sent at `tick`. */
  add(type: RequestType, payload: Uint8Array, tick: number): void {
    const pending: Pending = {
      number: ++this.#sentCount,
      type,
      payload,
      tick,
      void: false,
      outcome: undefined,
    };
    this.#pending.push(pending);
    this.#run(pending);
    if (type === MessageType.Dash) this.#foreseeBump();
  }

  /** Returns false when the verdict is not the expected one, and no OwnState has said what happened. */
  settle(reason: Reason): boolean {
    if (this.#pending[0]?.number !== ++this.#replyCount) return true;
    const { outcome } = this.#pending.shift() as Pending;
    if (reason === "Ok" && outcome) this.#confirmed = outcome;
    return (reason === "Ok") === (outcome !== undefined);
  }

  correct({ motion, requestCount }: OwnMotion, ground: Ground, takenOver: boolean): void {
    this.ground = ground;
    this.#confirmed = motion;
    this.#confirmedTick = motion.track[0].tick;
    this.#pending = this.#pending.filter(({ number }) => number > requestCount);
    if (takenOver) for (const pending of this.#pending) pending.void = true;
    this.#replay();
  }

  wallsChanged(): void {
    if (crossesWall(this.ground, this.motion.track)) this.#replay();
  }

  #replay(): void {
    this.motion = this.#confirmed;
    for (const pending of this.#pending) this.#run(pending);
    this.#foreseeBump();
  }

  /** Walks are planned to stop in time. A dash or push has no such choice, so it is cut as the room will cut it. */
  #foreseeBump(): void {
    const { ground, motion } = this;
    const { dashOrPush, track } = motion;
    this.bumpTick = undefined;
    const isHeld = dashOrPush && dashOrPush.endTick > this.#confirmedTick ? this.#heldCells() : undefined;
    if (!dashOrPush || !isHeld) return;
    const bump = firstBump(
      ground,
      isHeld,
      motion,
      Math.max(dashOrPush.startTick, this.#confirmedTick),
      dashOrPush.endTick,
    );
    if (!bump) return;
    this.motion = cutShort(
      motion,
      [...track.filter(({ tick }) => tick < bump.tick), this.at(bump.tick)],
      bump,
    );
    this.bumpTick = bump.tick;
  }

  #run(pending: Pending): void {
    const admission = this.#judge(pending.type, pending.payload, pending.tick);
    pending.outcome =
      admission.ok && !pending.void ? withPast(admission.motion, this.motion.track) : undefined;
    this.motion = pending.outcome ?? this.motion;
  }

  #judge(type: RequestType, payload: Uint8Array, tick: number): Admission {
    const { ground, motion } = this;
    const now = this.at(Math.max(tick, this.#confirmedTick));
    return REQUEST_KINDS[type].judge({ ground, motion, now, timed: true }, payload).admission;
  }
}

function withPast(motion: Motion, earlier: Track): Motion {
  const [{ tick }] = motion.track;
  const past = earlier
    .slice(Math.max(0, indexAfter(earlier, tick - PAST_TICKS) - 1))
    .filter((waypoint) => waypoint.tick < tick);
  return { ...motion, track: [...past, ...motion.track] };
}
