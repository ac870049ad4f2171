import { inspect } from "node:util";
import { strToU8 } from "fflate";
import type { Point } from "../../shared/math/geometry.js";
import { MAX_KIND_BYTES, MAX_SHOT_RANGE_UNITS, type ShotRule } from "../../shared/shots/shot-rule.js";
import { TICK_MS, TICK_SECONDS } from "../../shared/time/ticks.js";

const MAX_FLIGHT_SECONDS = 60;
const BOUNDS = {
  speed: [1, 1e9],
  range: [0, MAX_SHOT_RANGE_UNITS],
  radius: [0, 16],
  cooldownMs: [0, 24 * 3600 * 1000],
} as const;

export interface ShotOptions {
  /** Units a second. */
  readonly speed: number;
  /** In units, up to 4096. */
  readonly range: number;
  /** Half the side of its square, from 0 to 16. */
  readonly radius: number;
  /** From one shot of this kind to the next. */
  readonly cooldownMs: number;
  /** It flies on through bodies, and hits each once. */
  readonly pierce?: boolean;
}

export type ShotEndReason = "hit" | "wall" | "range";

/** A shot as a game sees it. Each hook gets the same object. */
export interface ShotOf<A> {
  /** The same on every client. */
  readonly id: number;
  readonly kind: string;
  /** Who fired it. They may have left the map since. */
  readonly by: A;
  /** As far as it has been judged: where it starts in `onShot`, and where it touches in `onHit` and `onShotEnd`. */
  readonly position: Point;
  /** A unit vector. */
  readonly direction: Point;
}

export function checkKind(kind: string): void {
  if (typeof kind !== "string" || kind === "" || strToU8(kind).length > MAX_KIND_BYTES)
    throw new TypeError(`a shot's kind must be a text of 1 to ${MAX_KIND_BYTES} bytes; got ${String(kind)}`);
}

export function shotRuleOf(kind: string, options: ShotOptions): ShotRule {
  if (typeof options !== "object" || options === null)
    throw new TypeError(
      `allowShot() needs { speed, range, radius, cooldownMs } or undefined; got ${options}`,
    );
  const { speed, range, radius, cooldownMs, pierce = false, ...others } = options;
  const [unknown] = Object.keys(others);
  if (unknown)
    throw new TypeError(
      `allowShot() has no option "${unknown}": it takes speed, range, radius, cooldownMs and pierce`,
    );
  for (const [name, [least, most]] of Object.entries(BOUNDS)) {
    const value = options[name as keyof typeof BOUNDS];
    if (!(typeof value === "number" && value >= least && value <= most))
      throw new RangeError(
        `a shot's ${name} must be a number from ${least} to ${most}; got ${inspect(value)}`,
      );
  }
  if (typeof pierce !== "boolean")
    throw new TypeError(`a shot's pierce must be true or false; got ${inspect(pierce)}`);
  if (range > speed * MAX_FLIGHT_SECONDS)
    throw new RangeError(
      `a shot may fly for ${MAX_FLIGHT_SECONDS} s, but ${range} units at ${speed} units a second take longer`,
    );
  const cooldownTicks = cooldownMs / TICK_MS;
  return { kind, unitsPerTick: speed * TICK_SECONDS, range, radius, cooldownTicks, pierces: pierce };
}
