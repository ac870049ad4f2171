import { expect } from "vitest";
import { MessageType } from "../../shared/index.js";
import { encodeDash, encodeRoute } from "../../shared/protocol/timed-requests.js";
import { guestKey } from "../world/support.js";
import { RIGHT, town } from "./support.js";

export const CORRIDOR = ["S".padEnd(40, ".")];

/** A player who can dash five cells in a tick, and whose client sends requests of its own making. */
export async function cheat(rows, options) {
  const scene = await town(rows, options);
  const { world, room } = scene;
  const me = await world.join({ guestKey });
  const actor = world.actorOf(me);
  actor.allowDash({ distance: 40, durationMs: 50, cooldownMs: 0 });
  await world.step(10);
  const send = (type, bytes) => me.room.sendBytes(type, bytes);
  return {
    ...scene,
    me,
    actor,
    send,
    route: (inTicks, ...corners) =>
      send(MessageType.RouteClaim, encodeRoute({ startTick: room.tick + inTicks, corners })),
    dash: (inTicks) =>
      send(MessageType.Dash, encodeDash({ startTick: room.tick + inTicks, direction: RIGHT })),
    async logInAgain() {
      await me.leave();
      expect(scene.told("refusal")).toEqual([]);
      return world.actorOf(await world.join({ guestKey }));
    },
  };
}
