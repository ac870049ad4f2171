// Waits on real time, for scripts that also run outside vitest. Each failure names what did not happen.
import { holdsWithin } from "../../loadtest/bots/holds-within.js";
import { systemClock } from "../../rooms/base/system-clock.js";
import { withDeadline } from "../../shared/time/clock.js";
import type { Player, PlayerEvents } from "../../src/client/index.js";

const PATIENCE_MS = 15_000;

export async function waitFor(what: string, holds: () => boolean): Promise<void> {
  if (!(await holdsWithin(PATIENCE_MS, holds))) throw new Error(`waited ${PATIENCE_MS} ms for ${what}`);
}

export function nextEvent<Name extends keyof PlayerEvents>(
  player: Player,
  name: Name,
  wanted: (event: PlayerEvents[Name]) => boolean = () => true,
): Promise<PlayerEvents[Name]> {
  const event = new Promise<PlayerEvents[Name]>((resolve) =>
    player.on(name, (each) => wanted(each) && resolve(each)),
  );
  return withDeadline(systemClock, event, PATIENCE_MS, `the player's "${name}" event`);
}

export function nextMessage(player: Player, type: string | number): Promise<unknown> {
  const message = new Promise((resolve) => player.onMessage(type, resolve));
  return withDeadline(systemClock, message, PATIENCE_MS, `the game's "${type}" message`);
}
