import { distance, GRID_SIZE, type Point, unitVector } from "../../../shared/math/geometry.js";
import type { MapInfo } from "../../../shared/protocol/map-info.js";
import { MessageType } from "../../../shared/protocol/messages.js";
import type { Reply } from "../../../shared/protocol/reply.js";
import { encodeShoot, type ShotInfo, type ShotStart, type ShotStop } from "../../../shared/protocol/shots.js";
import { shotIdOf, unpackHitBox } from "../../../shared/shots/marks.js";
import { TICK_MS } from "../../../shared/time/ticks.js";
import { TokenBucket } from "../../../shared/time/token-bucket.js";
import type { Other } from "../interpolation/others.js";
import type { Avatar, AvatarLink } from "../prediction/avatar.js";
import { type DrawnBody, DrawnShot, ROUNDING_UNITS, type Shot } from "./drawn-shot.js";

/** Reading each shot's position in one frame costs one look. */
const SAME_LOOK_MS = 1;
/** Somebody who is this far from where they were at the previous look has jumped, and was nowhere in between. */
const JUMP_UNITS = 3 * GRID_SIZE;
/** Of the rate that the room allows. The rest is for shots that a stall has bunched up. */
const RATE_SHARE = 2 / 3;
const BURST_SHOTS = 8;
const LOST = { why: "lost", x: 0, y: 0, target: undefined } as const;

export interface ShotEvents {
  /** A shot came into view, or the player fired one. */
  shot: Shot;
  /** It is no longer in `shots`. It has `why`, and `position` is where it ended. */
  shotEnd: Shot;
}

/** The session, as far as its shots know it. */
export interface ShotsHost {
  readonly id: string;
  readonly ready: boolean;
  readonly viewTick: number;
  readonly map: MapInfo | undefined;
  readonly avatar: Avatar | undefined;
  readonly self: Other | undefined;
  readonly others: ReadonlyMap<string, Other>;
}

export interface ShotsLink extends Omit<AvatarLink, "emit"> {
  emit(name: keyof ShotEvents, shot: Shot): void;
}

/**
 * The shots of one connection. Players' shots are drawn by the clock of the others, and the game's a little behind the
 * avatar's. Where this screen decides a hit, it is shown at once: for the player's own shots, and the game's at the player.
 */
export class ShotsInView {
  readonly drawn = new Map<number, DrawnShot>();
  readonly #host: ShotsHost;
  readonly #link: ShotsLink;
  /** With those that have yet to begin, and those whose predicted end the room has yet to confirm. */
  readonly #known = new Map<number, DrawnShot>();
  /** The player's own, each with the tick at which it leaves the avatar. */
  readonly #own = new Map<DrawnShot, number>();
  readonly #readyTicks = new Map<string, number>();
  #info: ShotInfo | undefined;
  #serial = 0;
  #budget: TokenBucket | undefined;
  #lookedAtMs = Number.NEGATIVE_INFINITY;
  #places = new Map<string, Point>();

  constructor(host: ShotsHost, link: ShotsLink) {
    this.#host = host;
    this.#link = link;
  }

  /** 0 when the cooldown is over, and `undefined` if the game allows no such shot. */
  readyInMs(kind: string): number | undefined {
    if (!this.#info?.rules.some((rule) => rule.kind === kind)) return undefined;
    return Math.max(0, (this.#readyTicks.get(kind) ?? 0) - this.#avatar.actingTick) * TICK_MS;
  }

  /** Returns false, and sends nothing, if the room would refuse it. */
  shoot(kind: string, aim: Point): boolean {
    const { id: by, viewTick } = this.#host;
    const rule = this.#info?.rules.find((each) => each.kind === kind);
    const direction = unitVector(aim);
    if (!this.#info || !rule || !direction || !this.#avatar.mayRequest || this.readyInMs(kind)) return false;
    const nowMs = this.#link.nowMs();
    this.#budget ??= new TokenBucket(RATE_SHARE * this.#link.messagesPerSecond(), BURST_SHOTS, nowMs);
    if (!this.#budget.take(nowMs)) return false;

    const tick = this.#avatar.actingTick;
    const serial = ++this.#serial;
    this.#readyTicks.set(kind, tick + rule.cooldownTicks);
    this.#avatar.flushFacing();
    this.#link.send(MessageType.Shoot, encodeShoot({ serial, tick, viewTick, direction, kind }));
    const id = shotIdOf(this.#info.key, serial);
    const from = this.#avatar.placeAt(tick);
    const start = {
      ...rule,
      id,
      by,
      from,
      direction,
      tick: viewTick,
      teamMark: this.#teamMark,
      byGame: false,
    };
    const shot = this.#add(start, rule.range);
    this.#own.set(shot, tick);
    this.#look(true);
    this.#show(shot);
    return true;
  }

  takeInfo(info: ShotInfo): void {
    this.#info = info;
    this.#serial = Math.max(this.#serial, info.serial);
    for (const [kind, tick] of info.readyTicks)
      this.#readyTicks.set(kind, Math.max(tick, this.#readyTicks.get(kind) ?? 0));
  }

  take(record: ShotStart | ShotStop): void {
    const known = this.#known.get(record.id);
    if ("why" in record) known?.settle(record);
    else if (!known) this.#add(record);
    else if (!known.why && distance(known.from, record.from) > ROUNDING_UNITS) known.from = record.from;
  }

  takeReply({ reason, echo }: Reply): void {
    const shot = reason !== "Ok" && this.#info && this.#known.get(shotIdOf(this.#info.key, echo));
    if (!shot) return;
    shot.settle(LOST);
    // It has cost no cooldown, and the room says next whether another is running. But a later shot's stands.
    const latest = [...this.#own.keys()].findLast(({ kind }) => kind === shot.kind);
    if (latest === shot) this.#readyTicks.delete(shot.kind);
  }

  /** Call it a few times a tick, once the session is ready. */
  update(): void {
    if (this.#known.size === 0) return;
    this.#look(true);
    for (const shot of [...this.#known.values()]) {
      if (this.drawn.has(shot.id)) {
        if (shot.finish()) this.#hide(shot);
      } else if (!shot.why && shot.hasBegun) {
        if (!shot.start.byGame) shot.catchUp();
        this.#show(shot);
      }
      if (!shot.why || !shot.isSettled) continue;
      this.#known.delete(shot.id);
      this.#own.delete(shot);
    }
  }

  /** For a connection that is over. */
  loseAll(): void {
    this.#known.clear();
    for (const shot of this.drawn.values()) {
      shot.settle(LOST);
      shot.finish();
      this.#hide(shot);
    }
  }

  get #avatar(): Avatar {
    return this.#host.avatar as Avatar;
  }

  get #teamMark(): number {
    return unpackHitBox(this.#host.self?.entity.packedHitBox ?? 0).teamMark;
  }

  #add(start: ShotStart, range?: number): DrawnShot {
    const host = this.#host;
    const dodgeTicks = this.#info?.dodgeTicks ?? 0;
    const isFriendly = () =>
      start.by === host.id || (start.teamMark !== 0 && start.teamMark === this.#teamMark);
    const tick = (): number => {
      if (!host.ready) return Number.NEGATIVE_INFINITY;
      return start.byGame ? this.#avatar.tick - dodgeTicks : host.viewTick;
    };
    const shot = new DrawnShot(start, { isFriendly, tick, look: () => this.#look(false) }, range);
    this.#known.set(shot.id, shot);
    return shot;
  }

  #show(shot: DrawnShot): void {
    this.drawn.set(shot.id, shot);
    this.#link.emit("shot", shot);
  }

  #hide(shot: DrawnShot): void {
    this.drawn.delete(shot.id);
    this.#link.emit("shotEnd", shot);
  }

  #look(always: boolean): void {
    const nowMs = this.#link.nowMs();
    if (!always && nowMs - this.#lookedAtMs < SAME_LOOK_MS) return;
    this.#lookedAtMs = nowMs;
    const { self, others, map } = this.#host;
    const avatar = this.#avatar;
    const earlier = this.#places;
    this.#places = new Map();
    const bodyOf = ({ id, entity }: Other, now: Point): DrawnBody => {
      const before = earlier.get(id);
      this.#places.set(id, now);
      const hasWalked = before !== undefined && distance(before, now) < JUMP_UNITS;
      return { id, now, before: hasWalked ? before : now, ...unpackHitBox(entity.packedHitBox ?? 0) };
    };
    const ownBody = self ? [bodyOf(self, avatar.placeAt(avatar.tick))] : [];
    let otherBodies: DrawnBody[] | undefined;
    for (const shot of this.#known.values()) {
      const leavesAtTick = this.#own.get(shot);
      // Until that tick is over, a turn can still change where the avatar was in it.
      if (leavesAtTick !== undefined && !shot.why && avatar.tick < Math.floor(leavesAtTick) + 2)
        shot.from = avatar.placeAt(leavesAtTick);
      shot.followWalls((map as MapInfo).grid);
      if (!shot.isOpen) continue;
      if (leavesAtTick !== undefined) {
        otherBodies ??= [...others.values()].map((other) => bodyOf(other, other.position));
        shot.predictHit(otherBodies);
      } else if (shot.start.byGame && !shot.friendly) {
        shot.predictHit(ownBody);
      }
    }
  }
}
