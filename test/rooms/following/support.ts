import { socketlessZone } from "../../../loadtest/bench/offline/socketless-zone.js";
import { runTick, sendTick } from "../../../rooms/engine/tick.js";
import { lineBlocked } from "../../../shared/map/line.js";
import { cellCenter, distance } from "../../../shared/math/geometry.js";
import { allowanceCap } from "../../../shared/movement/track.js";

/** A zone with no room round it. `heard` has what the hooks would, and no step may take anyone through a wall. */
export function arena(map) {
  const heard = [];
  const ignore = () => {};
  const events = {
    changedCell: ignore,
    enteredPortal: ignore,
    dashed: ignore,
    ticked: ignore,
    arrived: (actor) => heard.push(["arrive", actor]),
    reached: (actor, target) => heard.push(["reach", actor, target]),
    gaveUp: (actor, target, why) => heard.push([why, actor, target]),
  };
  const { zone } = socketlessZone({ map, events });
  let count = 0;
  const step = (ticks = 1, afterTick = ignore) => {
    for (let tick = 0; tick < ticks; tick++) {
      const before = [...zone.actors.values()].map((actor) => [actor, actor.position]);
      runTick({ zone });
      sendTick({ zone });
      for (const [actor, from] of before)
        if (actor.present && lineBlocked(actor.body.ground, from, actor.position))
          throw new Error(`${actor.id} touched a wall`);
      afterTick();
    }
  };
  const npc = (x, y, { radius = 3, speed = 32, isPlayer = false, terrainSpeeds = {} } = {}) =>
    zone.add({
      key: `npc:${++count}`,
      name: "",
      isPlayer,
      at: cellCenter(x, y),
      speed,
      allowance: allowanceCap(speed),
      profile: { radius, terrainSpeeds },
    });
  return {
    zone,
    step,
    npc,
    /** What has been heard of an actor. */
    newsOf: (actor) => heard.filter(([, about]) => about === actor).map(([what]) => what),
    pack: (size, [x, y], target, options, body) =>
      Array.from({ length: size }, () => {
        const follower = npc(x, y, body);
        follower.follow(target, options);
        return follower;
      }),
    /** Steps until nobody has moved for a second. */
    settle(mostTicks = 3000) {
      for (let still = 0, left = mostTicks; still < 20; left--) {
        if (left === 0) throw new Error(`someone still moves after ${mostTicks} ticks`);
        step();
        still = [...zone.actors.values()].some(({ moving }) => moving) ? 0 : still + 1;
      }
    },
  };
}

export const apart = (a, b) => distance(a.position, b.position);

/** The ids of the pairs whose square bodies overlap. */
export function overlaps(actors) {
  const gap = (a, b) =>
    Math.max(Math.abs(a.position.x - b.position.x), Math.abs(a.position.y - b.position.y));
  return actors.flatMap((a, index) =>
    actors
      .slice(0, index)
      .filter((b) => gap(a, b) < a.radius + b.radius)
      .map((b) => `${a.id} ${b.id}`),
  );
}

/** Open ground with a wall down column `x`, which has gaps in the given rows. */
export function walled(width, height, x, gaps) {
  return Array.from({ length: height }, (_, y) =>
    `${".".repeat(x)}${gaps.includes(y) ? "." : "#"}`.padEnd(width, "."),
  );
}
