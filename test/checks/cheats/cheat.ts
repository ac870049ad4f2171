import type { Point } from "../../../shared/math/geometry.js";
import type { DashOptions } from "../../../src/index.js";
import type { Bot } from "./bot.js";

/** What the game does for and to one player. */
export interface Rules {
  readonly radius?: number;
  readonly terrainSpeeds?: Readonly<Record<string, number>>;
  readonly maxPace?: number;
  readonly dash?: DashOptions;
  readonly push?: { readonly offset: Point; readonly ticks: number; readonly everyTicks: number };
  /** Whether its speed is set anew each tick, just before its pace is read. */
  readonly retimed?: boolean;
  readonly steps?: 4 | 8;
  /** The first and the last row that it can get to. */
  readonly openRows?: readonly [number, number];
}

export interface Cheat {
  readonly name: string;
  /** Where it begins, unless on the plain lane. */
  readonly map?: string;
  readonly timed?: boolean;
  readonly rules?: Rules;
  /** Called again and again, with `round` counting from 0. */
  play(bot: Bot, round: number): Promise<unknown>;
}
