import { onTestFinished } from "vitest";
import { testWorld } from "../../src/testing/index.js";

export const LAG = { roundTripMs: 150, jitterMs: 30 };

/** A `testWorld` that is closed when the test ends, and keeps its log lines in `logs`. */
export async function openWorld(options) {
  const logs = [];
  const keep = (level) => (fields, message) => logs.push({ level, message, ...fields });
  const log = { info: keep("info"), warn: keep("warn"), error: keep("error") };
  const world = await testWorld({ log, ...options });
  onTestFinished(() => world.close());
  return Object.assign(world, {
    logs,
    actorOf: (player) => world.room(player.map.name).actors.get(player.id),
    async stepUntil(condition, mostTicks = 1200) {
      for (let left = mostTicks; !condition(); left--) {
        if (left === 0) throw new Error(`${mostTicks} ticks passed without ${condition}`);
        await world.step();
      }
    },
  });
}
