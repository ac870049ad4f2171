import { IN_THE_OPEN } from "../../shared/sight/bushes.js";
import type { SightLines } from "../../shared/sight/sight-lines.js";
import { type Eye, Spot, sees } from "./eye.js";

/** Someone stays in sight while both could walk back, in this many ticks, to where one saw the other. So nobody flickers. */
const HOLD_TICKS = 8.5;
/** Within this many ticks of walking from there, it is not worth looking again. */
const FRESH_TICKS = 4;

/** A member, as far as a sighting knows it. */
export interface Sighted {
  readonly eye: Eye;
  readonly sight: number | undefined;
}

/** That somebody is in sight, and why: the two spots between which there was a line. */
export class Sighting<M extends Sighted> {
  readonly target: M;
  /** The ticks of the patches in which the target entered and left. */
  readonly sinceTick: number;
  untilTick = Number.POSITIVE_INFINITY;
  /** Who saw it. A team mate needs nobody. */
  seer: M | undefined = undefined;
  readonly #from = new Spot();
  readonly #at = new Spot();
  #seenAtTick = 0;

  constructor(target: M, sinceTick: number) {
    this.target = target;
    this.sinceTick = sinceTick;
  }

  note(seer: M, from: Spot, tick: number): void {
    this.seer = seer;
    this.#from.copy(from);
    this.#at.copy(this.target.eye);
    this.#seenAtTick = tick;
  }

  /** After a change of walls or of the seer's range. */
  isStillTrue(lines: SightLines): boolean {
    for (const spot of [this.#from, this.#at]) spot.patch = lines.patchAt(spot.x, spot.y);
    return this.seer?.sight !== undefined && sees(this.#from, this.seer.sight, this.#at, lines);
  }

  /** Between two ticks that are `due` for a look, only someone who has come far is looked for again. */
  holds(lines: SightLines, tick: number, due: boolean): boolean {
    const { seer } = this;
    if (!seer) return false;
    const { eye } = seer;
    const at = this.target.eye;
    const ticks = due ? FRESH_TICKS : HOLD_TICKS + 1;
    const hasEnteredBush = at.patch !== IN_THE_OPEN && at.patch !== this.#at.patch;
    if (!(due && hasEnteredBush) && isWithin(eye, this.#from, ticks) && isWithin(at, this.#at, ticks)) {
      if (!hasEnteredBush) this.#seenAtTick = tick;
      return true;
    }
    const from = eye.lookAt(at, seer.sight as number, lines);
    if (from) this.note(seer, from, tick);
    // Otherwise one who stood just inside a bush would be sent for good.
    else if (hasEnteredBush && tick - this.#seenAtTick > FRESH_TICKS) return false;
    return from !== undefined || (eye.canReach(this.#from, HOLD_TICKS) && at.canReach(this.#at, HOLD_TICKS));
  }
}

function isWithin(eye: Eye, spot: Spot, ticks: number): boolean {
  return eye.squareTo(spot) <= ticks * ticks * eye.unitsPerTick * eye.unitsPerTick;
}
