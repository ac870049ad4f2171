import type { ShotKey } from "../../shared/shots/marks.js";
import type { ShotRule, Weapons } from "../../shared/shots/shot-rule.js";
import type { Replica } from "../replication/replica.js";
import { Timeline } from "../sight/timeline.js";

/** An actor, as far as shots know it. */
export interface Fighter {
  readonly replica: Replica;
  readonly present: boolean;
  /** None until it has to do with shots. */
  readonly armament: Armament | undefined;
}

/** What an actor may fire and when, and how its screen shows the game's shots. */
export class Armament implements Weapons {
  readonly rules = new Map<string, ShotRule>();
  readonly readyTicks = new Map<string, number>();
  serial = 0;
  /** Makes its shots' ids. The room gives it one before the first. */
  key: ShotKey | undefined = undefined;
  /** Counts the shots that the game fires for it, downwards, so that they never meet its client's. */
  gameSerial = 0;
  /** Whether its client has to be told again. */
  isNews = true;
  /** When the game last did what its client cannot have foreseen. */
  changedAtTick = Number.NEGATIVE_INFINITY;
  /** How far its avatar is drawn ahead of the game's shots, by the tick at which they start. */
  readonly dodgeTicks = new Timeline(0);

  noteChange(tick: number): void {
    this.isNews = true;
    this.changedAtTick = tick;
  }
}
