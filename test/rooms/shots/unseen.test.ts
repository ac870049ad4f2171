import { expect, test } from "vitest";
import { MessageType } from "../../../shared/index.js";
import { decodeShots } from "../../../shared/protocol/shots.js";
import { LAG } from "../../support/world.js";
import { ARROW, EAST, scene, WEST } from "./support.js";

test("no screen shows a hit on a hidden actor, its own or one that it watches", async () => {
  const { world, room, join, npc } = await scene();
  const ada = await join("Ada", {}, LAG);
  const trap = npc("trap", 20, 4);
  trap.allowShot("dart", ARROW);
  world.actorOf(ada).watch(trap);
  for (const [hidden, why] of [
    [true, "range"],
    [false, "hit"],
  ]) {
    for (const actor of [trap, world.actorOf(ada)]) actor.setHidden(hidden);
    await world.step(10);
    trap.shoot("dart", WEST);
    ada.shoot("arrow", EAST);
    await world.step(30);
    const inRoom = room.log.splice(0).flatMap(({ what, name }) => (what === "ends" ? [name] : []));
    const onScreen = ada.seen.splice(0).flatMap((event) => event.why ?? []);
    expect([...inRoom, ...onScreen]).toEqual([why, why, why, why]);
  }
});

test("a bystander cannot tell a wall in the fog from somebody before it, but is told of one in sight", async () => {
  const { world, room, join, npc } = await scene();
  const bob = await join("Bob", { sight: 40, at: [16, 6] });
  const tower = npc("tower", 18, 4);
  tower.allowShot("bolt", { ...ARROW, radius: 0 });
  const stops = [];
  bob.room.onMessage("*", (type, payload) => {
    if (type === MessageType.Shots) stops.push(...decodeShots(payload).records.filter(({ why }) => why));
  });
  const fire = async () => {
    await world.step(20);
    tower.shoot("bolt", EAST);
    const firedAtTick = room.tick;
    await world.stepUntil(() => stops.length > 0);
    return [stops.pop().why, room.tick - firedAtTick];
  };
  const atWall = await fire();
  const lurker = npc("lurker", 28, 4);
  expect(await fire()).toEqual(atWall);
  room.removeNpc(lurker);
  world.actorOf(bob).setSight(200);
  expect(await fire()).toContain("wall");
});
