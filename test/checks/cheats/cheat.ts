import type { Bot } from "./bot.js";

export interface Cheat {
  readonly name: string;
  /** Where it begins, unless on the plain lane. */
  readonly map?: string;
  readonly timed?: boolean;
  /** Called again and again, with `round` counting from 0. */
  play(bot: Bot, round: number): Promise<unknown>;
}
