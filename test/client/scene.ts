import { expect } from "vitest";
import { cellCenter, distance, TICK_MS } from "../../shared/index.js";
import { pointBlocked } from "../../shared/map/line.js";
import { MapRoom } from "../../src/index.js";
import { openMap } from "../support/maps.js";
import { LAG, openWorld } from "../support/world.js";

export const FRAME_MS = 16;

/** A player and a watcher under lag, with their clocks settled. */
export async function scene(map = openMap("field", 400, 20), { hooks, ...options } = {}) {
  const refusals = [];
  class Game extends MapRoom {
    onRefusal = (_player, refusal) => refusals.push(refusal);
  }
  Object.assign(Game.prototype, hooks);
  const world = await openWorld({ maps: [map], room: Game, seed: 5, overloadHandling: false, ...options });
  let watcherAsleep = false;
  const me = await world.join({ network: LAG });
  const watcher = await world.join({ network: LAG, isAsleep: () => watcherAsleep });
  const run = (ms) => world.step(ms / TICK_MS);
  await run(3000);
  const heard = [];
  for (const name of ["correction", "refusal", "arrive"])
    me.on(name, (event) => heard.push({ name, ...event }));
  const seen = () => watcher.others.get(me.id);
  /** How far the avatar, and the watcher's picture of it, moved on each frame; and where the avatar was. */
  const frames = async (ms) => {
    const steps = { own: [], seen: [], places: [me.position] };
    for (let elapsed = 0; elapsed < ms; elapsed += FRAME_MS) {
      const before = [me.position, seen()?.position];
      await run(FRAME_MS);
      steps.own.push(distance(before[0], me.position));
      steps.places.push(me.position);
      if (before[1] && seen()) steps.seen.push(distance(before[1], seen().position));
      expect(pointBlocked(me.map.grid, me.position)).toBe(false);
    }
    return steps;
  };
  return {
    world,
    room: world.room(),
    me,
    actor: world.actorOf(me),
    watcher,
    seen,
    heard,
    refusals,
    run,
    frames,
    goTo: (x, y) => me.moveTo(cellCenter(x, y)),
    steer: (x, y) => me.steer({ x, y }),
    sleepWatcher() {
      watcherAsleep = true;
    },
  };
}
