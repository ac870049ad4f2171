import { describe, expect, test } from "vitest";
import { cellCenter } from "../../shared/index.js";
import { CORRIDOR, cheat } from "./cheat.js";

describe.each([4, undefined])("with steps %s", (steps) => {
  test.each([
    ["a route", ({ route }) => route(10, cellCenter(39, 0))],
    ["a dash", ({ dash }) => dash(10)],
  ])("whoever logs out in a push is at its end, and not that of %s that is to follow", async (_, ask) => {
    const scene = await cheat(CORRIDOR, { steps });
    scene.actor.push({ x: 80, y: 0 }, 500);
    await scene.world.step(3);
    ask(scene);
    await scene.world.step(2);
    expect((await scene.logInAgain()).position).toEqual(cellCenter(10, 0));
  });

  test("logging out carries no push past a guard", async () => {
    const { actor, npc, logInAgain } = await cheat(CORRIDOR, { steps });
    npc(6, 0, { solid: true });
    actor.push({ x: 80, y: 0 }, 2000);
    expect((await logInAgain()).cell).toEqual({ x: 5, y: 0 });
  });
});

test.each([
  ["up a ledge", "S.>..", () => {}],
  ["through a door that has closed", "S....", (room) => room.closeCells([{ x: 1, y: 0 }])],
])("logging out takes no step back %s", async (_, row, shut) => {
  const { world, room, actor, route, logInAgain } = await cheat([row], { steps: 4, speed: 7 });
  route(0, cellCenter(2, 0));
  await world.stepUntil(() => actor.position.x > 16.5);
  shut(room);
  expect((await logInAgain()).position).toEqual(cellCenter(2, 0));
});
